"""The arguments that a trigger would pass to its pipeline."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from ..model.blueprint import Blueprint
from ..model.diagnostics import fault
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.resource import Resource
from .evaluation import Context, Timestamp
from .evaluation.times import moved
from .inputs import Resolver, whole_number


def fire(
    trigger: Resource,
    pipeline: str | None,
    factory: Blueprint,
    event: Mapping[str, Any],
    now: datetime,
    random: Random,
) -> tuple[str, JsonObject]:
    """The pipeline that the trigger starts at `now`, and its arguments."""
    entries = [trigger.properties.get("pipeline"), *as_list(trigger.properties.get("pipelines"))]
    runs = {
        as_text(as_object(entry.get("pipelineReference")).get("referenceName")): entry
        for entry in map(as_object, entries)
        if entry
    }
    names = [name for name in runs if pipeline is None or name.lower() == pipeline.lower()]
    if len(names) != 1:
        message = f"{trigger} starts: {', '.join(runs) or 'nothing'}; name one of those"
        raise fault("cannot-simulate", message)
    time = str(Timestamp.of(now))
    body = {"event": dict(event)} if trigger.type == "CustomEventsTrigger" else dict(event)
    outputs = _window(trigger, now) if trigger.type == "TumblingWindowTrigger" else {"body": body}
    values = {"name": trigger.name, "startTime": time, "scheduledTime": time, "outputs": outputs}
    accessors = {
        "trigger": lambda: values,
        "triggerbody": lambda: body,
        "triggeroutputs": lambda: outputs,
    }
    arguments = as_object(runs[names[0]].get("parameters"))
    return names[0], Resolver(factory).resolve(arguments, Context(accessors, now, random))


def _window(trigger: Resource, now: datetime) -> JsonObject:
    """The last window that has ended, or else the first."""
    settings = trigger.type_properties
    unit, size = (
        as_text(settings.get("frequency")).lower(),
        whole_number(settings.get("interval"), "interval"),
    )
    try:
        first = Timestamp.read(as_text(settings.get("startTime")))._replace(suffix="Z")
        clock = now.astimezone(UTC).replace(tzinfo=None)
        if unit == "month":
            elapsed = (clock.year - first.clock.year) * 12 + clock.month - first.clock.month
            elapsed -= moved(first, elapsed, unit).clock > clock
        else:
            elapsed = (clock - first.clock) // timedelta(**{f"{unit}s": 1})
        end = max(elapsed // size, 1) * size
        start_time, end_time = moved(first, end - size, unit), moved(first, end, unit)
    except (ValueError, TypeError, ZeroDivisionError):
        raise fault(
            "cannot-simulate", f"{trigger} has no valid start, frequency and interval"
        ) from None
    return {"windowStartTime": str(start_time), "windowEndTime": str(end_time)}
