"""The current time, or the `now` that a caller gave instead. Generated targets never use it."""

from datetime import UTC, datetime


def instant(now: datetime | None) -> datetime:
    """`now`, taken as UTC if it has no time zone, or else the current time."""
    return now.replace(tzinfo=now.tzinfo or UTC) if now else datetime.now(UTC)
