"""For `adfgen cost`: how often, and when, a trigger fires in a month of 30 days."""

from datetime import datetime
from math import ceil, lcm
from typing import NamedTuple

from ..model.resource import Resource
from ..model.schedules import lifetime_of, recurrence_of
from ..model.timespans import read_time
from ..model.view import Members
from .timeline import LENGTH, MONTH_MINUTES, MONTHS, TICKS_A_MINUTE, Timeline, delayed, repeated

_HOUR, _DAY = 60, 24 * 60
_MINUTES = {"Minute": 1, "Hour": _HOUR, "Day": _DAY, "Week": 7 * _DAY, "Month": MONTH_MINUTES}
_MINUTES["Year"] = 12 * MONTH_MINUTES
# The timeline starts on a Monday, which is the first of a month.
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class Firings(NamedTuple):
    a_month: float
    times: Timeline
    is_assumed: bool = False


def evenly(a_month: float) -> Firings:
    count = min(ceil(a_month * MONTHS), LENGTH)
    return Firings(a_month, repeated(1, LENGTH // count, count) if count else 0)


def has_ended(trigger: Resource, now: datetime | None) -> bool:
    _, end = lifetime_of(trigger)
    return bool(now and end and end <= now)


def scheduled(trigger: Resource) -> Firings | None:
    """A trigger's firings by its schedule. None where no clock says when, as for an event."""
    recurrence = recurrence_of(trigger)
    frequency, interval = recurrence.text("frequency"), recurrence.integer("interval") or 1
    if frequency not in _MINUTES or interval < 1:
        return None
    start = read_time(recurrence.text("startTime")) or datetime.min  # noqa: DTZ901
    period, offsets = _cycle(frequency, interval, start, recurrence.within("schedule"))
    once = sum({delayed(1, offset * TICKS_A_MINUTE) for offset in offsets})
    stride = period * TICKS_A_MINUTE
    times = repeated(once, stride, max(round(LENGTH / stride), 1))
    # A trigger whose whole life is shorter than a month fires only that long.
    first, last = lifetime_of(trigger)
    life = (last - first).total_seconds() / 60 if first and last else MONTH_MINUTES
    cycles = MONTH_MINUTES / period
    if life < MONTH_MINUTES:
        cycles = min(cycles, ceil(max(life, 0) / period))
    return Firings(len(offsets) * cycles, times)


def _cycle(frequency: str, interval: int, start: datetime, times: Members) -> tuple[int, set[int]]:
    """A period in minutes, and the minutes within it at which the trigger fires."""
    period = _MINUTES[frequency] * interval
    hours, minutes = _numbers(times, "hours"), _numbers(times, "minutes")
    if frequency in ("Minute", "Hour"):
        own = minutes if frequency == "Hour" and minutes else [start.minute]
        cycle = lcm(period, _DAY) if hours or minutes else period
        found = {(start.hour * _HOUR + m + n) % cycle for m in own for n in range(0, cycle, period)}
        found = {m for m in found if not hours or m % _DAY // _HOUR in hours}
        return cycle, {m for m in found if not minutes or m % _HOUR in minutes}
    days = {0}
    if frequency == "Week":
        named = times.values("weekDays")
        days = {n for n, day in enumerate(_WEEKDAYS) if day in named} or {start.weekday()}
    elif frequency == "Month":
        # Weekdays fall on other dates each month, so the period spans the timeline's months.
        period *= MONTHS
        days = _days_of_months(times, interval, start)
    # Minutes without hours mean every hour. Whatever else is omitted follows the start time.
    hours = hours or ([*range(24)] if minutes else [start.hour])
    clock = [h * _HOUR + m for h in hours for m in minutes or [start.minute]]
    return period, {day * _DAY + minute for day in days for minute in clock}


def _days_of_months(times: Members, interval: int, start: datetime) -> set[int]:
    """Days are counted from 0 over all months. The 31st is taken for the 30th."""
    found, weekdays = set(), times.each("monthlyOccurrences")
    dates = _numbers(times, "monthDays") or ([] if weekdays else [start.day])
    for first in range(0, MONTHS * 30 * interval, 30 * interval):
        month = range(first, first + 30)
        found |= {month[min(date, 30) - 1 if date > 0 else max(date, -30)] for date in dates}
        for entry in weekdays:
            days = [day for day in month if _WEEKDAYS[day % 7] == entry.text("day")]
            number = entry.integer("occurrence")
            found |= {*(days[number - (number > 0) :][:1] if number else days)}
    return found


def _numbers(members: Members, key: str) -> list[int]:
    return [value for value in members.values(key) if isinstance(value, int)]
