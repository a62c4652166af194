"""The control database: its script, and the calls of its procedures."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ....templates import render
from ...definitions import SideFile
from ...expressions import Expr
from ...pipelines import Pipeline, Step
from ...pipelines.steps import LookupStep
from ...records import Record
from ...resources import Database, DatasetDefinition
from .tables import Table

# SQL Server takes at most this many rows in one VALUES.
_ROWS_IN_INSERT = 1000
# sqlcmd would act on "$(" and on a line of "GO", and reads other than ASCII by its code page.
_UNSAFE_IN_SCRIPT = re.compile(r"[^ -~]|\$(?=\()")


class Load(Record):
    """One table's settings and state, as `start_load` gives them. No text is null."""

    source_schema: Expr[str]
    source_table: Expr[str]
    target_table: Expr[str]
    watermark_column: Expr[str]
    watermark_type: Expr[str]
    watermark: Expr[str]
    key_columns: Expr[str]
    column_list: Expr[str]
    row_filter: Expr[str]
    partition_column: Expr[str]
    load_number: Expr[int]
    """It rises only when a load has succeeded, so a rerun has the number of the failed one."""


@dataclass(frozen=True)
class Control:
    database: Database
    dataset: DatasetDefinition[...]
    copy_name: str
    """What sets this copy's rows apart from those of others in the same tables."""

    def call(self, p: Pipeline, name: str, procedure: str, **arguments: object) -> Step:
        """Each procedure can be repeated safely."""
        return p.stored_procedure(
            name, self.database, f"adfgen.{procedure}", self._with_copy(arguments), retries=2
        )

    def read(self, p: Pipeline, name: str, procedure: str, **arguments: object) -> LookupStep:
        return p.lookup(
            name,
            self.dataset,
            procedure=f"adfgen.{procedure}",
            arguments=self._with_copy(arguments),
            retries=2,
        )

    def script(self, file_stem: str, tables: Sequence[Table] | None) -> SideFile:
        rows = [", ".join(map(_literal, _row(table))) for table in tables or ()]
        chunks = [
            rows[start : start + _ROWS_IN_INSERT] for start in range(0, len(rows), _ROWS_IN_INSERT)
        ]
        text = render("sql/control.sql")
        if tables is not None:
            text += render("sql/seed.sql", copy_name=_literal(self.copy_name), chunks=chunks)
        return SideFile(f"sql/{file_stem}.sql", text)

    def _with_copy(self, arguments: dict[str, object]) -> dict[str, object]:
        return {"copy_name": self.copy_name, **arguments}


def _row(table: Table) -> tuple[str | int, ...]:
    """In the order of the columns in `seed.sql.j2`."""
    lists = (json.dumps(list(names), ensure_ascii=False) for names in (table.keys, table.columns))
    texts = (table.target, table.watermark, table.filter, table.partition_by, table.group)
    return (
        table.schema,
        table.name,
        *(text or "" for text in texts),
        table.watermark_type,
        *lists,
        int(table.enabled),
        table.order,
    )


def _literal(value: str | int) -> str:
    if isinstance(value, int):
        return str(value)
    quoted = "N'" + value.replace("'", "''") + "'"
    if not _UNSAFE_IN_SCRIPT.search(value):
        return quoted

    def by_code(match: re.Match[str]) -> str:
        units = memoryview(match[0].encode("utf-16")[2:]).cast("H")
        return "'" + "".join(f" + NCHAR({unit})" for unit in units) + " + N'"

    # Without the cast, joined text is cut at 4,000 characters.
    return f"CAST(N'' AS nvarchar(max)) + {_UNSAFE_IN_SCRIPT.sub(by_code, quoted)}"
