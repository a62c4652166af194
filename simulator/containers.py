"""Loops, branches and Filter."""

from collections.abc import Generator
from datetime import datetime, timedelta
from typing import Any, Protocol, TypeAlias, TypeVar

from ..model.declared_types import type_of
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.timespans import parse_timespan
from .evaluation import EvaluationError
from .frames import Frame
from .inputs import whole_number
from .mocks import Failure
from .runs import ActivityRun

T = TypeVar("T")
Running: TypeAlias = Generator[Any, Any, T]

_DEFAULT_BATCH = 20
_MAX_ITEMS = 100_000
_UNTIL_TIMEOUT = timedelta(days=7)
# Time must pass, or a loop without a Wait would never reach its timeout.
_SHORTEST_PASS = timedelta(seconds=5)


class Engine(Protocol):
    def branch(
        self, activities: object, frame: Frame, start: datetime, into: list[ActivityRun]
    ) -> Running[tuple[datetime, Failure | None]]:
        """Run one list of activities. It gives when they ended, and what failed them."""

    def resolve(self, value: Any, now: datetime, frame: Frame) -> Any: ...


def _for_each(
    engine: Engine, settings: JsonObject, run: ActivityRun, frame: Frame
) -> Running[Failure | None]:
    items = _steering(engine, settings, "items", "array", run, frame)
    if len(items) > _MAX_ITEMS:
        return Failure(f"a ForEach takes at most {_MAX_ITEMS:,} items", "TooManyItems")
    first_failure = None
    width = 1 if settings.get("isSequential") else settings.get("batchCount") or _DEFAULT_BATCH
    # Iterations run in turn here. Each lane keeps the clock of those that would share a worker.
    lanes = [run.start] * min(whole_number(width, "batchCount") or 1, _MAX_ITEMS)
    last = frame
    for index, item in enumerate(items):
        lane, last = index % len(lanes), frame.for_item(item)
        lanes[lane], failure = yield from engine.branch(
            settings.get("activities"), last, lanes[lane], run.children
        )
        first_failure = first_failure or failure
    frame.finished.update(last.finished.maps[0])
    run.end = max(lanes)
    return first_failure


def _until(
    engine: Engine, settings: JsonObject, run: ActivityRun, frame: Frame
) -> Running[Failure | None]:
    timeout = parse_timespan(as_text(engine.resolve(settings.get("timeout"), run.start, frame)))
    while run.end < run.start + (timeout or _UNTIL_TIMEOUT):
        end, failure = yield from engine.branch(
            settings.get("activities"), frame, run.end, run.children
        )
        run.end = max(end, run.end + _SHORTEST_PASS)
        if _steering(engine, settings, "expression", "boolean", run, frame):
            return failure
    return Failure("the loop timed out", "TimedOut")


def _if(
    engine: Engine, settings: JsonObject, run: ActivityRun, frame: Frame
) -> Running[Failure | None]:
    holds = _steering(engine, settings, "expression", "boolean", run, frame)
    chosen = settings.get("ifTrueActivities" if holds else "ifFalseActivities")
    run.end, failure = yield from engine.branch(chosen, frame, run.start, run.children)
    return failure


def _switch(
    engine: Engine, settings: JsonObject, run: ActivityRun, frame: Frame
) -> Running[Failure | None]:
    value = _steering(engine, settings, "on", "string", run, frame)
    cases = map(as_object, as_list(settings.get("cases")))
    matching = (case.get("activities") for case in cases if case.get("value") == value)
    chosen = next(matching, settings.get("defaultActivities"))
    run.end, failure = yield from engine.branch(chosen, frame, run.start, run.children)
    return failure


def filter_items(engine: Engine, settings: JsonObject, run: ActivityRun, frame: Frame) -> None:
    items = _steering(engine, settings, "items", "array", run, frame)
    kept = [
        item
        for item in items
        if _steering(engine, settings, "condition", "boolean", run, frame.for_item(item))
    ]
    run.input = {"items": items}
    run.output = {"ItemsCount": len(items), "FilteredItemsCount": len(kept), "Value": kept}


def _steering(
    engine: Engine, settings: JsonObject, key: str, wanted: str, run: ActivityRun, frame: Frame
) -> Any:
    value = run.input[key] = engine.resolve(settings.get(key), run.end, frame)
    if type_of(value) != wanted:
        raise EvaluationError(f'"{key}" must be of type {wanted}, not {type_of(value)}')
    return value


CONTAINERS = {"ForEach": _for_each, "Until": _until, "IfCondition": _if, "Switch": _switch}
