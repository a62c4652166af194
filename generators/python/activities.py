"""One activity as a call of the helper that says it exactly."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ...model.catalogue import shape
from ...model.nodes import JsonObject, as_list, as_object, as_text
from . import data_movement
from .draft import Draft, only
from .sql_arguments import sql_arguments
from .syntax import InexactError, mapping, string


class Helper(NamedTuple):
    method: str
    positional: str = ""
    """Keywords of the generated class that the helper takes in this order."""
    renamed: str = ""
    """Pairs such as "storage=script_linked_service"."""
    refine: Callable[[Draft], str | None] | None = None
    """Takes what needs more than a new name. It may give the kind of step that results."""


def _execute(draft: Draft) -> str:
    reference = draft.members.get("pipeline")
    if (child := draft.values.binding(reference)) and isinstance(
        draft.members.get("parameters", {}), dict
    ):
        del draft.members["pipeline"]
        draft.positional.append(draft.values.called(child, draft.members.pop("parameters", {})))
    else:
        draft.pass_on("pipeline")
    draft.keywords["wait"] = (
        None if draft.members.pop("wait_on_completion", False) is True else "False"
    )
    return "execute"


def _assign(draft: Draft) -> None:
    variable = draft.values.scope.variables.get(as_text(draft.need("variable_name")))
    is_append = draft.shape.tag == "AppendVariable"
    if variable is None or (is_append and variable.type != "array"):
        raise InexactError
    draft.positional += (
        variable.text,
        draft.values.typed(draft.need("value"), "any" if is_append else variable.type),
    )


def _return(draft: Draft) -> None:
    def members(pairs: Any) -> JsonObject:
        return {
            as_text(p.get("key")): content(p.get("value")) for p in map(as_object, as_list(pairs))
        }

    def content(typed: object) -> Any:
        kind, value = as_object(typed).get("type"), as_object(typed).get("content")
        return (
            members(value)
            if kind == "Object"
            else [*map(content, as_list(value))]
            if kind == "Array"
            else value
        )

    draft.need("variable_name")
    draft.need("set_system_variable")
    draft.positional.append(draft.values.code(members(draft.need("value"))).text)


def _stored_procedure(draft: Draft) -> None:
    if isinstance(draft.members.get("stored_procedure_parameters"), dict):
        draft.positional.append(
            sql_arguments(draft.values, draft.need("stored_procedure_parameters"))
        )


def _script(draft: Draft) -> None:
    block = as_object(only(draft.need("scripts")))
    if block.keys() != {"type", "text"}:
        raise InexactError
    draft.positional.append(draft.values.typed(block["text"], "string"))
    draft.keywords["returns_rows"] = None if block["type"] == "Query" else "False"


def _request(draft: Draft) -> None:
    method, usual = draft.need("method"), "POST" if "body" in draft.members else "GET"
    if method not in ("GET", "POST", "PUT", "PATCH", "DELETE"):
        raise InexactError
    draft.keywords["method"] = (
        None if method == usual or draft.shape.tag == "WebHook" else string(method)
    )
    sign_in = as_object(draft.members.get("authentication"))
    if sign_in.keys() == {"type", "resource"} and sign_in["type"] == "MSI":
        draft.keywords["audience"] = draft.values.typed(
            draft.need("authentication")["resource"], "string"
        )


def _notebook(draft: Draft) -> str:
    """The helper turns what is not text into text, which would be a change."""
    parameters = as_object(draft.members.get("base_parameters"))
    if parameters and all(
        draft.values.code(value).type == "string" for value in parameters.values()
    ):
        draft.keywords["parameters"] = draft.take("base_parameters")
    return "notebook"


def _data_flow(draft: Draft) -> None:
    reference = dict(as_object(draft.need("data_flow")))
    by_stream = reference.get("datasetParameters")
    if isinstance(by_stream, dict) and all(isinstance(given, dict) for given in by_stream.values()):
        draft.keywords["datasets"] = draft.values.code(reference.pop("datasetParameters")).text
    draft.positional.append(draft.values.node(reference, shape("DataFlowReference")))


def _synapse_notebook(draft: Draft) -> None:
    notebook, pool = as_object(draft.need("notebook")), as_object(draft.members.get("spark_pool"))
    draft.positional += (
        draft.take("linked_service_name") or "None",
        draft.values.typed(notebook.get("referenceName"), "string"),
    )
    if pool:
        draft.keywords["pool"] = draft.values.typed(
            draft.need("spark_pool").get("referenceName"), "string"
        )
    arguments = {}
    for name, parameter in as_object(draft.members.pop("parameters", None)).items():
        value = draft.values.code(as_object(parameter).get("value"))
        is_text = value.type == as_object(parameter).get("type") == "string"
        arguments[name] = (
            value.text if is_text else draft.values.node(parameter, shape("NotebookParameter"))
        )
    draft.keywords["parameters"] = mapping(arguments) if arguments else None


def _filter(draft: Draft) -> str:
    scope = draft.values.scope
    draft.positional.append(draft.values.expression(draft.need("items"), "array"))
    outer, scope.item = scope.item, scope.names.claim("candidate")
    draft.positional.append(
        f"lambda {scope.item}: {draft.values.expression(draft.need('condition'), 'boolean')}"
    )
    scope.item = outer
    return "filter"


_SERVICE = "linked_service_name"
HELPERS = {
    "AppendVariable": Helper("append_variable", refine=_assign),
    "AzureFunctionActivity": Helper("azure_function", f"{_SERVICE} function_name", refine=_request),
    "Copy": Helper("copy", refine=data_movement.copy),
    "Custom": Helper(
        "batch", f"{_SERVICE} command", "storage=resource_linked_service folder=folder_path"
    ),
    "DatabricksNotebook": Helper("notebook", f"{_SERVICE} notebook_path", refine=_notebook),
    "DatabricksSparkJar": Helper("databricks_jar", f"{_SERVICE} main_class_name"),
    "DatabricksSparkPython": Helper("databricks_python", f"{_SERVICE} python_file"),
    "Delete": Helper("delete", refine=data_movement.delete),
    "ExecuteDataFlow": Helper("data_flow", "", "runtime=integration_runtime", _data_flow),
    "ExecutePipeline": Helper("execute", refine=_execute),
    "Fail": Helper("fail", "message", "code=error_code"),
    "Filter": Helper("filter", refine=_filter),
    "GetMetadata": Helper("metadata", refine=data_movement.metadata),
    "HDInsightHive": Helper("hive", f"{_SERVICE} script_path", "storage=script_linked_service"),
    "HDInsightPig": Helper("pig", f"{_SERVICE} script_path", "storage=script_linked_service"),
    "HDInsightSpark": Helper(
        "spark", f"{_SERVICE} root_path entry_file_path", "storage=spark_job_linked_service"
    ),
    "Lookup": Helper("lookup", refine=data_movement.lookup),
    "Script": Helper("script", _SERVICE, refine=_script),
    "SetVariable": Helper("set_variable", refine=_assign),
    "SqlServerStoredProcedure": Helper(
        "stored_procedure", f"{_SERVICE} stored_procedure_name", refine=_stored_procedure
    ),
    "SynapseNotebook": Helper("synapse_notebook", refine=_synapse_notebook),
    "Validation": Helper("validation", "dataset"),
    "Wait": Helper("wait", "wait_time_in_seconds"),
    "WebActivity": Helper("web", "url", refine=_request),
    "WebHook": Helper("webhook", "url", refine=_request),
}
RETURN = Helper("return_", refine=_return)
