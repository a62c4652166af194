"""Reading a Studio git folder: one JSON file for each resource, in a folder for each kind."""

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, stop_on_errors
from ..model.kinds import Kind
from ..model.nodes import as_object
from ..model.resource import Resource
from ..model.text_files import FilePath
from .factory_files import pick_factory
from .folders import by_name
from .json_files import JsonOrigin, read_json
from .json_formats import kind_of
from .publishing import Publishing
from .resource_files import ResourceFiles
from .studio_layout import ResourceFile, files_outside, resource_files
from .workspace import read_artifacts


def is_studio_folder(folder: FilePath) -> bool:
    return any(resource_files(folder))


def read_studio_folder(folder: FilePath, factory: str | None = None) -> Blueprint:
    """Read the folder, or report every broken file. `factory` picks a file in `factory/`."""
    at_top, found = by_name(folder), ResourceFiles()
    files = list(resource_files(folder))
    for file in files:
        if not file.is_misplaced:
            found.add(file.path, file.kind)
    _add_misplaced([file for file in files if file.is_misplaced], found)
    _note_unread(folder, found)
    blueprint = assemble(found, folder, factory, Publishing(at_top))
    blueprint.carried = read_artifacts(at_top)
    return blueprint


def assemble(
    found: ResourceFiles, folder: FilePath, factory: str | None, publishing: Publishing
) -> Blueprint:
    """The blueprint of the resources that were found in JSON files, unless a file is broken."""
    stop_on_errors(found.errors)
    candidates = [resource for resource in found.resources if resource.kind is Kind.FACTORY]
    children = [resource for resource in found.resources if resource.kind is not Kind.FACTORY]
    name, own, doubts = pick_factory(candidates, factory, folder, publishing.includes_factory)
    for resource in (own, *children):
        resource.parameter_rules = publishing.parameter_rules
    blueprint = Blueprint(
        name,
        own,
        children,
        diagnostics=[*found.warnings, *doubts, *publishing.warnings],
        declares_globals=bool(candidates),
        deploys_globals=bool(publishing.includes_globals or publishing.includes_factory),
        owns_factory=publishing.includes_factory,
    )
    is_unsaid = publishing.includes_globals is None and not blueprint.deploys_globals
    if blueprint.global_parameters and is_unsaid:
        blueprint.diagnostics.append(_globals_left_out(own))
    return blueprint


def _globals_left_out(factory: Resource) -> Diagnostic:
    return factory.warning(
        "global-parameters-left-out",
        "as with Studio's export, a release leaves the factory's global parameters as they are",
        None,
        'to deploy them, write "includeGlobalParamsTemplate": true in publish_config.json',
        "to keep it so, write false there",
    )


def _add_misplaced(files: list[ResourceFile], found: ResourceFiles) -> None:
    """Add the resources in subfolders. Data, and old copies of other files, are left out."""
    in_place = {resource.key: resource for resource in found.resources}
    for file in files:
        try:
            document, origin = read_json(file.path)
        except AdfgenError as error:
            found.leave_out(error.diagnostics[0].message, JsonOrigin(file.path))
            continue
        count = len(found.resources)
        # The name of a subfolder, such as "trigger", may be a topic and no kind.
        found.add(file.path, kind_of(as_object(document)) or file.kind, (document, origin))
        for resource in found.resources[count:]:
            if first := in_place.get(resource.key):
                found.resources.remove(resource)
                found.leave_out(f"{first} is at {first.locate()}", origin)


def _note_unread(folder: FilePath, found: ResourceFiles) -> None:
    """Warn of resources outside their kind's folder, which a release would delete."""
    known = {resource.key for resource in found.resources}
    for file in files_outside(folder):
        outside = ResourceFiles()
        outside.add(file, None)
        for resource in outside.resources:
            if resource.key not in known:
                note = f"to deploy it, move it to {resource.kind}/"
                found.leave_out(f"Studio does not look for {resource} here", JsonOrigin(file), note)
