"""The expression language's functions of dates and times."""

from calendar import monthrange
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import partial
from typing import Any

from ..expressions.functions import FUNCTIONS
from ..zones import iana_zone
from .context import Context, implements
from .time_formats import format_time
from .timestamps import TICKS_PER_SECOND, Timestamp

_MONTHS_IN = {"month": 1, "year": 12}


def _gives_time(name: str, change: Callable[..., Timestamp]) -> None:
    """Register a function that changes a time, or else now, and prints it in an optional format."""
    parameters = {parameter.name for parameter in FUNCTIONS[name.lower()].parameters}
    count = len(parameters - {"time", "format"})

    @implements(name, context="time" not in parameters)
    def call(first: str | Context, *others: Any) -> str:
        time = Timestamp.read(first) if isinstance(first, str) else Timestamp.of(first.now)
        return format_time(change(time, *others[:count]), *others[count:])


def _later(time: Timestamp, count: int, unit: str) -> Timestamp:
    """A step of months that lands past a month's end stops at its last day."""
    clock, unit = time.clock, unit.lower()
    if unit in _MONTHS_IN:
        year, month = divmod(clock.year * 12 + clock.month - 1 + count * _MONTHS_IN[unit], 12)
        day = min(clock.day, monthrange(year, month + 1)[1])
        return time._replace(clock=clock.replace(year=year, month=month + 1, day=day))
    if unit not in ("second", "minute", "hour", "day", "week"):
        raise ValueError(f'"{unit}" is no unit of time')
    return time._replace(clock=clock + timedelta(**{f"{unit}s": count}))


def _earlier(time: Timestamp, count: int, unit: str) -> Timestamp:
    return _later(time, -count, unit)


def _start_of(time: Timestamp, **fields: Any) -> Timestamp:
    return Timestamp(time.clock.replace(minute=0, second=0, **fields), 0, time.suffix)


def _from_utc(time: Timestamp, zone: str) -> Timestamp:
    if time.suffix != "Z":
        raise ValueError('the time must be in UTC, and end in "Z"')
    return _converted(time, "UTC", zone)


def _to_utc(time: Timestamp, zone: str) -> Timestamp:
    if time.suffix and (time.suffix != "Z" or _zone(zone) is not UTC):
        raise ValueError("the time has a zone of its own")
    return _converted(time, zone, "UTC")


def _converted(time: Timestamp, source: str, target: str) -> Timestamp:
    source_zone, target_zone = _zone(source), _zone(target)
    local = time.clock.replace(tzinfo=UTC if time.suffix else source_zone)
    if local.utcoffset() != local.replace(fold=1).utcoffset():
        raise ValueError(f"{source} skips or repeats that time")
    clock = local.astimezone(target_zone).replace(tzinfo=None)
    return Timestamp(clock, time.ticks, "Z" if target_zone is UTC else "")


def _zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    if name.upper() == "UTC":
        return UTC
    if not (iana_name := iana_zone(name)):
        raise ValueError(f'"{name}" is no Windows time zone')
    return ZoneInfo(iana_name)


@implements("ticks")
def _ticks(text: str) -> int:
    time = Timestamp.read(text)
    seconds = (time.clock - datetime.min) // timedelta(seconds=1)  # noqa: DTZ901
    return seconds * TICKS_PER_SECOND + time.ticks


implements("dayOfMonth")(lambda text: Timestamp.read(text).clock.day)
implements("dayOfWeek")(lambda text: Timestamp.read(text).clock.isoweekday() % 7)
implements("dayOfYear")(lambda text: Timestamp.read(text).clock.timetuple().tm_yday)
_gives_time("utcNow", lambda time: time)
_gives_time("formatDateTime", lambda time: time)
_gives_time("addSeconds", partial(_later, unit="second"))
_gives_time("addMinutes", partial(_later, unit="minute"))
_gives_time("addHours", partial(_later, unit="hour"))
_gives_time("addDays", partial(_later, unit="day"))
_gives_time("addToTime", _later)
_gives_time("getFutureTime", _later)
_gives_time("subtractFromTime", _earlier)
_gives_time("getPastTime", _earlier)
_gives_time("startOfHour", _start_of)
_gives_time("startOfDay", partial(_start_of, hour=0))
_gives_time("startOfMonth", partial(_start_of, hour=0, day=1))
_gives_time("convertFromUtc", _from_utc)
_gives_time("convertToUtc", _to_utc)
_gives_time("convertTimeZone", _converted)
