"""Listing a source folder's files for the readers, whether it is on disk or in a zip file."""

from typing import cast

from ..model.diagnostics import fault
from ..model.text_files import FilePath, location_of

ENTRY_FILE = "factory.py"
BASELINE_FILE = "adfgen-baseline.json"
_OF_OTHER_TOOLS = ("__macosx", "__pycache__", "node_modules")


def entries(folder: FilePath) -> list[FilePath]:
    """The entries in the same order on any system, without hidden ones such as macOS's `._x`."""
    try:
        found = {entry.name: entry for entry in folder.iterdir()}
    except OSError as error:
        message = f"cannot read this folder: {error.strerror}"
        raise fault("unreadable-file", message, location_of(folder)) from None
    shown = (name for name in found if name[:1] != "." and name.lower() not in _OF_OTHER_TOOLS)
    return [found[name] for name in sorted(sorted(shown), key=str.lower)]


def by_name(folder: FilePath) -> dict[str, FilePath]:
    """The entries by name in lower case."""
    return {entry.name.lower(): entry for entry in entries(folder)}


def json_files_in(folder: FilePath) -> list[FilePath]:
    return [entry for entry in entries(folder) if is_json(entry)]


def parent_of(file: FilePath) -> FilePath:
    return cast(FilePath, file.parent)


def is_json(file: FilePath) -> bool:
    return file.name.lower().endswith(".json")
