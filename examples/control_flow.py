"""Loops, branches, variables, child pipelines and error handling."""

from datetime import timedelta
from typing import Any

import adfgen as adf
from adfgen import Expr, Value, fn

alerts = adf.GlobalParameter("alert_url", "https://alerts.example.com/hook")


class Export(adf.Record):
    state: Expr[str]
    rows: Expr[int]


@adf.pipeline(folder="Exports")
def pl_export(p: adf.Pipeline, region: Value[str], limit: Value[int] = 1000) -> None:
    """Start an export, and wait until it is done."""
    url = f"https://api.example.com/exports/{fn.uri_component(region)}"
    p.web("Start", url, body={"region": region, "limit": limit}, audience="api://exports")
    rows = p.variable("rows", int)
    with p.until("Poll", timeout=timedelta(hours=1)) as loop:
        p.wait("Pause", timedelta(seconds=30))
        export = Export.of(p.web("Ask", url, audience="api://exports").output)
        p.set_variable("Keep count", rows, export.rows)
        loop.stop_when(export.state == "done")
    p.return_("Return", {"rows": rows, "region": region})


@adf.pipeline(concurrency=1)
def pl_all_regions(p: adf.Pipeline, regions: Value[list[Any]], mode: Value[str] = "full") -> None:
    counts = p.variable("counts", list)
    open_regions = p.filter("Open", regions, lambda region: ~region.get("closed", False))

    with p.try_("Export"):
        with p.for_each("Each region", open_regions.items, batch_count=4) as region:
            export = p.execute("Export region", pl_export(region["name"], limit=500))
            p.append_variable("Count", counts, export.returned["rows"])
        with p.if_("Nothing exported", fn.empty(counts)):
            p.fail("Stop", "no region is open", code="NoRegions")
        with p.else_():
            p.web("Report", alerts, body={"counts": counts, "run": adf.system.run_id})
    with p.on_failure() as error:
        p.web("Alert", alerts, body={"pipeline": adf.system.pipeline_name, "error": error})
    with p.finally_():
        p.web("Unlock", "https://api.example.com/lock", method="DELETE", retries=5)

    with p.switch("By mode", mode):
        with p.case("full"), p.parallel():
            p.webhook("Rebuild", "https://api.example.com/rebuild", body={"all": True})
            with p.sequence():
                p.wait("Let caches expire", timedelta(minutes=5))
                p.web("Warm caches", "https://api.example.com/warm")
        with p.default():
            p.web("Refresh", "https://api.example.com/refresh", inactive=True)


defaults = adf.Policy(timeout=timedelta(hours=2), retries=1, retry_interval=timedelta(minutes=1))
factory = adf.Factory("adf-control-flow", pl_all_regions, defaults=defaults)
