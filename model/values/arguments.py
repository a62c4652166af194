"""Giving each parameter its argument or default, for the checks, simulator, lineage and cost."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ..declared_types import type_of
from ..lenient_json import read_json
from ..nodes import JsonObject, member, unwrapped
from ..view import Declaration

_ABSENT = object()


def bind(
    parameters: Iterable[Declaration],
    arguments: Mapping[str, Any],
    evaluate: Callable[[Any], Any] = unwrapped,
    missing: Callable[[Declaration], Any] = lambda _: None,
) -> JsonObject:
    """A value for each parameter, in its declared type. Names ignore case.

    `evaluate` gives an argument's value. A default is never evaluated. `missing` serves a
    parameter that has neither. As in the service, an argument for no parameter is ignored.
    """
    values = {}
    for parameter in parameters:
        given = member(arguments, parameter.name, _ABSENT)
        if given is _ABSENT and not parameter.has_default:
            values[parameter.name] = missing(parameter)
        else:
            value = parameter.default if given is _ABSENT else evaluate(given)
            values[parameter.name] = read_as(value, parameter.type)
    return values


def overridden(arguments: Mapping[str, Any], others: Mapping[str, Any]) -> JsonObject:
    """The arguments, with the others in place of those of the same name in any letter case."""
    return {name.lower(): value for name, value in (*arguments.items(), *others.items())}


def unbound(parameters: Iterable[Declaration], given: Iterable[str]) -> list[str]:
    """The names of the parameters that have neither an argument nor a default."""
    supplied = {name.lower() for name in given}
    return [p.name for p in parameters if not p.has_default and p.name.lower() not in supplied]


def read_as(value: Any, wanted: str | None) -> Any:
    """Parse text as the wanted type, as for a trigger's argument. Text that does not fit stays."""
    if not isinstance(value, str) or wanted in (None, "string"):
        return value
    try:
        read = read_json(value.lower() if wanted == "boolean" else value)
    except ValueError:
        return value
    is_wanted = type_of(read) == wanted or (wanted, type_of(read)) == ("float", "integer")
    return read if read is None or is_wanted else value
