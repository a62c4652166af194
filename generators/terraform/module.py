"""The base class that puts a Terraform module's files together, for azapi and azurerm alike."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from itertools import chain

from ...model.diagnostics import Diagnostic
from ...model.kinds import Kind
from ...templates import render
from ..deployment import ParameterizedFactory
from ..targets import File, Provider
from .hcl import Hcl, print_addresses, print_attributes, print_value, quote, when
from .members import ModuleMember, in_environments, members_of, released_by
from .names import FACTORY
from .variables import Variables

_FILES = ("README.md", "outputs.tf", "records.tf", "removed.tf", "variables.tf", "versions.tf")
_IMPORT_FILES = {"imports.tf": "", "for-caller/imports.tf": "module.factory."}


class Module(ABC):
    """A Terraform module in the making. A subclass adds the resources for its provider."""

    provider: Provider

    def __init__(self, deployment: ParameterizedFactory, adopt: bool) -> None:
        self.deployment, self.adopt = deployment, adopt
        self.members, self.released = members_of(deployment), released_by(deployment)
        self.blocks: dict[str, list[str]] = defaultdict(list)
        """The blocks of HCL, by the name of their file."""
        self.addresses: dict[str, list[str]] = {}
        """By a member's label, the addresses of the Terraform resources that may deploy it."""
        self.deletable: list[ModuleMember] = []
        """What Terraform could destroy. The state records owners, to stop if one turns external."""
        self.forgotten: set[str] = set()
        """Addresses to drop from the state, where it has them, without destroying anything."""
        self.diagnostics: list[Diagnostic] = []
        self._imported: dict[str, str] = {}
        self._ids_to_import: dict[str, Hcl] = {}

    @abstractmethod
    def add_resources(self) -> None: ...

    def needs(self, member: ModuleMember) -> list[str]:
        return [address for label in member.needs for address in self.addresses[label]]

    def import_when(self, label: str, id: Hcl, conditions: tuple[str, ...], *exists: str) -> None:
        """Import a member where its `conditions` hold, and `exists` says that Azure has it."""
        wanted = (*conditions, f'!contains(var.skip_import, "{label}")', *exists)
        self._ids_to_import[label] = when(wanted, f"[{id}]", "[]")
        self._imported[label] = self.addresses[label][0] + ("[0]" if conditions else "")

    def files(self, environments: tuple[str, ...]) -> dict[str, File]:
        variables, texts = Variables(self.deployment, self.members), {}
        if self.adopt:
            ids = print_value(self._ids_to_import, "  ")
            self.blocks["adoption.tf"].append(render("terraform/adoption.tf", ids=ids))
            for name, caller in _IMPORT_FILES.items():
                texts[name] = render("terraform/import.tf", imported=self._imported, caller=caller)
        texts |= {name: render("terraform/blocks.tf", blocks=b) for name, b in self.blocks.items()}
        texts |= self._shared_files(variables)
        files = {name: File(text.encode()) for name, text in sorted(texts.items())}
        for environment in environments:
            values = print_attributes(variables.tfvars(environment))
            text = render("terraform/blocks.tf", blocks=[values] if values else [])
            files[f"{environment}.tfvars"] = File(text.encode(), environment)
        return files

    def _shared_files(self, variables: Variables) -> dict[str, str]:
        held = [(m, address) for m in self.members for address in self.addresses[m.label]]
        values = {
            "provider": self.provider,
            "owns_factory": bool(self.deployment.factory_body),
            "environment": self.deployment.blueprint.environments[-1],
            "settings": variables.settings,
            "variables": [*map(variables.declare, variables.settings.values())],
            "arguments": variables.arguments_of_a_call(),
            "selector": len(variables.selector.values) > 1 and print_value(variables.selector),
            "environment_by_factory": self._environment_by_factory(),
            "factory": ", ".join(self.addresses.get(FACTORY, ())),
            "written": print_addresses(address for m, address in held if not m.is_endpoint),
            "endpoints": [address for m, address in held if m.is_endpoint],
            "forgotten": sorted(self.forgotten),
            "paths": print_value(self._paths(), "  "),
            "owners": print_value({m.label: self._owner(m) for m in self.deletable}, "  "),
        }
        names = (*_FILES, "ownership.tf") if self.deletable else _FILES
        files = {name: render(f"terraform/{name}", **values) for name in names}
        text = "".join(chain(files.values(), *self.blocks.values()))
        return files | {"locals.tf": render("terraform/locals.tf", **values, module_text=text)}

    def _environment_by_factory(self) -> str | None:
        """HCL that maps each factory name that only one environment has to that environment."""
        blueprint = self.deployment.blueprint
        names = {each: (blueprint.name_in(each) or "").lower() for each in blueprint.environments}
        uses = Counter(names.values())
        own = {name: environment for environment, name in names.items() if name and uses[name] == 1}
        return print_value(own, "  ") if own else None

    def _owner(self, member: ModuleMember) -> Hcl:
        elsewhere = when([in_environments(member.external_in, self.deployment)], '"external"')
        return when(member.conditions, '"module"', elsewhere if member.external_in else "null")

    def _paths(self) -> dict[str, dict[str, object]]:
        paths: dict[str, dict[str, object]] = defaultdict(dict)
        for member in self.members:
            if member.kind is not Kind.FACTORY:
                path = when(member.conditions, quote(member.path))
                paths[member.kind.collection][member.resource.name] = path
        return paths
