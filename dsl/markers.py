"""Markers stand for expressions and settings inside Python strings, so that f-strings work.

A marker is ASCII letters and digits, so it survives `json.dumps`. Its mixed case and its checksum
show when a `str` method or a slice has damaged it.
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
_MARKER = re.compile(rf"({_HEAD}[0-9]+c[0-9a-f]{{4}}{_TAIL})")
_TRACE = re.compile(f"{_HEAD}|{_TAIL}", re.IGNORECASE)

_numbers = count()
_markers: dict[Hashable, str] = {}
_values: "dict[str, Expr[object]]" = {}


def marker_for(value: "Expr[object]", identity: Hashable) -> str:
    """The marker of a value. Values with equal identities share one."""
    if identity not in _markers:
        number = str(next(_numbers))
        marker = f"{_HEAD}{number}c{zlib.crc32(number.encode()) & 0xFFFF:04x}{_TAIL}"
        _values[marker] = value
        _markers[identity] = marker
    return _markers[identity]


@lru_cache(maxsize=4096)
def has_marker(text: str) -> bool:
    """Whether a text holds a marker, whole or damaged."""
    return len(text) >= len(_HEAD) and _TRACE.search(text) is not None


def split_markers(text: str) -> "tuple[list[str], list[Expr[object]]]":
    """The plain pieces of a text, and the value between each two of them."""
    pieces = _MARKER.split(text)
    texts, markers = pieces[::2], pieces[1::2]
    if any(map(has_marker, texts)) or not all(marker in _values for marker in markers):
        raise misuse(
            "damaged-placeholder",
            "a string that holds a setting or an expression was cut or changed",
            "a str method or a slice sees only a placeholder, never the real value",
            "call .lower(), .upper() or .replace() on the setting or expression itself",
        )
    return texts, [_values[marker] for marker in markers]


def fixed_text(text: str, what: str) -> str:
    """A text that must be known at build time, such as a name."""
    if not isinstance(text, str) or has_marker(text):
        raise misuse("dynamic-name", f"{what} must be plain text, with no setting or expression")
    return text
