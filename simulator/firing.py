"""For `run --trigger`: working out the arguments that a trigger would pass to its pipeline."""

from collections.abc import Mapping
from datetime import datetime
from random import Random
from typing import Any

from ..model.blueprint import Blueprint
from ..model.diagnostics import fault
from ..model.evaluation import Context, Timestamp
from ..model.expressions.reads import reads_in
from ..model.kinds import Kind
from ..model.nodes import JsonObject, member
from ..model.resource import Resource
from ..model.schedules import TUMBLING_WINDOW, windows_of
from .inputs import resolve

_AROUND_EVENT = ("outputs", "body", "event")


def fire(
    trigger: Resource,
    pipeline: str | None,
    factory: Blueprint,
    event: Mapping[str, Any],
    now: datetime,
    random: Random,
) -> tuple[str, JsonObject]:
    """The pipeline that the trigger starts at `now`, and its arguments."""
    runs = {call.name: call for call in trigger.view.references if call.kind is Kind.PIPELINE}
    names = [name for name in runs if pipeline is None or name.lower() == pipeline.lower()]
    if len(names) != 1:
        message = f"{trigger} starts: {', '.join(runs) or 'nothing'}; name one of those"
        raise fault("cannot-simulate", message)
    _require_event(trigger, event)
    time = str(Timestamp.of(now))
    body = {"event": dict(event)} if trigger.view.type == "CustomEventsTrigger" else dict(event)
    outputs = _window(trigger, now) if trigger.view.type == TUMBLING_WINDOW else {"body": body}
    values = {"name": trigger.name, "startTime": time, "scheduledTime": time, "outputs": outputs}
    accessors = {"trigger": values, "triggerbody": body, "triggeroutputs": outputs}
    arguments = runs[names[0]].arguments
    return names[0], resolve(arguments, Context(accessors, now, random), factory)


def _require_event(trigger: Resource, event: Mapping[str, Any]) -> None:
    missing: dict[str, None] = {}
    reads = (read for place in trigger.view.expressions for read in reads_in(place.value))
    for read in reads if trigger.view.type.endswith("EventsTrigger") else ():
        path = [name for name in read.path if name and name.lower() not in _AROUND_EVENT]
        is_of_event = read.accessor == "triggerbody" or len(path) < len(read.path)
        if is_of_event and not any(read.optional) and not _holds(event, path):
            missing[".".join(path)] = None
    if missing:
        message = f"{trigger} passes on parts of its event: {', '.join(missing)}"
        options = " ".join(f"--event {name}=VALUE" for name in missing)
        raise fault("missing-event", message, None, f"add {options}", "in Python, pass event=")


def _holds(value: object, path: list[str]) -> bool:
    for name in path:
        value = member(value, name, ...) if isinstance(value, Mapping) else ...
    return value is not ...


def _window(trigger: Resource, now: datetime) -> JsonObject:
    """The start and end of the last window that has ended, or else of the first window."""
    if not (windows := windows_of(trigger)):
        raise fault("cannot-simulate", f"{trigger} has no valid start, frequency and interval")
    count = max(windows.count_until(now), 1)
    start, end = (str(Timestamp.of(windows.start_of(number))) for number in (count - 1, count))
    return {"windowStartTime": start, "windowEndTime": end}
