"""An activity as a call of the helper that says it exactly.

Most helpers only pass values on, and are learnt. Those below take more than that.
"""

from collections.abc import Callable

from ....dsl.pipelines.steps import FirstRowStep, LookupStep
from ....dsl.public import Pipeline, Step
from ....model.catalogue import shape
from ....model.nodes import JsonObject, as_object
from ....model.view import Activity, Members
from ..helpers.calls import HelperCall, only
from ..helpers.learning import activity_helper, step_class
from ..syntax.tree import Binding, InexactError
from . import data_movement
from .data_movement import sql_arguments

_NOTEBOOK_TYPES = {"string": "string", "int": "integer", "float": "float", "bool": "boolean"}


def take_arguments(step: HelperCall, activity: Activity) -> tuple[str, type[Step]]:
    """The name of the helper, and the class of step that it gives."""
    _WRITERS.get(activity.type, _learnt)(step, activity)
    helper = "return_" if activity.sets_return_value else activity.description.helper or ""
    if activity.type == "Lookup":
        return helper, FirstRowStep if step.keywords["first_row"] else LookupStep
    return helper, step_class(getattr(Pipeline, helper))


def _learnt(step: HelperCall, activity: Activity) -> None:
    helper = activity_helper(activity.type)
    if helper is None:
        raise InexactError
    step.fit(helper)


def _execute(step: HelperCall, _: Activity) -> None:
    child = step.values.target(step.members.get("pipeline"))
    if child and isinstance(step.members.get("parameters", {}), dict):
        del step.members["pipeline"]
        step.give("pipeline", step.values.called(child, step.members.pop("parameters", {})))
    else:
        step.pass_on("pipeline")
    step.keywords["wait"] = None if step.members.pop("wait_on_completion", 0) is True else False


def _assign(step: HelperCall, activity: Activity) -> None:
    name, value = step.need("variable_name"), step.need("value")
    if name == "pipelineReturnValue":
        step.need("set_system_variable")
        step.give("results", step.values.code(_returned(activity.type_properties.each("value"))))
        return
    variable = step.values.scope.variables.get(activity.variable or "")
    is_append = activity.type == "AppendVariable"
    if variable is None or (is_append and variable.type != "array"):
        raise InexactError
    step.give("variable", variable)
    step.give("value", step.values.typed(value, "any" if is_append else variable.type))


def _returned(pairs: list[Members]) -> JsonObject:
    def content(typed: Members) -> object:
        if typed.type == "Object":
            return _returned(typed.each("content"))
        is_array = typed.type == "Array"
        return [*map(content, typed.each("content"))] if is_array else typed.value("content")

    return {pair.text("key"): content(pair.within("value")) for pair in pairs}


def _stored_procedure(step: HelperCall, activity: Activity) -> None:
    _learnt(step, activity)
    if activity.type_properties.within("storedProcedureParameters"):
        step.give("arguments", sql_arguments(step.values, step.need("stored_procedure_parameters")))


def _script(step: HelperCall, _: Activity) -> None:
    block = Members(as_object(only(step.need("scripts"))))
    parameters = [dict(entry.data) for entry in block.each("parameters")]
    are_inputs = all(entry.pop("direction", None) == "Input" for entry in parameters)
    if {*block} - {"parameters"} != {"type", "text"} or not are_inputs:
        raise InexactError
    step.pass_on("linked_service_name")
    step.give("script", step.values.typed(block.value("text"), "string"))
    if by_name := {str(entry.pop("name", "")): entry for entry in parameters}:
        step.give("arguments", sql_arguments(step.values, by_name))
    step.keywords["returns_rows"] = None if block.type == "Query" else False


def _data_flow(step: HelperCall, _: Activity) -> None:
    reference = dict(as_object(step.need("data_flow")))
    by_stream = reference.get("datasetParameters")
    if isinstance(by_stream, dict) and all(isinstance(given, dict) for given in by_stream.values()):
        step.keywords["datasets"] = step.values.code(reference.pop("datasetParameters"))
    step.give("flow", step.values.node(reference, shape("DataFlowReference")))
    step.keywords["runtime"] = step.take("integration_runtime")


def _synapse_notebook(step: HelperCall, activity: Activity) -> None:
    _learnt(step, activity)
    arguments = {}
    for name, written in as_object(step.members.pop("parameters", None)).items():
        parameter = Members(as_object(written))
        arguments[name] = step.values.code(parameter.value("value"))
        if arguments[name].type != _NOTEBOOK_TYPES.get(parameter.type) or len(written) != 2:
            arguments[name] = step.values.node(written, shape("NotebookParameter"))
    step.keywords["parameters"] = arguments or None


def _filter(step: HelperCall, activity: Activity) -> None:
    step.give("items", step.values.expression(step.need("items"), "array"))
    with step.values.scope.looping("candidate", activity.name) as item:
        condition = step.values.expression(step.need("condition"), "boolean")
        step.give("condition", Binding("lambda {0}: {1}", item, condition))


_WRITERS: dict[str, Callable[[HelperCall, Activity], None]] = {
    "AppendVariable": _assign,
    "Copy": data_movement.copy,
    "Delete": data_movement.delete,
    "ExecuteDataFlow": _data_flow,
    "ExecutePipeline": _execute,
    "Filter": _filter,
    "GetMetadata": data_movement.metadata,
    "Lookup": data_movement.lookup,
    "Script": _script,
    "SetVariable": _assign,
    "SqlServerStoredProcedure": _stored_procedure,
    "SynapseNotebook": _synapse_notebook,
}
