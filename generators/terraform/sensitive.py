"""Splitting the secrets off a resource's JSON, so that azapi keeps them from Terraform's state."""

from typing import Any

from ...model.nodes import JsonObject, as_object, is_secure_string
from ...model.settings import Choice, settings_in


def has_secret(value: object) -> bool:
    return any(setting.secret for setting in settings_in(value))


def split(node: JsonObject) -> tuple[JsonObject, JsonObject]:
    """The `body` and the `sensitive_body`. azapi merges their lists by `name`, or by position."""
    plain: JsonObject = {}
    sensitive: JsonObject = {}
    for key, value in node.items():
        if not has_secret(value):
            plain[key] = value
        elif isinstance(value, dict) and not is_secure_string(value):
            plain[key], sensitive[key] = split(value)
        elif _is_named_list(value):
            halves = [split(item) for item in value]
            plain[key] = [half for half, _ in halves]
            sensitive[key] = [{"name": half["name"]} | rest for half, rest in halves if rest]
        else:
            sensitive[key] = value
            if (visible := _without_secrets(value)) is not None:
                plain[key] = visible
    return plain, sensitive


def _without_secrets(value: object) -> object:
    """What a plan may show of a value that is sent whole, such as a Switch's cases."""
    if not has_secret(value):
        return value
    if isinstance(value, dict) and not is_secure_string(value):
        return split(value)[0]
    if isinstance(value, Choice):
        return value.map(_without_secrets)
    if isinstance(value, list):
        # A placeholder for a secret item would be refreshed from the factory, into the state.
        items = [_without_secrets(item) for item in value]
        return None if None in items else items
    return None


def _is_named_list(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(as_object(item).get("name"), str) for item in value
    )
