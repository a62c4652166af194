"""Writing values as JSON, for files and messages, and measuring and hashing that JSON."""

from collections.abc import Callable
from typing import Any, TypeAlias

import orjson

from .settings import DeployTimeValue

_Fill: TypeAlias = Callable[[DeployTimeValue], object] | None

# A deferred value is a dataclass. One that reached this far must fail, not print its fields.
_COMPACT = orjson.OPT_PASSTHROUGH_DATACLASS
_INDENTED = _COMPACT | orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
_ZERO_FOR_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)


def dump_json(value: object, *, compact: bool = False, fill: _Fill = None) -> bytes:
    """A file's JSON: UTF-8, two spaces, a final line break. `fill` gives each setting's JSON."""
    # orjson's result keeps its whole buffer, which is several times the size of a small document.
    return bytes(memoryview(_dump(value, _COMPACT if compact else _INDENTED, fill)))


def compact_text(value: object) -> str:
    """A value as JSON on one line."""
    return _dump(value, _COMPACT).decode()


def size_of(value: object) -> int:
    """A value's size in bytes of compact JSON. A setting counts as null."""
    try:
        return len(orjson.dumps(value, lambda _: None, _COMPACT))
    except orjson.JSONEncodeError:
        return len(repr(value))


def has_digits(json: bytes, count: int) -> bool:
    """Whether the JSON has `count` digits in a row. A regular expression is ten times slower."""
    return b"0" * count in json.translate(_ZERO_FOR_DIGITS)


def fingerprint(value: object) -> bytes:
    """Bytes to compare JSON by, in any order of keys. Python's `==` takes 1 for true."""
    return _dump(value, _COMPACT | orjson.OPT_SORT_KEYS)


def digest(value: object) -> str:
    """A short hash of a JSON value. It detects changes, but is too short for security."""
    from hashlib import sha256

    return sha256(fingerprint(value)).hexdigest()[:12]


def _dump(value: object, option: int, fill: _Fill = None) -> bytes:
    try:
        return orjson.dumps(value, fill, option)
    except orjson.JSONEncodeError:
        return orjson.dumps(_with_long_integers(value, fill), option=option)


def _with_long_integers(value: object, fill: _Fill) -> Any:
    """A copy with its integers already printed, since orjson refuses those past 64 bits."""
    if fill and isinstance(value, DeployTimeValue):
        value = fill(value)
    if isinstance(value, dict):
        return {key: _with_long_integers(child, fill) for key, child in value.items()}
    if isinstance(value, list):
        return [_with_long_integers(child, fill) for child in value]
    return orjson.Fragment(str(value)) if type(value) is int else value
