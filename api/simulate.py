"""Evaluating an expression, and running a pipeline, without Azure."""

import os
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Any

from ..dsl.definitions import Definition
from ..model.diagnostics import fault
from ..model.kinds import Kind
from ..model.nodes import as_object, member
from ..simulator.engine import Simulation
from ..simulator.evaluation import Context, evaluate_text
from ..simulator.firing import fire
from ..simulator.frames import variable_in
from ..simulator.mocks import Failure, InTurn, Mock, Mocks
from ..simulator.runs import PipelineRun
from .clock import instant
from .load import Source, load

_NO_ITEM: Any = object()


def evaluate(
    text: str,
    parameters: Mapping[str, Any] | None = None,
    variables: Mapping[str, Any] | None = None,
    *,
    global_parameters: Mapping[str, Any] | None = None,
    outputs: Mapping[str, Any] | None = None,
    item: Any = _NO_ITEM,
    now: datetime | None = None,
    random: Random | None = None,
) -> Any:
    """The value of a string as it stands in Data Factory's JSON, such as "@add(1, 2)".

    `outputs` are those of activities, by name. `random` serves `guid()` and `rand()`.
    Raises `EvaluationError` where the service would fail.
    """
    given = dict(parameters or {})
    system = {"parameters": given, "globalParameters": dict(global_parameters or {})}
    activities = {name: {"output": output} for name, output in (outputs or {}).items()}
    accessors: dict[str, Callable[..., Any]] = {
        "pipeline": lambda: system,
        "dataset": lambda: given,
        "linkedservice": lambda: given,
        "variables": lambda name: variable_in(dict(variables or {}), name),
        "activity": lambda name: member(activities, str(name), {}),
    }
    if item is not _NO_ITEM:
        accessors["item"] = lambda: item
    return evaluate_text(text, Context(accessors, instant(now), random or Random()))


def simulate(
    source: Source,
    pipeline: str | Definition[object] | None = None,
    *,
    env: str | None = None,
    arguments: Mapping[str, Any] | None = None,
    global_parameters: Mapping[str, Any] | None = None,
    mocks: Mapping[str, Mock] | str | os.PathLike[str] | None = None,
    trigger: str | Definition[object] | None = None,
    event: Mapping[str, Any] | None = None,
    now: datetime | None = None,
    random: Random | None = None,
    factory: str | None = None,
) -> PipelineRun:
    """Run a pipeline with `arguments`, or as `trigger` would start it at `now` for an `event`.

    `env` is by default the first environment. `mocks` may be the path of a JSON file.
    A run that fails is a result. What cannot be simulated raises `AdfgenError`.
    """
    blueprint = load(source, factory=factory)
    resolved = blueprint.resolve(blueprint.select(env)[0])
    start, random = instant(now), random or Random()
    name, given = _name(pipeline), dict(arguments or {})
    cause: dict[str, Any] = {"TriggerType": "Manual", "TriggerName": "Manual"}
    if trigger is not None:
        fired = resolved.require(Kind.TRIGGER, str(_name(trigger)))
        name, passed = fire(fired, name, resolved, event or {}, start, random)
        given, cause = passed | given, {"TriggerType": fired.type, "TriggerName": fired.name}
    if name is None:
        raise fault("cannot-simulate", "name a pipeline or a trigger to run")
    target = resolved.require(Kind.PIPELINE, name)
    for parameter, specification in target.parameters.items() if trigger is None else ():
        if "defaultValue" not in as_object(specification) and member(given, parameter, ...) is ...:
            raise fault("missing-argument", f'{target} needs an argument for "{parameter}"')
    cause["globalParameters"] = dict(global_parameters or {})
    stand_ins = mocks if isinstance(mocks, Mapping) else _from_file(Path(mocks)) if mocks else {}
    return Simulation(resolved, Mocks(stand_ins, resolved), random).run(target, given, start, cause)


def _name(resource: str | Definition[object] | None) -> str | None:
    return resource.name if isinstance(resource, Definition) else resource


def _from_file(file: Path) -> dict[str, Mock]:
    from ..readers.mock_files import read_mock_file

    def answer(entry: Mapping[str, Any]) -> Mock:
        return (
            Failure(entry["error"]) if "error" in entry else entry.get("rows", entry.get("output"))
        )

    return {key: InTurn(*map(answer, entries)) for key, entries in read_mock_file(file).items()}
