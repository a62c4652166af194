"""Evaluating the expression functions on text, such as `concat`, and those that compare values."""

import operator
import unicodedata
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from ..settings import change_case
from .context import Context, implements
from .values import from_units, identity, print_text, to_units

_WHITE_SPACE = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
# The order of the Unicode collation algorithm, which .NET follows. Digits and letters come after.
_SIGNS = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"


def _folded(text: str) -> str:
    return to_units(change_case(text, "upper"))


implements("concat")(lambda *values: "".join(map(print_text, values)))
implements("startsWith")(lambda text, prefix: _folded(text).startswith(_folded(prefix)))
implements("endsWith")(lambda text, suffix: _folded(text).endswith(_folded(suffix)))
implements("indexOf")(lambda text, search: _folded(text).find(_folded(search)))
implements("lastIndexOf")(lambda text, search: _folded(text).rfind(_folded(search)))
implements("toLower")(lambda text: change_case(text, "lower"))
implements("toUpper")(lambda text: change_case(text, "upper"))
implements("trim")(lambda text: text.strip(_WHITE_SPACE))
implements("split")(lambda text, separator: text.split(separator) if separator else [text])
implements("not")(operator.not_)


@implements("replace")
def _replace(text: str, old: str, new: str) -> str:
    if not old:
        raise ValueError("the text to look for is empty")
    return text.replace(old, new)


@implements("substring")
def _substring(text: str, start: int, length: int | None = None) -> str:
    units = to_units(text)
    end = len(units) if length is None else start + length
    if not (0 <= start < len(units) and start <= end <= len(units)):
        raise ValueError(f"{start} to {end} is not within a text of length {len(units)}")
    return from_units(units[start:end])


@implements("guid", context=True)
def _guid(context: Context, form: str = "D") -> str:
    value = uuid.UUID(int=context.random.getrandbits(128), version=4)
    first, second, third = str(value).split("-")[:3]
    rest = ",".join(f"0x{byte:02x}" for byte in value.bytes[8:])
    forms = {"N": value.hex, "D": f"{value}", "B": f"{{{value}}}", "P": f"({value})"}
    forms["X"] = f"{{0x{first},0x{second},0x{third},{{{rest}}}}}"
    if (form or "D").upper() not in forms:
        raise ValueError("the format is one of N, D, B, P and X")
    return forms[(form or "D").upper()]


@implements("equals")
def _equals(left: Any, right: Any) -> bool:
    if {type(left), type(right)} == {int, float}:
        return float(left) == float(right)
    return identity(left) == identity(right)


def _compare(holds: Callable[[Any, Any], bool], left: Any, right: Any) -> bool:
    if isinstance(left, str) != isinstance(right, str):
        raise ValueError("text cannot be compared with a number")
    if isinstance(left, str):
        return holds(_collation_key(left), _collation_key(right))
    return holds(left, right) if type(left) is type(right) else holds(float(left), float(right))


implements("greater")(partial(_compare, operator.gt))
implements("greaterOrEquals")(partial(_compare, operator.ge))
implements("less")(partial(_compare, operator.lt))
implements("lessOrEquals")(partial(_compare, operator.le))


def _collation_key(text: str) -> tuple[list[tuple[int, int]], list[str], list[bool]]:
    """A key that sorts text as .NET does: by letters first, then accents, then case."""
    letters: list[tuple[int, int]] = []
    accents: list[str] = []
    cases: list[bool] = []
    for character in unicodedata.normalize("NFD", text):
        if unicodedata.combining(character) and accents:
            accents[-1] += character
            continue
        for letter in character.casefold():
            rank = 2 if letter.isalnum() else 1
            letters.append((0, _SIGNS.index(letter)) if letter in _SIGNS else (rank, ord(letter)))
            accents.append("")
            cases.append(character != letter)
    return letters, accents, cases
