"""Running pipelines and their activities on a simulated clock.

Each function that may start a child pipeline is a generator, which yields the child's generator.
`Simulation.run` keeps them on a stack of its own, so a chain of pipelines can be of any length.
"""

import uuid
from datetime import datetime, timedelta
from random import Random
from typing import Any

from ..model.blueprint import Blueprint
from ..model.declared_types import is_secure
from ..model.diagnostics import fault
from ..model.expressions import is_expression
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text, unwrapped
from ..model.outcomes import FAILED, SKIPPED, SUCCEEDED, Branch
from ..model.resource import Resource
from . import external, variables
from .containers import CONTAINERS, Running, filter_items
from .evaluation import Context, EvaluationError, Timestamp
from .frames import Frame
from .inputs import Resolver, bind, coerce, whole_number
from .mocks import Failure, Mocks
from .runs import ActivityRun, PipelineRun

MAX_ACTIVITY_RUNS = 1_000_000
_BESIDE_TYPE_PROPERTIES = ("inputs", "outputs", "linkedServiceName")
_RUN_BY_THE_FACTORY = ("SetVariable", "AppendVariable", "Wait", "Fail")


class Simulation:
    def __init__(self, factory: Blueprint, mocks: Mocks, random: Random) -> None:
        self._factory = factory
        self._mocks = mocks
        self._random = random
        self._resolver = Resolver(factory)
        self._branches: dict[int, Branch] = {}
        self._activity_runs = 0
        self._secrets: set[str] = set()

    def run(
        self, pipeline: Resource, arguments: JsonObject, now: datetime, cause: JsonObject
    ) -> PipelineRun:
        """`cause` holds what tells of the trigger, and any global parameters to override."""
        constants = {
            name: coerce(as_object(specification).get("value"), specification, name)
            for name, specification in self._factory.global_parameters.items()
        }
        system = {
            "DataFactory": self._factory.factory.name,
            "GroupId": self._new_id(),
            "TriggerId": self._new_id(),
            "TriggerTime": str(Timestamp.of(now)),
            "globalParameters": constants | cause.get("globalParameters", {}),
        }
        stack, result = [self._pipeline(pipeline, arguments, now, cause | system)], None
        while stack:
            try:
                stack.append(stack[-1].send(result))
                result = None
            except StopIteration as finished:
                stack.pop()
                result = finished.value
        assert isinstance(result, PipelineRun)
        return result

    def _pipeline(
        self, pipeline: Resource, arguments: JsonObject, now: datetime, system: JsonObject
    ) -> Running[PipelineRun]:
        parameters = bind(pipeline, arguments)
        run = PipelineRun(
            pipeline.name,
            self._new_id(),
            parameters,
            variables.initial_variables(pipeline),
            now,
            now,
        )
        run.secrets = self._secrets
        self._secrets |= {
            str(v) for k, v in parameters.items() if v and is_secure(pipeline.parameters[k])
        }
        own = {"Pipeline": pipeline.name, "RunId": run.run_id, "parameters": parameters}
        frame = Frame(run, pipeline, system | own)
        activities = pipeline.properties.get("activities")
        run.end, failure = yield from self.branch(activities, frame, now, run.activities)
        if failure:
            run.status, run.error = FAILED, failure.message
        return run

    def branch(
        self, activities: object, frame: Frame, start: datetime, into: list[ActivityRun]
    ) -> Running[tuple[datetime, Failure | None]]:
        branch = self._ordered(as_list(activities), frame)
        runs: dict[str, ActivityRun] = {}
        statuses: dict[str, str] = {}
        for name in branch.order:
            node = branch.nodes[name]
            ready = max([start, *(runs[edge.upstream].end for edge in branch.edges[name])])
            run = ActivityRun(
                as_text(node.get("name")),
                as_text(node.get("type")),
                frame.run.pipeline,
                ready,
                ready,
            )
            into.append(run)
            if not branch.may_run(name, statuses):
                statuses[name] = SKIPPED
            elif as_text(node.get("state")).lower() == "inactive":
                run.status = "Inactive"
                statuses[name] = as_text(node.get("onInactiveMarkAs")).title() or SUCCEEDED
            else:
                yield from self._activity(node, run, frame)
                statuses[name] = run.status
            runs[name] = frame.finished[name] = run
        end = max([start, *(run.end for run in runs.values())])
        for run in map(runs.__getitem__, branch.failures(statuses)):
            error = run.error or {
                "message": "it is inactive, and marked as failed",
                "errorCode": "",
            }
            # A chain of pipelines would otherwise repeat every name on the way up.
            return end, Failure(
                f"{run.name} failed: {error['message'][-2000:]}", error["errorCode"]
            )
        return end, None

    def _ordered(self, activities: list[Any], frame: Frame) -> Branch:
        if not activities:
            return Branch(activities)
        if id(activities) not in self._branches:
            branch = self._branches[id(activities)] = Branch(activities)
            if len(branch.order) < len(activities):
                message = (
                    f'pipeline "{frame.run.pipeline}" has a cycle, or two activities of one name'
                )
                raise fault("cannot-simulate", message, None, "adfgen check shows where")
        return self._branches[id(activities)]

    def _activity(self, node: JsonObject, run: ActivityRun, frame: Frame) -> Running[None]:
        self._activity_runs += 1
        if self._activity_runs > MAX_ACTIVITY_RUNS:
            message = f"the run has not ended after {MAX_ACTIVITY_RUNS:,} activity runs"
            raise fault("cannot-simulate", message)
        policy = as_object(node.get("policy"))
        run.hides_input, run.hides_output = (
            bool(policy.get("secureInput")),
            bool(policy.get("secureOutput")),
        )
        try:
            failure = yield from self._perform(node, run, frame)
        except EvaluationError as error:
            failure = Failure(error.reason, "InvalidTemplate")
        run.attempts = run.attempts or 1
        run.status = FAILED if failure else SUCCEEDED
        if failure:
            run.error = {
                "errorCode": failure.code,
                "message": failure.message,
                "failureType": "UserError",
                "target": run.name,
            }

    def _perform(self, node: JsonObject, run: ActivityRun, frame: Frame) -> Running[Failure | None]:
        settings = as_object(node.get("typeProperties"))
        if run.type in CONTAINERS:
            run.output = {}
            return (yield from CONTAINERS[run.type](self, settings, run, frame))
        if run.type == "Filter":
            filter_items(self, settings, run, frame)
            return None
        beside = {key: node[key] for key in _BESIDE_TYPE_PROPERTIES if key in node}
        run.input = self.resolve(settings | beside, run.start, frame)
        mock = self._mocks.key_for(run.pipeline, run.name, run.type)
        if run.type in _RUN_BY_THE_FACTORY and not mock:
            return self._built_in(settings, run, frame)
        if run.type == "ExecutePipeline" and not mock:
            return (yield from self._execute(run, frame))
        policy = self.resolve(as_object(node.get("policy")), run.start, frame)
        counts = {
            key: whole_number(policy.get(key) or 0, key)
            for key in ("retry", "retryIntervalInSeconds")
        }
        return external.call(run, counts, self._mocks, mock)

    def _built_in(self, settings: JsonObject, run: ActivityRun, frame: Frame) -> Failure | None:
        run.output = {}
        if run.type == "Fail":
            return Failure(str(run.input.get("message")), str(run.input.get("errorCode")))
        if run.type == "Wait":
            run.end += timedelta(
                seconds=whole_number(run.input.get("waitTimeInSeconds"), "the time to wait")
            )
        elif run.type == "AppendVariable":
            variables.append(frame.run, run.input)
        else:
            pipeline = self._factory.index[Kind.PIPELINE, run.pipeline.lower()]
            is_literal = not is_expression(as_text(unwrapped(settings.get("value"))))
            run.output = variables.assign(frame.run, pipeline, run.input, is_literal)
        return None

    def _execute(self, run: ActivityRun, frame: Frame) -> Running[Failure | None]:
        name = as_text(as_object(run.input.get("pipeline")).get("referenceName"))
        child = self._factory.find(Kind.PIPELINE, name)
        if child is None:
            is_external = self._factory.find_anywhere(Kind.PIPELINE, name)
            return None if is_external else Failure(f'there is no pipeline "{name}"', "NotFound")
        arguments = bind(child, as_object(run.input.get("parameters")))
        caller = frame.system
        system = caller | {
            "TriggerType": "PipelineActivity",
            "TriggeredByPipelineName": caller["Pipeline"],
            "TriggeredByPipelineRunId": caller["RunId"],
        }
        result: PipelineRun = yield self._pipeline(child, arguments, run.start, system)
        run.children = result.activities
        run.output = {"pipelineName": child.name, "pipelineRunId": result.run_id}
        if run.input.get("waitOnCompletion") is not True:
            return None
        run.end = result.end
        if result.returned is not None:
            run.output["pipelineReturnValue"] = result.returned
        return None if result.succeeded else Failure(str(result.error), "ChildFailed")

    def resolve(self, value: Any, now: datetime, frame: Frame) -> Any:
        return self._resolver.resolve(value, Context(frame.accessors(), now, self._random))

    def _new_id(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))
