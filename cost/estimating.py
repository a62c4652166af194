"""For `adfgen cost`: multiplies each trigger's firings by the cost of a run, to price a month."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from operator import attrgetter

from ..model.blueprint import Blueprint
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.values.following import PipelineCall
from .charges import Charge, WarmCompute
from .copies import assumed_changes, set_usual_run
from .firings import Firings, evenly, has_ended, scheduled
from .meters import Meter, Meters
from .results import Assumption, Cost, Estimate, MeterCost, PipelineCost
from .savings import savings_in
from .tallies import Tallies, Tally
from .timeline import MONTH_MINUTES, at_each
from .usage import Usage

_DOLLARS = attrgetter("monthly")


def estimate_month(
    blueprint: Blueprint, usage: Usage, meters: Meters, now: datetime | None
) -> Estimate:
    """Price a month of a resolved blueprint. Without `now`, no trigger counts as ended."""
    starts = dict(_starts(blueprint, usage, now))
    if copies := [copy for copy in blueprint.copies if copy.tables]:
        # What a copy does in a run depends on how often it is called, and for which tables.
        counts = _count(Tallies(blueprint, [*starts], usage, meters), starts)[0].counts
        calls = {c: count for c, count in counts.items() if isinstance(c, PipelineCall)}
        for copy in copies:
            set_usual_run(copy, calls, blueprint, usage)
    month, runs = _count(Tallies(blueprint, [*starts], usage, meters), starts)
    charges = {c: count for c, count in month.counts.items() if isinstance(c, Charge) and count}
    warm = [
        WarmCompute(meter, clusters, users)
        for meter, clusters in month.busy.items()
        if (users := {charge: count for charge, count in charges.items() if charge.meter == meter})
    ]
    bill = _Bill(meters, {a: adds for a, adds in month.counts.items() if isinstance(a, Assumption)})
    bill.add_triggers(blueprint, starts)
    bill.add_charges(charges)
    for compute in warm:
        bill.add_warm_compute(compute)
    bill.add_ssis(blueprint, usage)
    return Estimate(
        blueprint.environments[0],
        meters.price_origin,
        pipelines=sorted(bill.pipelines(runs), key=_DOLLARS, reverse=True),
        meters=sorted(bill.meters.values(), key=_DOLLARS, reverse=True),
        firings=bill.firings,
        idle_triggers=[t.name for t in blueprint.of_kind(Kind.TRIGGER) if t not in starts],
        assumptions=dict.fromkeys(assumed_changes(usage, blueprint, runs), 0.0)
        | dict(sorted(bill.assumed.items(), key=lambda item: -item[1])),
        savings=savings_in(blueprint, charges, warm),
    )


def _starts(
    blueprint: Blueprint, usage: Usage, now: datetime | None
) -> Iterator[tuple[Resource, Firings]]:
    """Each trigger that fires, and each pipeline that is started from outside."""
    for trigger in blueprint.of_kind(Kind.TRIGGER):
        given = usage.of(trigger.name)
        if not given.get("started", trigger.view.is_started and not has_ended(trigger, now)):
            continue
        if "firings" in given:
            yield trigger, evenly(given["firings"])
        else:
            yield trigger, scheduled(trigger) or evenly(1)._replace(is_assumed=True)
    for pipeline in blueprint.of_kind(Kind.PIPELINE):
        if runs := usage.of(pipeline.name).get("runs"):
            yield pipeline, evenly(runs)


def _count(tallies: Tallies, starts: Mapping[Resource, Firings]) -> tuple[Tally, dict[str, float]]:
    """The tally of a whole month, and the runs of each pipeline in it."""
    month = Tally()
    for starter, firings in starts.items():
        for call in tallies.calls.started_by(starter):
            run = tallies.of(call)
            busy = {m: [at_each(firings.times, t) for t in own] for m, own in run.busy.items()}
            month.add(Tally({call: firings.a_month}, busy=busy))
            if firings.is_assumed:
                month.counts[Assumption(starter.name, "firings", 1)] += run.dollars
    runs: dict[str, float] = defaultdict(float)
    # Callers come first, so each call's count is whole before it is used.
    for call, run in reversed(tallies.done.items()):
        if count := month.counts[call]:
            runs[call.pipeline.name] += count
            month.add(replace(run, busy={}), times=count)
    return month, runs


class _Bill:
    """Adds up dollars twice: by pipeline and activity, and by runtime and meter."""

    def __init__(self, meters: Meters, assumed: dict[Assumption, float]) -> None:
        self._control, self.assumed = meters.control, assumed
        self.firings: dict[str, float] = {}
        self._activities: dict[str, dict[str, Cost]] = defaultdict(dict)
        self.meters: dict[tuple[str, str], MeterCost] = {}

    def pipelines(self, runs: Mapping[str, float]) -> Iterable[PipelineCost]:
        for name, own in self._activities.items():
            costs = sorted(own.values(), key=_DOLLARS, reverse=True)
            dollars, activity_runs = sum(map(_DOLLARS, costs)), sum(c.activity_runs for c in costs)
            yield PipelineCost(name, dollars, activity_runs, runs.get(name, 0), costs)

    def add_triggers(self, blueprint: Blueprint, starts: Mapping[Resource, Firings]) -> None:
        """A firing is billed as one activity run. It counts for the trigger's first pipeline."""
        for trigger, firings in starts.items():
            started = [call for call in trigger.view.references if call.kind is Kind.PIPELINE]
            if started and trigger.kind is Kind.TRIGGER:
                pipeline = blueprint.target(started[0]) or started[0]
                count = self.firings[trigger.name] = firings.a_month
                self._add(pipeline.name, f"trigger {trigger.name}", self._control, count, 0)

    def add_charges(self, charges: Mapping[Charge, float]) -> None:
        for charge, count in charges.items():
            runs, hours = count * charge.runs, count * charge.hours
            self._add(charge.pipeline.name, charge.activity.name, charge.meter, runs, hours)

    def add_warm_compute(self, compute: WarmCompute) -> None:
        """The activities that keep compute warm share its hours, by their number of runs."""
        meter, runs = compute.meter, sum(compute.users.values())
        hours = compute.hours(meter.time_to_live)
        # However long the activities take, the compute costs at most a whole month of uptime.
        most = (MONTH_MINUTES / 60 * meter.units - hours) * meter.hour_price
        for charge, count in compute.users.items():
            share = hours * count / runs
            self._add(charge.pipeline.name, charge.activity.name, meter, 0, share, ", kept warm")
            minutes = Assumption(charge.name, "minutes", charge.least_minutes)
            if meter.is_shared and minutes in self.assumed:
                self.assumed[minutes] = min(self.assumed[minutes], most)

    def add_ssis(self, blueprint: Blueprint, usage: Usage) -> None:
        """An SSIS runtime bills while it is started, at a price that depends on its nodes."""
        for runtime in blueprint.of_kind(Kind.INTEGRATION_RUNTIME):
            if "ssisProperties" not in runtime.view.type_properties:
                continue
            given = usage.of(runtime.name)
            if missing := [key for key in ("hours", "hourly_price") if key not in given]:
                self.assumed |= {Assumption(runtime.name, key, 0): 0 for key in missing}
            else:
                self._meter(runtime.name, "SSIS", "hours", given["hours"], given["hourly_price"])

    def _add(
        self, pipeline: str, activity: str, meter: Meter, runs: float, hours: float, why: str = ""
    ) -> None:
        cost = self._activities[pipeline].setdefault(activity, Cost(activity))
        cost.activity_runs += runs
        cost.monthly += self._meter(meter.runtime, "activity runs", "runs", runs, meter.run_price)
        title = meter.title + why
        cost.monthly += self._meter(meter.runtime, title, meter.unit, hours, meter.hour_price)

    def _meter(self, runtime: str, title: str, unit: str, quantity: float, price: float) -> float:
        """Add to one meter's line, and give the dollars."""
        if quantity:
            line = self.meters.setdefault((runtime, title), MeterCost(runtime, title, unit))
            line.quantity += quantity
            line.monthly += quantity * price
        return quantity * price
