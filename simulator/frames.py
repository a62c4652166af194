"""The state that an offline run's expressions read, such as `pipeline()` and `activity(name)`."""

import uuid
from collections import ChainMap
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from random import Random
from typing import Any, Self

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError
from ..model.evaluation import EvaluationError, Timestamp, Unavailable
from ..model.nodes import JsonObject
from ..model.resource import Resource
from ..model.values.arguments import bind
from ..model.view import SUCCEEDED
from .mocks import Mocks
from .runs import ActivityRun, PipelineRun
from .variables import initial_variables, variable_in


@dataclass
class Simulation:
    factory: Blueprint
    mocks: Mocks
    random: Random
    missing_mock: Callable[[ActivityRun], AdfgenError]
    explained: Collection[str]
    """The keys of the activities for which each step of an evaluation is logged."""
    activity_runs: int = 0
    secrets: set[str] = field(default_factory=set)

    def new_id(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def start(
        self, pipeline: Resource, arguments: JsonObject, now: datetime, system: JsonObject
    ) -> "Frame":
        """The frame of a new run. `system` has the trigger's and factory's system variables."""
        parameters = bind(pipeline.view.parameters, arguments)
        variables = initial_variables(pipeline)
        run = PipelineRun(pipeline.name, self.new_id(), parameters, variables, now, now)
        run.group_id, run.secrets = system["GroupId"], self.secrets
        secure = (parameters[each.name] for each in pipeline.view.parameters if each.is_secure)
        self.secrets.update(map(str, filter(None, secure)))
        own = {"Pipeline": pipeline.name, "RunId": run.run_id, "parameters": parameters}
        time = system["TriggerTime"]
        accessors = {
            "pipeline": system | own,
            "variables": partial(variable_in, variables),
            "trigger": {"name": system["TriggerName"], "startTime": time, "scheduledTime": time},
        }
        return Frame(self, run, pipeline, accessors)


@dataclass(slots=True)
class Frame:
    """One run of a pipeline, or one item of a loop within it."""

    simulation: Simulation
    run: PipelineRun
    pipeline: Resource
    accessors: JsonObject
    """What `pipeline()`, `item()` and the like give here."""
    finished: ChainMap[str, ActivityRun] = field(default_factory=ChainMap)

    def for_item(self, item: Any) -> Self:
        accessors = self.accessors | {"item": item}
        return replace(self, accessors=accessors, finished=self.finished.new_child())

    def activity(self, name: Any) -> JsonObject:
        """What `activity(name)` gives."""
        run = self.finished.get(str(name).lower())
        if run is None:
            raise EvaluationError(f'the activity "{name}" has not run')
        if not run.attempts and not run.is_reused:
            return {"status": run.status}
        output = run.output or {}
        if run.output is None and run.status == SUCCEEDED:
            output = Unavailable(lambda: self.simulation.missing_mock(run))
        no_error = {"errorCode": "", "message": "", "failureType": "", "target": run.name}
        start, end = str(Timestamp.of(run.start)), str(Timestamp.of(run.end))
        return {
            "status": run.status,
            "output": output,
            "error": run.error or no_error,
            "activityRunId": f"{self.run.run_id}/{run.name}",
            "activityName": run.name,
            "activityType": run.type,
            "input": run.input,
            "pipelineName": self.run.pipeline,
            "pipelineRunId": self.run.run_id,
            "executionStartTime": start,
            "executionEndTime": end,
            "startTime": start,
            "endTime": end,
            "duration": int((run.end - run.start).total_seconds()),
            "statusCode": 200 if run.status == SUCCEEDED else 400,
        }
