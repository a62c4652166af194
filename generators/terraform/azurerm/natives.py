"""For `--provider azurerm`: a resource's native type, its arguments, and which cannot change."""

from collections.abc import Callable
from typing import NamedTuple

from ....model.kinds import Kind
from ....model.nodes import JsonObject
from ..hcl import Hcl, print_value, quote
from ..life_cycle import OTHER_FACTORY, Fixed, fixed_region, fixed_until_renamed
from ..members import ModuleMember
from ..names import FACTORY, GLOBAL_PARAMETERS
from . import resources, triggers
from .translation import ObjectParts, refuse

_ANY = ""
# For each kind and `type`: what follows "azurerm_data_factory", and its arguments.
_NATIVES: dict[Kind, dict[str, tuple[str, Callable[[ObjectParts, ModuleMember], JsonObject]]]] = {
    Kind.FACTORY: {_ANY: ("", resources.factory)},
    Kind.PIPELINE: {_ANY: ("_pipeline", resources.pipeline)},
    Kind.DATASET: {_ANY: ("_custom_dataset", resources.dataset)},
    Kind.LINKED_SERVICE: {_ANY: ("_linked_custom_service", resources.linked_service)},
    Kind.DATA_FLOW: {
        "MappingDataFlow": ("_data_flow", resources.data_flow),
        "Flowlet": ("_flowlet_data_flow", resources.data_flow),
    },
    Kind.INTEGRATION_RUNTIME: {
        "Managed": ("_integration_runtime_azure", resources.azure_runtime),
        "SelfHosted": ("_integration_runtime_self_hosted", resources.self_hosted_runtime),
    },
    Kind.CREDENTIAL: {
        "ManagedIdentity": ("_credential_user_managed_identity", resources.managed_identity),
        "ServicePrincipal": ("_credential_service_principal", resources.service_principal),
    },
    Kind.MANAGED_PRIVATE_ENDPOINT: {
        _ANY: ("_managed_private_endpoint", resources.private_endpoint)
    },
    Kind.TRIGGER: {
        "ScheduleTrigger": ("_trigger_schedule", triggers.schedule),
        "TumblingWindowTrigger": ("_trigger_tumbling_window", triggers.tumbling_window),
        "BlobEventsTrigger": ("_trigger_blob_event", triggers.blob_event),
        "CustomEventsTrigger": ("_trigger_custom_event", triggers.custom_event),
    },
}
_PREFIX = "azurerm_data_factory"
# The arguments that the provider can change only by replacing, and what messages call them.
_FIXED: dict[object, dict[str, str]] = {
    resources.azure_runtime: {"location": "region", "virtual_network_enabled": "network"},
    resources.managed_identity: {"identity_id": "identity"},
    resources.private_endpoint: {"target_resource_id": "target", "subresource_name": "target"},
    triggers.tumbling_window: {
        "frequency": "frequency",
        "interval": "interval",
        "start_time": "start",
    },
    triggers.blob_event: {"storage_account_id": "storage account"},
    triggers.custom_event: {"eventgrid_topic_id": "topic"},
}
_SET_ELSEWHERE = (
    *("github_configuration", "vsts_configuration", "purview_id"),
    *("customer_managed_key_id", "customer_managed_key_identity_id"),
)


class Native(NamedTuple):
    type: str
    arguments: JsonObject
    fixed: list[Fixed]
    ignored: tuple[str, ...]


def native_types(label: str, kind: Kind) -> list[str]:
    """Each type under which a state may hold this resource."""
    options = {} if label == GLOBAL_PARAMETERS else _NATIVES.get(kind, {})
    return [_PREFIX + suffix for suffix, _ in options.values()]


def translate(member: ModuleMember) -> Native:
    """A member's native type and arguments. Raises `UnfaithfulError` if anything is lost."""
    options = _NATIVES.get(member.kind, {})
    found = options.get(_ANY) or options.get(member.resource.type)
    if not found or member.label == GLOBAL_PARAMETERS:
        refuse("type", "has no resource for this")
    if member.external_in:
        # Refusing makes Terraform forget its native resource everywhere, so nothing deletes it.
        refuse("external", "cannot let go of a resource in one environment")
    suffix, arguments_of = found
    source = ObjectParts(member.properties, f"local.{member.label}")
    arguments = arguments_of(source, member)
    source.finish()
    if member.label == FACTORY:
        return _factory(arguments)
    factory_id = Hcl("local.factory_id")
    arguments = {"name": member.resource.name, "data_factory_id": factory_id, **arguments}
    fixed = [Fixed("data_factory_id", factory_id, OTHER_FACTORY)]
    for name, what in _FIXED.get(arguments_of, {}).items():
        fixed.append(fixed_until_renamed(member, what, name, arguments[name]))
    if "type" in arguments:
        fixed.append(_override_type(member, arguments))
    # A name's case means nothing to the service, but would make Terraform replace it.
    return Native(_PREFIX + suffix, arguments, fixed, ("name",))


def _factory(arguments: JsonObject) -> Native:
    fixed = [
        Fixed(name, arguments[name], OTHER_FACTORY) for name in ("name", "resource_group_name")
    ]
    fixed.append(fixed_region("location", arguments["location"]))
    # What the source does not state stays. Dropping the network would even replace the factory.
    unstated = [name for name, value in arguments.items() if value is None]
    return Native(_PREFIX, arguments, fixed, (*unstated, *_SET_ELSEWHERE))


def _override_type(member: ModuleMember, arguments: JsonObject) -> Fixed:
    """Change `type` through an additional property, since the provider would delete the resource.

    That property is never read back, so it stands only in the plan that changes the type.
    """
    wanted, record = arguments["type"], f'terraform_data.type_changed["{member.label}"]'
    is_changing = f"{record}.input == plantimestamp()"
    additional = arguments.get("additional_properties", {})
    now, later = print_value(additional | {"type": wanted}), print_value(additional or None)
    arguments["additional_properties"] = Hcl(f"{is_changing} ? {now} : {later}")
    advice = quote(f"The type of {member.resource} was not sent. Apply with -replace='")
    message = Hcl(f"""join("", [{advice}, local.address, {quote(record)}, "'"])""")
    return Fixed("type", wanted, message, f"{is_changing} || {{0}} == {{1}}")
