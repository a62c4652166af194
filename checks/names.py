"""The characters and lengths that the service allows in names."""

import re

from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_object
from ..model.scan import Place
from .subject import Subject, a, at

_USUAL = (
    re.compile(r"\w[^<>*#.%&:\\+?/]{0,259}"),
    "it starts with a letter, a digit or _, has none of < > * # . % & : \\ + ? / "
    "and at most 260 characters",
)
_HOST_LIKE = (
    re.compile(r"(?=.{3,63}\Z)[A-Za-z0-9]+(-[A-Za-z0-9]+)*"),
    "it has 3 to 63 letters, digits and single hyphens between them, and no underscore",
)
_PLAIN = (
    re.compile(r"(?!-)[A-Za-z0-9_-]{1,127}(?<!-)"),
    "it has at most 127 letters, digits, _ and -, and no - at either end",
)
_RULES = {
    Kind.FACTORY: _HOST_LIKE,
    Kind.INTEGRATION_RUNTIME: _HOST_LIKE,
    Kind.CREDENTIAL: _PLAIN,
    Kind.MANAGED_VIRTUAL_NETWORK: _PLAIN,
    Kind.MANAGED_PRIVATE_ENDPOINT: _PLAIN,
}
_ACTIVITY = re.compile(r"\w[^.+?/<>*%&:\\]*")


def check(subject: Subject) -> None:
    resource = subject.resource
    if rule := broken_rule(resource.kind, resource.name):
        message = f'"{resource.name}" cannot name {a(resource.kind.label)}'
        subject.error("invalid-name", message, None, rule)
    for activity in subject.activities:
        if not _ACTIVITY.fullmatch(activity.name) and isinstance(activity.node.get("name"), str):
            rule = "it starts with a letter, a digit or _, and has none of . + ? / < > * % & : \\"
            subject.error(
                "invalid-name", f'"{activity.name}" cannot name an activity', at(activity), rule
            )
    for key in ("parameters", "variables", "globalParameters"):
        if key in resource.properties:
            _check_declared(subject, as_object(resource.properties[key]), key)


def broken_rule(kind: Kind, name: str) -> str | None:
    pattern, rule = _RULES.get(kind, _USUAL)
    return None if pattern.fullmatch(name) else rule


def _check_declared(subject: Subject, declared: JsonObject, key: str) -> None:
    seen: dict[str, str] = {}
    for name in declared:
        if (first := seen.setdefault(name.lower(), name)) != name:
            message = f'"{name}" and "{first}" are one name, since names ignore case'
            subject.error("duplicate-name", message, Place(declared, name))
        if key == "globalParameters" and "-" in name:
            message = f'the name of the global parameter "{name}" has a hyphen'
            subject.error("invalid-name", message, Place(declared, name), "use _ instead")
