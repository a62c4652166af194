"""Checking a factory without building it."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from ..checks import Configuration, run_checks
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic
from ..readers.configuration import read_configuration
from .clock import instant
from .collector import collector_paused
from .load import Source, load


@collector_paused()
def check(
    source: Source = ".",
    *,
    ignore: Collection[str] = (),
    factory: str | None = None,
    now: datetime | None = None,
) -> list[Diagnostic]:
    """Everything that is wrong with a factory, a fault that keeps it from loading included."""
    try:
        blueprint = load(source, factory=factory)
        return run_checks(blueprint, replace(configure(blueprint, ignore), now=instant(now)))
    except AdfgenError as error:
        return list(error.diagnostics)


def configure(blueprint: Blueprint, ignore: Collection[str] = ()) -> Configuration:
    """The project's configuration, with further codes to silence."""
    found = read_configuration(blueprint.folder)
    return replace(
        found, ignore=found.ignore | ({ignore} if isinstance(ignore, str) else {*ignore})
    )
