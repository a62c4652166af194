"""For `adfgen cost`: counts what one pipeline run is billed for, if every activity succeeds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any

from ..model.blueprint import Blueprint
from ..model.resource import Resource
from ..model.values.following import PipelineCall, PipelineCalls, branch_for, branch_taken, items_of
from ..model.values.knowledge import Knowledge
from ..model.values.unknowns import SomeOf, unknown
from ..model.view import FAILED, SKIPPED, SUCCEEDED, Activity, Branch
from .charges import Charge
from .copies import CHOOSING_PARAMETERS
from .meters import Meter, Meters, number_in
from .results import Assumption
from .timeline import Timeline, busy_for, delayed, repeated, stacked, ticks_of
from .usage import Usage, branches_of, entry_name

# The most data flows that a runtime works on at once.
_MOST_CLUSTERS = 50
_PRICED_KEYS = ("dataIntegrationUnits", "compute", "waitTimeInSeconds")


@dataclass
class Tally:
    """What an activity, a branch, a run or a whole month uses."""

    counts: dict[Charge | PipelineCall | Assumption, float] = field(
        default_factory=lambda: defaultdict(float)
    )
    """The number of each charge and call. For an assumption, the cost of one more unit."""
    dollars: float = 0
    """The cost with its child pipelines, and without the time that compute stays warm."""
    ticks: int = 0
    """How long it takes."""
    busy: dict[Meter, list[Timeline]] = field(default_factory=dict)
    """When each cluster, or each set of shared nodes, with a time to live is at work."""
    fails: bool = False

    def add(self, other: "Tally", start: int = 0, times: float = 1) -> None:
        for counted, count in other.counts.items():
            self.counts[counted] += count * times
        for meter, clusters in other.busy.items():
            # A cluster runs one data flow at a time, so flows that overlap keep several warm.
            most = 1 if meter.is_shared else _MOST_CLUSTERS
            for timeline in clusters:
                layers = stacked(self.busy.get(meter, []), delayed(timeline, start))
                self.busy[meter] = layers[:most]
        self.dollars += other.dollars * times
        self.ticks = max(self.ticks, start + other.ticks)

    def charge(self, charge: Charge) -> None:
        self.counts[charge] += 1
        self.dollars += charge.dollars


class Tallies:
    """The tally of each call of a pipeline, worked out once."""

    def __init__(
        self, blueprint: Blueprint, starters: list[Resource], usage: Usage, meters: Meters
    ) -> None:
        self._usage, self._meters = usage, meters
        self._copies = {copy.name for copy in blueprint.copies}
        self.calls = PipelineCalls(blueprint, self._priced_values, starters)
        self.done: dict[PipelineCall, Tally] = {}
        """The finished tallies, with each call after the calls that it makes."""

    def of(self, first: PipelineCall) -> Tally:
        """A call's tally. It keeps its own stack, since a chain of calls can be of any length."""
        stack, begun = [first], set()
        while stack:
            # The call in hand, and those of its children that turn out not to be done.
            call = self._call = stack[-1]
            self._missing: list[PipelineCall] = []
            if call not in self.done:
                begun.add(call)
                tally = self._branch(call.pipeline.view.branch, call.known)
                if children := [child for child in self._missing if child not in begun]:
                    stack += children
                    continue
                self.done[call] = tally
            stack.pop()
        return self.done[first]

    def _branch(self, branch: Branch, outer: Knowledge) -> Tally:
        tally = Tally()
        knowledge = dict(self._call.steps(branch, outer))
        statuses, ends = dict[Activity, str](), dict[Activity, int]()
        for activity in branch.order:
            ends[activity] = max((ends[other] for other in branch.upstream[activity]), default=0)
            if not branch.may_run(activity, statuses):
                statuses[activity] = SKIPPED
            elif activity.is_off:
                statuses[activity] = activity.members.text("onInactiveMarkAs") or SUCCEEDED
            else:
                own = self._activity(activity, knowledge[activity])
                tally.add(own, ends[activity])
                ends[activity] += own.ticks
                statuses[activity] = FAILED if own.fails else SUCCEEDED
        tally.fails = bool(branch.failures(statuses))
        return tally

    def _activity(self, activity: Activity, known: Knowledge) -> Tally:
        charge = Charge(self._call.pipeline, activity, self._meters.of(activity, known))
        given = self._usage.of(charge.name)
        if charge.meter.kind != "control":
            return self._metered(charge.timed(given), given)
        tally = Tally(fails=activity.type == "Fail")
        if activity.description.is_loop:
            tally = self._loop(activity, known, given.get("items"))
        elif activity.description.branches:
            tally = self._choice(activity, known, given.get("branches"))
        elif activity.type == "Wait":
            seconds = number_in(activity.type_properties, "waitTimeInSeconds", known) or 0
            tally.ticks = ticks_of(seconds / 60)
        elif child := self.calls.made_by(activity.type_properties.reference("pipeline"), known):
            tally = self._child(child, activity.waits_for_child)
        tally.charge(charge)
        return tally

    def _metered(self, charge: Charge, given: Mapping[str, Any]) -> Tally:
        tally, meter = Tally(ticks=ticks_of(charge.minutes)), charge.meter
        tally.charge(charge)
        if meter.kind == "data-flow" and (other := self._meters.of_extraction(charge.activity)):
            hours = ceil(charge.minutes) / 60
            tally.charge(charge._replace(meter=other, hours=hours, runs=0))
        if "minutes" not in given and "billed_minutes" not in given:
            assumed = Assumption(charge.name, "minutes", charge.least_minutes)
            tally.counts[assumed] = meter.units * meter.hour_price / 60
        if meter.time_to_live:
            tally.busy[meter] = [busy_for(tally.ticks)]
        return tally

    def _child(self, child: PipelineCall, waits: bool) -> Tally:
        if (inner := self.done.get(child)) is None:
            self._missing.append(child)
            return Tally()
        tally = Tally(fails=waits and inner.fails)
        tally.add(replace(inner, counts={child: 1}, ticks=inner.ticks if waits else 0))
        return tally

    def _loop(self, loop: Activity, known: Knowledge, count: float | None) -> Tally:
        tally, body = Tally(), branch_for(loop)
        items = items_of(loop, known) if loop.type == "ForEach" and count is None else None
        if items is not None and not isinstance(items, SomeOf):
            # The service deals the items out to its queues beforehand.
            queue_ends = [0] * loop.width
            for index, item in enumerate(items):
                one = self._branch(body, replace(known, item=item))
                tally.add(one, queue_ends[index % loop.width])
                queue_ends[index % loop.width] += one.ticks
                tally.fails |= one.fails
            return tally
        if loop.type == "ForEach":
            known = replace(known, item=unknown("item"))
        one = self._branch(body, known)
        if count is None:
            count, name = 1, entry_name(self._call.pipeline, loop)
            tally.counts[Assumption(name, "items", count)] += one.dollars
        if waves := ceil(count / loop.width):
            busy = {
                meter: [repeated(timeline, one.ticks, waves) for timeline in clusters]
                * min(ceil(count), loop.width)
                for meter, clusters in one.busy.items()
            }
            tally.add(replace(one, busy=busy, ticks=one.ticks * waves), times=count)
            tally.fails = one.fails
        return tally

    def _choice(
        self, choice: Activity, known: Knowledge, shares: Mapping[str, float] | None
    ) -> Tally:
        if shares is None and (taken := branch_taken(choice, known)):
            return self._branch(taken, known)
        ways = {name: self._branch(way, known) for name, way in branches_of(choice).items()}
        tally = Tally()
        if shares is None:
            possible = [name for name in ways if not ways[name].fails] or [*ways]
            cheapest, *dearer = sorted(possible, key=lambda name: ways[name].dollars)
            shares = {cheapest: 1}
            if dearer:
                assumed = Assumption(entry_name(self._call.pipeline, choice), "branches", cheapest)
                tally.counts[assumed] += ways[dearer[-1]].dollars - ways[cheapest].dollars
        *named, fallback = ways
        weights = {name: shares.get(name, 0) for name in named}
        weights[fallback] = shares.get(fallback, max(1 - sum(weights.values()), 0))
        for name, weight in weights.items():
            if weight:
                tally.add(ways[name], times=weight)
        tally.fails = ways[max(ways, key=weights.__getitem__)].fails
        return tally

    def _priced_values(self, pipeline: Resource, activity: Activity) -> Iterable[object]:
        """The values of an activity that can change what it costs."""
        if pipeline.name in self._copies:
            return (f"@pipeline().parameters.{name}" for name in CHOOSING_PARAMETERS)
        keys = (*activity.description.steering, *_PRICED_KEYS)
        values = map(activity.type_properties.value, keys)
        return () if activity.type in ("Filter", "Until") else values
