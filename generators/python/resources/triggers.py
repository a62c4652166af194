"""For `import`: writing a trigger as a helper such as `adf.Daily`, or else as `adf.Trigger`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta

from ....model.settings import resolve
from ....model.timespans import read_time
from ....model.view import Members
from ..helpers.calls import HelperCall
from ..syntax.building import call
from ..syntax.tree import Code, InexactError
from ..values.json_values import Values

_UNITS = {"Minute": "minutes", "Hour": "hours", "Day": "days", "Week": "weeks"}
_CALENDARS = {"Day": "adf.Daily", "Week": "adf.Weekly", "Month": "adf.Monthly"}


def trigger_calls(name: str, trigger: Members, values: Values) -> Iterator[Code]:
    environments, state = values.scope.project.blueprint.environments, trigger.value("runtimeState")
    on = [environment for environment in environments if resolve(state, environment) == "Started"]
    started = len(on) == len(environments) or on or None
    # A value that the helper cannot take fails in one of these ways.
    with suppress(InexactError, KeyError, TypeError, ValueError, OverflowError):
        function, *own = _helper_call(trigger, values).children
        labels = {key: values.inert(trigger.value(key)) for key in ("description", "annotations")}
        yield call(function, name, _pipelines(trigger, values), *own, started=started, **labels)
    keeps_state = not on and isinstance(state, str)
    node = {k: v for k, v in trigger.data.items() if k != "runtimeState" or keeps_state}
    yield call("adf.Trigger", name, values.node(node, "Trigger"), started=started)


def _helper_call(trigger: Members, values: Values) -> Code:
    """The helper's call, still without the trigger's name and pipelines."""
    found = HelperCall(trigger.data, {}, "Trigger", values)
    if any(f.required and f.keyword not in found.members for f in found.shape.fields.values()):
        raise InexactError
    take, properties = found.take, trigger.within("typeProperties")
    match trigger.type:
        case "ScheduleTrigger":
            return _schedule(properties.within("recurrence"), values)
        case "TumblingWindowTrigger":
            return _tumbling_window(properties, take, values)
        case "CustomEventsTrigger":
            return call("adf.CustomEvent", take("scope"), take("events"))
        case "BlobEventsTrigger":
            _, container, _, prefix = properties.text("blobPathBeginsWith").split("/", 3)
            path = {"prefix": prefix or None, "suffix": take("blob_path_ends_with")}
            return call("adf.StorageEvent", take("scope"), container, **path)
    raise InexactError


def _pipelines(trigger: Members, values: Values) -> object:
    calls = []
    for run in trigger.each("pipelines") or filter(None, [trigger.within("pipeline")]):
        target = values.target(run.value("pipelineReference"))
        if target is None:
            raise InexactError
        calls.append(values.called(target, run.data.get("parameters", {})))
    return calls[0] if len(calls) == 1 else calls


def _moment(text: object) -> Code:
    time = read_time(text)
    if time is None:
        raise InexactError
    parts = [*time.timetuple()[:6], time.microsecond]
    while len(parts) > 3 and not parts[-1]:
        parts.pop()
    return call("datetime" if parts[3:] else "date", *parts)


def _period(timing: Members) -> dict[str, Code | None]:
    end = _moment(timing.value("endTime")) if "endTime" in timing else None
    return {"start": _moment(timing.value("startTime")), "end": end}


def _interval(timing: Members) -> timedelta:
    return timedelta(**{_UNITS[timing.text("frequency")]: timing.data["interval"]})


def _schedule(timing: Members, values: Values) -> Code:
    schedule, zone = timing.within("schedule"), timing.text("timeZone")
    keywords = _period(timing) | {"zone": None if zone == "UTC" else zone}
    if not schedule:
        return call("adf.Every", _interval(timing), **keywords)
    times = [f"{h:02}:{m:02}" for h in schedule.data["hours"] for m in schedule.data["minutes"]]
    days = values.inert(schedule.value("weekDays") or schedule.value("monthDays"))
    at = times[0] if len(times) == 1 else times
    return call(_CALENDARS[timing.text("frequency")], on=days, at=at, **keywords)


def _tumbling_window(properties: Members, take: Callable[[str], object], values: Values) -> Code:
    policy = properties.within("retryPolicy")
    retries, pause = policy.value("count"), policy.data.get("intervalInSeconds")
    is_monthly = properties.text("frequency") == "Month"
    return call(
        "adf.TumblingWindow",
        *([] if is_monthly else [_interval(properties)]),
        months=take("interval") if is_monthly else None,
        **_period(properties),
        concurrency=take("max_concurrency"),
        retries=None if retries is None else values.typed(retries, "integer"),
        retry_interval=None if pause is None else timedelta(seconds=pause),
        delay=take("delay"),
    )
