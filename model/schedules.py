"""For cost, `diff` and releases: reads a trigger's start and end, and counts tumbling windows."""

from datetime import datetime, timedelta
from typing import NamedTuple

from .resource import Resource
from .timespans import read_instant
from .view import Members

TUMBLING_WINDOW = "TumblingWindowTrigger"
_UNITS = {"Minute": timedelta(minutes=1), "Hour": timedelta(hours=1)}


def recurrence_of(trigger: Resource) -> Members:
    """The object that holds a trigger's frequency, interval, start and end."""
    return trigger.view.type_properties.within("recurrence") or trigger.view.type_properties


def lifetime_of(trigger: Resource) -> tuple[datetime | None, datetime | None]:
    recurrence = recurrence_of(trigger)
    return read_instant(recurrence.text("startTime")), read_instant(recurrence.text("endTime"))


class Windows(NamedTuple):
    """The frequency, interval and start of a tumbling window trigger, which cannot change."""

    frequency: str
    interval: int
    start: datetime

    def count_until(self, end: datetime) -> int:
        """How many windows have closed by then."""
        if self.frequency in _UNITS:
            return max((end - self.start) // _UNITS[self.frequency] // self.interval, 0)
        months = (end.year - self.start.year) * 12 + end.month - self.start.month
        count = max(months // self.interval, 0)
        return count - 1 if count and self.start_of(count) > end else count

    def start_of(self, number: int) -> datetime:
        if self.frequency in _UNITS:
            return self.start + _UNITS[self.frequency] * self.interval * number
        from calendar import monthrange

        years, month = divmod(self.start.month - 1 + self.interval * number, 12)
        year = self.start.year + years
        return self.start.replace(
            year, month + 1, min(self.start.day, monthrange(year, month + 1)[1])
        )


def windows_of(trigger: Resource) -> Windows | None:
    """A tumbling trigger's windows. None for another type, or one that the service refuses."""
    if trigger.view.type != TUMBLING_WINDOW:
        return None
    properties = trigger.view.type_properties
    frequency, interval = properties.text("frequency"), properties.integer("interval") or 0
    start = lifetime_of(trigger)[0]
    is_valid = frequency in (*_UNITS, "Month") and interval > 0
    return Windows(frequency, interval, start) if is_valid and start else None


def past_windows(trigger: Resource, now: datetime) -> int:
    """How many runs a newly created trigger makes as soon as it is started."""
    windows, (_, end) = windows_of(trigger), lifetime_of(trigger)
    return windows.count_until(min(now, end or now)) if windows else 0
