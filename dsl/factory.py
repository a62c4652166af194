"""`adf.Factory`, which takes a project's roots and builds the blueprint of all they refer to."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from types import ModuleType
from typing import Any, TypeAlias

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError
from ..model.kinds import Kind
from ..model.nodes import PythonOrigin
from ..model.resource import Resource
from ..model.settings import DeployTimeValue
from .by_name import Include
from .call_sites import call_site, caller, misuse
from .collecting import collect
from .definitions import Definition, FactoryContext, SideFile
from .environments import Environments
from .expressions import Value
from .global_parameters import GlobalParameter
from .guards import runs
from .pipelines.options import Policy
from .references import ReferringNode
from .wire import to_wire

Root: TypeAlias = (
    "Definition[object] | GlobalParameter[Any] | Include | SideFile | ModuleType | Iterable[Root]"
)


class Factory:
    """A factory with its roots: resources, global parameters, modules of them, or lists."""

    def __init__(
        self,
        name: Value[str],
        *roots: Root,
        environments: Environments | None = None,
        defaults: Policy | None = None,
    ) -> None:
        """`defaults` gives a timeout and retries to each activity that does not set its own."""
        self.default_policy = defaults.wire if defaults else {}
        self.converts_types = bool(defaults and defaults.converts_types)
        self.name = to_wire(name, evaluated=False)
        if not isinstance(self.name, str | DeployTimeValue):
            raise misuse("dynamic-name", "a factory's name is text, which may hold settings")
        self.environments = environments or Environments()
        self.call_site = call_site()
        self.roots = list(_flatten(roots))
        self.is_guarded = runs.GUARDS in caller().f_globals
        """Whether adfgen loaded the module that made it, so that the guards saw its Python."""

    @property
    def includes(self) -> list[Include]:
        return [root for root in dict.fromkeys(self.roots) if isinstance(root, Include)]

    def to_blueprint(self, included: Iterable[Resource] = ()) -> Blueprint:
        """Everything that the roots reach. The reader supplies what the included folders hold."""
        environments = self.environments.names
        by_key = {resource.key: resource for resource in included}
        context = FactoryContext(environments, self.default_policy, by_key, self.converts_types)
        origin = PythonOrigin(self.call_site)
        factory = Resource(Kind.FACTORY, "factory", {}, origin)
        blueprint = Blueprint(self.name, factory, [], environments)
        collect(self.roots, blueprint, context)
        _check_settings(blueprint)
        if name := blueprint.name_in(environments[0]):
            blueprint.factory = replace(factory, name=name)
        return blueprint


def _flatten(roots: Iterable[object]) -> Iterator[object]:
    for root in roots:
        if isinstance(root, GlobalParameter):
            yield root.declaration
        elif isinstance(root, Definition):
            root.original.is_used = True
            yield root.original
        elif isinstance(root, Include | SideFile):
            yield root
        elif isinstance(root, ModuleType):
            members = vars(root).values()
            yield from _flatten(m for m in members if isinstance(m, Definition | GlobalParameter))
        elif isinstance(root, ReferringNode) and root.uses:
            yield from root.uses
        elif isinstance(root, Iterable) and not isinstance(root, str | dict):
            yield from _flatten(root)
        else:
            raise misuse(
                "unsupported-root",
                f"a {type(root).__name__} cannot be given to adf.Factory()",
                "pass named resources, global parameters, modules of them or adf.include()",
            )


def _check_settings(blueprint: Blueprint) -> None:
    for setting, resource, place in blueprint.setting_uses():
        if setting.values and not set(blueprint.environments) <= set(setting.values):
            message = f'the setting "{setting.name}" belongs to environments that the factory lacks'
            note = "pass the same adf.Environments to adf.Factory(..., environments=env)"
            raise AdfgenError(resource.diagnostic("unknown-environment", message, place, note))
