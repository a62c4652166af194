"""For `run`: running a pipeline offline on a simulated clock, and recording each activity run.

Each function that may start a child pipeline is a generator, which yields the child's generator.
`run_pipeline` keeps them on a stack of its own, so a chain of pipelines can be of any length.
"""

from collections.abc import Generator
from datetime import datetime, timedelta
from itertools import count
from typing import Any, TypeAlias

from ..model.declared_types import type_of
from ..model.diagnostics import AdfgenError, fault
from ..model.evaluation import Context, EvaluationError, Timestamp, print_text
from ..model.nodes import JsonObject, as_object
from ..model.resource import Resource
from ..model.timespans import parse_timespan
from ..model.values.arguments import bind
from ..model.values.following import branch_for
from ..model.view import FAILED, SKIPPED, SUCCEEDED, Activity, Branch
from . import external, variables
from .frames import Frame, Simulation
from .inputs import resolve, typed_arguments
from .mocks import Failure
from .runs import ActivityRun, PipelineRun

Running: TypeAlias = Generator[Any, None, Failure | None]
"""Yields each child pipeline that must run before it can go on, and ends with what failed it."""

MAX_ACTIVITY_RUNS, _MAX_ITEMS = 1_000_000, 100_000
_BESIDE_TYPE_PROPERTIES = ("inputs", "outputs", "linkedServiceName")
# Each parent pipeline adds a name to its child's error, so a long chain's message is cut.
_MAX_MESSAGE = 2000
_UNTIL_TIMEOUT = timedelta(days=7)
# Time must pass, or a loop without a Wait would never reach its timeout.
_SHORTEST_PASS = timedelta(seconds=5)
# Simulating an Until to its timeout can take minutes. Each pass counts too, as it may be empty.
_MAX_RUNS_IN_UNTIL = 100_000
_BOOLEANS = {"true": True, "false": False}


def run_pipeline(
    simulation: Simulation,
    pipeline: Resource,
    arguments: JsonObject,
    now: datetime,
    cause: JsonObject,
    earlier: PipelineRun | None,
) -> PipelineRun:
    """Run a pipeline to its end. `cause` has the trigger's details and overridden globals."""
    factory = simulation.factory.factory
    system = cause | {
        "DataFactory": factory.name,
        "GroupId": earlier.group_id if earlier else simulation.new_id(),
        "TriggerId": simulation.new_id(),
        "TriggerTime": str(Timestamp.of(now)),
        "globalParameters": bind(factory.view.global_parameters, {}) | cause["globalParameters"],
    }
    frame = simulation.start(pipeline, typed_arguments(pipeline, arguments), now, system)
    frame.run.earlier = earlier
    stack = [_run_to_end(frame, earlier.activities if earlier else [])]
    while stack:
        if child := next(stack[-1], None):
            stack.append(child)
        else:
            stack.pop()
    return frame.run


def _run_to_end(frame: Frame, earlier: list[ActivityRun]) -> Generator[Any, None, None]:
    run, passes = frame.run, _Passes(frame.run.activities, earlier)
    run.end, failure = yield from passes.run(frame.pipeline.view.branch, frame, run.start)
    if failure:
        run.status, run.error = FAILED, failure.message


class _Passes:
    """Runs the activities within a pipeline or a container, once or again and again."""

    def __init__(self, runs: list[ActivityRun], earlier: list[ActivityRun]) -> None:
        """Each pass appends to `runs`. In a rerun, `earlier` has the runs that it repeats."""
        self._runs, self._numbers = runs, count()
        self._earlier = {(run.iteration, run.name): run for run in earlier}

    def run(
        self, branch: Branch, frame: Frame, start: datetime
    ) -> Generator[Any, None, tuple[datetime, Failure | None]]:
        """Run a branch once. Return its end time, and the failure if it failed."""
        number = next(self._numbers)
        if not len(branch.order) == len(branch.named) == len(branch.activities):
            message = f"{frame.pipeline} has a cycle, or two activities of one name"
            raise fault("cannot-simulate", message, None, "adfgen check shows where")
        runs: dict[Activity, ActivityRun] = {}
        statuses: dict[Activity, str] = {}
        for activity in branch.order:
            ready = max([start, *(runs[other].end for other in branch.upstream[activity])])
            run = ActivityRun(activity.name, activity.type, frame.run.pipeline, ready, ready)
            run.iteration, run.earlier = number, self._earlier.get((number, activity.name))
            if not branch.may_run(activity, statuses):
                statuses[activity] = SKIPPED
            elif activity.is_off:
                run.status = "Inactive"
                statuses[activity] = activity.members.text("onInactiveMarkAs") or SUCCEEDED
            else:
                yield from _Performer(activity, run, frame).perform()
                statuses[activity] = run.status
            runs[activity] = frame.finished[activity.key] = run
        self._runs += runs.values()
        end = max([start, *(run.end for run in runs.values())])
        failed = next(iter(branch.failures(statuses)), None)
        return end, _failure_of(failed, runs[failed]) if failed else None


class _Performer:
    """Performs one activity, and fills in its run."""

    def __init__(self, activity: Activity, run: ActivityRun, frame: Frame) -> None:
        self._activity, self._run, self._frame = activity, run, frame
        self._simulation = frame.simulation
        self._earlier = run.earlier.children if run.earlier else []

    def perform(self) -> Generator[Any, None, None]:
        activity, run = self._activity, self._run
        self._simulation.activity_runs += 1
        if self._simulation.activity_runs > MAX_ACTIVITY_RUNS:
            message = f"the run has not ended after {MAX_ACTIVITY_RUNS:,} activity runs"
            raise fault("cannot-simulate", message)
        run.hides_input, run.hides_output = activity.hides_input, activity.hides_output
        try:
            failure = yield from self._steer() if activity.description.steering else self._work()
        except EvaluationError as error:
            failure = Failure(error.reason, "InvalidTemplate")
        run.attempts = 0 if run.is_reused else run.attempts or 1
        run.status = FAILED if failure else SUCCEEDED
        if failure:
            run.error = {
                "errorCode": failure.code,
                "message": failure.message,
                "failureType": "UserError",
                "target": run.name,
            }

    def _work(self) -> Running:
        activity, run, frame, mocks = self._activity, self._run, self._frame, self._simulation.mocks
        mock = mocks.key_for(run.pipeline, run.name, run.type)
        is_outside = mock or not (activity.description.is_built_in or run.type == "ExecutePipeline")
        if is_outside and run.earlier and run.earlier.status == SUCCEEDED:
            run.input, run.output, run.is_reused = run.earlier.input, run.earlier.output, True
            return None
        beside = {k: activity.data[k] for k in _BESIDE_TYPE_PROPERTIES if k in activity.data}
        run.input = self._resolve(activity.type_properties.data | beside)
        if is_outside:
            return external.call(run, self._resolve(activity.policy.data), mocks, mock)
        if run.type == "ExecutePipeline":
            return (yield from self._run_child())
        run.output = {}
        if run.type == "Fail":
            return Failure(str(run.input.get("message")), str(run.input.get("errorCode")))
        if run.type == "Wait":
            seconds = external.whole_number(run.input.get("waitTimeInSeconds"), "the time to wait")
            run.end += timedelta(seconds=seconds)
        else:
            value = run.input.get("value")
            run.output = variables.change(frame.run, frame.pipeline, activity, value)
        return None

    def _run_child(self) -> Running:
        run, factory = self._run, self._simulation.factory
        reference = self._activity.type_properties.reference("pipeline")
        child = factory.index.get(reference.key) if reference else None
        if child is None:
            message = f'there is no pipeline "{reference.name if reference else ""}"'
            return None if factory.target(reference) else Failure(message, "NotFound")
        caller = self._frame.accessors["pipeline"]
        system = caller | {
            "TriggerType": "PipelineActivity",
            "TriggeredByPipelineName": caller["Pipeline"],
            "TriggeredByPipelineRunId": caller["RunId"],
        }
        arguments = as_object(run.input.get("parameters"))
        frame = self._simulation.start(child, arguments, run.start, system)
        yield _run_to_end(frame, self._earlier)
        result = frame.run
        run.children = result.activities
        run.output = {"pipelineName": child.name, "pipelineRunId": result.run_id}
        if not self._activity.waits_for_child:
            return None
        run.end = result.end
        if result.returned is not None:
            run.output["pipelineReturnValue"] = result.returned
        return None if result.succeeded else Failure(str(result.error), "ChildFailed")

    def _steer(self) -> Running:
        """Perform a Filter, a loop, an If or a Switch."""
        activity, run, frame = self._activity, self._run, self._frame
        if run.type == "Filter":
            items = self._steering("items")
            kept = [item for item in items if self._steering("condition", frame.for_item(item))]
            run.input = {"items": items}
            run.output = {"ItemsCount": len(items), "FilteredItemsCount": len(kept), "Value": kept}
            return None
        run.output, passes = {}, _Passes(run.children, self._earlier)
        if activity.description.is_loop:
            repeat = self._for_each if run.type == "ForEach" else self._until
            return (yield from repeat(branch_for(activity), passes))
        value = self._steering("on" if run.type == "Switch" else "expression")
        run.end, failure = yield from passes.run(branch_for(activity, value), frame, run.start)
        return failure

    def _for_each(self, body: Branch, passes: _Passes) -> Running:
        items = self._steering("items")
        if len(items) > _MAX_ITEMS:
            return Failure(f"a ForEach takes at most {_MAX_ITEMS:,} items", "TooManyItems")
        # Iterations run in turn here. Each lane keeps the clock of those that would share a worker.
        lanes, last, first_failure = [self._run.start] * self._activity.width, self._frame, None
        for index, item in enumerate(items):
            lane, last = index % len(lanes), self._frame.for_item(item)
            lanes[lane], failure = yield from passes.run(body, last, lanes[lane])
            first_failure = first_failure or failure
        self._frame.finished.update(last.finished.maps[0])
        self._run.end = max(lanes)
        return first_failure

    def _until(self, body: Branch, passes: _Passes) -> Running:
        loop, run = self._activity, self._run
        timeout = parse_timespan(str(self._resolve(loop.type_properties.text("timeout"))))
        done, most_runs = 0, self._simulation.activity_runs + _MAX_RUNS_IN_UNTIL
        while self._simulation.activity_runs + done < most_runs:
            end, failure = yield from passes.run(body, self._frame, run.end)
            run.end, done = max(end, run.end + _SHORTEST_PASS), done + 1
            if self._steering("expression"):
                return failure
            if run.end >= run.start + (timeout or _UNTIL_TIMEOUT):
                return Failure("the loop timed out", "TimedOut")
        message = f'the loop "{loop.name}" has not ended after {done:,} passes'
        note = "change the arguments or the mocks, so that its condition comes true"
        place = loop.type_properties.place("expression")
        raise AdfgenError(self._frame.pipeline.diagnostic("cannot-simulate", message, place, note))

    def _steering(self, key: str, frame: Frame | None = None) -> Any:
        """Evaluate `expression`, `items` or the like, converting scalars as the service does."""
        wanted = self._activity.description.steering[key]
        value = self._resolve(self._activity.type_properties.data.get(key), frame)
        self._run.input[key] = value
        if wanted == "boolean" and isinstance(value, str | int):
            value = _BOOLEANS.get(value.lower(), value) if isinstance(value, str) else bool(value)
        elif wanted == "string" and isinstance(value, int | float):
            value = print_text(value)
        if type_of(value) != wanted:
            raise EvaluationError(f'"{key}" must be of type {wanted}, not {type_of(value)}')
        return value

    def _resolve(self, value: Any, frame: Frame | None = None) -> Any:
        simulation, run, frame = self._simulation, self._run, frame or self._frame
        log = run.evaluations if self._activity.key in simulation.explained else None
        accessors = frame.accessors | {"activity": frame.activity}
        context = Context(accessors, run.end, simulation.random, log)
        return resolve(value, context, simulation.factory)


def _failure_of(activity: Activity, run: ActivityRun) -> Failure:
    """A failed activity's error, led by its path: "Each table: Land failed: no such table"."""
    if run.error is None:
        return Failure(f"{run.name} is inactive, and marked as failed", "")
    message = run.error["message"][-_MAX_MESSAGE:]
    if any(child.status == FAILED for child in run.children):
        message = f"{run.name}: {message}"
    elif activity.type != "Fail":
        message = f"{run.name} failed: {message}"
    return Failure(message, run.error["errorCode"])
