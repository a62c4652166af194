"""Detecting and reading a JSON source: a Studio folder, ARM template, zip or loose resources."""

from itertools import filterfalse
from pathlib import Path

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, fault
from ..model.kinds import Kind, key_of
from ..model.resource import Resource
from ..model.text_files import FilePath, location_of
from . import json_formats
from .folders import BASELINE_FILE, ENTRY_FILE, by_name, entries, is_json, json_files_in, parent_of
from .json_files import Document, JsonOrigin, read_each, read_json
from .publishing import Publishing
from .resource_files import ResourceFiles
from .studio import assemble, is_studio_folder, read_studio_folder
from .studio_layout import FOLDER_KINDS, resource_files

# Where `adfgen build` puts a template.
_TARGET_FOLDERS = ("arm", "synapse")
_KINDS_OF_SOURCE = (
    f"a source is a .py file, a folder with {ENTRY_FILE}, a Studio git folder, an ARM template, "
    "a resource's JSON, or a zip from Studio"
)
_MAX_HINTS = 5
_MAX_WRAPPERS = 3


def read_json_source(path: Path, factory: str | None) -> Blueprint:
    if path.is_dir():
        return _read_folder(path, factory)
    if path.suffix.lower() == ".zip":
        from .archives import open_archive

        return _read_folder(open_archive(path), factory)
    if not is_json(path):
        raise _no_factory(path)
    document = read_json(path)
    if found := _read_files([document], path, factory):
        return found
    name = json_formats.other_format(document[0])
    raise _no_factory(path, *([f"this is {name}; give its folder as the source"] if name else []))


def holds_json_factory(folder: FilePath) -> bool:
    """Whether the folder's layout alone shows a factory."""
    return is_studio_folder(folder) or _usual_template(folder) is not None


def holds_download(folder: FilePath) -> bool:
    """Whether a folder is a pipeline template or a build's output. A project may hold one."""
    return (folder / "manifest.json").is_file() or _built_template(folder) is not None


def _usual_template(folder: FilePath) -> "FilePath | None":
    return next(filter(None, map(by_name(folder).get, json_formats.USUAL_TEMPLATES)), None)


def _read_folder(folder: FilePath, factory: str | None, wrappers: int = 0) -> Blueprint:
    template = _usual_template(folder) or _built_template(folder)
    # Studio's ARM export has a folder "factory" too.
    if template and all(file.kind is Kind.FACTORY for file in resource_files(folder)):
        return _read_template(*read_json(template))
    if is_studio_folder(folder):
        blueprint = read_studio_folder(folder, factory)
        if blueprint.resources or blueprint.declares_globals or blueprint.carried:
            return blueprint
        raise _no_factory(folder, *(f"{d.location}: {d.message}" for d in blueprint.diagnostics))
    documents, broken = read_each(filterfalse(_belongs_to_adfgen, json_files_in(folder)))
    if found := _read_files(documents, folder, factory):
        if broken and not found.is_template:
            raise AdfgenError(*broken)
        return found
    if not broken and wrappers < _MAX_WRAPPERS and (wrapped := _wrapped_by(folder)):
        return _read_folder(wrapped, factory, wrappers + 1)
    raise _no_factory(folder, *(f"{d.location}: {d.message}" for d in broken), *_hints(folder))


def _wrapped_by(folder: FilePath) -> "FilePath | None":
    """The only folder within this one, such as a zip often has around its contents."""
    held = [entry for entry in entries(folder) if not _belongs_to_adfgen(entry)]
    is_wrapper = len(held) == 1 and held[0].is_dir() and not (held[0] / ENTRY_FILE).is_file()
    return held[0] if is_wrapper else None


def _belongs_to_adfgen(entry: FilePath) -> bool:
    """Whether the entry is adfgen's configuration, a baseline or an output folder."""
    if entry.is_dir():
        return (entry / ".adfgen-manifest.json").is_file() or _built_template(entry) is not None
    return entry.name == "adfgen.toml" or entry.name.endswith(BASELINE_FILE)


def _built_template(folder: FilePath) -> "FilePath | None":
    at_top = by_name(folder)
    targets = (at_top[name] for name in _TARGET_FOLDERS if name in at_top)
    return next(filter(None, (_usual_template(t) for t in targets if t.is_dir())), None)


def _read_files(read: list[Document], place: FilePath, factory: str | None) -> Blueprint | None:
    """The factory in a template, or else in loose resources. None where there is neither."""
    templates = [entry for entry in read if json_formats.is_template(entry[0])]
    if len(templates) == 1:
        return _read_template(*templates[0])
    if templates:
        message = "there are several ARM templates here; give one of them as the source"
        listing = ", ".join(origin.file.name for _, origin in templates[:_MAX_HINTS])
        raise fault("ambiguous-factory", message, location_of(place), f"such as: {listing}")
    found = ResourceFiles()
    for document, origin in read:
        kind = FOLDER_KINDS.get(parent_of(origin.file).name.lower())
        found.add(origin.file, kind, (document, origin))
    if not (found.resources or found.errors):
        return None
    blueprint = assemble(found, place, factory, Publishing({}))
    blueprint.externals = _referred_to(blueprint)
    return blueprint


def _read_template(document: object, origin: JsonOrigin) -> Blueprint:
    from .arm.template import read_template

    return read_template(document, origin)


def _referred_to(blueprint: Blueprint) -> list[Resource]:
    """What loose files refer to and do not hold. It is taken to exist in the factory already."""
    absent = {
        key_of(ref.kind, ref.name): Resource(ref.kind, ref.name, {}, resource.origin)
        for resource in blueprint.resources
        for ref in resource.view.references
        if not blueprint.find(ref.kind, ref.name)
    }
    return list(absent.values())


def _hints(top: FilePath) -> list[str]:
    """The sources up to two levels down. Which one is meant is the user's to say."""
    folders = [entry for entry in entries(top) if entry.is_dir() and not _belongs_to_adfgen(entry)]
    below = [*folders, *(e for folder in folders for e in entries(folder) if e.is_dir())]
    found = [f for f in below if (f / ENTRY_FILE).is_file() or holds_json_factory(f)]
    return [f"there is one in {location_of(folder)}" for folder in found]


def _no_factory(place: FilePath, *notes: str) -> AdfgenError:
    message = "found no factory here"
    return fault("no-factory", message, location_of(place), *notes[:_MAX_HINTS], _KINDS_OF_SOURCE)
