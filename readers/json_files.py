"""Parsing a user's JSON files strictly, with errors that name the file and the line."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import orjson

from ..model.diagnostics import AdfgenError, Diagnostic, Location, fault
from ..model.json_text import has_digits
from ..model.nodes import JsonObject, JsonPath, containers_in
from ..model.text_files import FilePath, location_of, read_text
from .json_positions import JsonLocation, line_at

# The deepest real files seen have 30 levels.
MAX_NESTING = 100

_CONFLICT_MARKER = re.compile(r"^(<{7}|={7}|>{7})", re.MULTILINE)
_ARM_SCHEMA = re.compile(r'(?i)deployment(?:Template|Parameters)\.json#?"')
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"?)|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_ESCAPED_COLON = b"\\u003"  # then "a" or "A"; in a count of colons it could hide a lost key
_TOO_DEEP = b"\n" + b"  " * (MAX_NESTING + 1)


class JsonOrigin(NamedTuple):
    """A place in a JSON file. Paths start at `root`."""

    file: FilePath
    text: str = ""
    """Empty for a folder, or for a file that could not be read."""
    root: JsonPath = ()

    def locate(self, path: JsonPath = ()) -> Location:
        whole = location_of(self.file)
        return JsonLocation(whole.file, self.text, self.root + path) if self.text else whole

    def within(self, *path: str | int) -> "JsonOrigin":
        return JsonOrigin(self.file, self.text, self.root + path)


Document: TypeAlias = tuple[Any, JsonOrigin]
"""The value that a file holds, and the means to locate its parts."""


def read_json(file: FilePath) -> Document:
    text = read_text(file)
    try:
        return _parse(text, file), JsonOrigin(file, text)
    except AdfgenError:
        if not _ARM_SCHEMA.search(text):
            raise
    # ARM takes comments in a template and in a values file. Spaces keep each line and column.
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"\S", " ", found[0]), text)
    return _parse(text, file), JsonOrigin(file, text)


def read_json_object(file: FilePath) -> tuple[JsonObject, JsonOrigin]:
    value, origin = read_json(file)
    if not isinstance(value, dict):
        raise fault("invalid-json", "this file must hold a JSON object", origin.locate())
    return value, origin


def read_each(files: Iterable[FilePath]) -> tuple[list[Document], list[Diagnostic]]:
    """The documents of the files that can be read, and the errors of the others."""
    documents, errors = [], list[Diagnostic]()
    for file in files:
        try:
            documents.append(read_json(file))
        except AdfgenError as error:
            errors += error.diagnostics
    return documents, errors


def _parse(text: str, file: FilePath) -> Any:
    data = text.encode()
    try:
        value = orjson.loads(data)
        printed = orjson.dumps(value, option=orjson.OPT_INDENT_2)
        if _TOO_DEEP in printed:
            raise _too_deep(file)
        return value if _is_read_exactly(data, printed) else _parse_exactly(JsonOrigin(file, text))
    except orjson.JSONDecodeError as error:
        raise _too_deep(file) if "depth" in error.msg else _syntax_error(error, file) from None
    except (orjson.JSONEncodeError, RecursionError):
        raise _too_deep(file) from None


def _is_read_exactly(data: bytes, printed: bytes) -> bool:
    """Whether orjson rounded no long integer and dropped no repeated key (so no colon is lost)."""
    has_all_keys = data.count(b":") == printed.count(b":") and _ESCAPED_COLON not in data
    return has_all_keys and not has_digits(data, 19)


def _parse_exactly(origin: JsonOrigin) -> Any:
    """Parse with the slower `json` module, which keeps long integers and shows repeated keys."""
    repeats: dict[int, tuple[str, JsonObject]] = {}

    def make_object(pairs: list[tuple[str, Any]]) -> JsonObject:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeats[id(members)] = Counter(key for key, _ in pairs).most_common(1)[0][0], members
        return members

    value = json.loads(origin.text, object_pairs_hook=make_object)
    for node, path in containers_in(value) if repeats else ():
        if id(node) in repeats:
            message = f'the key "{(key := repeats[id(node)][0])}" stands twice in one object'
            raise fault("duplicate-key", message, origin.locate((*path, key)))
    return value


def _syntax_error(error: orjson.JSONDecodeError, file: FilePath) -> AdfgenError:
    text, offset = error.doc, error.pos
    if marker := _CONFLICT_MARKER.search(text):
        location = location_of(file, line_at(text, marker.start()))
        return fault("merge-conflict", "this file holds an unresolved merge conflict", location)
    reason = f"{error.msg} at column {error.colno}"
    if not text.strip():
        reason = "it is empty"
    elif text.startswith(("//", "/*"), offset):
        reason = "Data Factory takes no comments"
    elif "infinity" in error.msg or text.startswith(("NaN", "Infinity"), offset):
        reason = "a number is not finite, or far too long"
    location = location_of(file, line_at(text, offset))
    return fault("invalid-json", f"this file is not valid JSON: {reason}", location)


def _too_deep(file: FilePath) -> AdfgenError:
    message = f"this file is nested deeper than the limit of {MAX_NESTING} levels"
    return fault("input-too-large", message, location_of(file))
