"""Rules that a property's value has the type, range or choice that the catalogue gives for it."""

import re

from ...model.catalogue import Field
from ...model.declared_types import type_of
from ...model.diagnostics import misspelling_of, suggest
from ...model.expressions.parser import is_expression
from ...model.kinds import Kind
from ...model.nodes import JsonObject, as_object, unwrapped
from ...model.timespans import parse_timespan, read_time
from ...model.view import Members, Place
from ...model.view.tagged import EXPRESSION, tagged_as
from ..expressions.types import analyse
from ..subject import Subject, a

_WANTED = {
    "string": "text",
    "integer": "an integer",
    "number": "a number",
    "boolean": "true or false",
    "datetime": "a time such as 2027-01-31T02:00:00Z",
    "timespan": "a duration such as 0.02:30:00",
    "array": "an array",
    "object": "an object",
}
# The result types that each type of field cannot take. The service converts text and scalars.
_UNFIT_RESULTS = {
    "integer": {"array", "object", "boolean"},
    "number": {"array", "object", "boolean"},
    "boolean": {"array", "object", "float"},
    "timespan": {"array", "object", "boolean"},
    "array": {"integer", "float", "boolean"},
    "object": {"integer", "float", "boolean"},
}
# Only these ranges are surely enforced. Published factories break others, such as retry intervals.
_ENFORCED_RANGES = ("batchCount", "maxConcurrency")
_WRAPPERS = ("Expression", "SecureString")
_SECRETS = ("SecureString", "AzureKeyVaultSecret")


def is_odd_wrapper(value: object) -> bool:
    """Whether a value is {"value": "@..."} with odd letter case or no "type", which may work."""
    members = {key.lower(): inner for key, inner in as_object(value).items()}
    return (
        unwrapped(value) is value
        and members.keys() <= {"value", "type"}
        and str(members.get("type", "expression")).lower() == "expression"
        and Members(members).expression("value") is not None
    )


def warn_of_wrapper(subject: Subject, place: Place) -> None:
    message = 'an expression\'s wrapper is spelt {"value": ..., "type": "Expression"}'
    subject.warn("doubtful-syntax", message, place)


def check_scalar(subject: Subject, place: Place, field: Field) -> None:
    value = unwrapped(place.value)
    if value is None or (value == "" and not field.required):
        return
    if isinstance(value, str) and is_expression(value):
        _check_expression(subject, place, field, value)
    elif isinstance(value, dict) and field.expression and _is_computed(value):
        return
    elif not fits(value, field.type):
        message = f'"{field.name}" takes {_WANTED[field.type]}'
        found = "" if isinstance(value, str) else f", not {a(type_of(value))}"
        # The API fixes the type of a field that takes no expression, so it refuses a wrong one.
        is_certain = not field.expression and field.type not in ("string", "timespan")
        subject.suspect("wrong-type", message + found, place, is_certain=is_certain)
    elif field.choices:
        _check_choice(subject, place, field, str(value))
    elif field.minimum is not None:
        check_range(subject, place, field.name, field.minimum, field.maximum)


def check_range(subject: Subject, place: Place, name: str, least: int, most: int | None) -> None:
    value = unwrapped(place.value)
    if fits(value, "integer") and (int(value) < least or (most is not None and int(value) > most)):
        bounds = f"at least {least}" if most is None else f"from {least} to {most:,}"
        is_certain = name in _ENFORCED_RANGES or subject.view.is_started
        message = f'"{name}" must be {bounds}, and is {value}'
        subject.suspect("out-of-range", message, place, is_certain=is_certain)


def fits(value: object, wanted: str) -> bool:
    """Whether the service can read a literal as this type."""
    actual = type_of(value)
    if wanted in ("any", actual):
        return True
    if not isinstance(value, str):
        is_whole = isinstance(value, float) and value.is_integer()
        allowed = {"string": ("integer", "float", "boolean"), "number": ("integer", "float")}
        return actual in allowed.get(wanted, ()) or (wanted == "integer" and is_whole)
    match wanted:
        case "integer":
            return re.fullmatch(r"\s*-?[0-9]{1,19}\s*", value) is not None
        case "number":
            return re.fullmatch(r"\s*-?[0-9.]+([eE][-+]?[0-9]+)?\s*", value) is not None
        case "boolean":
            return value.lower() in ("true", "false")
        case "timespan":
            return parse_timespan(value) is not None
        case "datetime":
            return read_time(value) is not None
    return value.lstrip()[:1] == ("[" if wanted == "array" else "{")


def _is_computed(node: JsonObject) -> bool:
    """Whether an object is a secret, or an oddly spelt expression, which has its own warning."""
    if (tagged := tagged_as(node)) and tagged.tag == EXPRESSION:
        return tagged.is_oddly_spelt(node)
    return tagged is not None and tagged.tag in _SECRETS


def _check_expression(subject: Subject, place: Place, field: Field, text: str) -> None:
    if field.expression:
        unfit = _UNFIT_RESULTS.get(field.type)
        if unfit and (result := analyse(text).result) and result <= unfit:
            message = f'"{field.name}" takes {_WANTED[field.type]}, and this gives {a(min(result))}'
            subject.suspect("wrong-result-type", message, place)
    elif field.name == "defaultValue":
        message = "Microsoft does not document whether an expression in a default is evaluated"
        note = "to be sure, pass the value as an argument, or use Set Variable"
        subject.warn("misplaced-expression", message, place, note)
    elif is_odd_wrapper(place.container):
        warn_of_wrapper(subject, place)
    elif _is_meant_to_be_evaluated(subject, place, field):
        note = "for a value that differs between environments, use env.value() or env.map()"
        is_certain = field.type != "string" or field.name == "referenceName"
        message = f'Data Factory evaluates no expression in "{field.name}"'
        subject.suspect("misplaced-expression", message, place, note, is_certain=is_certain)


def _is_meant_to_be_evaluated(subject: Subject, place: Place, field: Field) -> bool:
    """Whether a leading "@" here is meant as an expression. In a script's line it may be text."""
    if subject.resource.kind is Kind.DATA_FLOW or field.type == "any":
        return False
    return field.name != "value" or place.container.get("type") not in _WRAPPERS


def _check_choice(subject: Subject, place: Place, field: Field, value: str) -> None:
    if value.lower() not in map(str.lower, field.choices):
        # Connectors gain ways to sign in and to write all the time.
        is_open = subject.resource.kind is Kind.LINKED_SERVICE or len(field.choices) > 8
        is_mistake = not is_open or misspelling_of(value, field.choices) is not None
        is_certain = field.name == "dependencyConditions" or (is_mistake and subject.is_python)
        notes = suggest(value, field.choices) or (f"it takes: {', '.join(field.choices)}",)
        message = f'"{value[:60]}" is no value of "{field.name}"'
        subject.report(is_certain, "unknown-value", message, place, *notes)
