"""For `import`: the ways to write each kind of resource as Python, from tidiest to most literal."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ....dsl import public
from ....model.connectors import location_type, table_type
from ....model.kinds import Kind
from ....model.meaning import without_defaults
from ....model.nodes import JsonObject, as_object
from ....model.resource import Resource
from ....model.view import Members
from ..helpers.calls import HelperCall
from ..helpers.learning import dataset_helpers, resource_helpers
from ..pipelines.function import PipelineWriter
from ..syntax.building import NONE, call
from ..syntax.names import FLOW_IMPORTS
from ..syntax.tree import Attribute, Code, InexactError
from ..values.json_values import Values
from ..values.signatures import DecoratedFunction, declare_parameters
from ..values.trial import Fallback
from .triggers import trigger_calls

PIPELINE_TYPE, DATASET_TYPE = "adf.PipelineDefinition[...]", "adf.DatasetDefinition[...]"


class Form(NamedTuple):
    code: DecoratedFunction | Code
    result: str = ""
    """The type of what it defines. Only a form with one can share a function with near-copies."""
    service_class: type | None = None


def forms_of(
    resource: Resource, meaning: JsonObject, values: Values, fallbacks: Mapping[str, Fallback]
) -> Iterator[Form]:
    family = resource.kind.shape_name
    match resource.kind:
        case Kind.PIPELINE:
            yield Form(
                PipelineWriter(resource.view, values, fallbacks).write(meaning), PIPELINE_TYPE
            )
        case Kind.LINKED_SERVICE:
            yield from _service(resource, meaning, values)
        case Kind.DATASET:
            yield from _dataset(resource, meaning, values)
        case Kind.DATA_FLOW:
            yield from map(Form, _data_flow(resource, meaning, values))
        case Kind.TRIGGER:
            for code in trigger_calls(resource.name, Members(meaning), values):
                yield Form(code, "adf.Trigger")
        case Kind.MANAGED_VIRTUAL_NETWORK:
            yield Form(call("adf.ManagedNetwork", **values.keywords(meaning, family)))
        case Kind.INTEGRATION_RUNTIME if resource.type == "Managed":
            yield Form(_azure_runtime(resource.name, meaning, values))
        case _:
            yield from map(Form, _helper_calls(resource, meaning, {}, values))
    if family in ("IntegrationRuntime", "Credential"):
        yield Form(call(f"adf.{family}", resource.name, values.node(meaning, family)))


def _helper_calls(
    resource: Resource, node: JsonObject, raw: JsonObject, values: Values
) -> Iterator[Code]:
    """The call of the class for the resource's type, such as `adf.AzureSql`, if one fits."""
    if helper := resource_helpers(resource.kind).get(resource.type):
        with suppress(InexactError):
            found = HelperCall(node, raw, helper.family, values)
            found.give("name", resource.name)
            yield found.fit(helper).finish(f"adf.{helper.name}")


def _service(resource: Resource, meaning: JsonObject, values: Values) -> Iterator[Form]:
    parameters, node, raw = declare_parameters(meaning, values)
    holder = "Database" if table_type(resource.type) else "LinkedService"
    holder = "FileStore" if location_type(resource.type) else holder
    general = call(f"adf.{holder}", resource.name, values.node(node, "LinkedService", raw))
    for body in (*_helper_calls(resource, node, raw, values), general):
        result = body.children[0].text
        made = getattr(public, result.removeprefix("adf."))
        function = DecoratedFunction("linked_service", parameters, body, {}, result)
        made_by = f"adf.LinkedServiceFunction[..., {result}]"
        yield Form(function, made_by, made) if parameters else Form(body, result, made)


def _dataset(resource: Resource, meaning: JsonObject, values: Values) -> Iterator[Form]:
    parameters, node, raw = declare_parameters(meaning, values)
    labels = {"name": resource.name}
    if [*Members(node).within("folder")] == ["name"]:
        labels["folder"] = node.pop("folder")["name"]
    labels |= {key: node.pop(key) for key in ("annotations", "description") if key in node}
    options = {key: values.inert(value) for key, value in labels.items()}
    for body in _dataset_calls(node, raw, values):
        function = DecoratedFunction("dataset", parameters, body, options, "adf.Dataset")
        yield Form(function if parameters else call("adf.dataset", body, **options), DATASET_TYPE)


def _dataset_calls(node: JsonObject, raw: JsonObject, values: Values) -> Iterator[Code]:
    """A method of the linked service, such as `lake.parquet(...)`, and then the general class."""
    reference = as_object(node.get("linkedServiceName"))
    service, target = values.service(reference), values.target(reference)
    if service and target and target.service_class:
        helpers = dataset_helpers(target.service_class, target.resource.type)
        if helper := helpers.get(Members(node).type):
            with suppress(InexactError):
                found = HelperCall(node, raw, helper.family, values)
                del found.members["linked_service_name"]
                yield found.fit(helper).finish(Attribute(helper.name, service))
    yield values.node(node, "Dataset", raw)


def _data_flow(
    resource: Resource, meaning: JsonObject, values: Values
) -> Iterator[DecoratedFunction | Code]:
    """A function, then the script with its stores, and then the general class."""
    from ....model.data_flows.flow import ParsedFlow
    from ..data_flows.function import flow_function

    values.scope.project.trial.run("\n".join(FLOW_IMPORTS.values()))
    with suppress(InexactError):
        yield flow_function(resource, meaning, values)
    # The normal form has lost the script's order and comments, and the list of its steps.
    node = without_defaults(resource)
    if resource.type == "MappingDataFlow" and not resource.view.deferred:
        script = (ParsedFlow(resource.view.data).text or "").strip("\n")
        keywords = values.keywords(node, "MappingDataFlow")
        keywords = {k: v for k, v in keywords.items() if k not in ("script", "script_lines")}
        steps = keywords.pop("transformations", [])
        for role in ("sources", "sinks"):
            streams = Members(node).within("typeProperties").each(role)
            keywords[role] = {stream.text("name"): _store(stream, values) for stream in streams}
        yield call("adf.DataFlowScript", resource.name, script, **keywords)
        yield call("adf.DataFlowScript", resource.name, script, **keywords, transformations=steps)
    yield call("adf.DataFlow", resource.name, values.node(node, "DataFlow"))


def _azure_runtime(name: str, node: JsonObject, values: Values) -> Code:
    compute = Members(node).within("typeProperties").within("computeProperties")
    flows = compute.within("dataFlowProperties")
    location, cores = compute.value("location"), flows.value("coreCount")
    minutes = flows.integer("timeToLive")
    keywords = values.keywords(node, "ManagedIntegrationRuntime")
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
        return values.node(stream.value("dataset"), "DatasetReference")
    service = stream.value("linkedService")
    return values.node(service, "LinkedServiceReference") if service else NONE
