"""Reading and validating the JSON file that `adfgen run --mocks` takes."""

from pathlib import Path

from ..model.nodes import JsonObject
from .json_files import read_json_object
from .validation import closed, validate

ARGUMENTS, GLOBAL_PARAMETERS = "$arguments", "$globalParameters"
_ROWS = {"type": "array", "items": {"type": "object"}}
_KINDS_OF_ANSWER = {"output": {"type": "object"}, "rows": _ROWS, "error": {"type": "string"}}
_ANSWER = closed(_KINDS_OF_ANSWER, maxProperties=1)
_ANSWERS = {"if": {"type": "array"}, "then": {"minItems": 1, "items": _ANSWER}, "else": _ANSWER}


def read_mock_file(file: Path) -> JsonObject:
    document, origin = read_json_object(file)
    values = {section: {"type": "object"} for section in (ARGUMENTS, GLOBAL_PARAMETERS)}
    schema = {"properties": values, "additionalProperties": _ANSWERS}
    validate(document, schema, "invalid-mock", origin.locate)
    return document
