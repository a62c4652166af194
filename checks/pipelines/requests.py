"""Rules for Web, WebHook and Azure Function activities: their methods, bodies and secrets."""

import re

from ...model.view import Activity
from ..subject import PythonNote, Subject

_WITH_BODY = ("POST", "PUT", "PATCH")
_GIVES_SECRET = r"(?i)\.vault\.[a-z.]+(:\d+)?/+secrets/[^?]|/oauth2/(v2\.0/)?token\b|/listKeys\b"
_ABOUT_SECRETS = r"(?is)@.*(secret|vault|key|kv)"


def check(subject: Subject) -> None:
    for activity in (*subject.of_type("WebActivity"), *subject.of_type("AzureFunctionActivity")):
        _check_body(subject, activity)
    for activity in (*subject.of_type("WebActivity"), *subject.of_type("WebHook")):
        _check_address(subject, activity)
    for activity in subject.of_type("WebActivity"):
        if not activity.hides_output and _reads_secret(activity):
            message = f'"{activity.name}" reads a secret, which monitoring shows as its output'
            note = "set secureOutput on this activity"
            subject.warn("exposed-secret", message, activity.place("url"), note)


def _check_body(subject: Subject, activity: Activity) -> None:
    properties = activity.type_properties
    method, body = properties.text("method"), properties.value("body")
    is_function = activity.type == "AzureFunctionActivity"
    # Studio keeps the body when the method is changed to GET.
    if method == "GET" and body not in (None, "", {}) and subject.is_python:
        message = "the body of a GET is never sent"
        subject.warn("invalid-request", message, properties.place("body"), "use POST")
    elif method in _WITH_BODY and body in (None, ""):
        report = subject.suspect if is_function else subject.warn
        note = 'where there is nothing to send, pass "{}"'
        report("invalid-request", f"a {method} needs a body", properties.place("method"), note)


def _check_address(subject: Subject, activity: Activity) -> None:
    properties = activity.type_properties
    url, identity = properties.fixed_text("url"), properties.within("authentication")
    if url and not url.lstrip().lower().startswith(("http://", "https://")):
        message = 'the address must start with "https://" or "http://"'
        subject.warn("invalid-request", message, properties.place("url"))
    if identity.type.upper() == "MSI" and "resource" not in identity:
        message = 'signing in with the factory\'s identity needs a "resource"'
        subject.suspect("invalid-request", message, identity.place(), PythonNote("pass audience="))


def _reads_secret(activity: Activity) -> bool:
    properties = activity.type_properties
    url, method = properties.text("url"), properties.text("method")
    if re.search(_GIVES_SECRET, url):
        return method in ("GET", "POST")
    audience = properties.within("authentication").text("resource").lower()
    is_read = method == "GET" and audience.startswith("https://vault.")
    return is_read and re.match(_ABOUT_SECRETS, url) is not None
