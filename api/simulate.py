"""`adf.evaluate` and `adf.simulate`: evaluating an expression and running a pipeline, offline."""

import os
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from ..dsl.definitions import Definition
from ..model.blueprint import Blueprint
from ..model.diagnostics import fault, stop_on_errors, suggest
from ..model.evaluation import Context, evaluate_text
from ..model.kinds import Kind, key_of
from ..model.nodes import member
from ..model.resource import Resource
from ..model.secrets import hiding_secrets, secrets_of
from ..model.values.arguments import unbound
from ..readers.mock_files import ARGUMENTS, GLOBAL_PARAMETERS, read_mock_file
from ..simulator.engine import run_pipeline
from ..simulator.firing import fire
from ..simulator.frames import Simulation
from ..simulator.mocks import Mock
from ..simulator.runs import PipelineRun
from ..simulator.variables import variable_in
from .clock import instant
from .load import Source, load
from .mocks import missing_mocks, mocks_in, with_copy_mocks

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
    activities = {name: {"output": output} for name, output in (outputs or {}).items()}
    accessors = {
        "pipeline": {"parameters": given, "globalParameters": dict(global_parameters or {})},
        "dataset": given,
        "linkedservice": given,
        "variables": partial(variable_in, dict(variables or {})),
        "activity": lambda name: member(activities, str(name), {}),
    }
    if item is not _NO_ITEM:
        accessors["item"] = item
    return evaluate_text(text, Context(accessors, instant(now), random or Random()))


@hiding_secrets()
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
    rerun: PipelineRun | bool = False,
    explain: Collection[str] = (),
    now: datetime | None = None,
    random: Random | None = None,
    factory: str | None = None,
) -> PipelineRun:
    """Run a pipeline with `arguments`, or as `trigger` would start it at `now` for an `event`.

    `env` is by default the first environment. `mocks` may be the path of a JSON file. `rerun` takes
    an earlier run, to run it again from what failed, or True, to do so once if this run fails. The
    activities in `explain` keep their `evaluations`.
    A run that fails is a result. What cannot be simulated raises `AdfgenError`.
    """
    blueprint = load(source, factory=factory)
    resolved = blueprint.resolve(blueprint.select(env)[0])
    start, random = instant(now), random or Random()
    file = read_mock_file(Path(mocks)) if isinstance(mocks, str | os.PathLike) else {}
    earlier = rerun if isinstance(rerun, PipelineRun) else None
    name = _name(pipeline) or (earlier.pipeline if earlier else None)
    passed = earlier.parameters if earlier else file.get(ARGUMENTS, {})
    cause: dict[str, Any] = {"TriggerType": "Manual", "TriggerName": "Manual"}
    if trigger is not None:
        fired = resolved.require(Kind.TRIGGER, str(_name(trigger)))
        name, passed = fire(fired, name, resolved, event or {}, start, random)
        cause = {"TriggerType": fired.view.type, "TriggerName": fired.name}
    if name is None:
        raise fault("cannot-simulate", "name a pipeline or a trigger to run")
    target = resolved.require(Kind.PIPELINE, name)
    given = _arguments(target, passed, arguments or {}, may_omit=trigger is not None)
    cause["globalParameters"] = file.get(GLOBAL_PARAMETERS, {}) | dict(global_parameters or {})
    answers = mocks if isinstance(mocks, Mapping) else mocks_in(file)
    all_mocks = with_copy_mocks(answers, resolved, target)
    explained = [explain] if isinstance(explain, str) else explain
    _require_activities(resolved, explained)
    on_missing = partial(missing_mocks, resolved, target, all_mocks)
    simulation = Simulation(resolved, all_mocks, random, on_missing, {*map(str.lower, explained)})
    run = run_pipeline(simulation, target, given, start, cause, earlier)
    if rerun is True and not run.succeeded:
        run = run_pipeline(simulation, target, given, run.end, cause, run)
    run.secrets.update(secrets_of(blueprint).values)
    return run


def refuse_errors(blueprint: Blueprint, pipeline: str, env: str | None) -> None:
    """Raise the errors that would fail a run of this pipeline, in it or in anything it uses."""
    from .check import diagnose

    environment = blueprint.select(env)[0]
    factory = blueprint.resolve(environment)
    root = factory.require(Kind.PIPELINE, pipeline)
    used = {resource.key for resource in (root, *factory.graph.all_dependencies([root]))}
    errors = [
        found
        for found in diagnose(blueprint)
        if found.is_error and found.kind and key_of(found.kind, found.name or "") in used
        if found.code != "plaintext-secret" and environment in (found.environments or [environment])
    ]
    stop_on_errors(errors)


def _name(resource: str | Definition[object] | None) -> str | None:
    return resource.name if isinstance(resource, Definition) else resource


def _arguments(
    pipeline: Resource, passed: Mapping[str, Any], own: Mapping[str, Any], may_omit: bool
) -> dict[str, Any]:
    """The run's arguments: the caller's `own`, over those `passed` by a trigger, file or rerun."""
    declared = pipeline.view.parameters
    kept = {k: v for k, v in passed.items() if declared.get(k) and member(own, k, ...) is ...}
    given = kept | dict(own)
    if (missing := unbound(declared, given)) and not may_omit:
        names = ", ".join(f'"{name}"' for name in missing)
        options = " ".join(f"--param {name}=VALUE" for name in missing)
        notes = f"add {options}", "or let --write-mocks FILE make up values"
        raise fault("missing-argument", f"{pipeline} needs an argument for {names}", None, *notes)
    return given


def _require_activities(factory: Blueprint, names: Collection[str]) -> None:
    pipelines = factory.of_kind(Kind.PIPELINE) if names else ()
    known = {step.key: step.name for pipeline in pipelines for step in pipeline.view.activities}
    for name in names:
        if name.lower() not in known:
            message = f'the factory has no activity "{name}"'
            raise fault("unknown-activity", message, None, *suggest(name, known.values()))
