"""Builds a metadata-driven copy's outer pipelines, which plan a run and take its pages in turn."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from ... import fn, types
from ...expressions import Value
from ...public import Pipeline, PipelineDefinition, pipeline
from ...system_variables import system
from .control import PREFIX
from .copy_setup import CopySetup
from .endpoints import reads_clock, stored_address
from .feed_load import copy_feeds
from .script import control_script
from .sinks import LakeSink
from .table_pages import copy_tables
from .tables import Feed, Table

_RETURNED = {"copied": "copied", "unchanged": "unchanged", "rows": "row_count"}

if TYPE_CHECKING:

    class CopyPipeline(PipelineDefinition[...]):
        def __call__(
            self,
            group: Value[str] = "",
            *,
            table: Value[str] = "",
            source: Value[str] = "",
            only_failed: Value[bool] = False,
            after: Value[str] = "",
            until: Value[str] = "",
            reload: Value[bool] = False,
            keep: Value[bool] = False,
        ) -> types.PipelineReference: ...


def start_pipeline(
    setup: CopySetup, run: PipelineDefinition[...], entries: Iterable[Table | Feed]
) -> CopyPipeline:
    script, list_version = control_script(setup.copy, entries)

    @pipeline(name=setup.copy.name, folder=setup.folder, concurrency=1)
    def start(
        p: Pipeline,
        group: Value[str] = "",
        *,
        table: Value[str] = "",
        source: Value[str] = "",
        only_failed: Value[bool] = False,
        after: Value[str] = "",
        until: Value[str] = "",
        reload: Value[bool] = False,
        keep: Value[bool] = False,
    ) -> None:
        """Copy every enabled table of the control table, or those that the parameters choose."""
        p.attach(script, setup.copy)
        # A variable's default can list any number of sources; an expression's length is limited.
        sources = p.variable("sources", list, setup.sources.addresses())
        arguments = {
            "copy_name": setup.copy.state_name,
            "factory": system.factory_name,
            "list_version": list_version,
            "now": f"{PREFIX}{fn.format_date_time(system.trigger_time, 's')}",
            "dialect": setup.sources.dialect.as_json(),
            "sources": fn.string(sources),
            **_sink_arguments(setup),
            "group_name": group,
            "table_name": table,
            "source_name": source,
            "only_failed": only_failed,
            "after": f"{PREFIX}{after}",
            "until": f"{PREFIX}{until}",
            "reload": reload,
            "keep": keep,
        }

        def carry_out(plan: Any, suffix: str = "") -> None:
            result = p.execute(f"Run{suffix}", run(plan["run_id"], plan["pages"])).returned
            p.return_(f"Result{suffix}", {key: result[key] for key in ("run_id", *_RETURNED)})

        plan = setup.read(p, "Plan", "plan_run", **arguments, run_id=system.run_id).first_row
        # A rerun reuses the first run's output of "Plan", so it plans again in a new step.
        with p.if_("Run or rerun", plan["run_id"] != system.run_id):
            again = setup.read(p, "Plan again", "plan_run", **arguments, run_id=plan["run_id"])
            carry_out(again.first_row, " again")
        with p.else_():
            carry_out(plan)

    return cast("CopyPipeline", start)


def run_pipeline(
    setup: CopySetup, handoff: PipelineDefinition[...] | None
) -> PipelineDefinition[...]:
    """Make the pipeline that copies all pages. It hands off what landed even if tables failed."""
    for_each_table = setup.copy.hands_off_each_table

    def one_page(p: Pipeline, run_id: Value[str], page: Value[int]) -> None:
        """Copy the tables of one page."""
        with p.try_("Page") if handoff and for_each_table else p.sequence():
            (copy_feeds if setup.sources.has_feeds else copy_tables)(p, setup, run_id, page)
        if handoff and for_each_table:
            with p.finally_():
                p.execute("Hand off tables", handoff(run_id))

    def run(p: Pipeline, run_id: Value[str], pages: Value[int]) -> None:
        """Copy the pages of a run in turn, and say how it went."""
        with p.for_each("Each page", fn.range(1, pages), sequential=True) as number:
            p.execute("Copy page", setup.child("page", one_page)(run_id, number))
        loop = p.step("Each page")
        with p.sequence(after=loop.completed):
            total = setup.read(p, "Failures", "sum_up", run_id=run_id).first_row
        with p.parallel(after="Failures"):
            with p.sequence():
                # The loop can fail where the control database hears nothing of it.
                with p.if_("Some failed", (total["failed"] > 0) | (loop.status != "Succeeded")):
                    tables = f"{total['failed']} of the tables failed: {total.get('tables')}"
                    reasons = total.get("reasons", loop.get("error").get("message"))
                    p.fail("Tables failed", f"{tables}\n{reasons}", code="TablesFailed")
                counts = {key: total[column] for key, column in _RETURNED.items()}
                p.return_("Totals", {"run_id": run_id, **counts})
            if handoff and not for_each_table:
                p.execute("Hand off all", handoff(run_id))

    return setup.child("run", run)


def _sink_arguments(setup: CopySetup) -> dict[str, object]:
    sink, described = setup.sink, setup.copy.sink
    lake = sink if isinstance(sink, LakeSink) else None
    date = fn.format_date_time(system.trigger_time, lake.dated) if lake and lake.dated else ""
    return {
        "sink_kind": described.kind,
        "sink_address": stored_address(sink.service),
        "sink_path": sink.path,
        "sink_format": described.format,
        "sink_folder": lake.folder if lake and reads_clock(lake.folder) else "",
        "sink_date": f"{PREFIX}{date}",
        "is_dated": described.is_dated,
        "renames": described.renames,
        "format_1_place": sink.format_1_place,
    }
