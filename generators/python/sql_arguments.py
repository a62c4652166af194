"""The arguments of a stored procedure."""

from typing import Any, get_args

from ...dsl.pipelines.sql import SqlType
from ...model.catalogue import shape
from ...model.nodes import JsonObject
from .syntax import InexactError, call, mapping, string
from .values import Values

_INFERRED_SQL_TYPES = {
    "string": "String",
    "any": "String",
    "integer": "Int64",
    "float": "Double",
    "boolean": "Boolean",
}


def sql_arguments(values: Values, parameters: Any) -> str:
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
