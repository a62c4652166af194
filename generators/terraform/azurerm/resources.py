"""The provider's resource for each kind, other than triggers and the factory."""

from ....model.catalogue import shape
from ....model.nodes import JsonObject, as_list, as_object
from ....model.scan import with_branches
from .losses import refuse_losses
from .translation import TYPE_PREFIX, Blocks, Native, Source, as_json

_MAX_CONCURRENCY = 50


def pipeline(source: Source) -> Native:
    activities, concurrency = source.take("activities"), source.take("concurrency")
    for activity in as_list(activities):
        refuse_losses(source.at(activity), shape("Activity"))
    if isinstance(concurrency, int) and concurrency > _MAX_CONCURRENCY:
        source.refuse("concurrency", f"allows a concurrency of at most {_MAX_CONCURRENCY}")
    arguments = {
        **source.labels(folder=True),
        "concurrency": concurrency,
        "moniter_metrics_after_duration": source.child("policy")
        .child("elapsedTimeMetric")
        .text("duration"),
        "parameters": source.declarations("parameters"),
        "variables": source.declarations("variables"),
        "activities_json": as_json(_as_the_provider_spells(activities)) if activities else None,
    }
    return Native(f"{TYPE_PREFIX}pipeline", arguments)


def _as_the_provider_spells(activities: object) -> list[object]:
    """It reads "dataflow" back as "dataFlow", and would plan that change for ever."""

    def respelt(activity: JsonObject) -> JsonObject:
        settings = as_object(activity.get("typeProperties"))
        if "dataflow" not in settings:
            return with_branches(activity, _as_the_provider_spells)
        members = {"dataFlow" if key == "dataflow" else key: v for key, v in settings.items()}
        return {**activity, "typeProperties": members}

    return [respelt(as_object(activity)) for activity in as_list(activities)]


def dataset(source: Source) -> Native:
    refuse_losses(source, shape("Dataset"), only_settings=True)
    columns = source.take("schema")
    arguments = {
        "type": source.take("type"),
        **source.labels(folder=True),
        "parameters": source.declarations("parameters"),
        "type_properties_json": as_json(source.take("typeProperties") or {}),
        "schema_json": as_json(columns) if columns else None,
        "linked_service": source.reference("linkedServiceName"),
    }
    return Native(f"{TYPE_PREFIX}custom_dataset", arguments)


def linked_service(source: Source) -> Native:
    refuse_losses(source, shape("LinkedService"), only_settings=True)
    version = source.text("version")
    arguments = {
        "type": source.take("type"),
        **source.labels(),
        "parameters": source.declarations("parameters"),
        "additional_properties": version and {"version": version},
        "type_properties_json": as_json(source.take("typeProperties") or {}),
        "integration_runtime": source.reference("connectVia"),
    }
    return Native(f"{TYPE_PREFIX}linked_custom_service", arguments)


def data_flow(source: Source) -> Native | None:
    kind = {"MappingDataFlow": "data_flow", "Flowlet": "flowlet_data_flow"}.get(
        source.resource.type
    )
    if kind is None:
        source.refuse("type", "has no resource for this type of data flow")
        return None
    settings = source.child("typeProperties")
    lines = as_list(settings.take("scriptLines"))
    if "" in lines:
        settings.refuse("scriptLines", "refuses an empty line in a script", "remove it")
    arguments = {
        **source.labels(folder=True),
        "script": settings.take("script") or None,
        "script_lines": lines or None,
        **{
            role: Blocks(map(_step, settings.children(f"{role}s")))
            for role in ("source", "sink", "transformation")
        },
    }
    return Native(TYPE_PREFIX + kind, arguments)


def _step(step: Source) -> dict[str, object]:
    return {
        "name": step.take("name"),
        "description": step.take("description") or None,
        "dataset": step.reference("dataset"),
        "flowlet": step.reference("flowlet"),
        "linked_service": step.reference("linkedService"),
        "schema_linked_service": step.reference("schemaLinkedService"),
        "rejected_linked_service": step.reference("rejectedDataLinkedService"),
    }


def runtime(source: Source) -> Native:
    settings, description = source.child("typeProperties"), source.take("description") or None
    if source.resource.type == "SelfHosted":
        link = settings.child("linkedInfo")
        link.take("authorizationType")
        arguments = {
            "description": description,
            "self_contained_interactive_authoring_enabled": settings.take(
                "selfContainedInteractiveAuthoringEnabled"
            ),
            "rbac_authorization": Blocks(
                [{"resource_id": link.take("resourceId")}] if link.node else []
            ),
        }
        return Native(f"{TYPE_PREFIX}integration_runtime_self_hosted", arguments)
    compute = settings.child("computeProperties")
    flows, location = compute.child("dataFlowProperties"), compute.take("location") or "AutoResolve"
    if isinstance(location, str) and location != location.lower().replace(" ", ""):
        compute.warn("location", "sends the region in lower case and without spaces")
    arguments = {
        "description": description,
        "location": location,
        "compute_type": flows.take("computeType"),
        "core_count": flows.take("coreCount"),
        "time_to_live_min": flows.take("timeToLive"),
        "cleanup_enabled": flows.take("cleanup"),
        "virtual_network_enabled": bool(source.take("managedVirtualNetwork")) or None,
    }
    return Native(f"{TYPE_PREFIX}integration_runtime_azure", arguments)


def credential(source: Source) -> Native:
    settings = source.child("typeProperties")
    if source.resource.type == "ManagedIdentity":
        arguments = {**source.labels(), "identity_id": settings.text("resourceId")}
        return Native(f"{TYPE_PREFIX}credential_user_managed_identity", arguments)
    key = settings.child("servicePrincipalKey")
    block = {
        "linked_service_name": key.child("store").take("referenceName"),
        "secret_name": key.text("secretName"),
        "secret_version": key.text("secretVersion"),
    }
    arguments = {
        **source.labels(),
        "service_principal_id": settings.text("servicePrincipalId"),
        "tenant_id": settings.text("tenant"),
        "service_principal_key": Blocks([block] if key.node else []),
    }
    return Native(f"{TYPE_PREFIX}credential_service_principal", arguments)


def private_endpoint(source: Source) -> Native:
    arguments = {
        "target_resource_id": source.take("privateLinkResourceId"),
        "subresource_name": source.take("groupId"),
        "fqdns": source.take("fqdns") or None,
    }
    return Native(f"{TYPE_PREFIX}managed_private_endpoint", arguments)
