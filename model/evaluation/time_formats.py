"""Printing a time in one of .NET's formats, as `formatDateTime` does, in the en-US culture."""

import re

from .timestamps import MONTHS, WEEKDAYS, Timestamp

_LONG_DATE, _SHORT_DATE = "dddd, MMMM d, yyyy", "M/d/yyyy"
_LONG_TIME, _SHORT_TIME = "h:mm:ss tt", "h:mm tt"
_STANDARD = {
    "d": _SHORT_DATE,
    "D": _LONG_DATE,
    "f": f"{_LONG_DATE} {_SHORT_TIME}",
    "FU": f"{_LONG_DATE} {_LONG_TIME}",
    "g": f"{_SHORT_DATE} {_SHORT_TIME}",
    "G": f"{_SHORT_DATE} {_LONG_TIME}",
    "mM": "MMMM d",
    "oO": "yyyy-MM-ddTHH:mm:ss.fffffffK",
    "rR": "ddd, dd MMM yyyy HH:mm:ss 'GMT'",
    "s": "yyyy-MM-ddTHH:mm:ss",
    "t": _SHORT_TIME,
    "T": _LONG_TIME,
    "u": "yyyy-MM-dd HH:mm:ssZ",
    "yY": "MMMM yyyy",
}
_PIECE = re.compile(
    r"""(?P<quoted>'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|\\(?P<escaped>.)|%(?P<single>[^%'"\\])
        |(?P<run>(?P<letter>[dfFghHmMstyz])(?P=letter)*|[^%'"\\])|.""",
    re.VERBOSE | re.DOTALL,
)


def format_time(time: Timestamp, pattern: str = "o") -> str:
    if len(pattern) <= 1:
        found = [custom for letters, custom in _STANDARD.items() if (pattern or "G") in letters]
        if not found:
            raise ValueError(f'"{pattern}" is no standard format; for one field, write %{pattern}')
        pattern = found[0]
    text = ""
    for piece in _PIECE.finditer(pattern):
        if piece["quoted"]:
            text += re.sub(r"\\(.)", r"\1", piece["quoted"][1:-1])
        elif piece["escaped"]:
            text += piece["escaped"]
        elif run := piece["run"] or piece["single"]:
            field = _field(time, run[0], len(run))
            # A fraction that prints nothing takes its point with it.
            text = text.removesuffix(".") if run[0] == "F" and not field else text + field
        else:
            raise ValueError(f"the format has a stray {piece[0]}")
    return text


def _field(time: Timestamp, letter: str, count: int) -> str:
    clock = time.clock
    if letter in "dM" and count > 2:
        name = WEEKDAYS[clock.weekday()] if letter == "d" else MONTHS[clock.month - 1]
        return name[:3] if count == 3 else name
    if letter in "fF":
        if count > 7:
            raise ValueError("a fraction has at most 7 digits")
        digits = f"{time.ticks:07}"[:count]
        return digits if letter == "f" else digits.rstrip("0")
    numbers = {"d": clock.day, "M": clock.month, "H": clock.hour, "h": clock.hour % 12 or 12}
    numbers |= {"m": clock.minute, "s": clock.second}
    if letter in numbers:
        return str(numbers[letter]).zfill(min(count, 2))
    return {
        "y": str(clock.year % 100 if count <= 2 else clock.year).zfill(count),
        "t": ("AM" if clock.hour < 12 else "PM")[:count],
        "z": ("+0", "+00", "+00:00")[min(count, 3) - 1],
        "g": "AD",
        "K": time.suffix,
    }.get(letter, letter)
