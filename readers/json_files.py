"""Reading one JSON file strictly, with errors that name the line."""

import json
import math
import re
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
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
_TRAILING_COMMA = re.compile(r",\s*[]}]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_COLON = b"\\u003"  # then "a" or "A"; it would make up for a lost one
_DEEP_INDENT = b"\n" + b"  " * MAX_NESTING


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
    """orjson is quick. Python's parser takes each file that orjson refuses or may misread."""
    with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError, UnicodeEncodeError):
        data = text.encode()
        value = orjson.loads(data)
        if _is_beyond_doubt(data, orjson.dumps(value, option=orjson.OPT_INDENT_2)):
            return value
    return _parse_strictly(text, file)


def _is_beyond_doubt(data: bytes, printed: bytes) -> bool:
    """orjson rounds integers past 64 bits, and drops a repeated key, whose colon goes with it."""
    return (
        data.count(b":") == printed.count(b":")
        and _ESCAPED_COLON not in data
        and not has_digits(data, 19)
        and _DEEP_INDENT not in printed
    )


def _parse_strictly(text: str, file: FilePath) -> Any:
    """Python also reads some things that are not JSON, and that no target could hold."""
    repeats: dict[int, tuple[str, JsonObject]] = {}

    def make_object(pairs: list[tuple[str, Any]]) -> JsonObject:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeats[id(members)] = Counter(key for key, _ in pairs).most_common(1)[0][0], members
        return members

    try:
        value = json.loads(text, object_pairs_hook=make_object, parse_int=_integer)
    except json.JSONDecodeError as error:
        raise _syntax_error(error, file) from None
    except RecursionError:
        raise _too_deep(file) from None
    origin = JsonOrigin(file, text)
    containers: list[tuple[Any, JsonPath]] = list(containers_in(value))
    if len(containers[-1][1]) >= MAX_NESTING:
        raise _too_deep(file)
    for node, path in containers if isinstance(value, dict | list) else ():
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            if reason := _unwritable(key) or _unwritable(child):
                raise fault("invalid-json", reason, origin.locate((*path, key)))
    for node, path in containers:
        if id(node) in repeats:
            message = f'the key "{(key := repeats[id(node)][0])}" stands twice in one object'
            raise fault("duplicate-key", message, origin.locate((*path, key)))
    return value


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) <= sys.int_info.default_max_str_digits else math.inf


def _unwritable(value: object) -> str | None:
    if isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
        return "this text holds half of a UTF-16 surrogate pair"
    is_endless = isinstance(value, float) and not math.isfinite(value)
    return "this number is not finite, or far too long" if is_endless else None


def _syntax_error(error: json.JSONDecodeError, file: FilePath) -> AdfgenError:
    if marker := _CONFLICT_MARKER.search(error.doc):
        location = location_of(file, line_at(error.doc, marker.start()))
        return fault("merge-conflict", "this file holds an unresolved merge conflict", location)
    text, offset = error.doc, error.pos
    reason = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    comma = offset if text.startswith(",", offset) else len(text[:offset].rstrip()) - 1
    if not text.strip():
        reason = "it is empty"
    elif text.startswith(("//", "/*"), offset):
        reason = "Data Factory takes no comments"
    elif _TRAILING_COMMA.match(text, comma):
        reason, offset = "a comma stands before the closing bracket", comma
    location = location_of(file, line_at(text, offset))
    return fault("invalid-json", f"this file is not valid JSON: {reason}", location)


def _too_deep(file: FilePath) -> AdfgenError:
    message = f"this file is nested deeper than the limit of {MAX_NESTING} levels"
    return fault("input-too-large", message, location_of(file))
