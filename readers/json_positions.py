"""Finding the line number of a value in a valid JSON file, to show it in a diagnostic."""

import json
import re
from functools import cached_property, lru_cache

from ..model.diagnostics import Location
from ..model.nodes import JsonPath, member

_PUNCTUATION = re.compile(r"[\s:,]*")
_decode = json.JSONDecoder().raw_decode


class JsonLocation(Location):
    """A location in a JSON file. Its line is found only on demand, since that is slow."""

    def __init__(self, file: str, text: str, path: JsonPath) -> None:
        object.__setattr__(self, "file", file)
        self._text, self._path = text, path

    @cached_property
    def line(self) -> int:
        return line_of(self._text, self._path)

    @property
    def order(self) -> tuple[str, ...]:
        return tuple(f"{key:09}" if isinstance(key, int) else key for key in self._path)


def line_of(text: str, path: JsonPath) -> int:
    """The line of the value at `path`, or of the nearest value around it that exists."""
    start = value_start = _skip(text, 0)
    for key in path:
        # A reader may have put the key in its usual case.
        if not (found := member(_members(text, value_start), str(key))):
            break
        start, value_start = found
    return line_at(text, start)


def line_at(text: str, offset: int) -> int:
    return (text.count("\n", 0, offset) or text.count("\r", 0, offset)) + 1


@lru_cache(maxsize=32)
def _members(text: str, offset: int) -> dict[str, tuple[int, int]]:
    """Where each member and its value start. Of a repeated key, the last counts.

    Cached, so that a template's long `resources` array is scanned once for all diagnostics.
    """
    found: dict[str, tuple[int, int]] = {}
    opening, offset = text[offset], offset + 1
    while opening in "{[" and text[start := _skip(text, offset)] not in "}]":
        key, key_end = _decode(text, start) if opening == "{" else (str(len(found)), start)
        value_start = _skip(text, key_end)
        found[key] = start, value_start
        offset = _decode(text, value_start)[1]
    return found


def _skip(text: str, offset: int) -> int:
    match = _PUNCTUATION.match(text, offset)
    return match.end() if match else offset
