"""For `adfgen cost`: estimates how often a metadata-driven copy's loops run, from its tables."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from ..model.blueprint import Blueprint
from ..model.copies import Look, MetadataCopy, in_pages, probed_sources
from ..model.kinds import Kind
from ..model.values.following import PipelineCall
from ..model.values.unknowns import has_unknown
from ..model.view import Activity
from .results import Assumption
from .usage import Usage, entry_name

CHOOSING_PARAMETERS = ("group", "table", "source")
_ALL_CHANGED = 1
_FOLDERS_A_MONTH = {"Hour": 720, "Day": 30, "Month": 1, "": 0}


def assumed_changes(
    usage: Usage, blueprint: Blueprint, run: Container[str]
) -> Iterator[Assumption]:
    """For each copy named in `run` whose usage is not given, assume that all tables change."""
    for copy in blueprint.copies:
        is_incremental = any(table.mode != "full" for table in copy.tables or ())
        if is_incremental and copy.name in run and "changed" not in usage.of(copy.name):
            yield Assumption(copy.name, "changed", _ALL_CHANGED)


def loop_items(copy: MetadataCopy, changed: float, runs: float, **choice: str) -> dict[str, float]:
    """The items of each loop in a run, over all its passes, keyed by "PIPELINE/ACTIVITY".

    `changed` is the share of incremental tables with new rows, and of feeds with a new file.
    The copy has `runs` runs a month, and each looks into the dated folders since the one before.
    """
    pages = in_pages(route for route in copy.routes() if route.is_chosen(**choice))
    routes = [route for page in pages for route in page]
    loads = sum(1 if route.table.mode == "full" else changed for route in routes)
    appends = changed * sum(route.appends for route in routes)

    def probes(look: Look) -> int:
        return sum(len(probed_sources(page, look)) for page in pages)

    items = {
        "run/Each page": len(pages),
        "probe/Each bounds query": probes("Bounds"),
        "probe/Each closer query": changed * probes("Closer"),
        "append/Each recount query": changed * probes("Recount"),
        "page/Each earlier folder": appends * _FOLDERS_A_MONTH[copy.sink.unit_of_folders] / runs,
        "copy/Each table": loads - appends,
        "append/Each table": appends,
        "page/Each feed": len(routes),
        "feed/Each file": loads,
        "handoff/Each handoff": loads if copy.hands_off_each_table else min(loads, 1),
    }
    return {f"{copy.name}_{loop}": count for loop, count in items.items()}


def set_usual_run(
    copy: MetadataCopy, calls: Mapping[PipelineCall, float], blueprint: Blueprint, usage: Usage
) -> None:
    """Fill in the usage of a copy's loops and Ifs, for a run in which no step fails."""
    changed = usage.of(copy.name).get("changed", _ALL_CHANGED)
    totals, runs = defaultdict[str, float](float), defaultdict[str, float](float)
    for call, count in calls.items():
        if call.pipeline.name == copy.name and count:
            given = {name: call.known.parameters.get(name) for name in CHOOSING_PARAMETERS}
            choice = {name: str(v) for name, v in given.items() if v and not has_unknown(v)}
            runs[copy.name] += count
            for loop, items in loop_items(copy, changed, count, **choice).items():
                totals[loop] += items * count
    # How often the inside of each container runs. None stands for the pipeline itself.
    passes: dict[Activity | None, float] = {}
    own = (blueprint.require(Kind.PIPELINE, name) for name in copy.pipelines)
    for pipeline in blueprint.graph.in_deployment_order(own)[::-1]:
        passes[None] = runs[pipeline.name]
        for activity in pipeline.view.activities:
            name = entry_name(pipeline, activity)
            count = passes[activity.parent] if activity.siblings.key != "ifTrueActivities" else 0
            passes[activity] = totals[name] if activity.description.is_loop else count
            if activity.description.is_loop:
                usage.set_defaults(name, {"items": count and passes[activity] / count})
            elif activity.type == "IfCondition":
                usage.set_defaults(name, {"branches": {"false": 1}})
            elif child := activity.type_properties.reference("pipeline"):
                runs[child.name] += count
