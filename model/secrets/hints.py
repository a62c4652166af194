"""A fast first search for words such as "pass", so that the secret search can skip most JSON."""

import re
from functools import cache
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation

from .formats import FORMATS, TextForm
from .suspicion import NAME_HINTS

# Hints that a neighbouring JSON value, not the text that holds them, may be a secret.
_OF_STRUCTURE = ("securestring", 'headers"', '"-p"')
# A hint within a one-word value is mostly a column's name, but may label a secret if these occur.
_OF_LABELS = (b'value"', b'content"', b'"-')
_END_OF_VALUE = re.compile(rb'[\w.-]*+"(?!:)')


class Hints(NamedTuple):
    names: list[int]
    """The offsets of what may be part of a secret's name."""
    formats: list[TextForm]


def has_hints(json: bytes) -> bool:
    """Whether printed JSON holds a word that hints at a secret, and so needs a full search."""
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
