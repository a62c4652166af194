"""A factory written in the DSL: one file, or a folder whose modules import each other."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from ..dsl.by_name import Include
from ..dsl.definitions import recording
from ..dsl.factory import Factory
from ..model.blueprint import Blueprint
from ..model.diagnostics import Location, fault, suggest
from ..model.nodes import PythonOrigin
from .project_modules import Project
from .unreached import unreached


def read_python(entry: Path, variable: str | None = None) -> Blueprint:
    """Run a file and read its factory. `variable` picks one where it has several."""
    project = Project(entry)
    try:
        # Standard output is for results, which may be JSON that a program reads.
        with recording() as definitions, redirect_stdout(sys.stderr):
            module = project.run()
    except (Exception, SystemExit) as error:
        from .python_errors import explain

        raise explain(error, project) from error
    factories = _factories_in(module)
    blueprint = read_factory(_pick(factories, variable, entry))
    if len(factories) == 1:
        blueprint.diagnostics += unreached(definitions, blueprint, project)
    return blueprint


def read_factory(factory: Factory) -> Blueprint:
    included = {include: _read_included(include) for include in factory.includes}
    blueprint = factory.to_blueprint(r for folder in included.values() for r in folder.resources)
    if factory.call_site:
        blueprint.folder = Path(factory.call_site[0].co_filename).resolve().parent
    for include, folder in included.items():
        _add_included(folder, blueprint, PythonOrigin(include.call_site).locate())
    return blueprint


def _factories_in(module: ModuleType) -> dict[str, Factory]:
    names = {value: name for name, value in vars(module).items() if isinstance(value, Factory)}
    return {name: factory for factory, name in names.items()}


def _pick(factories: dict[str, Factory], variable: str | None, entry: Path) -> Factory:
    location, listing = Location.of(entry), f"it has: {', '.join(factories)}"
    if not factories:
        note = 'end it with: factory = adf.Factory("my-factory", ...)'
        raise fault("no-factory", "this file defines no factory", location, note)
    if variable is None and len(factories) == 1:
        return next(iter(factories.values()))
    if variable is None and "factory" not in factories:
        message = "this file defines several factories; pick one with --factory NAME"
        raise fault("ambiguous-factory", message, location, listing)
    if variable is not None and variable not in factories:
        message = f'this file has no factory in a variable "{variable}"'
        raise fault("unknown-factory", message, location, *suggest(variable, factories), listing)
    return factories[variable or "factory"]


def _read_included(include: Include) -> Blueprint:
    from .studio import is_studio_folder, read_studio_folder

    location = PythonOrigin(include.call_site).locate()
    if not include.folder.is_dir() or not is_studio_folder(include.folder, artifacts=True):
        message = f"{Location.of(include.folder)} is not a Studio git folder"
        raise fault("no-factory", message, location)
    return read_studio_folder(include.folder, include.factory)


def _add_included(included: Blueprint, blueprint: Blueprint, location: Location | None) -> None:
    blueprint.resources += included.resources
    blueprint.diagnostics += included.diagnostics
    blueprint.workspace_artifacts += included.workspace_artifacts
    own_names = {name.lower() for name in blueprint.global_parameters}
    for name, specification in included.global_parameters.items():
        if name.lower() in own_names:
            message = f'the global parameter "{name}" is defined in Python and in this folder'
            raise fault("duplicate-name", message, location)
        blueprint.factory.properties.setdefault("globalParameters", {})[name] = specification
