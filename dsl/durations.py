"""Turning an option's `timedelta` into the count of minutes or seconds that the service wants."""

from datetime import timedelta
from typing import Any

from .environments import converted
from .expressions import Value
from .times import in_largest_unit


def whole(unit: str, duration: Value[timedelta] | Value[int] | None) -> Any:
    """A duration as a count of the unit "Minute" or "Second". A number is taken as that count."""

    def count(value: timedelta | int) -> int:
        return in_largest_unit(value, unit)[1] if isinstance(value, timedelta) else value

    return converted(duration, count)
