"""Validating a user's file, such as the configuration or mocks, against a JSON Schema."""

from collections.abc import Callable, Mapping
from typing import Any

from ..model.diagnostics import Location, fault
from ..model.nodes import JsonPath, format_path

_PHRASES = {"type": "must be of type", "enum": "must be one of", "minimum": "must be at least"}


def closed(properties: Mapping[str, Any], **rules: Any) -> dict[str, Any]:
    """The schema of an object that may have only these properties."""
    return {"type": "object", "additionalProperties": False, "properties": properties, **rules}


def validate(
    document: Any, schema: Mapping[str, Any], code: str, locate: Callable[[JsonPath], Location]
) -> None:
    """Raise the most telling fault. Values stay out of the message, since one may be a secret."""
    from jsonschema.exceptions import best_match
    from jsonschema.validators import validator_for

    error = best_match(validator_for(schema)(schema).iter_errors(document))
    if error is None:
        return
    path, rule = tuple(error.absolute_path), str(error.validator)
    place = format_path(path) or "the top level"
    if rule in ("required", "additionalProperties"):
        raise fault(code, f"in {place}: {error.message}", locate(path))
    phrase = _PHRASES.get(rule, f"breaks the rule {rule}:")
    raise fault(code, f"{place} {phrase} {error.validator_value}", locate(path))
