"""`adf.load`: reading a source of any kind, on disk or live, into a blueprint."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from ..model.blueprint import Blueprint
from ..model.diagnostics import fault
from ..model.secrets import remember_secrets_of
from ..readers.sources import read_source
from .collector import collector_paused

if TYPE_CHECKING:
    from ..dsl.factory import Factory

Source: TypeAlias = Union[str, os.PathLike[str], "Factory", Blueprint]


@collector_paused()
def load(source: Source = ".", *, factory: str | None = None) -> Blueprint:
    """Read a factory. `factory` picks one where the source holds several.

    Reading Python runs it. Raises `AdfgenError` if the source is at fault.
    """
    blueprint = _read(source, factory)
    remember_secrets_of(blueprint)
    return blueprint


def load_for_output(source: Source, factory: str | None, *, is_release: bool = False) -> Blueprint:
    """As `load`, but warn if the factory's Python ran without guards. A release refuses that."""
    if not getattr(source, "is_guarded", True):
        message = "adfgen did not load this factory's Python, so nothing checked what it means"
        fix = 'pass the path of its file instead of the object, such as "factory.py"'
        if is_release:
            raise fault("unguarded-python", message, None, fix)
        warnings.warn(f"{message}: {fix}", stacklevel=2)
    return load(source, factory=factory)


def is_live(source: Source) -> bool:
    """Whether a source is a factory's address. A `Path` keeps only one of its two slashes."""
    return isinstance(source, str | os.PathLike) and os.fspath(source).startswith("azure:")


def _read(source: Source, factory: str | None) -> Blueprint:
    if isinstance(source, Blueprint):
        return source
    if not isinstance(source, str | os.PathLike):
        from ..readers.python_source import read_factory

        return read_factory(source)
    if is_live(source):
        from ..release.reading import read_live
        from ..release.service import service_at

        return read_live(service_at(os.fspath(source), None))
    return read_source(Path(source), factory)
