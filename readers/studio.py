"""A Studio git folder: one JSON file for each resource, in a folder for each kind."""

from collections.abc import Iterator
from pathlib import Path

from ..model.blueprint import Artifact, Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, Location, fault, suggest
from ..model.kinds import ARTIFACT_FOLDERS, Kind
from ..model.nodes import JsonObject, JsonPath, as_object, as_text
from ..model.resource import Resource
from .json_files import read_json_object
from .parameter_definitions import DEFAULT_DEFINITION, read_definition

# Private endpoints have no folder at the top: theirs is within their network's.
_FOLDER_KINDS = {kind.lower(): kind for kind in Kind if kind is not Kind.MANAGED_PRIVATE_ENDPOINT}
# What a Synapse workspace has besides, by folder, with its kind in a resource id.
_ARTIFACT_FOLDERS = {folder.lower(): collection for collection, folder in ARTIFACT_FOLDERS.items()}
_DEFINITION_FILES = (
    "arm-template-parameters-definition.json",
    "template-parameters-definition.json",
)
_BODY_KEYS = frozenset(("typeProperties", "activities"))


class _FolderOrigin:
    """The origin of a factory that has no file of its own."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def locate(self, path: JsonPath) -> Location:
        return Location.of(self._folder)


def is_studio_folder(folder: Path, artifacts: bool = False) -> bool:
    """With `artifacts`, those of a Synapse workspace are enough."""
    has_artifacts = artifacts and any(e.name.lower() in _ARTIFACT_FOLDERS for e in _entries(folder))
    return has_artifacts or next(_resource_files(folder), None) is not None


def read_studio_folder(folder: Path, factory: str | None = None) -> Blueprint:
    """`factory` picks among several files in `factory/`. Every broken file is reported."""
    resources: list[Resource] = []
    faults: list[Diagnostic] = []
    for kind, file in _resource_files(folder):
        try:
            resources.append(_read_resource(kind, file))
        except AdfgenError as error:
            faults += error.diagnostics
    if faults:
        raise AdfgenError(*faults)
    candidates = [resource for resource in resources if resource.kind is Kind.FACTORY]
    name, own = _pick_factory(candidates, factory, folder)
    children = [resource for resource in resources if resource.kind is not Kind.FACTORY]
    at_top = {entry.name.lower(): entry for entry in _entries(folder)}
    definition = next(filter(None, map(at_top.get, _DEFINITION_FILES)), None)
    rules = read_definition(definition) if definition else DEFAULT_DEFINITION
    for resource in (own, *children):
        resource.parameter_rules = rules
    return Blueprint(
        name,
        own,
        children,
        declares_globals=bool(candidates),
        owns_factory=_publishing(at_top).get("includeFactoryTemplate") is True,
        workspace_artifacts=list(_artifacts(at_top)),
    )


def _publishing(at_top: dict[str, Path]) -> JsonObject:
    file = at_top.get("publish_config.json")
    return read_json_object(file)[0] if file else {}


def _artifacts(at_top: dict[str, Path]) -> Iterator[Artifact]:
    for name, collection in _ARTIFACT_FOLDERS.items():
        files = _entries(at_top[name]) if name in at_top and at_top[name].is_dir() else []
        for file in (file for file in files if file.suffix.lower() == ".json"):
            document = read_json_object(file)[0]
            # A project may have a folder "notebook" for Databricks, with other JSON in it.
            if "properties" in document:
                title = as_text(document.pop("name", None)) or file.stem
                yield Artifact(collection, title, as_object(document.pop("properties")), document)


def _resource_files(folder: Path) -> Iterator[tuple[Kind, Path]]:
    for child in _entries(folder):
        if (kind := _FOLDER_KINDS.get(child.name.lower())) and child.is_dir():
            yield from _files_below(child, kind)


def _files_below(folder: Path, kind: Kind) -> Iterator[tuple[Kind, Path]]:
    if folder.name.lower() == Kind.MANAGED_PRIVATE_ENDPOINT.lower():
        kind = Kind.MANAGED_PRIVATE_ENDPOINT
    for entry in _entries(folder):
        if entry.name.lower().endswith(".json"):
            yield kind, entry
        elif kind is Kind.MANAGED_VIRTUAL_NETWORK and entry.is_dir():
            yield from _files_below(entry, kind)


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, in one order everywhere, without hidden files such as macOS's `._x`."""
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        message = f"cannot read this folder: {error.strerror}"
        raise fault("unreadable-file", message, Location.of(folder)) from None
    return sorted(entries, key=lambda entry: (entry.name.lower(), entry.name))


def _read_resource(kind: Kind, file: Path) -> Resource:
    document, origin = read_json_object(file)
    name = document.pop("name", file.stem)
    if not isinstance(name, str) or not name:
        message = f"the name of a {kind.label} must be text, and not empty"
        raise fault("invalid-name", message, origin.locate(("name",)))
    if "properties" not in document and _BODY_KEYS & document.keys():
        # The Azure CLI takes a bare body, and some teams keep their files so.
        return Resource(kind, name, document, origin)
    properties = document.pop("properties", {})
    if not isinstance(properties, dict):
        message = f'"properties" of {kind.label} "{name}" must be an object'
        raise fault("wrong-type", message, origin.locate(("properties",)))
    return Resource(kind, name, properties, origin.within("properties"), envelope=document)


def _pick_factory(
    candidates: list[Resource], wanted: str | None, folder: Path
) -> tuple[str | None, Resource]:
    """The factory's name, where it is certain, and its own properties."""
    names = [candidate.name for candidate in candidates]
    listing = f"factory/ holds: {', '.join(names)}"
    if not candidates:
        return wanted, Resource(Kind.FACTORY, wanted or "factory", {}, _FolderOrigin(folder))
    if wanted is not None:
        for candidate in candidates:
            if candidate.name.lower() == wanted.lower():
                return candidate.name, candidate
        message = f'this folder has no factory "{wanted}"'
        notes = (*suggest(wanted, names), listing)
        raise fault("unknown-factory", message, Location.of(folder), *notes)
    first, *others = candidates
    if any(other.properties != first.properties for other in others):
        message = "this folder holds several factories that differ; pick one with --factory NAME"
        raise fault("ambiguous-factory", message, Location.of(folder), listing)
    return None if others else first.name, first
