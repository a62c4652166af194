"""The one place that reads the clock. Generated files never depend on it."""

from datetime import UTC, datetime


def instant(now: datetime | None) -> datetime:
    """The given time, in UTC unless it says otherwise, or else the clock's."""
    return now.replace(tzinfo=now.tzinfo or UTC) if now else datetime.now(UTC)
