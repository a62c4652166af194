"""The ways to make a resource with one call, tidiest first. A trial finds the first exact one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from ....dsl import public
from ....model.catalogue import shape
from ....model.connectors import location_type, table_type
from ....model.kinds import Kind
from ....model.nodes import JsonObject, as_object
from ....model.resource import Resource
from ....model.view import Members
from ..helpers.calls import HelperCall
from ..helpers.learning import dataset_helpers, resource_helpers
from ..syntax.building import NONE, call
from ..syntax.tree import Attribute, Code, InexactError
from ..values.json_values import Values
from .triggers import trigger_calls


def service_calls(
    resource: Resource, node: JsonObject, raw: JsonObject, values: Values
) -> Iterator[tuple[Code, type]]:
    """Each call with the class that it makes."""
    if helper := resource_helpers(resource.kind).get(resource.type):
        with suppress(InexactError):
            found = HelperCall(node, raw, helper.family, values)
            found.give("name", resource.name)
            yield found.fit(helper).finish(f"adf.{helper.name}"), helper.function
    if resource.kind is Kind.LINKED_SERVICE:
        holder: type = public.Database if table_type(resource.type) else public.LinkedService
        holder = public.FileStore if location_type(resource.type) else holder
        properties = values.node(node, shape("LinkedService"), raw)
        yield call(f"adf.{holder.__name__}", resource.name, properties), holder


def dataset_calls(node: JsonObject, raw: JsonObject, values: Values) -> Iterator[Code]:
    reference = as_object(node.get("linkedServiceName"))
    service, target = values.service(reference), values.target(reference)
    if service and target and target.service_class:
        helpers = dataset_helpers(target.service_class, target.resource.type)
        if helper := helpers.get(Members(node).type):
            own = {key: value for key, value in node.items() if key != "linkedServiceName"}
            with suppress(InexactError):
                found = HelperCall(own, raw, helper.family, values).fit(helper)
                yield found.finish(Attribute(helper.name, service))
    yield values.node(node, shape("Dataset"), raw)


def other_calls(resource: Resource, node: JsonObject, values: Values) -> Iterator[Code]:
    kind, name = resource.kind, resource.name
    if kind is Kind.TRIGGER:
        yield from trigger_calls(name, Members(node), values)
    elif kind is Kind.CREDENTIAL:
        yield from (code for code, _ in service_calls(resource, node, {}, values))
    elif kind is Kind.MANAGED_VIRTUAL_NETWORK:
        yield call("adf.ManagedNetwork", **values.keywords(node, shape(kind.shape_name)))
    elif kind is Kind.MANAGED_PRIVATE_ENDPOINT:
        keywords = values.keywords(node, shape(kind.shape_name))
        positional = [keywords.pop(key, None) for key in ("private_link_resource_id", "group_id")]
        yield call("adf.PrivateEndpoint", name, *positional, **keywords)
    elif resource.type == "Managed":
        yield _azure_runtime(name, node, values)
    elif resource.type == "SelfHosted":
        keywords = values.keywords(node, shape("SelfHostedIntegrationRuntime"))
        yield call("adf.SelfHostedRuntime", name, **keywords)
    if kind in (Kind.INTEGRATION_RUNTIME, Kind.CREDENTIAL, Kind.DATA_FLOW):
        yield call(f"adf.{kind.shape_name}", name, values.node(node, shape(kind.shape_name)))


def script_calls(
    resource: Resource, node: JsonObject, values: Values
) -> Iterator[Callable[[object], Code]]:
    """The ways to make a data flow with one call. Each takes the script, or its path."""
    if resource.type == "MappingDataFlow" and not resource.view.deferred:
        keywords = values.keywords(node, shape("MappingDataFlow"))
        keywords = {k: v for k, v in keywords.items() if k not in ("script", "script_lines")}
        steps = keywords.pop("transformations", [])
        for role in ("sources", "sinks"):
            streams = Members(node).within("typeProperties").each(role)
            keywords[role] = {stream.text("name"): _store(stream, values) for stream in streams}
        form = partial(call, "adf.DataFlowScript", resource.name, **keywords)
        yield from (form, partial(form, transformations=steps))


def _azure_runtime(name: str, node: JsonObject, values: Values) -> Code:
    compute = Members(node).within("typeProperties").within("computeProperties")
    flows = compute.within("dataFlowProperties")
    location, cores = compute.value("location"), flows.value("coreCount")
    minutes = flows.integer("timeToLive")
    keywords = values.keywords(node, shape("ManagedIntegrationRuntime"))
    return call(
        "adf.AzureRuntime",
        name,
        location=None if location == "AutoResolve" else values.typed(location, "string"),
        cores=None if cores == 8 else values.typed(cores, "integer"),
        time_to_live=None if minutes is None else call("timedelta", minutes=minutes),
        network=keywords.get("managed_virtual_network"),
        description=keywords.get("description"),
    )


def _store(stream: Members, values: Values) -> Code:
    if "dataset" in stream:
        return values.node(stream.value("dataset"), shape("DatasetReference"))
    service = stream.value("linkedService")
    return values.node(service, shape("LinkedServiceReference")) if service else NONE
