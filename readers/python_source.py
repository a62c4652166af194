"""Reading a factory that is written in Python, by running its file under the guards."""

from pathlib import Path
from types import ModuleType

from ..dsl.definitions import Definition, recording
from ..dsl.factory import Factory
from ..dsl.guards.runs import run_guarded
from ..model.blueprint import Blueprint
from ..model.diagnostics import Location, fault, suggest
from .project_modules import Project, import_lock
from .python_errors import explain
from .unreached import unreached, unreached_externals


def read_python(entry: Path, variable: str | None = None) -> Blueprint:
    """Run a file and read its factory. `variable` picks one where it has several."""
    project = Project(entry)

    def run() -> tuple[ModuleType, list[Definition[object]]]:
        with recording() as definitions:
            return project.run(), definitions

    try:
        with import_lock:
            (module, definitions), warnings = run_guarded(run, lambda: Project(entry).run())
    except (Exception, SystemExit) as error:
        raise explain(error, project) from error
    factories = _factories_in(module)
    blueprint = read_factory(_pick(factories, variable, entry))
    blueprint.diagnostics += warnings
    blueprint.externals += unreached_externals(definitions, blueprint)
    if len(factories) == 1:
        blueprint.diagnostics += unreached(definitions, blueprint, project)
    return blueprint


def read_factory(factory: Factory) -> Blueprint:
    if factory.includes:
        from .includes import with_included_folders

        blueprint = with_included_folders(factory)
    else:
        blueprint = factory.to_blueprint()
    blueprint.folder = Path(factory.call_site[0].co_filename).resolve().parent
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
