"""Rules that find invalid triggers: a bad schedule, window or event filter, or no pipeline."""

from datetime import timedelta

from ...model.kinds import Kind
from ...model.timespans import read_instant, read_time
from ...model.view import Members, Place
from ...model.zones import iana_zone
from ..expressions.types import describe_unknown_zone
from ..properties.values import check_range
from ..subject import Subject
from . import event_paths

_FREQUENCY_OF = {"weekDays": "Week", "monthDays": "Month", "monthlyOccurrences": "Month"}
_MAX_WINDOW_DEPENDENCIES = 5


def check(subject: Subject) -> None:
    view = subject.view
    if view.type == "ScheduleTrigger":
        _check_recurrence(subject, view.type_properties.within("recurrence"))
    elif view.type == "TumblingWindowTrigger":
        _check_windows(subject, view.type_properties)
    elif view.type in ("BlobEventsTrigger", "CustomEventsTrigger"):
        _check_events(subject, view.type_properties)
    if not any(reference.kind is Kind.PIPELINE for reference in view.references):
        # In Studio, a stopped trigger without a pipeline is what detaching it leaves behind.
        is_meant = view.is_started or subject.is_python
        if is_meant and view.type not in ("RerunTumblingWindowTrigger", "TumblingWindowTrigger"):
            message = f"{subject.resource} runs no pipeline, so it cannot be started"
            subject.report(view.is_started, "invalid-trigger", message, None)


def _refuse(subject: Subject, message: str, place: Place) -> None:
    """Report an invalid trigger. It is certain only if started, when the service validates it."""
    subject.suspect("invalid-trigger", message, place, is_certain=subject.view.is_started)


def _check_recurrence(subject: Subject, recurrence: Members) -> None:
    _check_zone(subject, recurrence)
    _check_period(subject, recurrence)
    frequency, schedule = recurrence.fixed_text("frequency"), recurrence.within("schedule")
    for key in schedule:
        if frequency and isinstance(schedule.value(key), list):
            _check_fits_frequency(subject, schedule, key, frequency)
    occurrences = [entry.integer("occurrence") for entry in schedule.each("monthlyOccurrences")]
    month_days = schedule.values("monthDays")
    for key, counts in (("monthDays", month_days), ("monthlyOccurrences", occurrences)):
        if 0 in counts:
            _refuse(subject, f'"{key}" counts from 1, or back from -1', schedule.place(key))


def _check_fits_frequency(subject: Subject, schedule: Members, key: str, frequency: str) -> None:
    needed = _FREQUENCY_OF.get(key, frequency)
    if needed != frequency:
        message = f'"{key}" needs the frequency {needed}, not {frequency}'
    elif frequency == "Minute":
        message = f'a trigger that runs by the minute cannot have "{key}"'
    else:
        return
    if schedule.values(key):
        _refuse(subject, message, schedule.place(key))
    else:
        subject.suspect("invalid-trigger", message, schedule.place(key), "leave the empty list out")


def _check_zone(subject: Subject, recurrence: Members) -> None:
    zone = recurrence.text("timeZone") or "UTC"
    if zone != "UTC" and not iana_zone(zone):
        message, *notes = describe_unknown_zone(zone)
        subject.suspect("unknown-time-zone", message, recurrence.place("timeZone"), *notes)
    start = read_time(recurrence.value("startTime"))
    if start and zone == "UTC" and start.tzinfo is None:
        message = 'in UTC, the start must end in "Z", or starting fails'
        subject.suspect("invalid-trigger", message, recurrence.place("startTime"))


def _check_period(subject: Subject, holder: Members) -> None:
    start, end = (read_instant(holder.value(key)) for key in ("startTime", "endTime"))
    now, view = subject.configuration.now, subject.view
    if start and end and end <= start:
        _refuse(subject, "the trigger ends before it starts", holder.place("endTime"))
    elif end and now and end < now and view.type == "ScheduleTrigger" and view.is_started:
        message = "the trigger's end has passed, so it cannot be started"
        subject.warn("invalid-trigger", message, holder.place("endTime"))


def _check_windows(subject: Subject, properties: Members) -> None:
    _check_period(subject, properties)
    least = 5 if properties.text("frequency") == "Minute" else 1
    check_range(subject, properties.place("interval"), "interval", least, None)
    dependencies = properties.each("dependsOn")
    if sum("referenceTrigger" in entry for entry in dependencies) > _MAX_WINDOW_DEPENDENCIES:
        message = "a window can wait for at most 5 other triggers"
        _refuse(subject, message, properties.place("dependsOn"))
    for entry in dependencies:
        offset, size = entry.duration("offset"), entry.duration("size")
        other = subject.target(entry.reference("referenceTrigger"))
        if size is not None and size <= timedelta():
            _refuse(subject, "the size of a dependency must be positive", entry.place("size"))
        if entry.type.startswith("Self") and offset is not None and offset >= timedelta():
            message = "a window can wait only for earlier ones: the offset must be negative"
            _refuse(subject, message, entry.place("offset"))
        if other and other.view.type not in ("", "TumblingWindowTrigger"):
            _refuse(subject, f"{other} is no tumbling window", entry.place("referenceTrigger"))


def _check_events(subject: Subject, properties: Members) -> None:
    if properties.value("events") == []:
        _refuse(subject, "the trigger listens for no event", properties.place("events"))
    if subject.view.type != "BlobEventsTrigger":
        return
    event_paths.check(subject)
    paths = {key: properties.text(key) for key in ("blobPathBeginsWith", "blobPathEndsWith")}
    if not any(paths.values()):
        message = "a storage trigger needs the beginning or the end of a path"
        subject.suspect("invalid-trigger", message, properties.place())
    for key, path in paths.items():
        if "*" in path:
            subject.suspect("invalid-trigger", f'"{key}" takes no wildcard', properties.place(key))
    parts = paths["blobPathBeginsWith"].split("/")
    if any(parts) and (parts[0] or (any(parts[2:]) and parts[2] != "blobs")):
        message = 'the path must have the form "/container/blobs/folder/"'
        _refuse(subject, message, properties.place("blobPathBeginsWith"))
