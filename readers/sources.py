"""Telling which kind of source a path is."""

from pathlib import Path

from ..model.blueprint import Blueprint
from ..model.diagnostics import Location, fault
from .project_modules import ENTRY_FILE
from .python_source import read_python

_KINDS_OF_SOURCE = f"a source is a .py file, a folder with {ENTRY_FILE}, a Studio git folder or ARM"


def read_source(source: Path, factory: str | None = None) -> Blueprint:
    """`factory` picks one where the source holds several."""
    path = source.resolve()
    try:
        blueprint = _read(path, factory)
    except OSError as error:
        location = Location.of(error.filename or path)
        raise fault("unreadable-file", f"cannot read this: {error.strerror}", location) from None
    blueprint.folder = path if path.is_dir() else path.parent
    return blueprint


def _read(path: Path, factory: str | None) -> Blueprint:
    if not path.exists():
        raise fault("no-factory", "there is no such file or folder", Location.of(path))
    if path.suffix.lower() == ".py" and path.is_file():
        return read_python(path, factory)
    if (path / ENTRY_FILE).is_file():
        return read_python(path / ENTRY_FILE, factory)

    from .studio import is_studio_folder, read_studio_folder

    if path.is_dir() and is_studio_folder(path):
        return read_studio_folder(path, factory)

    from .arm import find_template, read_template

    if template := find_template(path):
        return read_template(template)
    raise fault("no-factory", "found no factory here", Location.of(path), _KINDS_OF_SOURCE)
