"""DSL classes that define triggers: the base `adf.Trigger`, event triggers and tumbling windows."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import chain
from typing import Any, TypeAlias, Unpack, cast

from ...model.kinds import Kind
from ...model.resource import Resource
from ...model.settings import Setting
from .. import keywords, types
from ..call_sites import misuse
from ..definitions import Definition, FactoryContext
from ..durations import whole
from ..environments import converted
from ..expressions import Value
from ..references import Ref
from ..typed_nodes import merged, split_call
from ..variation import by_environment

Pipelines: TypeAlias = "Ref[types.PipelineReference] | Sequence[Ref[types.PipelineReference]]"
Started: TypeAlias = Value[bool] | Collection[str]
Moment: TypeAlias = Value[date] | Value[datetime]


class Trigger(Definition["types.TriggerReference"]):
    """A trigger of any type. It is stopped, except in the environments that `started` names."""

    kind = Kind.TRIGGER

    def __init__(self, name: str, properties: types.Trigger, *, started: Started = False) -> None:
        super().__init__(name, properties)
        if not all(isinstance(value, bool) for value in (by_environment(started) or {}).values()):
            raise misuse("unsupported-value", "a setting for started= holds True or False")
        self.started: Any = [started] if isinstance(started, str) else started

    def to_resource(self, factory: FactoryContext) -> Resource:
        resource, environments = super().to_resource(factory), factory.environments
        own = by_environment(self.started) or dict.fromkeys(environments, self.started)
        if not any(own.values()) and "runtimeState" in self.properties:
            return resource
        named = {name: [name] if value is True else value or () for name, value in own.items()}
        factory.require(chain(*named.values()), resource)
        states = {name: "Started" if name in named[name] else "Stopped" for name in environments}
        state = trigger_state(self.name, states)
        return replace(resource, properties=merged(self.properties, {"runtimeState": state}))


class StorageEvent(Trigger):
    """A file arrives in a container of the storage account with this resource id.

    Pass `adf.trigger.folder_path` and `file_name` to the pipeline.
    """

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        account: Value[str],
        container: Value[str],
        *,
        prefix: Value[str] = "",
        suffix: Value[str] | None = None,
        started: Started = False,
        **options: Unpack[keywords.BlobEventsTrigger],
    ) -> None:
        properties = types.BlobEventsTrigger.make(
            options,
            pipelines=runs_of(pipelines),
            scope=account,
            events=["Microsoft.Storage.BlobCreated"],
            blob_path_begins_with=f"/{container}/blobs/{prefix}",
            blob_path_ends_with=suffix,
            ignore_empty_blobs=True,
        )
        super().__init__(name, properties, started=started)


class CustomEvent(Trigger):
    """An event of one of these types reaches the Event Grid topic with this resource id.

    Pass `adf.trigger.event_data["key"]` to the pipeline.
    """

    def __init__(
        self,
        name: str,
        pipelines: Pipelines,
        topic: Value[str],
        events: Sequence[Value[str]],
        *,
        started: Started = False,
        **options: Unpack[keywords.CustomEventsTrigger],
    ) -> None:
        properties = types.CustomEventsTrigger.make(
            options,
            pipelines=runs_of(pipelines),
            scope=topic,
            events=[events] if isinstance(events, str) else events,
        )
        super().__init__(name, properties, started=started)


class TumblingWindow(Trigger):
    """Windows of a `size`, or of `months`, from `start` in UTC.

    Pass `adf.trigger.window_start` and `window_end` to the pipeline. Each window waits for the same
    window of the triggers in `after`, and with `in_order` for its own previous one.
    """

    fixed_at_build = ("size", "months", "in_order")

    def __init__(
        self,
        name: str,
        pipeline: Ref[types.PipelineReference],
        size: Value[timedelta] | None = None,
        *,
        months: Value[int] | None = None,
        start: Moment,
        end: Moment | None = None,
        concurrency: Value[int] = 1,
        retries: Value[int] | None = None,
        retry_interval: Value[timedelta] | None = None,
        after: Sequence[TumblingWindow | types.DependencyReference] = (),
        in_order: bool = False,
        started: Started = False,
        **options: Unpack[keywords.TumblingWindowTrigger],
    ) -> None:
        if (size is None) == (months is None) or (in_order and size is None):
            message = "a tumbling window takes a size or months=, and in_order= needs a size"
            raise misuse("unsupported-value", message)
        frequency, interval = "Month", months
        if size is not None:
            minutes = whole("Minute", size)
            frequency, interval = ("Minute", minutes) if minutes % 60 else ("Hour", minutes // 60)
        waits = [item.window() if isinstance(item, TumblingWindow) else item for item in after]
        if in_order:
            kind = types.SelfDependencyTumblingWindowTriggerReference
            waits.append(kind(offset=-cast(timedelta, size), size=size))
        retry = {"count": retries, "interval_in_seconds": whole("Second", retry_interval)}
        properties = types.TumblingWindowTrigger.make(
            options,
            pipeline=next(iter(runs_of(pipeline)), None),
            frequency=frequency,
            interval=interval,
            start_time=moment_text(start),
            end_time=moment_text(end),
            max_concurrency=concurrency,
            retry_policy=types.RetryPolicy.make(retry) or None,
            depends_on=waits or None,
        )
        super().__init__(name, properties, started=started)

    def window(
        self, offset: timedelta | None = None, size: timedelta | None = None
    ) -> types.TumblingWindowTriggerDependencyReference:
        """For another trigger's `after=`: a stretch of these windows, moved by `offset`."""
        return types.TumblingWindowTriggerDependencyReference(
            reference_trigger=self, offset=offset, size=size
        )


def trigger_state(name: str, states: dict[str, str]) -> str | Setting:
    """A trigger's `runtimeState`: Started or Stopped, or a setting if environments differ."""
    if len(set(states.values())) == 1:
        return next(iter(states.values()))
    description = f'Whether the trigger "{name}" runs: Started or Stopped.'
    return Setting(f"{name}_state", "string", states, description=description)


def runs_of(pipelines: Pipelines) -> list[types.TriggerPipelineReference]:
    """A trigger's `pipelines` entries: each pipeline's reference, with its arguments beside it."""
    runs = []
    for pipeline in pipelines if isinstance(pipelines, Sequence) else [pipelines]:
        reference, arguments = split_call(pipeline, "a trigger")
        run = types.TriggerPipelineReference.make({}, pipeline_reference=reference)
        run.origin, run["parameters"] = reference.origin, arguments
        runs.append(run)
    return runs


def moment_text(moment: Moment | None, zone: tzinfo = UTC) -> Any:
    """A start or end time as text in a zone. The service wants a `Z` for UTC, and only for UTC."""

    def text(value: date) -> str:
        if not isinstance(value, date):
            raise misuse("unsupported-value", "a start or an end is a date or a datetime")
        value = value if isinstance(value, datetime) else datetime.combine(value, time())
        local = value.astimezone(zone) if value.tzinfo else value
        written = local.replace(tzinfo=None).isoformat()
        return f"{written}Z" if zone is UTC else written

    return converted(moment, text)
