"""Schedule triggers, such as `adf.Daily` and `adf.Cron`. Time zones take IANA or Windows names."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Sequence
from itertools import product
from typing import (
    TYPE_CHECKING,
    Any,
    Literal,
    NotRequired,
    TypeAlias,
    TypedDict,
    Unpack,
    cast,
    get_args,
)

from ...model.diagnostics import suggest
from ...model.zones import UTC, iana_zone, windows_zone, zone_names
from .. import types
from ..call_sites import misuse, unknown_keyword
from ..expressions import Value
from ..times import in_largest_unit
from ..typed_nodes import Raw
from .triggers import Moment, Pipelines, Started, Trigger, moment_text, runs_of

if TYPE_CHECKING:
    from cronsim import CronSim

Weekday: TypeAlias = Literal[
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"
]
Times: TypeAlias = Value[str | datetime.time | Sequence[str | datetime.time]]

_WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
# A step of a day or more follows daylight saving; a shorter one does not.
_FREQUENCIES = ("Week", "Day", "Hour", "Minute")


class ScheduleOptions(TypedDict):
    start: Moment
    end: NotRequired[Moment]
    zone: NotRequired[Value[str]]
    started: NotRequired[Started]
    description: NotRequired[str]
    annotations: NotRequired[Sequence[object]]
    raw: NotRequired[Raw]


class _Schedule(Trigger):
    fixed_at_build = ("at", "on", "zone", "interval", "line")

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        options: ScheduleOptions,
        frequency: str,
        interval: int = 1,
        **schedule: object,
    ) -> None:
        for keyword in options.keys() - ScheduleOptions.__annotations__.keys():
            raise unknown_keyword(keyword, ScheduleOptions.__annotations__)
        if "start" not in options:
            message = "a trigger needs start=, since the time of the build must not decide it"
            raise misuse("missing-property", message)
        if "zone" not in options and frequency not in ("Hour", "Minute"):
            _require_utc_start(options["start"])
        windows_name, zone = _zone(cast(str, options.get("zone", UTC)))
        recurrence = types.ScheduleTriggerRecurrence.make(
            {},
            frequency=frequency,
            interval=interval,
            start_time=moment_text(options["start"], zone),
            end_time=moment_text(options.get("end"), zone),
            time_zone=windows_name,
            schedule=types.RecurrenceSchedule.make(schedule) if schedule else None,
        )
        rest = {key: options.get(key) for key in ("description", "annotations", "raw")}
        properties = types.ScheduleTrigger.make(
            rest, pipelines=runs_of(pipelines), recurrence=recurrence
        )
        super().__init__(name, properties, started=options.get("started", False))


class Daily(_Schedule):
    """Every day, at one or several times such as "02:00"."""

    def __init__(
        self, name: str, pipelines: Pipelines, *, at: Times, **options: Unpack[ScheduleOptions]
    ) -> None:
        super().__init__(name, pipelines, options, "Day", **_times(at))


class Weekly(_Schedule):
    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        *,
        on: Value[Sequence[Weekday | str]],
        at: Times,
        **options: Unpack[ScheduleOptions],
    ) -> None:
        days = [on] if isinstance(on, str) else on
        super().__init__(name, pipelines, options, "Week", **_times(at), week_days=days)


class Monthly(_Schedule):
    """`on` lists days, where -1 is the last, or weekdays: `("Friday", -1)` is the last Friday."""

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        *,
        on: Value[Sequence[int | tuple[Weekday, int]]],
        at: Times,
        **options: Unpack[ScheduleOptions],
    ) -> None:
        schedule = _times(at) | _month_days(cast(Any, on))
        super().__init__(name, pipelines, options, "Month", **schedule)


class Every(_Schedule):
    """At `start`, and again after each `interval`."""

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        interval: Value[datetime.timedelta],
        **options: Unpack[ScheduleOptions],
    ) -> None:
        frequency, count = in_largest_unit(cast(datetime.timedelta, interval), *_FREQUENCIES)
        super().__init__(name, pipelines, options, frequency, count)


class Cron(_Schedule):
    """A five-field cron line, where the service has a schedule that means exactly the same."""

    def __init__(
        self, name: str, pipelines: Pipelines, line: Value[str], **options: Unpack[ScheduleOptions]
    ) -> None:
        text = cast(str, line)
        cron = _read_cron(text)
        frequency, days = _cron_days(cron, text)
        times: dict[str, Any] = {"hours": sorted(cron.hours), "minutes": sorted(cron.minutes)}
        super().__init__(name, pipelines, options, frequency, **times, **days)


def _require_utc_start(start: object) -> None:
    """Refuse a `start` outside UTC when no `zone=` is given: the schedule would follow UTC."""
    for moment in (getattr(start, "given", None) or {"": start}).values():
        zone = getattr(moment, "tzinfo", None)
        year = getattr(moment, "year", 0)
        if zone and any(datetime.datetime(year, m, 1, tzinfo=zone).utcoffset() for m in (1, 7)):
            name = getattr(zone, "key", "Europe/Berlin")
            message = f"start= is in the zone {zone}, and without zone= a schedule follows UTC"
            raise misuse("inexact-schedule", message, f'say which: zone="{name}", or zone="UTC"')


def _zone(name: str) -> tuple[str, datetime.tzinfo]:
    windows_name = windows_zone(name)
    if windows_name is None:
        message = f'there is no time zone "{name}"'
        raise misuse("unknown-time-zone", message, *suggest(name, zone_names()))
    if windows_name == UTC:
        return UTC, datetime.UTC

    from zoneinfo import ZoneInfo

    return windows_name, ZoneInfo(iana_zone(windows_name) or name)


def _times(at: Any) -> dict[str, Any]:
    given = [at] if isinstance(at, str | datetime.time) else at
    pairs = {_hour_and_minute(time) for time in given}
    hours, minutes = (sorted({pair[index] for pair in pairs}) for index in (0, 1))
    if not pairs or set(product(hours, minutes)) != pairs:
        message = "a trigger runs at each of its minutes in each of its hours, so not at just these"
        raise misuse("inexact-schedule", message, "use one trigger for each time")
    return {"hours": hours, "minutes": minutes}


def _hour_and_minute(value: str | datetime.time) -> tuple[int, int]:
    try:
        time = datetime.time.fromisoformat(value.zfill(5)) if isinstance(value, str) else value
    except ValueError:
        raise misuse("unsupported-value", f'"{value}" is not a time such as "02:30"') from None
    if time.second or time.microsecond or time.tzinfo:
        raise misuse("inexact-schedule", "at= takes hours and minutes; for a zone, use zone=")
    return time.hour, time.minute


def _month_days(days: Iterable[int | tuple[Weekday, int]]) -> dict[str, Any]:
    numbers = [day for day in days if isinstance(day, int)]
    occurrences = [
        types.RecurrenceScheduleOccurrence(day=day[0], occurrence=day[1])
        for day in days
        if not isinstance(day, int)
    ]
    if bool(numbers) == bool(occurrences):
        raise misuse("inexact-schedule", "a monthly trigger takes either days or weekdays")
    return {"month_days": numbers} if numbers else {"monthly_occurrences": occurrences}


def _read_cron(line: str) -> CronSim:
    from cronsim import CronSim, CronSimError

    try:
        if len(line.split()) == 5:
            return CronSim(line, datetime.datetime(2000, 1, 1, tzinfo=datetime.UTC))
    except CronSimError as error:
        raise misuse("unsupported-value", f'"{line}" is no cron line: {error}') from None
    raise misuse("unsupported-value", f'"{line}" must have five fields, from minute to weekday')


def _cron_days(cron: CronSim, line: str) -> tuple[str, dict[str, Any]]:
    def inexact(reason: str) -> Exception:
        return misuse("inexact-schedule", f'Data Factory cannot express "{line}": {reason}')

    weekdays = {day % 7 for day in cron.weekdays if isinstance(day, int)}
    nth = sorted(day for day in cron.weekdays if isinstance(day, tuple))
    any_day, any_weekday = cron.days >= set(range(1, 32)), len(weekdays) == 7
    if len(cron.months) < 12:
        raise inexact("it cannot choose months")
    # Unless one of the two day fields starts with "*", cron runs where either matches.
    if (any_day and any_weekday) or ((any_day or any_weekday) and not cron.day_and):
        return "Day", {}
    if not (any_day or any_weekday) or (weekdays and nth):
        raise inexact("it cannot combine days of the month, weekdays and their occurrences")
    if cron.LAST_WEEKDAY in cron.days:
        raise inexact("it has no last working day")
    if any_weekday:
        return "Month", _month_days([max(day, -1) for day in sorted(cron.days)])
    if nth:
        return "Month", _month_days([(_WEEKDAYS[day % 7], max(n, -1)) for day, n in nth])
    return "Week", {"week_days": [_WEEKDAYS[day] for day in sorted(weekdays)]}
