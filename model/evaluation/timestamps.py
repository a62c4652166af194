"""`Timestamp`: the value that the time functions of expressions work on, parsed as .NET does."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import NamedTuple, Self

TICKS_PER_SECOND = 10_000_000
MONTHS = (
    "January February March April May June July August September October November December"
).split()
WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()

_YEAR, _DAY, _MONTH = r"(?P<year>\d{4})", r"(?P<day>\d\d?)", r"(?P<month>\d\d?)"
_NAME, _ANY_YEAR, _GAP = r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)", r"(?:[-/. ]|, ?)"
_DATES = (
    rf"{_YEAR}[-/. ]{_MONTH}(?:[-/. ]{_DAY})?",
    rf"{_MONTH}[-/. ]{_DAY}[-/. ]{_ANY_YEAR}",
    rf"{_MONTH}[-/]{_YEAR}",
    rf"{_DAY}{_GAP}?{_NAME}{_GAP}?{_ANY_YEAR}",
    rf"{_NAME}{_GAP}{_DAY}{_GAP}{_ANY_YEAR}",
    rf"{_NAME}{_GAP}{_YEAR}",
    rf"{_YEAR}{_GAP}{_NAME}(?:{_GAP}{_DAY})?",
)
_WEEKDAY = r"(?:(?P<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*),? +)?"
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?::(?P<minute>\d\d?)(?::(?P<second>\d\d?)"
    r"(?:[.,](?P<fraction>\d+))?)?|(?= ?[ap]m)) ?(?P<half>[ap]m)?)?"
    r" ?(?P<zone>Z|GMT|[-+](?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))?)?"
)


class Timestamp(NamedTuple):
    clock: datetime
    """Whole seconds, without a zone."""
    ticks: int = 0
    """The fraction of a second, in steps of 100 nanoseconds."""
    suffix: str = ""
    """"Z" for UTC, "+00:00" for a time that came with an offset, or nothing."""

    @classmethod
    def of(cls, instant: datetime) -> Self:
        utc = instant.astimezone(UTC)
        return cls(utc.replace(microsecond=0, tzinfo=None), utc.microsecond * 10, "Z")

    @classmethod
    def read(cls, text: str) -> Self:
        for date in _DATES:
            pattern = _WEEKDAY + date + _TIME
            if match := re.fullmatch(pattern, text.strip(), re.IGNORECASE | re.ASCII):
                return cls._from_parts(match.groupdict(""))
        raise ValueError(f'"{text[:40]}" is not a time')

    @classmethod
    def _from_parts(cls, parts: dict[str, str]) -> Self:
        year, hour, half = int(parts["year"]), int(parts["hour"] or 0), parts["half"].lower()
        if len(parts["year"]) == 2:
            year += 2000 if year < 50 else 1900
        if half == "am" and hour > 12:
            raise ValueError(f"{hour} is no hour of the morning")
        hour = hour % 12 + 12 * (half == "pm") if half and hour < 24 else hour
        day, minute, second = (int(parts.get(k) or k == "day") for k in ("day", "minute", "second"))
        clock = datetime(year, _month(parts["month"]), day, hour, minute, second)  # noqa: DTZ001
        if not WEEKDAYS[clock.weekday()].lower().startswith(parts["weekday"].lower()):
            raise ValueError("the weekday does not fit the date")
        fraction = Fraction(f"0.{parts['fraction']}0") * TICKS_PER_SECOND
        carry, ticks = divmod(int(fraction + Fraction(1, 2)), TICKS_PER_SECOND)
        suffix = {"": "", "Z": "Z", "GMT": "Z"}.get(parts["zone"].upper(), "+00:00")
        return cls(clock + timedelta(seconds=carry) - _offset(parts), ticks, suffix)

    def __str__(self) -> str:
        return f"{self.clock.isoformat()}.{self.ticks:07}{self.suffix}"


def _month(text: str) -> int:
    if text.isdigit():
        return int(text)
    for number, name in enumerate(MONTHS, 1):
        if text.title() in (name, name[:3]):
            return number
    raise ValueError(f'"{text}" is no month')


def _offset(parts: dict[str, str]) -> timedelta:
    hours, minutes = int(parts["zone_hours"] or 0), int(parts["zone_minutes"] or 0)
    if hours > 14 or minutes > 59:
        raise ValueError(f"{parts['zone']} is no offset")
    return timedelta(hours=hours, minutes=minutes) * (-1 if parts["zone"].startswith("-") else 1)
