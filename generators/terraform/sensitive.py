"""Splitting a body into what the state may hold and what it may not."""

from typing import Any

from ...model.nodes import JsonObject, as_object
from ...model.settings import settings_in


def has_secret(value: object) -> bool:
    return any(setting.secret for setting in settings_in(value))


def split(node: JsonObject) -> tuple[JsonObject, JsonObject]:
    """The provider merges the two again: objects by key, and lists by their items' `name`."""
    plain: JsonObject = {}
    sensitive: JsonObject = {}
    for key, value in node.items():
        if not has_secret(value):
            plain[key] = value
        elif isinstance(value, dict) and value.get("type") != "SecureString":
            plain[key], sensitive[key] = split(value)
        elif _is_named_list(value):
            halves = [split(item) for item in value]
            plain[key] = [half for half, _ in halves]
            sensitive[key] = [{"name": half["name"]} | rest for half, rest in halves if rest]
        else:
            sensitive[key] = value
    return plain, sensitive


def _is_named_list(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(as_object(item).get("name"), str) for item in value
    )
