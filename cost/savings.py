"""For `adfgen cost`: finds common kinds of waste, and what each remedy would save a month."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from ..model.blueprint import Blueprint
from ..model.expressions.reads import reads_in
from ..model.resource import Resource
from ..model.view import Activity
from .charges import Charge, WarmCompute
from .results import Saving, money

_SHORTEST_TIME_TO_LIVE = 5
_CLUSTER_START_HOURS = 139 / 3600
_WORTH_SAYING = 1.0


def savings_in(
    blueprint: Blueprint, charges: Mapping[Charge, float], warm: Iterable[WarmCompute]
) -> list[Saving]:
    """All savings, the largest first. `charges` must list a pipeline before those it calls."""
    found = [*_warm_nodes(warm)]
    runs: dict[Activity, float] = defaultdict(float)
    for charge, count in charges.items():
        runs[charge.activity] += count * charge.runs
    called_in: dict[Resource, Activity] = {}
    for activity, charge in {charge.activity: charge for charge in charges if charge.runs}.items():
        loops = (container for container in activity.containers() if container.description.is_loop)
        if loop := next(loops, called_in.get(charge.pipeline)):
            found += _in_loop(charge, loop, max(runs[activity] - runs[loop], 0))
            if child := blueprint.target(activity.type_properties.reference("pipeline")):
                called_in.setdefault(child, loop)
    return sorted(found, key=lambda saving: -saving.monthly)


def _warm_nodes(warm: Iterable[WarmCompute]) -> Iterator[Saving]:
    for compute in (compute for compute in warm if compute.meter.is_shared):
        meter = compute.meter
        now = compute.hours(meter.time_to_live) * meter.hour_price
        saved = now - compute.hours(_SHORTEST_TIME_TO_LIVE) * meter.hour_price
        if saved >= max(now / 2, _WORTH_SAYING):
            user = max(compute.users, key=compute.users.__getitem__)
            message = (
                f'"{user.name}" keeps the managed network\'s runtime "{meter.runtime}" '
                f"warm for {meter.time_to_live:g} minutes each time, for {money(now)} a month. "
                f"A time to live of {_SHORTEST_TIME_TO_LIVE} minutes saves {money(saved)}"
            )
            yield Saving(message, saved)


def _in_loop(charge: Charge, loop: Activity, extra_runs: float) -> Iterator[Saving]:
    """The saving for a looped data flow or small copy. `extra_runs`: those after a loop's first."""
    meter = charge.meter
    is_smallest = 0 < charge.hours * 60 / meter.units <= 1 + charge.queue_minutes
    if meter.kind == "data-flow" and not meter.time_to_live:
        each = min(_CLUSTER_START_HOURS * meter.units, charge.hours) * meter.hour_price
        trap = f'starts a cluster for each item of "{loop.name}"'
        way_out = "A sequential loop on a runtime with a time to live"
    elif meter.kind == "copy" and is_smallest and _lists_files(loop):
        each = charge.dollars
        trap = f'bills a whole minute for each file of "{loop.name}"'
        way_out = "One copy with a wildcard"
    else:
        return
    saved = money(each * (extra_runs or 1000)) + (" a month" if extra_runs else " in 1,000 items")
    yield Saving(f'"{charge.name}" {trap}. {way_out} saves up to {saved}', each * extra_runs)


def _lists_files(loop: Activity) -> bool:
    reads = reads_in(loop.type_properties.expression("items") or "")
    return any(str(step).lower() == "childitems" for read in reads for step in read.path)
