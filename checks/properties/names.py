"""Rules that report names which the service refuses, or which differ only in letter case."""

import re

from ...model.kinds import Kind
from ..subject import Subject, a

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
    resource, view = subject.resource, subject.view
    if rule := broken_rule(resource.kind, resource.name):
        message = f'"{resource.name}" cannot name {a(resource.kind.label)}'
        # A release can give the factory another name, so this one may never be used.
        is_certain = resource.kind is not Kind.FACTORY
        subject.suspect("invalid-name", message, None, rule, is_certain=is_certain)
    for activity in subject.activities:
        if not _ACTIVITY.fullmatch(activity.name) and isinstance(activity.data.get("name"), str):
            rule = "it starts with a letter, a digit or _, and has none of . + ? / < > * % & : \\"
            message = f'"{activity.name}" cannot name an activity'
            subject.suspect("invalid-name", message, activity.place(), rule)
    for declared in (view.parameters, view.variables, view.global_parameters):
        for name in declared.names if len(declared) < len(declared.names) else ():
            if (first := declared[name].name) != name:
                message = f'"{name}" and "{first}" are one name, since names ignore case'
                subject.suspect("duplicate-name", message, declared.place(name))
    for name in view.global_parameters.names:
        if "-" in name:
            message = f'the name of the global parameter "{name}" has a hyphen'
            place = view.global_parameters.place(name)
            subject.suspect("invalid-name", message, place, "use _ instead")


def broken_rule(kind: Kind, name: str) -> str | None:
    pattern, rule = _RULES.get(kind, _USUAL)
    return None if pattern.fullmatch(name) else rule
