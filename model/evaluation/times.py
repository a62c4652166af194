"""Evaluating the expression functions on dates and times, such as `addDays`."""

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


def _register(name: str, change: Callable[..., Timestamp]) -> None:
    """Register a function that applies `change` to its time argument or now, and formats it."""
    parameters = {parameter.name for parameter in FUNCTIONS[name.lower()].parameters}
    count = len(parameters - {"time", "format"})

    @implements(name, context="time" not in parameters)
    def call(first: str | Context, *others: Any) -> str:
        time = Timestamp.read(first) if isinstance(first, str) else Timestamp.of(first.now)
        return format_time(change(time, *others[:count]), *others[count:])


def _later(time: Timestamp, count: int, unit: str) -> Timestamp:
    """Add `count` units to a time. Adding months stops at the last day of a shorter month."""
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
_register("utcNow", lambda time: time)
_register("formatDateTime", lambda time: time)
_register("addSeconds", partial(_later, unit="second"))
_register("addMinutes", partial(_later, unit="minute"))
_register("addHours", partial(_later, unit="hour"))
_register("addDays", partial(_later, unit="day"))
_register("addToTime", _later)
_register("getFutureTime", _later)
_register("subtractFromTime", _earlier)
_register("getPastTime", _earlier)
_register("startOfHour", _start_of)
_register("startOfDay", partial(_start_of, hour=0))
_register("startOfMonth", partial(_start_of, hour=0, day=1))
_register("convertFromUtc", _from_utc)
_register("convertToUtc", _to_utc)
_register("convertTimeZone", _converted)
