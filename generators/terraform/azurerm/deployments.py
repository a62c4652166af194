"""Writes the HCL of an ARM deployment for each resource that the azurerm provider cannot express.

A deployment cannot stop or start a trigger, so this also writes Azure CLI calls that do.
"""

from urllib.parse import quote as url_quote

from ....model.nodes import JsonObject
from ....templates import render
from ...deployment import API_VERSION
from ..hcl import Hcl, print_addresses, print_block, print_value, quote, when
from ..life_cycle import OTHER_FACTORY, Fixed, order_and_guards
from ..members import ModuleMember, count, under_factory
from ..names import FACTORY

DEPLOYMENT = "azurerm_resource_group_template_deployment"

# A deployment's name has at most 64 characters, of which a UUID takes 36.
_LABEL_IN_NAME = 27


def deployment_of(member: ModuleMember, conditions: tuple[str, ...], needs: list[str]) -> str:
    form, group = f"terraform_data.{member.label}_form", Hcl("local.resource_group")
    parameters = {name: {"value": value} for name, value in _parameters(member).items()}
    fixed = [
        Fixed("resource_group_name", group, OTHER_FACTORY),
        Fixed('tags["factory"]', Hcl("local.factory_name"), OTHER_FACTORY),
    ]
    arguments = {
        "count": count(*conditions),
        # A deployment that left the state stays in the group's history, so each name is unique.
        "name": Hcl(f'"{member.label[:_LABEL_IN_NAME]}-${{{form}.id}}"'),
        "resource_group_name": group,
        "deployment_mode": "Incremental",
        "tags": {"factory": Hcl("local.factory_name")},
        "template_content": Hcl(f"local.templates.{_collection(member)}"),
        "parameters_content": Hcl(f"jsonencode({print_value(parameters, '  ')})"),
        **order_and_guards(member, needs, fixed, "name"),
    }
    return print_block(f'resource "{DEPLOYMENT}" "{member.label}"', arguments)


def templates_for(members: list[ModuleMember]) -> str:
    examples = {_collection(member): member for member in members}
    return render("terraform/azurerm_templates.tf", examples=examples, version=API_VERSION)


def stop_and_start(member: ModuleMember, conditions: tuple[str, ...], needs: list[str]) -> str:
    starts = member.start_conditions
    return render(
        "terraform/azurerm_trigger.tf",
        label=member.label,
        name=quote(member.resource.name),
        url=_url(member),
        deployment=f"{DEPLOYMENT}.{member.label}",
        needs=print_addresses(needs),
        count=when(conditions, "1", "0"),
        start_count=None if starts is None else when(conditions + starts, "1", "0"),
        version=API_VERSION,
    )


def stop_before_removal(triggers: dict[ModuleMember, tuple[str, ...]], released: list[str]) -> str:
    """HCL that stops a trigger before its deletion, under the conditions given for each."""
    urls = {member.label: when(carried, _url(member)) for member, carried in triggers.items()}
    return render(
        "terraform/azurerm_removal.tf",
        urls=print_value(urls, "  "),
        deployments=print_addresses(f"{DEPLOYMENT}.{m.label}" for m in triggers),
        released=released,
        version=API_VERSION,
    )


def _url(member: ModuleMember) -> Hcl:
    return under_factory(url_quote(member.path))


def _collection(member: ModuleMember) -> str:
    return member.type.rpartition("/")[2]


def _parameters(member: ModuleMember) -> JsonObject:
    # In lower case, since another spelling of the factory's id must change nothing.
    path = "".join(f"/{name}" for name in member.path.split("/")[2::2])
    factory = "local.factory_name" if member.label == FACTORY else "lower(local.factory_name)"
    name = under_factory(path, factory)
    return {"name": name, **member.body, "properties": Hcl(f"local.{member.label}")}
