"""For the DSL: turns `strftime` formats into Data Factory's, and a `timedelta` into whole units."""

import re
from datetime import timedelta

from .call_sites import misuse

_DIRECTIVES = {
    "Y": "yyyy",
    "y": "yy",
    "m": "MM",
    "B": "MMMM",
    "b": "MMM",
    "d": "dd",
    "A": "dddd",
    "a": "ddd",
    "H": "HH",
    "I": "hh",
    "p": "tt",
    "M": "mm",
    "S": "ss",
    "f": "ffffff",
    "F": "yyyy-MM-dd",
    "T": "HH:mm:ss",
    "%": r"\%",
}


def dotnet_format(strftime: str) -> str:
    """`%Y/%m/%d` becomes `yyyy/MM/dd`. A letter that is meant as itself is escaped."""
    result = ""
    for directive, character in re.findall(r"(?s)%(.?)|(.)", strftime):
        if character:
            result += re.sub(r"""[A-Za-z\\'"]""", r"\\\g<0>", character)
        elif directive in _DIRECTIVES:
            # Side by side, two fields of one letter would read as one longer field.
            result += '""' * result.endswith(_DIRECTIVES[directive][0]) + _DIRECTIVES[directive]
        else:
            known = ", ".join(f"%{name}" for name in _DIRECTIVES)
            message = f'Data Factory cannot format a time with "%{directive}"'
            raise misuse("format-spec", message, f"use one of {known}")
    return result


def in_largest_unit(duration: timedelta, *units: str) -> tuple[str, int]:
    """The first of these units that measures a duration exactly, and the count: `("Hour", 2)`."""
    for unit in units:
        count, rest = divmod(duration, timedelta(**{f"{unit.lower()}s": 1}))
        if not rest:
            return unit, count
    raise misuse("unsupported-value", f"{duration} is not a whole number of {units[-1].lower()}s")
