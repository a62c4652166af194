"""Dataclasses and named tuples to JSON and back, for the release record and the build notes."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from .diagnostics import Location

_hints_of = cache(get_type_hints)


def to_json(value: Any) -> Any:
    """A value as JSON, without defaults, and without locations, which differ by machine."""
    kind: type = type(value)
    if defaults := _defaults_of(kind):
        members = ((name, getattr(value, name)) for name in defaults)
        return {
            name: to_json(member)
            for name, member in members
            if member != defaults[name] and not isinstance(member, Location)
        }
    if isinstance(value, Mapping):
        return {key: to_json(child) for key, child in value.items()}
    return [to_json(item) for item in value] if isinstance(value, tuple | list) else value


def from_json(hint: Any, value: Any) -> Any:
    """JSON as a value of type `hint`, ignoring unknown members. TypeError if it does not fit."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        nested = (each for each in arguments if get_origin(each) or _defaults_of(each))
        return from_json(next(nested, object), value) if isinstance(value, dict | list) else value
    if origin is tuple and isinstance(value, list):
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        return tuple(map(from_json, hints, value))
    if origin in (dict, Mapping) and isinstance(value, dict):
        return {key: from_json(arguments[1], child) for key, child in value.items()}
    if (names := _defaults_of(hint)) and isinstance(value, dict):
        return hint(**{n: from_json(_hints_of(hint)[n], value[n]) for n in names if n in value})
    if names or origin in (tuple, dict, Mapping) or (hint is str and not isinstance(value, str)):
        raise TypeError(f"not a {hint}")
    return value


@cache
def _defaults_of(kind: Any) -> dict[str, Any]:
    """Each member's default, or MISSING. Empty for a type that has no named members."""
    if is_dataclass(kind):
        return {
            each.name: each.default if each.default_factory is MISSING else each.default_factory()
            for each in fields(kind)
        }
    return {name: kind._field_defaults.get(name, MISSING) for name in getattr(kind, "_fields", ())}
