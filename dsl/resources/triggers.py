"""Triggers."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from datetime import date, time

from ...model.diagnostics import AdfgenError, suggest
from ...model.kinds import Kind
from ...model.resource import Resource
from ...model.settings import Setting
from .. import types
from ..definitions import Definition, Ref, as_reference
from ..typed_nodes import merged


class Trigger(Definition["types.TriggerReference"]):
    """A trigger of any type. It is stopped, except in the environments that `started` names."""

    kind = Kind.TRIGGER

    def __init__(
        self, name: str, properties: types.Trigger, *, started: bool | Collection[str] = False
    ) -> None:
        super().__init__(name, properties)
        self.started = [started] if isinstance(started, str) else started

    def to_resource(self, environments: tuple[str, ...]) -> Resource:
        resource = super().to_resource(environments)
        started = environments if self.started is True else self.started or ()
        if not started and "runtimeState" in self.properties:
            return resource
        for name in sorted(set(started) - set(environments)):
            message = f'the factory has no environment "{name}"'
            notes = suggest(name, environments)
            raise AdfgenError(resource.diagnostic("unknown-environment", message, None, *notes))
        states = {name: "Started" if name in started else "Stopped" for name in environments}
        state: object = states[environments[0]]
        if len(set(states.values())) > 1:
            description = f'Whether the trigger "{self.name}" runs: Started or Stopped.'
            state = Setting(f"{self.name}_state", "string", states, description=description)
        return replace(resource, properties=merged(self.properties, {"runtimeState": state}))


class Daily(Trigger):
    """Run a pipeline every day at a time in UTC."""

    def __init__(
        self,
        name: str,
        pipeline: Ref[types.PipelineReference],
        *,
        at: str,
        start: date,
        started: bool | Collection[str] = False,
    ) -> None:
        moment = time.fromisoformat(at)
        recurrence = types.ScheduleTriggerRecurrence(
            frequency="Day",
            interval=1,
            start_time=f"{start:%Y-%m-%d}T00:00:00Z",
            time_zone="UTC",
            schedule=types.RecurrenceSchedule(hours=[moment.hour], minutes=[moment.minute]),
        )
        reference = as_reference(pipeline).copy()
        arguments = reference.pop("parameters", {})
        run = types.TriggerPipelineReference(
            pipeline_reference=reference, raw={"parameters": arguments}
        )
        properties = types.ScheduleTrigger(pipelines=[run], recurrence=recurrence)
        super().__init__(name, properties, started=started)
