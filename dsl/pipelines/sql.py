"""`p.stored_procedure` and `p.script`, which run SQL, and `adf.sql_value` for their arguments."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Literal, TypeAlias, Unpack

from .. import keywords, types
from ..expressions import Value, as_expr
from ..references import Ref
from .ordering import Ordering
from .steps import ScriptStep, Step

SqlType: TypeAlias = Literal[
    "Boolean",
    "Byte",
    "Byte[]",
    "DateTime",
    "DateTimeOffset",
    "Decimal",
    "Double",
    "Guid",
    "Int16",
    "Int32",
    "Int64",
    "Single",
    "String",
    "Timespan",
]
_SQL_TYPES: dict[str, SqlType] = {"integer": "Int64", "float": "Double", "boolean": "Boolean"}


def sql_value(value: object, type: SqlType | None = None) -> types.StoredProcedureParameter:
    """An argument of a procedure or a script, for where its Python type does not say enough."""
    if isinstance(value, types.StoredProcedureParameter):
        return value
    if type is None:
        is_time = isinstance(value, date)
        type = "DateTime" if is_time else _SQL_TYPES.get(as_expr(value).type, "String")
    null = {"value": None} if value is None else None
    return types.StoredProcedureParameter.make({}, value=value, type=type, raw=null)


def procedure_parameters(
    arguments: Mapping[str, object] | None,
) -> dict[str, types.StoredProcedureParameter] | None:
    return {name: sql_value(value) for name, value in arguments.items()} if arguments else None


class Sql(Ordering):
    def stored_procedure(
        self,
        name: str,
        database: Ref[types.LinkedServiceReference],
        procedure: Value[str],
        arguments: Mapping[str, object] | None = None,
        **options: Unpack[keywords.SqlServerStoredProcedureActivity],
    ) -> Step:
        """Call a procedure in Azure SQL, SQL Server or Synapse. For its rows, use `lookup`."""
        return self._add(
            types.SqlServerStoredProcedureActivity,
            name,
            options,
            linked_service_name=database,
            stored_procedure_name=procedure,
            stored_procedure_parameters=procedure_parameters(arguments),
        )

    def script(
        self,
        name: str,
        database: Ref[types.LinkedServiceReference],
        text: Value[str],
        arguments: Mapping[str, object] | None = None,
        *,
        returns_rows: bool = True,
        **options: Unpack[keywords.ScriptActivity],
    ) -> ScriptStep:
        """Run SQL. `arguments` are bound as parameters, so they are never read as SQL."""
        parameters = [
            types.ScriptActivityParameter.make({}, name=key, direction="Input") | value
            for key, value in (procedure_parameters(arguments) or {}).items()
        ]
        kind = "Query" if returns_rows else "NonQuery"
        block = types.ScriptActivityScriptBlock.make({}, type=kind, text=text)
        if parameters:
            block["parameters"] = parameters
        self._add(
            types.ScriptActivity, name, options, linked_service_name=database, scripts=[block]
        )
        return ScriptStep(name)
