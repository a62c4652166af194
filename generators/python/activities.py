"""One activity as a call of the helper that says it exactly."""

from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from ...dsl.pipelines.copy_settings import Role, fitting
from ...dsl.pipelines.data_movement import MetadataField
from ...dsl.pipelines.sql import SqlType
from ...model.catalogue import Shape, shape
from ...model.nodes import JsonObject, as_list, as_object, as_text
from .syntax import InexactError, call, mapping, sequence, string
from .values import Values, fields_of

_INFERRED_SQL_TYPES = {
    "string": "String",
    "any": "String",
    "integer": "Int64",
    "float": "Double",
    "boolean": "Boolean",
}


class Draft:
    """A call in the making. Each member of the activity is taken once, and the rest are options."""

    def __init__(self, node: JsonObject, found: Shape, values: Values) -> None:
        self.members, self.raw = fields_of(node, found)
        self.shape = found
        self.values = values
        self.positional: list[str] = []
        self.keywords: dict[str, str | None] = {}

    def take(self, keyword: str) -> str | None:
        if keyword not in self.members:
            return None
        return self.values.field(self.members.pop(keyword), self.shape.fields[keyword])

    def need(self, keyword: str) -> Any:
        if keyword not in self.members:
            raise InexactError
        return self.members.pop(keyword)

    def pass_on(self, *keywords: str) -> None:
        for keyword in keywords:
            self.positional.append(
                self.values.field(self.need(keyword), self.shape.fields[keyword])
            )

    def rest(self) -> dict[str, str | None]:
        """What is left, as the keywords that the helper passes on to the generated class."""
        fields = self.shape.fields
        if any(not fields[keyword].nested or fields[keyword].required for keyword in self.members):
            raise InexactError
        options = {keyword: self.take(keyword) for keyword in list(self.members)}
        return options | {
            "raw": self.values.code(self.raw, evaluated=False).text if self.raw else None
        }


class Helper(NamedTuple):
    method: str
    positional: str = ""
    """Keywords of the generated class that the helper takes in this order."""
    renamed: str = ""
    """Pairs such as "storage=script_linked_service"."""
    refine: Callable[[Draft], str | None] | None = None
    """Takes what needs more than a new name. It may give the kind of step that results."""


def _dataset_of(draft: Draft, reference: object) -> JsonObject:
    target = draft.values.binding(reference)
    return target.properties if target else {}


def _only(references: Any) -> Any:
    if not isinstance(references, list) or len(references) != 1:
        raise InexactError
    return references[0]


def _side(draft: Draft, role: Role, reference: object, short: dict[str, tuple[str, ...]]) -> None:
    """A source or a sink: its short options, and a typed node only for what is left."""
    node, derived = dict(as_object(draft.need(role))), fitting(role, _dataset_of(draft, reference))
    family = shape(f"Copy{role.title()}")
    found = family.variants.get(as_text(node.get("type")))
    names = {field.name for field in found.fields.values()} if found else set()
    for option, keys in short.items():
        for key in (key for key in keys if key in node and key in names):
            if option == "arguments":
                draft.keywords[option] = _sql_arguments(draft.values, node.pop(key))
            elif option != "create_table":
                draft.keywords[option] = draft.values.typed(node.pop(key), "string")
            elif node[key] == "autoCreate":
                draft.keywords[option] = repr(bool(node.pop(key)))
    store = dict(as_object(node.get("storeSettings")))
    if role == "source" and store.get("type", ...) == as_object(derived.get("storeSettings")).get(
        "type"
    ):
        node["storeSettings"] = _without_file_options(store, draft)
    if node != derived:
        is_same = node.get("type") == derived.get("type")
        rest = {
            k: v
            for k, v in node.items()
            if not (is_same and k == "storeSettings" and v == derived.get(k))
        }
        draft.keywords[role] = draft.values.node(rest, family)


def _without_file_options(store: JsonObject, draft: Draft) -> JsonObject:
    for option, key, kind in (
        ("wildcard", "wildcardFileName", "string"),
        ("recursive", "recursive", "boolean"),
    ):
        if key in store:
            draft.keywords[option] = draft.values.typed(store.pop(key), kind)
    return store


def _delete(draft: Draft) -> None:
    store = as_object(draft.members.get("store_settings"))
    if "recursive" in store and "recursive" not in draft.members:
        draft.members["store_settings"] = _without_file_options(dict(store), draft)
        _without_derived_settings(draft)
    else:
        draft.pass_on("dataset")


def _mapping(entry: object, values: Values) -> str:
    sides = [dict(as_object(as_object(entry).get(role))) for role in ("source", "sink")]
    pairs = [[side.pop(key, None) for side in sides] for key in ("type", "physicalType")]
    is_plain = (
        all(sides)
        and len(as_object(entry)) == 2
        and all(isinstance(n, str | None) and n != "" for pair in pairs for n in pair)
    )
    if not is_plain:
        return values.code(entry).text
    source, sink = (
        values.code(side["name"] if list(side) == ["name"] and side["name"] else side)
        for side in sides
    )
    if {source.type, sink.type} - {"string", "object"} or source.is_expr or sink.is_expr:
        return values.code(entry).text
    kinds = [[values.code(name).text for name in dict.fromkeys(pair)] for pair in pairs]
    kind, physical = (names[0] if len(names) == 1 else f"({', '.join(names)})" for names in kinds)
    arguments = [source.text] if source == sink else [source.text, sink.text]
    return call(
        "adf.mapped",
        *arguments,
        **{k: v for k, v in (("type", kind), ("physical", physical)) if v != "None"},
    )


_QUERY = ("sqlReaderQuery", "oracleReaderQuery", "query")


def _copy(draft: Draft) -> str:
    reads, writes = _only(draft.need("inputs")), _only(draft.need("outputs"))
    draft.positional.append(draft.values.node(reads, shape("DatasetReference")))
    draft.keywords["to"] = draft.values.node(writes, shape("DatasetReference"))
    _side(draft, "source", reads, {"query": _QUERY})
    _side(draft, "sink", writes, {"pre_copy": ("preCopyScript",), "create_table": ("tableOption",)})
    translator = dict(as_object(draft.members.get("translator")))
    if (
        isinstance(translator.get("mappings"), list)
        and translator.get("type") == "TabularTranslator"
    ):
        draft.keywords["mappings"] = sequence(
            _mapping(entry, draft.values) for entry in translator.pop("mappings")
        )
        draft.members["translator"] = translator
        if len(translator) == 1:
            del draft.members["translator"]
    return "copy"


def _lookup(draft: Draft) -> str:
    reference = draft.members.get("dataset")
    draft.pass_on("dataset")
    first_only = draft.members.pop("first_row_only", True)
    if not isinstance(first_only, bool):
        raise InexactError
    draft.keywords["first_row"] = "True" if first_only else None
    procedure = {
        "procedure": ("sqlReaderStoredProcedureName",),
        "arguments": ("storedProcedureParameters",),
    }
    _side(draft, "source", reference, {"query": _QUERY, **procedure})
    return "first_row" if first_only else "lookup"


def _without_derived_settings(draft: Draft) -> None:
    derived = fitting("source", _dataset_of(draft, draft.members.get("dataset")))
    draft.pass_on("dataset")
    for keyword, key in (
        ("store_settings", "storeSettings"),
        ("format_settings", "formatSettings"),
    ):
        if draft.members.get(keyword) == derived.get(key):
            draft.members.pop(keyword, None)


def _metadata(draft: Draft) -> str:
    _without_derived_settings(draft)
    if all(
        field in get_args(MetadataField) for field in as_list(draft.members.get("field_list", [0]))
    ):
        draft.positional += map(string, draft.members.pop("field_list"))
    return "metadata"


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


def _sql_arguments(values: Values, parameters: Any) -> str:
    def argument(parameter: JsonObject) -> str:
        value, kind = values.code(parameter.get("value")), parameter.get("type")
        if kind not in get_args(SqlType) or parameter.keys() - {"value", "type"}:
            return values.node(parameter, shape("StoredProcedureParameter"))
        is_inferred = _INFERRED_SQL_TYPES.get(value.type) == kind
        return value.text if is_inferred else call("adf.sql_value", value.text, string(str(kind)))

    if not isinstance(parameters, dict) or not all(
        isinstance(p, dict) for p in parameters.values()
    ):
        raise InexactError
    return mapping({name: argument(parameter) for name, parameter in parameters.items()})


def _stored_procedure(draft: Draft) -> None:
    if isinstance(draft.members.get("stored_procedure_parameters"), dict):
        draft.positional.append(
            _sql_arguments(draft.values, draft.need("stored_procedure_parameters"))
        )


def _script(draft: Draft) -> None:
    block = as_object(_only(draft.need("scripts")))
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
    "Copy": Helper("copy", refine=_copy),
    "Custom": Helper(
        "batch", f"{_SERVICE} command", "storage=resource_linked_service folder=folder_path"
    ),
    "DatabricksNotebook": Helper("notebook", f"{_SERVICE} notebook_path", refine=_notebook),
    "DatabricksSparkJar": Helper("databricks_jar", f"{_SERVICE} main_class_name"),
    "DatabricksSparkPython": Helper("databricks_python", f"{_SERVICE} python_file"),
    "Delete": Helper("delete", refine=_delete),
    "ExecuteDataFlow": Helper("data_flow", "", "runtime=integration_runtime", _data_flow),
    "ExecutePipeline": Helper("execute", refine=_execute),
    "Fail": Helper("fail", "message", "code=error_code"),
    "Filter": Helper("filter", refine=_filter),
    "GetMetadata": Helper("metadata", refine=_metadata),
    "HDInsightHive": Helper("hive", f"{_SERVICE} script_path", "storage=script_linked_service"),
    "HDInsightPig": Helper("pig", f"{_SERVICE} script_path", "storage=script_linked_service"),
    "HDInsightSpark": Helper(
        "spark", f"{_SERVICE} root_path entry_file_path", "storage=spark_job_linked_service"
    ),
    "Lookup": Helper("lookup", refine=_lookup),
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
