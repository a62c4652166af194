"""Checking a factory without building it."""

from collections.abc import Collection

from ..checks import run_checks
from ..model.diagnostics import AdfgenError, Diagnostic
from .load import Source, load


def check(
    source: Source = ".", *, ignore: Collection[str] = (), factory: str | None = None
) -> list[Diagnostic]:
    """Everything that is wrong with a factory, a fault that keeps it from loading included."""
    try:
        return run_checks(load(source, factory=factory), ignore=ignore)
    except AdfgenError as error:
        return list(error.diagnostics)
