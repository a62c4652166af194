"""For `import`: making unique Python names from a factory's names, and the standard imports."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count

FLOW_IMPORTS = {name: f"from adfgen import {name}" for name in ("cf", "col")}
"""Slow to load, so only a factory with data flows runs these."""
IMPORTS = FLOW_IMPORTS | {
    "adf": "import adfgen as adf",
    **{name: f"from adfgen import {name}" for name in ("Value", "fn", "types")},
    **{name: f"from datetime import {name}" for name in ("date", "datetime", "timedelta")},
    **{name: f"from typing import {name}" for name in ("Annotated", "Any", "Literal", "cast")},
    "Path": "from pathlib import Path",
}
_OWN_AND_TYPES = "p f env factory defined l I O __debug__ str int float bool list dict tuple"
_RESERVED = frozenset((*keyword.kwlist, *IMPORTS, *_OWN_AND_TYPES.split()))
_LONGEST = 60


class Names:
    """Identifiers that are unique within one scope and those around it."""

    def __init__(self, taken: Iterable[str] = (), outer: "Names | None" = None) -> None:
        self.taken = set(taken)
        self._outer = outer

    def is_free(self, name: str) -> bool:
        is_valid = name.isascii() and name.isidentifier() and name not in _RESERVED
        is_hidden = self._outer and not self._outer.is_free(name)
        return is_valid and name not in self.taken and not is_hidden

    def claim(self, *wanted: str) -> str:
        """Take the first wanted name that is free. If none is, the first gets a number."""
        first = next(name for name in wanted if name.isascii() and name.isidentifier())
        escaped = [f"{first}_"] if first in _RESERVED else []
        numbered = (f"{first}_{number}" for number in count(2))
        self.taken.add(name := next(filter(self.is_free, chain(wanted, escaped, numbered))))
        return name

    def claim_words(self, title: str, kind: str) -> str:
        """Take an identifier for a title. If it is taken, try it unshortened or with its kind."""
        short = identifier(title, kind)
        whole = f"{short}_" if short in _RESERVED else identifier(title, kind, 2 * _LONGEST)
        return self.claim(short, whole, f"{short}_{kind}")

    def claim_parameter(self, name: str) -> str:
        """Take a parameter's own name if Python can spell it, so that calls read as in Studio."""
        return self.claim(name) if self.is_free(name) else self.claim_words(name, "parameter")


def is_keyword_argument(name: str) -> bool:
    is_plain = name.isascii() and name.isidentifier() and not name.startswith("_")
    return is_plain and not keyword.iskeyword(name)


@lru_cache(maxsize=4096)
def snake_case(name: str, longest: int = _LONGEST) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Z]+s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+", plain)
    # Long names tend to differ at their ends.
    while len(joined := "_".join(words)) > longest and words[2:]:
        del words[len(words) // 2]
    return joined.lower()[:longest]


def identifier(name: str, fallback: str, longest: int = _LONGEST) -> str:
    text = snake_case(name, longest) or fallback
    return f"{fallback}_{text}" if text[0].isdigit() or hasattr(builtins, text) else text


def shared_words(names: Sequence[str]) -> str:
    """The words that all these names have, in snake case."""
    first, *others = (snake_case(name).split("_") for name in dict.fromkeys(names))
    return "_".join(word for word in first if all(word in other for other in others))
