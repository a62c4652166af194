"""For lineage, cost and checks: marks that stand in text for values that only a run knows."""

import re
from functools import lru_cache
from typing import Any

_OPEN, _CLOSE = "\ue000", "\ue001"
MARK = re.compile(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}")


class SomeOf(list[Any]):
    """A list of candidates, of which a run keeps only some, as after a Filter."""

    def __repr__(self) -> str:
        return f"SomeOf({super().__repr__()})"


@lru_cache(maxsize=4096)
def unknown(origin: str = "") -> str:
    """A mark for a run's value of any type, named after `origin` without dots or slashes.

    So splitting a name or a path never splits a mark.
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
