"""The marks within text for what only a run can know. Alone, a mark is a value of any type."""

import re
from functools import lru_cache
from typing import Any

_OPEN, _CLOSE = "\ue000", "\ue001"
MARK = re.compile(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}")


class SomeOf(list[Any]):
    """A list of which only a run can tell which items it keeps."""

    def __repr__(self) -> str:
        return f"SomeOf({super().__repr__()})"


@lru_cache(maxsize=4096)
def unknown(origin: str = "") -> str:
    """A mark for a value that a run gets from `origin`.

    The mark holds no character that separates the parts of a name or a path.
    """
    return _OPEN + re.sub(r"[^\w -]+", " ", origin).strip()[:30].strip() + _CLOSE


def has_unknown(value: object) -> bool:
    if isinstance(value, str):
        return _OPEN in value
    if isinstance(value, dict):
        return any(map(has_unknown, value.values()))
    return isinstance(value, SomeOf) or (isinstance(value, list) and any(map(has_unknown, value)))


def is_unknown(value: object) -> bool:
    return isinstance(value, str) and MARK.fullmatch(value) is not None


def without_origins(text: str) -> str:
    return MARK.sub(_OPEN + _CLOSE, text) if _OPEN in text else text


def shown(text: str) -> str:
    return MARK.sub(r"{?\1}", text) if _OPEN in text else text
