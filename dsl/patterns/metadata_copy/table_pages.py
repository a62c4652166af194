"""Builds the steps by which a metadata-driven copy finds and copies new rows, for one page."""

from __future__ import annotations

from typing import Any

from ....model.copies import ANSWER_PIECES, ROWS_IN_PIECE, Look
from ... import fn
from ...expressions import Expr, Value
from ...public import Pipeline, PipelineDefinition
from ...system_variables import system
from ...typed_nodes import merged
from .control import TableLoad, after_failure_of, refuse_rerun, unprefixed
from .copy_setup import CopySetup
from .landings import LATER_LOAD, LakeLanding, SqlLanding, landing_in
from .sinks import LakeSink


def copy_tables(p: Pipeline, setup: CopySetup, run_id: Value[str], page: Value[int]) -> None:
    """Add the steps that probe one page of tables, prepare their sinks, and copy them."""
    probe, this_page = _probe_pipeline(setup), {"run_id": run_id, "page": page}
    p.execute("Probe tables", probe(run_id, page))
    left = setup.read(p, "Unprobed", "count_unprobed", **this_page, attempt=system.run_id)
    refuse_rerun(p, left.first_row)
    with p.if_("A probe failed", left.first_row["tables"] > 0):
        p.execute("Probe the rest", probe(run_id, page))
    _prepare_new_sinks(p, setup, this_page)
    if setup.copy.sink.unit_of_folders:
        _look_in_earlier_folders(p, setup, this_page)
    # Two pipelines, so that no table pays for a step that only the other kind needs.
    p.execute("Copy tables", _copy_pipeline(setup, appends=False)(run_id, page))
    p.execute("Append to tables", _copy_pipeline(setup, appends=True)(run_id, page))


def _probe_pipeline(setup: CopySetup) -> PipelineDefinition[...]:
    def probe(p: Pipeline, run_id: Value[str], page: Value[int]) -> None:
        """Ask the source what is new in many tables at once, and then look closer where any is."""
        _ask_source(p, setup, "Bounds", run_id, page)
        _ask_source(p, setup, "Closer", run_id, page)

    return setup.child("probe", probe)


def _ask_source(
    p: Pipeline, setup: CopySetup, look: Look, run_id: Value[str], page: Value[int]
) -> None:
    """Add steps that run the due probes on the source, and give the control database the rows."""
    settings = setup.copy_options["source"]
    # A probe takes the user's source settings, such as the isolation level, but adds no columns.
    reading: Any = settings and {k: v for k, v in settings.items() if k != "additionalColumns"}
    probes = setup.read(p, f"{look} queries", "list_probes", run_id=run_id, page=page)
    loop = f"Each {look.lower()} query"
    with p.for_each(loop, probes.rows, batch_count=setup.concurrency) as row:
        source = setup.sources.at(p, setup.source_dataset, row["source_name"])
        asking, deciding, number = f"{look} probe", f"{look} decision", fn.int(row["probe"])
        found = p.lookup(asking, source, query=row["query"], source=reading, retries=1)
        setup.call(p, deciding, "decide", probe=number, **_in_pieces(found.rows))
        with after_failure_of(p, asking, deciding) as error:
            message = fn.take(error, 2000)
            setup.call(p, f"{look} failure", "fail_probe", probe=number, message=message)


def _in_pieces(rows: Expr[list[Any]]) -> dict[str, Any]:
    """A probe's answer as several arguments. One row too many tells that the answer was cut."""
    pieces = {}
    for number in range(ANSWER_PIECES):
        # Microsoft does not document what skip() does past the end.
        rest = fn.skip(rows, fn.min(fn.length(rows), number * ROWS_IN_PIECE)) if number else rows
        size = ROWS_IN_PIECE + (number == ANSWER_PIECES - 1)
        pieces[f"found{number}"] = fn.string(fn.take(rest, size))
    return pieces


def _prepare_new_sinks(p: Pipeline, setup: CopySetup, page: dict[str, Any]) -> None:
    """Add the steps that reserve a sink for a first load, and empty a lake folder for a reload."""
    is_lake = isinstance(setup.sink, LakeSink)
    places = setup.read(p, "New places", "list_new_places", **page, is_lake=is_lake)
    with p.for_each("Each new place", places.rows, batch_count=setup.concurrency) as row:
        load = TableLoad.of(row)
        landing = landing_in(setup, load)
        is_occupied = landing.look(p)
        cleared = landing.clear(p, is_occupied) if isinstance(landing, LakeLanding) else []
        steps = ["Look at the sink", *cleared, "Claim the sink"]
        claim = {"load_id": load.load_id, "is_occupied": is_occupied}
        setup.call(p, steps[-1], "claim_sink", retries=0, **claim)
        with after_failure_of(p, *steps) as error:
            setup.record_failure(p, load, error)


def _look_in_earlier_folders(p: Pipeline, setup: CopySetup, page: dict[str, Any]) -> None:
    assert isinstance(setup.sink, LakeSink)
    unit = setup.copy.sink.unit_of_folders
    folders = setup.read(p, "Earlier folders", "list_earlier_folders", **page, unit=unit)
    with p.for_each("Each earlier folder", folders.rows, batch_count=setup.concurrency) as row:
        load = TableLoad.of(row)
        now = unprefixed(fn.string(row["triggered_at"]))
        date = fn.subtract_from_time(now, fn.int(row["back"]), unit, setup.sink.dated)
        is_behind = LakeLanding(setup, load).look_for_later_load(p, date)
        with p.if_("Holds a later load", is_behind):
            p.fail("Stop", "the sink holds a later load", code="TableStopped")
        with after_failure_of(p, LATER_LOAD, "Holds a later load") as error:
            setup.record_failure(p, load, error, "Record stop", is_behind=is_behind)


def _copy_pipeline(setup: CopySetup, appends: bool) -> PipelineDefinition[...]:
    def copy(p: Pipeline, run_id: Value[str], page: Value[int]) -> None:
        """Copy the tables that have work side by side, and advance each one's watermark."""
        work = setup.list_work(p, run_id=run_id, page=page, appends=appends)
        refuse_rerun(p, fn.first(work.rows))
        with p.for_each("Each table", work.rows, batch_count=setup.concurrency) as row:
            load = TableLoad.of(row)
            landing = landing_in(setup, load)
            source = setup.sources.at(p, setup.source_dataset, load.source_name)
            is_behind = landing.look_for_later_load(p) if appends else False
            # If the sink holds a later load, reading a missing key fails the Copy, and saves an If.
            key = fn.if_(is_behind, "the sink holds a later load", "query") if appends else "query"
            options = _options(setup, load, landing.options())
            copied = p.copy("Copy rows", source, query=row[key], **options)
            steps = [LATER_LOAD, "Copy rows"] if appends else ["Copy rows"]
            steps += landing.publish(p) if isinstance(landing, SqlLanding) and not appends else []
            setup.advance(p, load, landing.path, fn.int(copied.output.get("rowsCopied", 0)))
            has_begun = p.step(LATER_LOAD).status == "Succeeded" if appends else True
            with after_failure_of(p, *steps, "Advance") as error:
                setup.record_failure(p, load, error, has_begun=has_begun, is_behind=is_behind)
        if appends:
            _ask_source(p, setup, "Recount", run_id, page)

    return setup.child("append" if appends else "copy", copy)


def _options(setup: CopySetup, load: TableLoad, landing: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `p.copy`: the user's, the sink's, and those for parallel reads."""
    given, dialect = setup.copy_options, setup.sources.dialect
    raw = merged(dict(given.get("raw") or {}), landing.get("raw", {}))
    if dialect.partition_hook:
        ranges: dict[str, object] = {"partitionColumnName": load.partition_column}
        if dialect.needs_partition_bounds:
            ranges["partitionLowerBound"] = load.partition_low
            ranges["partitionUpperBound"] = load.partition_high
        option = fn.if_(fn.empty(load.partition_column), "None", "DynamicRange")
        source = {"partitionOption": option, "partitionSettings": ranges}
        raw = merged(raw, {"typeProperties": {"source": source}})
    shown = {"table": load.source_table}
    return {"user_properties": shown} | given | landing | {"raw": raw}
