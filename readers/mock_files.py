"""The JSON file that `adfgen run --mocks` takes."""

from pathlib import Path

from ..model.nodes import JsonObject
from .documents import require
from .json_files import read_json_object

_ANSWER = {
    "type": "object",
    "additionalProperties": False,
    "maxProperties": 1,
    "properties": {
        "output": {"type": "object"},
        "rows": {"type": "array", "items": {"type": "object"}},
        "error": {"type": "string"},
    },
}
_SCHEMA = {
    "additionalProperties": {
        "if": {"type": "array"},
        "then": {"minItems": 1, "items": _ANSWER},
        "else": _ANSWER,
    }
}


def read_mock_file(file: Path) -> dict[str, list[JsonObject]]:
    """For each activity, its answers in turn."""
    document, origin = read_json_object(file)
    require(document, _SCHEMA, "invalid-mock", origin.locate)
    return {key: value if isinstance(value, list) else [value] for key, value in document.items()}
