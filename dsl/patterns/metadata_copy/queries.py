"""The queries that one table's load sends to its source."""

from dataclasses import dataclass

from ... import fn
from ...expressions import Expr, Value
from .control import Load
from .dialects import Dialect
from .sinks import LOAD_COLUMN


@dataclass(frozen=True, eq=False)
class Queries:
    dialect: Dialect
    load: Load

    @property
    def is_full(self) -> Expr[bool]:
        return fn.empty(self.load.watermark_column)

    @property
    def is_partitioned(self) -> Expr[bool]:
        return ~fn.empty(self.load.partition_column)

    def new_rows(self) -> str:
        """FROM and WHERE for the rows past the last watermark."""
        load = self.load
        table = self.dialect.table(load.source_schema, load.source_table)
        # The line break ends a comment that the filter may close with.
        condition = fn.if_(fn.empty(load.row_filter), "1 = 1", f"({load.row_filter}\n)")
        newer = f" AND {self._column} > {self._literal(load.watermark)}"
        return f"FROM {table} src WHERE {condition}{fn.if_(fn.empty(load.watermark), '', newer)}"

    def upper_bound(self, rows: Value[str]) -> str:
        highest = self.dialect.as_text(f"MAX({self._column})", self._is_integer)
        return f"SELECT {highest} AS {self.dialect.name('high')} {rows}"

    def partition_bounds(self, rows: Value[str]) -> str:
        column, name = self.dialect.name(self.load.partition_column), self.dialect.name
        low, high = (
            self.dialect.integer_as_text.replace("{}", f"COALESCE({f}({column}), 0)")
            for f in ("MIN", "MAX")
        )
        return f"SELECT {low} AS {name('low')}, {high} AS {name('high')} {rows}"

    def copy(self, rows: Value[str], high: Value[str], is_numbered: Value[bool]) -> str:
        load, dialect = self.load, self.dialect
        columns = fn.if_(load.column_list == "[]", "src.*", dialect.names(load.column_list))
        number = f", {load.load_number} AS {dialect.name(LOAD_COLUMN)}"
        # Rows without a watermark come with the first load. Later, the lower bound keeps them out.
        bounded = f" AND ({self._column} <= {self._literal(high)} OR {self._column} IS NULL)"
        query = f"SELECT {columns}{'' if is_numbered is False else fn.if_(is_numbered, number, '')}"
        query += f" {rows}{fn.if_(self.is_full, '', bounded)}"
        if dialect.partition_hook:
            query += f"{fn.if_(self.is_partitioned, f' AND {dialect.partition_hook}', '')}"
        return query

    @property
    def _column(self) -> str:
        return self.dialect.name(self.load.watermark_column)

    @property
    def _is_integer(self) -> Expr[bool]:
        return self.load.watermark_type == "integer"

    def _literal(self, watermark: Value[str]) -> Value[str]:
        return self.dialect.watermark(watermark, self._is_integer)
