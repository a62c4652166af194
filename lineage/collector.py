"""For lineage: follows each pipeline with its arguments, to list what activities read and write."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from ..model.blueprint import Blueprint
from ..model.kinds import Key, Kind
from ..model.resource import Resource
from ..model.values.following import PipelineCall, PipelineCalls, branch_taken, items_of
from ..model.values.knowledge import Knowledge
from ..model.values.unknowns import unknown
from ..model.view import Activity, Branch
from .activities import may_write, movements_of, naming_values, touches_data
from .assets import Asset
from .connections import Connections
from .copies import copy_movements
from .movements import Movement
from .tracer import ActivityTracer

# Past so many items of one loop, the rest count as unknown.
MOST_ITEMS = 2000


class MovementCollector:
    def __init__(self, blueprint: Blueprint, only_writes: bool = False) -> None:
        """The blueprint is resolved. `only_writes` leaves out the activities that cannot write."""
        self._only_writes = only_writes
        self._copies = {copy.name: copy for copy in blueprint.copies}
        self._parts_of_copies = {name for copy in blueprint.copies for name in copy.pipelines}
        self.connections = Connections(blueprint)
        self._assets: dict[Asset, Asset] = {}
        self._calls = calls = PipelineCalls(blueprint, self._naming_values, blueprint.resources)
        self.movements: dict[Hashable, Movement] = {}
        """Each distinct movement, keyed by its activity, action and assets."""
        self.beneath: dict[Hashable, dict[Hashable, None]] = defaultdict(dict)
        """The calls of each trigger and pipeline, and the calls and movements of each call."""
        self.through: dict[Key, dict[Movement, None]] = defaultdict(dict)
        """The movements that go through each dataset, linked service, data flow and pipeline."""
        for trigger in blueprint.of_kind(Kind.TRIGGER):
            self.beneath[trigger] = dict.fromkeys(calls.started_by(trigger))
        self._follow(by_hand=[])
        # Callers go first. Whatever they do not reach can still be started by hand.
        for pipeline in blueprint.graph.in_deployment_order(blueprint.of_kind(Kind.PIPELINE))[::-1]:
            if not calls.counts[pipeline]:
                self._follow(by_hand=calls.started_by(pipeline))

    def _naming_values(self, pipeline: Resource, activity: Activity) -> Iterable[object] | None:
        if not self._is_traced(pipeline, activity):
            return () if pipeline.name in self._copies else None
        return naming_values(activity)

    def _is_traced(self, pipeline: Resource, activity: Activity) -> bool:
        # A copy's table list says what its own activities do.
        if pipeline.name in self._parts_of_copies and not activity.type.startswith("Databricks"):
            return False
        return may_write(activity) if self._only_writes else touches_data(activity)

    def _follow(self, by_hand: list[PipelineCall]) -> None:
        for call in self._calls.unfollowed():
            pipeline = call.pipeline
            self.beneath[pipeline][call] = None
            if copy := self._copies.get(pipeline.name):
                tracer = ActivityTracer(self.connections, call.known, copy.name, "the table list")
                self._record(call, list(copy_movements(copy, tracer)), tracer)
            self._branch(call, pipeline.view.branch, call.known, call in by_hand)

    def _branch(self, call: PipelineCall, branch: Branch, outer: Knowledge, by_hand: bool) -> None:
        for activity, known in call.steps(branch, outer):
            called = activity.type_properties.reference("pipeline")
            if activity.inner:
                for inner, within in _branches_entered(activity, known, by_hand):
                    self._branch(call, inner, within, by_hand)
            elif child := self._calls.made_by(called, known):
                self.beneath[call][child] = None
            elif self._is_traced(call.pipeline, activity):
                tracer = ActivityTracer(self.connections, known, call.pipeline.name, activity.name)
                self._record(call, list(movements_of(activity, tracer)), tracer)

    def _record(self, call: PipelineCall, found: list[Movement], tracer: ActivityTracer) -> None:
        for new in found:
            action = new.verb, new.through, new.variant, new.deepest
            identity = tracer.owner, action, new.reads, new.writes
            if (movement := self.movements.get(identity)) is None:
                # One object for each asset gives it one spelling, and makes comparing it quick.
                reads = tuple([self._assets.setdefault(asset, asset) for asset in new.reads])
                writes = tuple([self._assets.setdefault(asset, asset) for asset in new.writes])
                movement = self.movements[identity] = replace(new, reads=reads, writes=writes)
            self.beneath[call][movement] = None
            for key in (*tracer.resources, call.pipeline.key):
                self.through[key][movement] = None


def _branches_entered(
    container: Activity, known: Knowledge, by_hand: bool
) -> Iterator[tuple[Branch, Knowledge]]:
    """Each branch that may run, with what is known in it. A loop's comes once for each item."""
    if container.type == "ForEach":
        # An empty list is taken for a default that each run replaces, so its item is unknown.
        items = items_of(container, known) or [unknown("item")]
        for item in [*items[:MOST_ITEMS], unknown("item")] if items[MOST_ITEMS:] else items:
            yield from ((branch, replace(known, item=item)) for branch in container.inner)
    else:
        # Whoever starts a pipeline by hand may pass other values than its defaults.
        taken = None if by_hand else branch_taken(container, known)
        yield from ((branch, known) for branch in ([taken] if taken else container.inner))
