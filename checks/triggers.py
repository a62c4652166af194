"""Schedules, windows and event filters."""

from datetime import timedelta

from ..model.diagnostics import suggest
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.scan import Place
from ..model.timespans import parse_timespan, read_instant, read_time
from ..model.zones import iana_zone, windows_zone, zone_names
from .subject import Subject
from .values import check_range, fits

_FREQUENCY_OF = {"weekDays": "Week", "monthDays": "Month", "monthlyOccurrences": "Month"}
_RANGES = {"minutes": (0, 59), "hours": (0, 23), "monthDays": (-31, 31)}
_MAX_WINDOW_DEPENDENCIES = 5


def check(subject: Subject) -> None:
    trigger = subject.resource
    if trigger.kind is not Kind.TRIGGER:
        return
    properties = trigger.type_properties
    if trigger.type == "ScheduleTrigger":
        _check_recurrence(subject, as_object(properties.get("recurrence")))
    elif trigger.type == "TumblingWindowTrigger":
        _check_windows(subject, properties)
    elif trigger.type in ("BlobEventsTrigger", "CustomEventsTrigger"):
        _check_events(subject, properties)
    if not any(reference.kind is Kind.PIPELINE for reference in trigger.scan.references):
        if trigger.type not in ("RerunTumblingWindowTrigger", "TumblingWindowTrigger"):
            is_started = trigger.properties.get("runtimeState") == "Started"
            message = f"{trigger} runs no pipeline, so it cannot be started"
            subject.report(is_started, "invalid-trigger", message, None)


def _refuse(subject: Subject, message: str, holder: object, key: str | int | None = None) -> None:
    subject.error("invalid-trigger", message, Place(holder, key))


def _check_recurrence(subject: Subject, recurrence: JsonObject) -> None:
    if "interval" in recurrence:
        check_range(subject, Place(recurrence, "interval"), "interval", 1, 1000)
    _check_zone(subject, recurrence)
    _check_period(subject, recurrence)
    frequency, schedule = (
        as_text(recurrence.get("frequency")),
        as_object(recurrence.get("schedule")),
    )
    for key, values in schedule.items():
        needed = _FREQUENCY_OF.get(key, frequency)
        if values and needed.lower() != frequency.lower():
            _refuse(
                subject, f'"{key}" needs the frequency {needed}, not {frequency}', schedule, key
            )
        elif values and frequency.lower() == "minute":
            message = f'a trigger that runs by the minute ignores "{key}"'
            subject.warn("invalid-trigger", message, Place(schedule, key))
        for index, value in enumerate(as_list(values)):
            if key in _RANGES:
                check_range(subject, Place(values, index), key, *_RANGES[key])
            elif "occurrence" in as_object(value):
                check_range(subject, Place(value, "occurrence"), "occurrence", -5, 5)
            if (key == "monthDays" and value == 0) or as_object(value).get("occurrence") == 0:
                _refuse(subject, f'"{key}" counts from 1, or back from -1', values, index)


def _check_zone(subject: Subject, recurrence: JsonObject) -> None:
    zone = as_text(recurrence.get("timeZone")) or "UTC"
    if zone != "UTC" and not iana_zone(zone):
        meant = windows_zone(zone)
        notes = [f'its Windows name is "{meant}"'] if meant else suggest(zone, zone_names())
        message = f'"{zone}" is no Windows time zone'
        subject.error("unknown-time-zone", message, Place(recurrence, "timeZone"), *notes)
    start = read_time(recurrence.get("startTime"))
    if start and zone == "UTC" and start.tzinfo is None:
        _refuse(
            subject, 'in UTC, the start must end in "Z", or starting fails', recurrence, "startTime"
        )


def _check_period(subject: Subject, holder: JsonObject) -> None:
    start, end = (read_instant(holder.get(key)) for key in ("startTime", "endTime"))
    now = subject.configuration.now
    if start and end and end <= start:
        _refuse(subject, "the trigger ends before it starts", holder, "endTime")
    elif end and now and end < now and subject.resource.type == "ScheduleTrigger":
        if subject.resource.properties.get("runtimeState") == "Started":
            message = "the trigger's end has passed, so it cannot be started"
            subject.warn("invalid-trigger", message, Place(holder, "endTime"))


def _check_windows(subject: Subject, properties: JsonObject) -> None:
    _check_period(subject, properties)
    if fits(properties.get("interval"), "integer"):
        least = 5 if as_text(properties.get("frequency")).lower() == "minute" else 1
        check_range(subject, Place(properties, "interval"), "interval", least, None)
    dependencies = [as_object(entry) for entry in as_list(properties.get("dependsOn"))]
    if sum("referenceTrigger" in entry for entry in dependencies) > _MAX_WINDOW_DEPENDENCIES:
        _refuse(subject, "a window can wait for at most 5 other triggers", properties, "dependsOn")
    for entry in dependencies:
        offset, size = (parse_timespan(as_text(entry.get(key))) for key in ("offset", "size"))
        other = subject.target(entry.get("referenceTrigger"))
        if size is not None and size <= timedelta():
            _refuse(subject, "the size of a dependency must be positive", entry, "size")
        if (
            as_text(entry.get("type")).startswith("Self")
            and offset is not None
            and offset >= timedelta()
        ):
            _refuse(
                subject,
                "a window can wait only for earlier ones: the offset must be negative",
                entry,
                "offset",
            )
        if other and other.type not in ("", "TumblingWindowTrigger"):
            _refuse(subject, f"{other} is no tumbling window", entry, "referenceTrigger")


def _check_events(subject: Subject, properties: JsonObject) -> None:
    if properties.get("events") == []:
        _refuse(subject, "the trigger listens for no event", properties, "events")
    if subject.resource.type != "BlobEventsTrigger":
        return
    paths = {
        key: as_text(properties.get(key)) for key in ("blobPathBeginsWith", "blobPathEndsWith")
    }
    if not any(paths.values()):
        _refuse(subject, "a storage trigger needs the beginning or the end of a path", properties)
    for key, path in paths.items():
        if "*" in path:
            _refuse(subject, f'"{key}" takes no wildcard', properties, key)
    parts = paths["blobPathBeginsWith"].split("/")
    if any(parts) and (parts[0] or (any(parts[2:]) and parts[2] != "blobs")):
        message = 'the path must have the form "/container/blobs/folder/"'
        _refuse(subject, message, properties, "blobPathBeginsWith")
