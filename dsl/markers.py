"""Markers stand for expressions and settings inside Python strings, so that f-strings work.

A marker starts and ends with a Unicode noncharacter, which no real text holds, so even one
character that a slice leaves is noticed. Its mixed case and its checksum show any other damage.
"""

import re
import zlib
from collections.abc import Hashable
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING

from .call_sites import misuse

if TYPE_CHECKING:
    from .expressions import Expr

_HEAD, _TAIL = "zQxAdfG", "GfdAxQz"
_EDGE = "\ufdd0"
# `json.dumps` spells the edge out.
_ANY_EDGE = rf"(?:{_EDGE}|\\ufdd0)"
_MARKER = re.compile(rf"{_ANY_EDGE}({_HEAD}[0-9]+c[0-9a-f]{{4}}{_TAIL}){_ANY_EDGE}")
_SURROGATE = "[\ud800-\udfff]"
_REPR = "<adfgen "
_TRACE = re.compile("|".join((_EDGE, _HEAD, _TAIL, _REPR, _SURROGATE)), re.IGNORECASE)

_numbers = count()
_markers: dict[Hashable, str] = {}
_values: "dict[str, Expr[object]]" = {}


def marker_for(value: "Expr[object]", identity: Hashable) -> str:
    """The marker of a value. Values with equal identities share one."""
    if identity not in _markers:
        number = str(next(_numbers))
        marker = f"{_HEAD}{number}c{zlib.crc32(number.encode()) & 0xFFFF:04x}{_TAIL}"
        _values[marker] = value
        _markers[identity] = f"{_EDGE}{marker}{_EDGE}"
    return _markers[identity]


@lru_cache(maxsize=4096)
def has_marker(text: str) -> bool:
    """Whether a text holds a marker, or something else that must not reach the output."""
    return _TRACE.search(text) is not None


def split_markers(text: str) -> "tuple[list[str], list[Expr[object]]]":
    """The plain pieces of a text, and the value between each two of them."""
    if re.search(_SURROGATE, text):
        note = "write the character itself, or as \\U0001F600"
        raise misuse("unsupported-value", "this text holds a surrogate, which UTF-8 lacks", note)
    pieces = _MARKER.split(text)
    texts, markers = pieces[::2], pieces[1::2]
    if any(map(has_marker, texts)) or not all(marker in _values for marker in markers):
        raise misuse(
            "damaged-placeholder",
            "a string that holds a setting or an expression was cut or changed",
            "a str method, a slice or !r sees only a placeholder, never the real value",
            "call .lower(), .upper() or .replace() on the setting or expression itself",
        )
    return texts, [_values[marker] for marker in markers]


def fixed_text(text: str, what: str) -> str:
    """A text that must be known at build time, such as a name."""
    if not isinstance(text, str) or has_marker(text):
        raise misuse("dynamic-name", f"{what} must be plain text, with no setting or expression")
    return text
