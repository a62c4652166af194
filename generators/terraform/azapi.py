"""Resources for the azapi provider. Their template, `azapi.tf.j2`, says why each line is there."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import groupby

from ...model.kinds import SINGLETON_NAME, Kind
from ...model.nodes import JsonObject
from ...model.resource import Resource
from ...model.settings import Deferred
from ...templates import render
from ..deployment import API_VERSION, FACTORY_TYPE, Deployment, parent_path, resource_type
from .hcl import Code, print_attributes, print_value, quote
from .names import label

_EVENT_TRIGGERS = ("BlobEventsTrigger", "CustomEventsTrigger")


@dataclass(frozen=True)
class _Child:
    label: str
    arguments: str
    count: str | None = None
    """Set where only some environments have the resource."""
    is_trigger: bool = False
    start_count: str | None = None
    """Set where a trigger is started in some environment."""
    subscribes: bool = False


def resource_files(deployment: Deployment) -> Iterator[tuple[str, str]]:
    """A file for each kind of resource."""
    blueprint = deployment.blueprint
    for kind, resources in groupby(blueprint.resources, key=lambda resource: resource.kind):
        children = [_child(resource, deployment) for resource in resources]
        yield f"{kind.name.lower()}s.tf", render("terraform/azapi.tf", children=children)
    if blueprint.global_parameters:
        azure_type = f"{FACTORY_TYPE}/globalParameters"
        arguments = _arguments(azure_type, "", SINGLETON_NAME, blueprint.global_parameters, [])
        children = [_Child("global_parameters", arguments)]
        yield "global_parameters.tf", render("terraform/azapi.tf", children=children)


def _child(resource: Resource, deployment: Deployment) -> _Child:
    kind, is_trigger = resource.kind, resource.kind is Kind.TRIGGER
    # The service sets the time of publishing, so sending one would show as drift for ever.
    properties = {k: v for k, v in resource.properties.items() if k != "lastPublishTime"}
    dependencies = deployment.blueprint.graph.dependencies(resource)
    arguments = _arguments(
        resource_type(kind), parent_path(kind), resource.name, properties, dependencies
    )
    conditions = []
    if resource.environments is not None:
        names = ", ".join(map(quote, deployment.environments_of(resource)))
        conditions.append(f"contains([{names}], {print_value(deployment.environment)})")
    count = _count(conditions) if conditions else None
    state = properties.get("runtimeState") if is_trigger else None
    if isinstance(state, Deferred):
        conditions.append(f'{print_value(state)} == "Started"')
    start_count = _count(conditions) if isinstance(state, Deferred) or state == "Started" else None
    subscribes = resource.type in _EVENT_TRIGGERS
    return _Child(label(resource), arguments, count, is_trigger, start_count, subscribes)


def _count(conditions: list[str]) -> str:
    return f"{' && '.join(conditions)} ? 1 : 0" if conditions else "1"


def _arguments(
    azure_type: str, parent: str, name: str, properties: JsonObject, dependencies: list[Resource]
) -> str:
    body = print_value({"properties": properties}, "  ")
    revision = sha256(body.encode()).hexdigest()[:12]
    arguments = {
        "type": quote(f"{azure_type}@{API_VERSION}"),
        "parent_id": f'"${{var.factory_id}}{parent}"' if parent else "var.factory_id",
        "name": quote(name),
        "body": body,
        "schema_validation_enabled": "false",
        "response_export_values": f"{{ revision = \"'{revision}'\" }}",
    }
    if dependencies:
        addresses: list[object] = [Code(f"azapi_resource.{label(d)}") for d in dependencies]
        arguments["depends_on"] = print_value(addresses, "  ")
    return print_attributes(arguments.items(), "  ")
