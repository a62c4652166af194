"""Describing when a trigger fires in an English phrase, for previews and documentation."""

from collections.abc import Iterable

from .view import Members, View

_MOST_TIMES = 8
_ORDINALS = {1: "first", 2: "second", 3: "third", 4: "fourth", 5: "fifth", -1: "last"}


def when(trigger: View) -> str:
    """A trigger's times, as "every week on Monday at 02:00 (UTC), from 2024-01-01T00:00:00Z"."""
    properties = trigger.type_properties
    if trigger.type == "ScheduleTrigger":
        return _schedule(properties.within("recurrence"))
    if trigger.type == "TumblingWindowTrigger":
        upstream = [f"after {r.name}" for r in trigger.references if r.kind.value == "trigger"]
        delay = [f"{properties.text('delay')} late"] if properties.duration("delay") else []
        return ", ".join(
            [f"{_every(properties)}, in windows", *delay, *upstream, *_period(properties)]
        )
    events = [
        str(event).removeprefix("Microsoft.Storage.Blob") for event in properties.values("events")
    ]
    if trigger.type == "BlobEventsTrigger":
        path = f"{properties.text('blobPathBeginsWith')}*{properties.text('blobPathEndsWith')}"
        return f"when {path} is {' or '.join(events).lower()}"
    if trigger.type == "CustomEventsTrigger":
        return f"on the event {' or '.join(events)}"
    return trigger.type


def _schedule(recurrence: Members) -> str:
    times, parts = recurrence.within("schedule"), [_every(recurrence)]
    days = [*times.values("weekDays"), *(f"day {day}" for day in times.values("monthDays"))]
    for entry in times.each("monthlyOccurrences"):
        number = entry.integer("occurrence")
        ordinal = "each" if number is None else f"the {_ORDINALS.get(number, number)}"
        days.append(f"{ordinal} {entry.text('day')}")
    hours, minutes = times.values("hours"), times.values("minutes")
    if days:
        parts.append(f"on {_listed(days)}")
    if hours and minutes and len(hours) * len(minutes) <= _MOST_TIMES:
        parts.append("at " + _listed(f"{h!s:0>2}:{m!s:0>2}" for h in hours for m in minutes))
    else:
        parts += [f"at minute {_listed(minutes)}"] if minutes else []
        parts += [f"in hour {_listed(hours)}"] if hours else []
    if zone := recurrence.text("timeZone"):
        parts.append(f"({zone})")
    return ", ".join([" ".join(parts), *_period(recurrence)])


def _every(properties: Members) -> str:
    unit, interval = properties.text("frequency").lower(), properties.value("interval") or 1
    return f"every {unit}" if interval == 1 else f"every {interval} {unit}s"


def _period(properties: Members) -> list[str]:
    bounds = (("from", properties.text("startTime")), ("until", properties.text("endTime")))
    return [f"{word} {time}" for word, time in bounds if time]


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
