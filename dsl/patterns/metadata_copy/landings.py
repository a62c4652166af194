"""The steps that write a metadata-driven copy's rows to its sink: a lake, Delta Lake or SQL.

Each kind of sink has a class. In all of them, a repeated load replaces what a failed one wrote.
`path` names the file or table for the handoff. `options` gives the Copy activity's keywords.
`look` adds a step that tests whether the sink holds data. `look_for_later_load` adds one that tests
for a load that the control database has not recorded; its result is false if that step fails.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from ....templates import render
from ... import fn
from ...expressions import Expr, Value, stringify
from ...public import Pipeline
from .control import TableLoad, unprefixed
from .copy_setup import CopySetup
from .dialects import DELTA, SQL_SERVER, SqlDialect
from .endpoints import reads_clock
from .sinks import LakeSink, TableSink

LOAD_COLUMN, SOURCE_COLUMN = "_load", "_source"
LATER_LOAD = "Look for a later load"


class LakeLanding:
    """Files in a table's or a feed's folder: `folder/schema/table/source/date`."""

    def __init__(self, setup: CopySetup, load: TableLoad) -> None:
        assert isinstance(setup.sink, LakeSink)
        self._dataset, self._load = setup.sink_dataset, load
        sink = self.sink = setup.sink
        root = load.sink_folder if reads_clock(sink.folder) else sink.folder
        prefix = "" if isinstance(root, str) and not root else f"{root}/"
        schema = fn.if_(fn.empty(load.source_schema), "", f"{in_path(load.source_schema)}/")
        source = f"/{load.source_name}" if setup.sources.are_many else ""
        self._whole = f"{prefix}{schema}{in_path(load.target_table)}{source}"
        self.folder = f"{self._whole}/{unprefixed(load.sink_date)}" if sink.dated else self._whole
        column = in_path(load.watermark_column)
        # Spark skips a file whose name starts with "_".
        shown = fn.if_(fn.starts_with(column, "_"), f"w{column}", column)
        stem = fn.if_(load.tracks_changes, "changes", shown)
        numbered = fn.if_(
            load.does("backfill"),
            f"backfill-{padded(-load.load_number)}",
            f"{stem}-{padded(load.load_number)}",
        )
        self._file = f"{fn.if_(load.is_full, 'full', numbered)}.{sink.format}"
        self._later_file = f"{stem}-{padded(load.free_number)}.{sink.format}"
        self.path = sink.url(f"{self.folder}/{self._file}")

    def look(self, p: Pipeline) -> Expr[bool]:
        folder = self.sink.at(self._dataset, self._whole)
        found = p.metadata("Look at the sink", folder, "exists", "childItems")
        return ~fn.empty(found.output.get("childItems"))

    def look_for_later_load(self, p: Pipeline, date: Expr[str] | None = None) -> Expr[bool]:
        folder = self.folder if date is None else f"{self._whole}/{date}"
        file = self.sink.at(self._dataset, folder, self._later_file)
        found = p.metadata(LATER_LOAD, file, "exists", retries=2)
        return fn.bool(found.get("output").get("exists", False))

    def clear(self, p: Pipeline, is_occupied: Expr[bool]) -> list[str]:
        """Add the steps that delete the files that a reload replaces, and return their names."""
        load = self._load
        with p.if_("Replaces files", load.does("replace", "reload") & is_occupied):
            p.delete(
                "Remove earlier files",
                self.sink.at(self._dataset, self._whole),
                wildcard=f"{fn.if_(load.does('reload'), '*', 'full')}.{self.sink.format}",
                recursive=True,
            )
        return ["Replaces files"]

    def options(self) -> dict[str, Any]:
        return {"to": self.sink.at(self._dataset, self.folder, self._file)}


class _TableLanding(ABC):
    _dialect: SqlDialect

    def __init__(self, setup: CopySetup, load: TableLoad) -> None:
        assert isinstance(setup.sink, TableSink)
        self._dataset, self._load = setup.sink_dataset, load
        self._names_source = setup.sources.are_many
        sink = self._sink = setup.sink
        self._schema = load.source_schema if sink.schema is None else stringify(sink.schema)
        self._table = self._named(load.target_table)
        self.path = f"{self._schema}.{load.target_table}"
        own = f"{self._dialect.fixed_name(SOURCE_COLUMN)} = {self._dialect.text(load.source_name)}"
        self._own_rows = own if self._names_source else "1 = 1"
        attempt = f"{self._dialect.fixed_name(LOAD_COLUMN)} = {load.load_number}"
        self._undo = f"DELETE FROM {self._table} WHERE {attempt} AND {self._own_rows}"

    def look(self, p: Pipeline) -> Expr[bool]:
        return self._holds(p, "Look at the sink", self._count_of_one(self._own_rows))

    def look_for_later_load(self, p: Pipeline) -> Expr[bool]:
        later = f"{self._dialect.fixed_name(LOAD_COLUMN)} >= {self._load.free_number}"
        query = self._count_of_one(f"{later} AND {self._own_rows}", LOAD_COLUMN)
        return self._holds(p, LATER_LOAD, query)

    def _holds(self, p: Pipeline, step: str, query: str) -> Expr[bool]:
        found = p.lookup(step, self._dataset, query=query, first_row=True, retries=2)
        return fn.int(found.get("output").get("firstRow").get("held", 0)) > 0

    @abstractmethod
    def _count_of_one(self, condition: str, column: str = "") -> str:
        """A query that gives 1 if a row fits, and else 0. The table may still lack `column`."""

    def _named(self, table: Value[str]) -> str:
        return f"{self._dialect.name(self._schema)}.{self._dialect.name(table)}"


class DeltaLanding(_TableLanding):
    _dialect = DELTA

    def options(self) -> dict[str, Any]:
        load = self._load
        own = f"DELETE FROM {self._table} WHERE {self._own_rows}"
        clear = own if self._names_source else f"TRUNCATE TABLE {self._table}"
        replaces = load.is_full | load.does("replace", "reload")
        return {
            "to": self._dataset(self._schema, load.target_table),
            "pre_copy": fn.if_(replaces, clear, self._undo),
        }

    def _count_of_one(self, condition: str, column: str = "") -> str:
        one = f"SELECT 1 AS one FROM {self._table} WHERE {condition} LIMIT 1"
        return f"SELECT COUNT(*) AS held FROM ({one}) found"


class SqlLanding(_TableLanding):
    """A SQL table. A load that removes rows is staged first, and published in one transaction."""

    _dialect = SQL_SERVER

    def __init__(self, setup: CopySetup, load: TableLoad) -> None:
        super().__init__(setup, load)
        self._is_staged = fn.empty(load.watermark_column) | load.does("replace", "reload")
        self._stage = f"_stage_{load.state_id}_{fn.take(load.target_table, 100)}"

    def options(self) -> dict[str, Any]:
        load, keys = self._load, fn.json(self._load.key_columns)
        behavior = fn.if_(load.has_keys & ~self._is_staged, "upsert", "insert")
        return {
            "to": self._dataset(
                self._schema, fn.if_(self._is_staged, self._stage, load.target_table)
            ),
            "pre_copy": fn.if_(self._is_staged, self._drop_stage(), self._prepare()),
            "create_table": True,
            "upsert": fn.union(keys, [SOURCE_COLUMN]) if self._names_source else keys,
            "raw": {"typeProperties": {"sink": {"writeBehavior": behavior}}},
        }

    def publish(self, p: Pipeline) -> list[str]:
        """Add the steps that move a staged load into its table, and return their names."""
        text = SQL_SERVER.text
        is_synapse = self._sink.database.properties["type"] == "AzureSqlDW"
        script = render(
            "sql/publish.sql",
            table=text(self._table),
            stage=text(self._named(self._stage)),
            match=text(self._load.staged_match),
            own_rows=text(self._own_rows),
            # Synapse takes no TRUNCATE in a transaction.
            truncates=not self._names_source and not is_synapse,
        )
        p.script(
            "Publish",
            self._sink.database,
            fn.if_(self._is_staged, script, "SET NOCOUNT ON;"),
            returns_rows=False,
            # Many sources publish into one table, and can deadlock there.
            retries=2,
            script_block_execution_timeout="12:00:00",
        )
        return ["Publish"]

    def _drop_stage(self) -> str:
        stage = self._named(self._stage)
        return f"IF OBJECT_ID(N{SQL_SERVER.text(stage)}) IS NOT NULL DROP TABLE {stage};"

    def _prepare(self) -> str:
        """Pre-copy SQL: undo a failed attempt, and fail rather than recreate a lost table."""
        load, table = self._load, self._table
        name = f"DECLARE @table nvarchar(600) = N{SQL_SERVER.text(table)};"
        gone = (
            " IF OBJECT_ID(@table) IS NULL"
            " THROW 50000, N'the table is gone. Restore it, or run with reload=true', 1;"
        )
        undo = (
            " IF OBJECT_ID(@table) IS NOT NULL BEGIN"
            f" IF COL_LENGTH(@table, N'{LOAD_COLUMN}') IS NULL"
            f" EXEC (N'ALTER TABLE ' + @table + N' ADD [{LOAD_COLUMN}] int NULL');"
            f" EXEC (N{SQL_SERVER.text(self._undo)}); END;"
        )
        is_later = load.does("next", "backfill")
        return f"{name}{fn.if_(is_later, gone, '')}{fn.if_(load.has_keys, '', undo)}"

    def _count_of_one(self, condition: str, column: str = "") -> str:
        one = f"SELECT TOP 1 1 AS one FROM {self._table} WHERE {condition}"
        count = SQL_SERVER.text(f"SELECT COUNT(*) AS held FROM ({one}) found")
        table = f"N{SQL_SERVER.text(self._table)}"
        needed = f"COL_LENGTH({table}, N'{column}')" if column else f"OBJECT_ID({table})"
        return f"IF {needed} IS NULL SELECT 0 AS held; ELSE EXEC (N{count});"


def landing_in(setup: CopySetup, load: TableLoad) -> LakeLanding | DeltaLanding | SqlLanding:
    if isinstance(setup.sink, LakeSink):
        return LakeLanding(setup, load)
    return DeltaLanding(setup, load) if setup.sink.is_delta else SqlLanding(setup, load)


def padded(number: Expr[int]) -> Expr[str]:
    return fn.substring(fn.string(number + 100_000_000), 1, 8)


def in_path(name: Expr[str]) -> Expr[str]:
    """A name that is safe in a path: each byte but letters, digits, _ and - becomes ~XX."""
    return fn.uri_component(name).replace("~", "%7E").replace(".", "%2E").replace("%", "~")
