"""The three pipelines: a run, one page of its tables, and one table. Loops cannot nest."""

from __future__ import annotations

import re
from typing import Any

from ... import fn, types
from ...call_sites import misuse
from ...definitions import Ref
from ...expressions import Expr, Value
from ...pipelines import Pipeline, PipelineDefinition, pipeline
from ...resources import Database
from ...system_variables import system
from ..generic_datasets import any_table
from ..notebooks import Notebook
from .control import Control, Load
from .dialects import dialect_of
from .queries import Queries
from .sinks import LakeSink, TableSink
from .table_lists import Tables, checked_tables

_CONTROL_TYPES = ("AzureSqlDatabase", "AzureSqlMI", "SqlServer", "AmazonRdsForSqlServer")
# Both stay far below a Lookup's 5,000 rows and 4 MB, and an activity's 896 KB of input.
_TABLES_IN_PAGE, _LOADS_IN_HANDOFF = 1000, 200
_EVERY_TABLE = 0


def metadata_copy(
    name: str,
    tables: Tables | None = None,
    *,
    source: Database,
    sink: LakeSink | TableSink,
    control: Database,
    then: Notebook[object] | None = None,
    for_each_table: bool = False,
    concurrency: int = 8,
    staging: Ref[types.LinkedServiceReference] | None = None,
    staging_path: Value[str] | None = None,
    state_name: str | None = None,
) -> PipelineDefinition[...]:
    """A pipeline that copies each listed table. Call it with `group=` to copy only some.

    `tables` are objects or the path of a CSV file; without them, the list lives only in the
    `control` database. `then` is told what landed: once for all, or `for_each_table`. The
    watermarks are kept under `state_name`, by default `name`: set it before a rename.
    """
    dialect = dialect_of(source)
    _check(name, state_name or name, source, sink, control, staging)
    listed = None if tables is None else list(checked_tables(tables, dialect, sink))
    stem = f"ds_{name.removeprefix('pl_')}".replace("-", "_").replace(" ", "_")
    state = Control(control, any_table(control, name=f"{stem}_control"), state_name or name)
    source_tables = any_table(source, name=f"{stem}_source")

    @pipeline(name=f"{name}_table", folder=name)
    def one_table(p: Pipeline, load_id: Value[int]) -> None:
        """Copy one table, and then advance its watermark."""
        load = Load.of(state.read(p, "Load", "start_load", load_id=load_id).first_row)
        queries, landing = Queries(dialect, load), sink.landing(f"{stem}_sink", load)
        rows, high = p.variable("rows", str), p.variable("high", str)
        finished = {"load_id": load_id, "path": landing.path, "hands_off": then is not None}
        with p.try_("Copy"):
            p.set_variable("Name the new rows", rows, queries.new_rows())
            with p.if_("Is incremental", ~queries.is_full):
                bound = p.lookup("Upper bound", source_tables, query=queries.upper_bound(rows))
                p.set_variable("Keep upper bound", high, fn.string(bound.first_row.get("high")))
            partitions = _partitions(p, queries, rows, source_tables)
            with p.if_("Has rows", queries.is_full | ~fn.empty(high)):
                copied = p.copy(
                    "Copy rows",
                    source_tables,
                    to=landing.dataset,
                    query=queries.copy(rows, high, landing.is_numbered),
                    staging=staging,
                    staging_path=staging_path,
                    **_merged_options(landing.options, partitions),
                )
                count = copied.output.get("rowsCopied", 0)
                state.call(
                    p, "Advance", "finish_load", **finished, watermark=high, row_count=fn.int(count)
                )
            with p.else_():
                state.call(
                    p, "Nothing new", "close_load", load_id=load_id, status="empty", message=""
                )
            if then and for_each_table:
                _hand_off(p, then, state, load_id)
        with p.on_failure() as error:
            state.call(
                p,
                "Record failure",
                "close_load",
                load_id=load_id,
                status="failed",
                message=fn.take(error, 2000),
            )

    @pipeline(name=f"{name}_page", folder=name)
    def one_page(p: Pipeline, run_id: Value[str], page: Value[int]) -> None:
        """Copy the tables of one page side by side."""
        loads = state.read(p, "Tables", "list_page", run_id=run_id, page=page)
        with p.for_each("Each table", loads.rows, batch_count=concurrency) as row:
            p.execute(
                "Copy table",
                one_table(row["load_id"]),
                user_properties={"table": row["source_table"]},
            )

    @pipeline(name=name, folder=name, concurrency=1)
    def run(p: Pipeline, group: Value[str] = "") -> None:
        """Copy every enabled table of the control table, or those of one group."""
        p.attach(state.script(name, listed))
        planned = {"run_id": system.run_id, "group_name": group, "page_size": _TABLES_IN_PAGE}
        pages = state.read(p, "Plan", "plan_run", **planned, sink=sink.place).first_row["pages"]
        # A page that fails does not stop the loop, and the control table knows what failed.
        with p.for_each("Each page", fn.range(1, pages), sequential=True) as page:
            p.execute("Copy page", one_page(system.run_id, page))
        _conclude(p, state, None if for_each_table else then)

    return run


def _partitions(p: Pipeline, queries: Queries, rows: Expr[str], tables: Any) -> dict[str, Any]:
    """The settings of the source for parallel reads."""
    if not queries.dialect.partition_hook:
        return {}
    settings: dict[str, object] = {"partitionColumnName": queries.load.partition_column}
    if queries.dialect.needs_partition_bounds:
        bounds = p.variable("bounds", list, ["0", "0"])
        with p.if_("Is partitioned", queries.is_partitioned):
            row = p.lookup(
                "Partition bounds", tables, query=queries.partition_bounds(rows)
            ).first_row
            p.set_variable("Keep partition bounds", bounds, [row["low"], row["high"]])
        settings |= {"partitionLowerBound": bounds[0], "partitionUpperBound": bounds[1]}
    option = fn.if_(queries.is_partitioned, "DynamicRange", "None")
    return {"partitionOption": option, "partitionSettings": settings}


def _merged_options(options: dict[str, Any], source: dict[str, Any]) -> dict[str, Any]:
    raw = options.get("raw", {}).get("typeProperties", {})
    return options | {"raw": {"typeProperties": raw | {"source": source}}}


def _hand_off(p: Pipeline, notebook: Notebook[object], state: Control, load_id: Value[int]) -> None:
    """A load counts as handed off only once the notebook has succeeded, so none is ever missed."""
    scope = {"load_id": load_id, "batch_size": _LOADS_IN_HANDOFF}
    batches = state.read(p, "Count landed", "count_handoffs", **scope).first_row["batches"]
    with p.for_each("Each handoff", fn.range(0, batches), sequential=True):
        landed = state.read(p, "Landed", "list_handoff", **scope).rows
        notebook.run(p, "Hand off", run_id=fn.last(landed)["run_id"], landed=landed)
        state.call(
            p,
            "Handed off",
            "finish_handoff",
            load_id=load_id,
            last_id=fn.int(fn.last(landed)["load_id"]),
        )


def _conclude(p: Pipeline, state: Control, notebook: Notebook[object] | None) -> None:
    """What landed is handed off even if other tables failed. Either failure fails the run."""
    with p.parallel(after=p.step("Each page").completed):
        with p.sequence():
            failures = state.read(p, "Failures", "list_failures", run_id=system.run_id).first_row
            with p.if_("Some failed", failures["failed"] > 0):
                message = f"{failures['failed']} of the tables failed: {failures['tables']}"
                p.fail("Tables failed", message, code="TablesFailed")
        if notebook:
            with p.sequence():
                _hand_off(p, notebook, state, _EVERY_TABLE)


def _check(
    name: str,
    state_name: str,
    source: Database,
    sink: LakeSink | TableSink,
    control: Database,
    staging: object,
) -> None:
    if not all(re.fullmatch(r"\w[\w -]{0,99}", text, re.ASCII) for text in (name, state_name)):
        message = "a metadata-driven copy's name has at most 100 letters, digits, spaces, _ and -"
        raise misuse("invalid-name", message)
    if control.properties["type"] not in _CONTROL_TYPES:
        message = "the control database must be Azure SQL, a managed instance or SQL Server"
        raise misuse("mismatched-connector", message)
    is_delta = isinstance(sink, TableSink) and sink.is_delta
    if staging is None and (is_delta or source.properties["type"] == "SnowflakeV2"):
        raise misuse("staging-required", "a copy from Snowflake or to Delta Lake needs staging=")
