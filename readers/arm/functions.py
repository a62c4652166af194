"""ARM's template functions, such as `concat`, implemented for reading a template as a source.

Those in `WITH_SETTINGS` can keep a setting in their result, so that it stays a parameter. Each
raises a `TypeError` where it cannot.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ...model.nodes import spelling_in
from ...model.settings import (
    CaseChange,
    Choice,
    DeployTimeValue,
    JoinedText,
    Replacement,
    Setting,
    SettingType,
    change_case,
    setting_type,
)

_MAX_PARTS = 10_000


def item(container: Any, key: Any) -> Any:
    """An array's item, or an object's member in any letter case. Else a `LookupError`."""
    return container[spelling_in(container, key) if isinstance(container, Mapping) else key]


def result_type(function: str, arguments: list[Any]) -> SettingType:
    """The type of a result that cannot be worked out, as far as its function shows it."""
    if function.lower() in ("coalesce", "concat", "if", "union"):
        kinds = map(setting_type, arguments)
        return next((kind for kind in kinds if kind != "string"), "string")
    return "array" if function.lower() in ("filter", "items", "map", "split") else "string"


def _try_get(container: Any, *keys: Any) -> Any:
    try:
        for key in keys:
            container = None if container is None else item(container, key)
    except LookupError:
        return None
    return container


def _coalesce(*values: Any) -> Any:
    first = next((value for value in values if value is not None), None)
    if isinstance(first, Choice):
        raise TypeError
    return first


def _union(*values: Any) -> Any:
    if all(isinstance(value, list) for value in values):
        items = _concat(*values)
        return [value for index, value in enumerate(items) if value not in items[:index]]
    merged: dict[str, Any] = {}
    for key, value in (pair for members in values for pair in members.items()):
        is_nested = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = _union(merged[key], value) if is_nested else value
    return merged


def _concat(*values: Any) -> Any:
    if any(isinstance(value, list) for value in values):
        return sum(values, [])  # noqa: RUF017, since it must refuse whatever is no list
    return _joined(values)


def _joined(values: Any) -> Any:
    parts: list[str | DeployTimeValue] = []
    for value in values:
        parts += value.parts if isinstance(value, JoinedText) else [_string(value, keep=True)]
    if len(parts) > _MAX_PARTS:
        raise ValueError
    is_fixed = all(isinstance(part, str) for part in parts)
    return "".join(map(str, parts)) if is_fixed else JoinedText(tuple(filter(None, parts)))


def _string(value: Any, keep: bool = False) -> Any:
    if isinstance(value, Setting) and value.type == "boolean":
        return Replacement(Replacement(JoinedText((value,)), "true", "True"), "false", "False")
    if isinstance(value, Setting) and value.type in ("array", "object"):
        raise TypeError
    if isinstance(value, Choice):
        if not value.is_total or not all(isinstance(v, str | JoinedText) for _, v in value.options):
            raise TypeError
    if isinstance(value, DeployTimeValue):
        return value if keep else JoinedText((value,))
    if isinstance(value, dict | list):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    return "" if value is None else str(value)


def _format(pattern: str, *values: Any) -> Any:
    """ARM's `format`. A format specifier, as in "{0:N2}", raises a `ValueError`."""
    pieces = re.split(r"(\{\{|\}\}|\{[^{}]*\})", pattern)
    return _joined(
        p if i % 2 == 0 else p[0] if p in ("{{", "}}") else values[int(p[1:-1])]
        for i, p in enumerate(pieces)
    )


def _is_deferred_text(value: Any) -> bool:
    return isinstance(value, DeployTimeValue) and setting_type(value) == "string"


def _case(to: Any, text: Any) -> Any:
    return CaseChange(text, to) if _is_deferred_text(text) else change_case(text, to)


def _replace(text: Any, old: str, new: str) -> Any:
    if not isinstance(old + new, str) or not old:
        raise TypeError
    return Replacement(text, old, new) if _is_deferred_text(text) else text.replace(old, new)


def _json(text: Any) -> Any:
    """ARM's `json`. On a setting it gives a number, since ARM passes a fraction as text."""
    if isinstance(text, Setting):
        values = {environment: json.loads(value) for environment, value in text.values.items()}
        if not all(isinstance(value, int | float) for value in values.values()):
            raise TypeError
        return replace(text, type="number", values=values)
    return json.loads(text)


def _call_evaluator(name: str, *arguments: Any) -> Any:
    """Call Data Factory's function. Its import is slow, and Studio's exports never need it."""
    from ...model.evaluation.context import IMPLEMENTATIONS

    return IMPLEMENTATIONS[name](*arguments)


def _as_in_data_factory(names: str) -> dict[str, Any]:
    """Functions that both languages have, and that Microsoft runs on one engine."""
    return {name: partial(_call_evaluator, name) for name in names.split()}


WITH_SETTINGS: dict[str, Any] = {
    **_as_in_data_factory("first last length"),
    "coalesce": _coalesce,
    "concat": _concat,
    "createarray": lambda *items: list(items),
    "createobject": lambda *items: dict(
        zip(map(str.__str__, items[::2]), items[1::2], strict=True)
    ),
    "empty": lambda value: not len(value or ""),
    "format": _format,
    "json": _json,
    "replace": _replace,
    "shallowmerge": lambda objects: {k: v for members in objects for k, v in members.items()},
    "string": _string,
    "tolower": partial(_case, "lower"),
    "toupper": partial(_case, "upper"),
    "tryget": _try_get,
    "union": _union,
}
FUNCTIONS: dict[str, Any] = WITH_SETTINGS | {
    **_as_in_data_factory("add sub range not equals greater greaterorequals less lessorequals"),
    **_as_in_data_factory("contains startswith endswith join split trim"),
    "and": lambda *values: all(values),
    "false": lambda: False,
    "int": int,
    "null": lambda: None,
    "or": lambda *values: any(values),
    "take": lambda items, count: items[: max(count, 0)],
    "true": lambda: True,
}
