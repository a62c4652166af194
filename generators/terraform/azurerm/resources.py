"""For Terraform's azurerm provider: translates or refuses each kind of resource but triggers."""

from ....model.catalogue import shape
from ....model.declared_types import is_plain_string
from ....model.nodes import JsonObject, as_list, as_object
from ..hcl import Blocks, Hcl, print_value
from ..members import ModuleMember
from .losses import refuse_added_nulls, refuse_losses
from .translation import ObjectParts, each, is_filled, is_flag, matches, one_of, refuse, resource_id

is_pipeline_name = matches(r"[A-Za-z0-9_][^<>*#.%&:\\+?/]*")
_is_guid = matches(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def factory(source: ObjectParts, member: ModuleMember) -> JsonObject:
    body, constants = member.body, source.child("globalParameters")
    blocks = Blocks()
    for name in constants.node:
        if name in ("name", "type", "value"):
            refuse(name, "mistakes a global parameter of this name for a duplicate")
        constant = constants.child(name)
        if not is_plain_string(constant.node):
            refuse(name, "would send this as text")
        value = constant.valid("value", is_filled, required=True)
        blocks.append({"name": name, "type": "String", "value": value})
    assigned = body["identity"].get("userAssignedIdentities")
    identity: dict[str, object] = {
        "type": Hcl(f'replace({print_value(body["identity"]["type"])}, "/, ?/", ", ")'),
        "identity_ids": Hcl(f"keys({print_value(assigned, '    ')})") if assigned else None,
    }
    access = source.valid("publicNetworkAccess", one_of(("Enabled", "Disabled")))
    return {
        "name": Hcl("var.factory_name"),
        "resource_group_name": Hcl("local.resource_group"),
        "location": body["location"],
        "public_network_enabled": Hcl(f'{print_value(access)} != "Disabled"') if access else None,
        "managed_virtual_network_enabled": member.holds_network or None,
        "tags": body.get("tags"),
        "identity": Blocks([identity]),
        "global_parameter": blocks,
    }


def pipeline(source: ObjectParts, member: ModuleMember) -> JsonObject:
    if not is_pipeline_name(member.resource.name):
        refuse("name", "refuses this name")
    for activity in as_list(source.take("activities")):
        refuse_losses(as_object(activity), shape("Activity"))
        refuse_added_nulls(activity, shape("Activity"))
    return {
        **source.labels(folder=True),
        "concurrency": source.valid("concurrency", one_of(range(1, 51))),
        "moniter_metrics_after_duration": source.child("policy")
        .child("elapsedTimeMetric")
        .text("duration"),
        "parameters": source.declarations("parameters"),
        "variables": source.declarations("variables"),
        "activities_json": source.json("activities"),
    }


def dataset(source: ObjectParts, member: ModuleMember) -> JsonObject:
    refuse_losses(source.node, shape("Dataset"), only_type_properties=True)
    return {
        "type": member.resource.type,
        **source.labels(folder=True),
        "parameters": source.declarations("parameters"),
        "type_properties_json": source.json("typeProperties") or "{}",
        "schema_json": source.json("schema"),
        "linked_service": source.reference("linkedServiceName", required=True),
    }


def linked_service(source: ObjectParts, member: ModuleMember) -> JsonObject:
    refuse_losses(source.node, shape("LinkedService"), only_type_properties=True)
    version = source.text("version")
    return {
        "type": member.resource.type,
        **source.labels(),
        "parameters": source.declarations("parameters"),
        "type_properties_json": source.json("typeProperties") or "{}",
        "integration_runtime": source.reference("connectVia"),
        "additional_properties": {"version": version} if version else {},
    }


def data_flow(source: ObjectParts, member: ModuleMember) -> JsonObject:
    details, is_flowlet = source.child("typeProperties"), member.resource.type == "Flowlet"
    details.valid("scriptLines", each(is_filled))
    arguments = {
        **source.labels(folder=True),
        "script": (details.text("script") and details.code("script")) or None,
        "script_lines": details.code("scriptLines"),
        **{
            role: Blocks(_step(step, role) for step in details.children(f"{role}s"))
            for role in ("source", "sink", "transformation")
        },
    }
    if not (arguments["script"] or arguments["script_lines"]):
        refuse("script", "needs a script")
    if not (is_flowlet or (arguments["source"] and arguments["sink"])):
        refuse("sinks", "needs a source and a sink")
    return arguments


def _step(step: ObjectParts, role: str) -> dict[str, object]:
    if step.take("flowlet"):
        refuse("flowlet", "would add empty text as its datasetParameters")
    block = {
        "name": step.valid("name", is_filled, required=True),
        "description": step.text("description") or None,
        "dataset": step.reference("dataset"),
        "linked_service": step.reference("linkedService"),
    }
    if role != "transformation":
        block["schema_linked_service"] = step.reference("schemaLinkedService")
    if role == "sink":
        block["rejected_linked_service"] = step.reference("rejectedDataLinkedService")
    return block


def azure_runtime(source: ObjectParts, member: ModuleMember) -> JsonObject:
    if not matches(r"(?=...)[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*")(member.resource.name):
        refuse("name", "refuses this name")
    compute = source.child("typeProperties").child("computeProperties")
    flows, cores = compute.child("dataFlowProperties"), (8, 16, 32, 48, 80, 144, 272)
    # The provider sends a region in lower case without spaces, and fills in a cluster's size.
    region = compute.valid("location", matches("[a-z0-9]+"), required=True)
    return {
        "description": source.text("description") or None,
        "location": region,
        "compute_type": flows.valid("computeType", one_of(("General", "MemoryOptimized")), True),
        "core_count": flows.valid("coreCount", one_of(cores), required=True),
        "time_to_live_min": flows.valid("timeToLive", one_of(range(2**31))),
        "cleanup_enabled": flows.valid("cleanup", is_flag),
        "virtual_network_enabled": bool(source.take("managedVirtualNetwork")),
    }


def self_hosted_runtime(source: ObjectParts, member: ModuleMember) -> JsonObject:
    refuse("type", "would keep the runtime's authorization keys in the state")


def managed_identity(source: ObjectParts, member: ModuleMember) -> JsonObject:
    is_identity = resource_id("Microsoft.ManagedIdentity/userAssignedIdentities")
    identity = source.child("typeProperties").valid("resourceId", is_identity, required=True)
    return {**source.labels(), "identity_id": identity}


def service_principal(source: ObjectParts, member: ModuleMember) -> JsonObject:
    details = source.child("typeProperties")
    key = details.child("servicePrincipalKey")
    block = {
        "linked_service_name": key.child("store").valid("referenceName", is_filled, required=True),
        "secret_name": key.valid("secretName", is_filled, required=True),
        "secret_version": key.valid("secretVersion", is_filled),
    }
    return {
        **source.labels(),
        "service_principal_id": details.valid("servicePrincipalId", _is_guid, required=True),
        "tenant_id": details.valid("tenant", _is_guid, required=True),
        "service_principal_key": Blocks([block]),
    }


def private_endpoint(source: ObjectParts, member: ModuleMember) -> JsonObject:
    if not matches(r"[A-Za-z0-9][-._A-Za-z0-9]{0,78}\w")(member.resource.name):
        refuse("name", "refuses this name")
    # The provider wants host names for a private link service, and a `groupId` for other targets.
    is_target = matches(r"/subscriptions/[^/]+/resourceGroups/(?!.*/privateLinkServices/).+")
    target = source.valid("privateLinkResourceId", is_target, required=True)
    part = source.valid("groupId", matches(r"[A-Za-z0-9][\w.-]{1,61}[A-Za-z0-9]"), required=True)
    return {"target_resource_id": target, "subresource_name": part}
