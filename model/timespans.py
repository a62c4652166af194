"""Parsing times, and parsing and printing durations, which Data Factory writes `d.hh:mm:ss`."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

_TIMESPAN = re.compile(r"(-)?(?:(\d{1,7})\.)?(\d\d?):([0-5]?\d|60):([0-5]?\d|60)(\.\d{1,7})?")


def format_timespan(duration: timedelta) -> str:
    sign = "-" if duration < timedelta() else ""
    duration = abs(duration)
    minutes, seconds = divmod(duration.seconds, 60)
    days = f"{duration.days}." if duration.days else ""
    fraction = f".{duration.microseconds:06}" if duration.microseconds else ""
    return f"{sign}{days}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{fraction}"


@lru_cache(maxsize=256)
def parse_timespan(text: str) -> timedelta | None:
    """The duration, or None where the text is not a timespan."""
    match = _TIMESPAN.fullmatch(text)
    if not match:
        return None
    days, hours, minutes, seconds, fraction = (float(part or 0) for part in match.groups()[1:])
    duration = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds + fraction)
    return -duration if match[1] else duration


def read_time(value: object) -> datetime | None:
    """An ISO 8601 time, or None where the value is not one."""
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) else None
    except ValueError:
        return None


def read_instant(value: object) -> datetime | None:
    """As `read_time`, but a time without a zone is taken to be in UTC."""
    time = read_time(value)
    return time and time.replace(tzinfo=time.tzinfo or UTC)
