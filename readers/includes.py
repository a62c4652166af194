"""`adf.include`: adding a Studio folder's resources and global parameters to a Python factory."""

from dataclasses import replace

from ..dsl.factory import Factory
from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Location, fault
from ..model.nodes import PythonOrigin, as_object, member
from ..model.settings import Setting, setting_type, settings_in
from .studio import is_studio_folder, read_studio_folder
from .workspace import is_workspace

_LEFT_OUT = "global-parameters-left-out"


def with_included_folders(factory: Factory) -> Blueprint:
    folders = []
    for include in factory.includes:
        folder, location = include.folder, PythonOrigin(include.call_site).locate()
        if not folder.is_dir() or not (is_studio_folder(folder) or is_workspace(folder)):
            raise fault("no-factory", f"{Location.of(folder)} is not a Studio git folder", location)
        folders.append((read_studio_folder(folder, include.factory), location))
    blueprint = factory.to_blueprint(r for included, _ in folders for r in included.resources)
    for included, location in folders:
        _add(included, blueprint, location)
    return blueprint


def _add(included: Blueprint, blueprint: Blueprint, location: Location | None) -> None:
    blueprint.resources += included.resources
    blueprint.diagnostics += included.diagnostics
    blueprint.carried |= included.carried
    if included.declares_globals and not included.deploys_globals:
        if not blueprint.global_parameters:
            blueprint.deploys_globals = False
        elif included.global_parameters:
            blueprint.diagnostics = [d for d in blueprint.diagnostics if d.code != _LEFT_OUT]
            blueprint.diagnostics.append(_mixed_globals_error(location))
    own, theirs = blueprint.global_parameters, _overridable(included, blueprint.environments)
    for name in theirs:
        if member(own, name) is not None:
            message = f'the global parameter "{name}" is defined in Python and in this folder'
            raise fault("duplicate-name", message, location)
    if theirs:
        properties = blueprint.factory.properties | {"globalParameters": own | theirs}
        blueprint.factory = replace(blueprint.factory, properties=properties)


def _mixed_globals_error(location: Location | None) -> Diagnostic:
    message = "a release sets all global parameters at once, and this folder's are not to be set"
    notes = (
        "move them to Python, with each environment's value",
        'or write "includeGlobalParamsTemplate": true in its publish_config.json',
    )
    return Diagnostic(_LEFT_OUT, message, location=location, notes=notes)


def _overridable(included: Blueprint, environments: tuple[str, ...]) -> dict[str, object]:
    """The folder's global parameters, as settings where Studio's export makes them parameters."""
    parameters = dict(included.global_parameters)
    if included.deploys_globals and "globalparameters" in (included.factory.parameter_rules or {}):
        for name, specification in parameters.items():
            value = as_object(specification).get("value")
            if value is not None and not any(settings_in(value)):
                values = dict.fromkeys(environments, value)
                setting = Setting(f"default_properties_{name}_value", setting_type(value), values)
                parameters[name] = specification | {"value": setting}
    return parameters
