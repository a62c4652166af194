"""Writing the `terraform` target's resources for the azurerm provider (`--provider azurerm`).

A resource is "native" (azurerm's own type) or, if that would lose data, "carried" by an ARM
deployment. Native can become carried, since a deployment overwrites. The reverse fails: azurerm
will not create what exists, and `terraform import` would hide differences. So the state records
which each is, and each native resource also has a deployment block, with count 0 until needed.
"""

from collections.abc import Iterator
from dataclasses import replace

from ....model.diagnostics import Diagnostic, warning
from ....model.kinds import SINGLETON_NAME, Kind
from ....templates import render
from ...targets import Provider
from ..hcl import Blocks, Hcl, print_block, print_value, quote, when
from ..life_cycle import Fixed, fixed_by_service, needs_new_name, order_and_guards
from ..members import ModuleMember, count, in_environments, under_factory
from ..module import Module
from ..names import FACTORY, label_of
from ..sensitive import has_secret
from . import deployments
from .deployments import DEPLOYMENT
from .natives import Native, native_types, translate
from .translation import UnfaithfulError

_FORMS_FILE = "forms.tf"
_CARRIED = "deployment"
_NETWORK = label_of(Kind.MANAGED_VIRTUAL_NETWORK, SINGLETON_NAME)
# Azure starts to delete a resource group's oldest deployments beyond this many.
_KEPT_DEPLOYMENTS = 700


class AzurermModule(Module):
    provider = Provider.AZURERM

    def add_resources(self) -> None:
        members = self.deletable = self._with_network_in_factory()
        self._natives: dict[str, Native] = {}
        self._losses: dict[str, str] = {}
        """By label, why a member cannot be native."""
        for member in members:
            self._choose_form(member)
        for member in members:
            self._add(member)
            self.diagnostics += self._diagnose(member)
        for label, kind in self.released.items():
            self.forgotten |= {
                f"{each}.{label}" for each in (*native_types(label, kind), DEPLOYMENT)
            }
        triggers = {m: self._carried_when(m) for m in members if m.kind is Kind.TRIGGER}
        if let_go := [label for label, kind in self.released.items() if kind is Kind.TRIGGER]:
            self.forgotten.add("terraform_data.released_triggers")
        self.blocks[_FORMS_FILE] += [
            deployments.stop_before_removal(triggers, let_go),
            self._shared_records(members),
            deployments.templates_for(members),
        ]
        self.blocks["provider.tf"].append(render("terraform/provider.tf"))
        if len(self._losses) > _KEPT_DEPLOYMENTS:
            message = (
                f"{len(self._losses):,} resources need a template deployment, and Azure deletes a "
                f"resource group's oldest beyond {_KEPT_DEPLOYMENTS}, which Terraform then repeats"
            )
            note = "build with --provider azapi"
            self.diagnostics.append(warning("many-deployments", message, None, note))

    def _with_network_in_factory(self) -> list[ModuleMember]:
        """The members, with a plain network merged into the factory, so it is sent no DELETE."""
        members = self.members
        network = next((member for member in members if member.label == _NETWORK), None)
        if not network or FACTORY not in network.needs or network.conditions or network.properties:
            return members
        self.released[_NETWORK], self.addresses[_NETWORK] = network.kind, []
        return [replace(m, holds_network=m.label == FACTORY) for m in members if m is not network]

    def _choose_form(self, member: ModuleMember) -> None:
        label, types = member.label, [DEPLOYMENT]
        try:
            self._natives[label] = translate(member)
            types.insert(0, self._natives[label].type)
        except UnfaithfulError as loss:
            self._losses[label] = str(loss)
        self.addresses[label] = [f"{type_}.{label}" for type_ in types]

    def _carried_when(self, member: ModuleMember) -> tuple[str, ...]:
        """The conditions under which a deployment carries the member."""
        if member.label in self._losses:
            return member.conditions
        return (*member.conditions, f'terraform_data.{member.label}_form.input == "{_CARRIED}"')

    def _add(self, member: ModuleMember) -> None:
        label, needs, conditions = member.label, self.needs(member), self._carried_when(member)
        own, forms = self.blocks[member.file], self.blocks[_FORMS_FILE]
        pause = [f"terraform_data.{label}_pause"] if member.kind is Kind.TRIGGER else []
        carrier = deployments.deployment_of(member, conditions, needs + pause)
        native = self._natives.get(label)
        native_type = native.type if native else None
        own.append(print_block("locals", {label: member.properties}))
        forms.append(_form(member, native_type))
        if native:
            own.append(self._native(member, native, needs))
            forms.append(carrier)
        else:
            own.append(f"# {quote(self._losses[label])[1:-1]}\n{carrier}")
        self.forgotten |= {
            f"{t}.{label}" for t in native_types(label, member.kind) if t != native_type
        }
        if fixed := list(fixed_by_service(member, "input", "input")):
            forms.append(_record_of(fixed, member, self.addresses[label]))
        if member.kind is Kind.TRIGGER:
            forms.append(deployments.stop_and_start(member, conditions, needs))

    def _native(self, member: ModuleMember, native: Native, needs: list[str]) -> str:
        path = member.path.replace("/linkedServices/", "/linkedservices/")
        self.import_when(member.label, under_factory(path), _native_when(member))
        arguments = {
            "count": count(*_native_when(member)),
            **native.arguments,
            **order_and_guards(member, needs, native.fixed, *native.ignored),
        }
        return print_block(f'resource "{native.type}" "{member.label}"', arguments)

    def _diagnose(self, member: ModuleMember) -> Iterator[Diagnostic]:
        resource, loss = member.resource, self._losses.get(member.label)
        for place in resource.view.deferred:
            if has_secret(place.value):
                yield resource.diagnostic(
                    "changed-by-azurerm",
                    "azurerm would keep this secret in the state",
                    place,
                    "refer to a Key Vault secret",
                    "or build with --provider azapi, which keeps secrets out of the state",
                )
        if loss and member.start_conditions is not None:
            yield resource.warning(
                "needs-azure-cli",
                "Terraform will run the Azure CLI to start and stop this trigger",
                None,
                f"a template deployment carries it, and cannot start it ({loss})",
                "sign in with az before you apply, or build with --provider azapi",
            )
        if loss and member.label == FACTORY:
            yield resource.warning(
                "changed-by-azurerm",
                "each change of the factory or its global parameters drops links and tags made "
                "elsewhere",
                None,
                f"a template deployment writes the whole factory ({loss})",
                "create the factory outside adfgen, or build with --provider azapi",
            )

    def _shared_records(self, members: list[ModuleMember]) -> str:
        typed = (m for m in members if m.kind in (Kind.DATASET, Kind.LINKED_SERVICE))
        values = {
            "types": {m.label: m.resource.type for m in typed if m.label in self._natives},
            "carried": list(self._losses),
            "addresses": [Hcl(each) for own in self.addresses.values() for each in own],
            "outputs": {m.label: Hcl(f"{DEPLOYMENT}.{m.label}[*].output_content") for m in members},
            "is_native": {m.label: code for m in members if (code := self._is_native(m))},
        }
        printed = {name: print_value(value, "  ") for name, value in values.items()}
        return render("terraform/azurerm_records.tf", **printed)

    def _is_native(self, member: ModuleMember) -> Hcl | None:
        """HCL: true where it is native, false where a carried member must be absent, else null."""
        if member.label in self._natives:
            return when(_native_when(member), "true")
        kept_in = {*self.deployment.environments_of(member.resource), *member.external_in}
        lacking = [name for name in self.deployment.blueprint.environments if name not in kept_in]
        return when([in_environments(lacking, self.deployment)], "false") if lacking else None


def _native_when(member: ModuleMember) -> tuple[str, ...]:
    return (*member.conditions, f'terraform_data.{member.label}_form.input != "{_CARRIED}"')


def _record_of(fixed: list[Fixed], member: ModuleMember, after: list[str]) -> str:
    """A resource that records and guards `fixed` values, as a deployment's body is only text."""
    conditions = Blocks(each.postcondition for each in fixed)
    arguments = {
        "count": count(*member.conditions),
        "input": {each.attribute.removeprefix("input."): each.wanted for each in fixed},
        "depends_on": list(map(Hcl, after)),
        "lifecycle": Blocks([{"ignore_changes": [Hcl("input")], "postcondition": conditions}]),
    }
    return print_block(f'resource "terraform_data" "{member.label}_fixed"', arguments)


def _form(member: ModuleMember, native_type: str | None) -> str:
    return render(
        "terraform/azurerm_form.tf",
        label=member.label,
        native_type=native_type,
        has_siblings=len(native_types(member.label, member.kind)) > 1,
        message=quote(needs_new_name(member, "type")),
    )
