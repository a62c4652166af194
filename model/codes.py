"""The list of all diagnostic codes, read from `codes.json`, which `tools/generate.py` writes."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import orjson


@cache
def all_codes() -> tuple[str, ...]:
    return tuple(orjson.loads(Path(__file__).with_suffix(".json").read_bytes()))


def codes_matching(pattern: str) -> list[str]:
    """The codes for a name, or for a pattern such as "unused-*"."""
    return [code for code in all_codes() if fnmatchcase(code, pattern)]
