"""Reading any source on disk: finding the project, and choosing the Python or the JSON reader."""

import stat
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Location, fault
from ..model.live import is_record
from .folders import ENTRY_FILE

_USUAL_FILES = (ENTRY_FILE, "armtemplateforfactory.json")


def read_source(source: Path, factory: str | None = None) -> Blueprint:
    path = find_project(source).resolve()
    try:
        blueprint = _read(path, factory)
    except OSError as error:
        location = Location.of(error.filename or path)
        raise fault("unreadable-file", f"cannot read this: {error.strerror}", location) from None
    blueprint = replace(blueprint, resources=[*filterfalse(is_record, blueprint.resources)])
    blueprint.folder = path if path.is_dir() else path.parent
    if path.is_file() and path.name.lower() not in _USUAL_FILES:
        blueprint.source_file = path
    return blueprint


def find_project(source: Path) -> Path:
    """For ".", the nearest project at or above the working directory. Any other source itself."""
    if source != Path() or Path(ENTRY_FILE).is_file():
        return source

    from .json_sources import holds_download, holds_json_factory

    here = Path.cwd()
    with suppress(OSError, AdfgenError):  # the search ends at a folder that cannot be read
        if holds_download(here):
            return source
        for levels, folder in enumerate((here, *here.parents)):
            # Anyone can put a factory.py in a folder such as /tmp, and reading it would run it.
            if levels and folder.stat().st_mode & stat.S_ISVTX:
                break
            if (folder / ENTRY_FILE).is_file() or holds_json_factory(folder):
                return Path(*[".."] * levels)
            if (folder / ".git").exists():
                break
    return source


def _read(path: Path, factory: str | None) -> Blueprint:
    if not path.exists():
        raise fault("no-factory", "there is no such file or folder", Location.of(path))
    entry = path if path.suffix.lower() == ".py" and path.is_file() else path / ENTRY_FILE
    if entry.is_file():
        from .python_source import read_python

        return read_python(entry, factory)

    from .json_sources import read_json_source

    return read_json_source(path, factory)
