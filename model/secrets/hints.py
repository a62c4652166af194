"""A quick search for words such as "pass", without which JSON or text holds no secret."""

import re
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from .formats import FORMATS, TextForm
from .suspicion import NAME_HINTS

# These say nothing of a text, but something of the JSON values beside them.
_OF_STRUCTURE = ("securestring", 'headers"', '"-p"')
# A label stands beside a member such as "value", or is an option in a list of arguments.
_OF_LABELS = (b'value"', b'content"', b'"-')
_END_OF_VALUE = re.compile(rb'[\w.-]*+"(?!:)')


class Hints(NamedTuple):
    names: list[int]
    """The offsets of what may be part of a secret's name."""
    formats: list[TextForm]


def has_hints(json: bytes) -> bool:
    """A word at the end of a value is mostly a column's name. It can only label another value."""
    json = json.lower()
    found = _matcher()[0].find_matches_as_indexes(json, True)
    for index, start, _ in found:
        if index >= len(NAME_HINTS) or not _END_OF_VALUE.match(json, start):
            return True
    return bool(found) and any(sign in json for sign in _OF_LABELS)


def hints_in(text: str) -> Hints:
    matcher, formats = _matcher()
    # One byte for each character keeps the offsets.
    found = matcher.find_matches_as_indexes(text.encode("ascii", "replace").lower(), True)
    return Hints(
        [start for index, start, _ in found if index < len(NAME_HINTS)],
        list({format: None for index, _, _ in found if (format := formats[index])}),
    )


@cache
def _matcher() -> tuple[BytesAhoCorasick, list[TextForm | None]]:
    hints: list[tuple[str, TextForm | None]] = [(h, None) for h in (*NAME_HINTS, *_OF_STRUCTURE)]
    hints += ((hint, format) for format in FORMATS for hint in format.hints.split("|"))
    patterns = [hint.encode() for hint, _ in hints]
    matcher = BytesAhoCorasick(patterns, implementation=Implementation.DFA)
    return matcher, [format for _, format in hints]
