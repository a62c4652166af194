"""Listing the files of a Studio git folder that may hold resources, with each one's kind."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..model.diagnostics import fault
from ..model.kinds import Kind
from ..model.nodes import as_object
from ..model.text_files import FilePath, location_of
from .folders import entries, is_json, json_files_in
from .json_files import read_each
from .json_formats import COLLECTION_KINDS, kind_of

FOLDER_KINDS = {kind.lower(): kind for kind in Kind}

# Whoever lays a folder out by hand also writes "pipelines" or "linked_services".
_LOOKALIKES = FOLDER_KINDS | COLLECTION_KINDS
_MAX_FOLDER_DEPTH = 12
# A folder named "datasets" may hold masses of real data, so only a few files are looked at.
_FILES_TO_SAMPLE = 10


class ResourceFile(NamedTuple):
    path: FilePath
    kind: Kind
    is_misplaced: bool
    """Whether it lies in a subfolder, where Studio would not have put it."""


def resource_files(folder: FilePath) -> Iterator[ResourceFile]:
    for entry, kind, is_read in _folders_of_kinds(folder):
        yield from _files_below(entry, kind, depth=0) if is_read else ()


def files_outside(folder: FilePath) -> Iterator[FilePath]:
    """The JSON files that are not read, but lie where a resource might be put by mistake."""
    unread = (entry for entry, _, is_read in _folders_of_kinds(folder) if not is_read)
    return (file for place in (folder, *unread) for file in json_files_in(place))


def _folders_of_kinds(folder: FilePath) -> Iterator[tuple[FilePath, Kind, bool]]:
    """Each resource folder, its kind, and if it is read ("pipelines" is not, beside "pipeline")."""
    named = [(entry, entry.name.lower()) for entry in entries(folder)]
    own = [(e, FOLDER_KINDS[name]) for e, name in named if name in FOLDER_KINDS and e.is_dir()]
    yield from ((entry, kind, True) for entry, kind in own)
    for entry, name in named:
        kind = _LOOKALIKES.get(re.sub("[-_ ]", "", name))
        if kind and name not in FOLDER_KINDS and entry.is_dir():
            sample, _ = read_each(json_files_in(entry)[:_FILES_TO_SAMPLE])
            if any(kind_of(as_object(document)) is kind for document, _ in sample):
                yield entry, kind, all(kind is not other for _, other in own)


def _files_below(folder: FilePath, kind: Kind, depth: int) -> Iterator[ResourceFile]:
    if depth > _MAX_FOLDER_DEPTH:
        message = f"folders are nested deeper than the limit of {_MAX_FOLDER_DEPTH} here"
        raise fault("input-too-large", message, location_of(folder))
    # A private endpoint's folder lies within its network's.
    is_misplaced = depth > 0 and kind is not Kind.MANAGED_PRIVATE_ENDPOINT
    for entry in entries(folder):
        if is_json(entry):
            yield ResourceFile(entry, kind, is_misplaced)
        elif entry.is_dir():
            yield from _files_below(entry, FOLDER_KINDS.get(entry.name.lower(), kind), depth + 1)
