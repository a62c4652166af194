"""Mocks for `adf.simulate`: reading a mocks file, writing one, and reporting missing mocks."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..dsl.definitions import Definition
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, fault
from ..model.json_text import dump_json
from ..model.kinds import Kind
from ..model.nodes import JsonObject
from ..model.resource import Resource
from ..model.secrets import current_mask, hiding_secrets
from ..model.text_files import write_file
from ..readers.mock_files import ARGUMENTS, GLOBAL_PARAMETERS, read_mock_file
from ..simulator.mocks import Failure, InTurn, Mock, Mocks
from ..simulator.runs import ActivityRun
from ..simulator.samples import Samples
from .load import Source, load

_MAX_LISTED = 20


def mocks_in(document: JsonObject) -> dict[str, Mock]:
    return {
        key: InTurn(*map(_answer, entry)) if isinstance(entry, list) else _answer(entry)
        for key, entry in document.items()
        if key not in (ARGUMENTS, GLOBAL_PARAMETERS)
    }


def with_copy_mocks(given: Mapping[str, Mock], factory: Blueprint, pipeline: Resource) -> Mocks:
    """The given mocks, with defaults under which each metadata-driven copy does its first load."""
    inner = {name for copy in factory.copies for name in copy.pipelines if name != copy.name}
    # A copy's inner pipeline, run by itself, has no list of loads for those mocks to follow.
    if not factory.copies or pipeline.name in inner:
        return Mocks(given, factory, {})
    from .copy_mocks import copy_mocks

    return Mocks(given, factory, copy_mocks(factory))


def _answer(entry: Mapping[str, Any]) -> Mock:
    return Failure(entry["error"]) if "error" in entry else entry.get("rows", entry.get("output"))


@hiding_secrets()
def write_mocks(
    source: Source,
    pipeline: str | Definition[object],
    file: str | os.PathLike[str],
    *,
    env: str | None = None,
    factory: str | None = None,
) -> list[str]:
    """Write mocks and arguments with which a pipeline and its children run, and give their keys.

    What the file holds already stays as it is.
    """
    blueprint, path = load(source, factory=factory), Path(file)
    resolved = blueprint.resolve(blueprint.select(env)[0])
    name = pipeline.name if isinstance(pipeline, Definition) else pipeline
    target = resolved.require(Kind.PIPELINE, name)
    samples, document = Samples(resolved, target), read_mock_file(path) if path.exists() else {}
    existing = with_copy_mocks(mocks_in(document), resolved, target)
    added = current_mask().value(samples.mocks(existing))
    for key, values in (
        (ARGUMENTS, samples.arguments()),
        (GLOBAL_PARAMETERS, samples.global_parameters()),
    ):
        if values.keys() - document.get(key, {}).keys():
            added = {key: current_mask().value(values) | document.get(key, {})} | added
    write_file(path, dump_json(document | added))
    return list(added)


def missing_mocks(
    factory: Blueprint, pipeline: Resource, mocks: Mocks, first: ActivityRun
) -> AdfgenError:
    """The error for a missing mock. It lists all that may be needed, so that one edit is enough."""
    missing = Samples(factory, pipeline).mocks(mocks)
    message = (
        f'the output of "{first.name}" in pipeline "{first.pipeline}" is read, and nothing mocks it'
    )
    lines = [f'"{key}": {json.dumps(_answer(entry))}' for key, entry in missing.items()]
    more = [f"and {len(lines) - _MAX_LISTED} more"] if len(lines) > _MAX_LISTED else []
    notes = (
        "to write a file with all that is missing, add --write-mocks FILE",
        "or pass these in Python's mocks=",
    )
    return fault("missing-mock", message, None, *notes, *lines[:_MAX_LISTED], *more)
