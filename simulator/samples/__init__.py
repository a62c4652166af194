"""For `run --write-mocks`: making up outputs and arguments that let a pipeline run to its end.

`uses.py` finds what each expression requires of the values that it reads, such as a type.
`operands.py` and `model/values/origins.py` trace each requirement to an activity's output or an
argument. `needs.py` then makes up one value that meets all the requirements on it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from ...model.blueprint import Blueprint
from ...model.expressions.reads import Read, as_read
from ...model.expressions.tree import Call, Literal
from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ...model.resource import Resource
from ...model.value_types import OBJECT
from ...model.values import origins
from ...model.values.origins import NamedValue, ValuePath, Within, WrittenValue, origin_in
from ...model.view import Activity
from ..mocks import Mocks
from .needs import NOTHING, Need, Want
from .operands import operand_demands
from .uses import tree_of, wants_in

WantedOf: TypeAlias = tuple[WrittenValue, ValuePath, Want]
"""What is wanted at a path within a value."""

# A variable can be made from itself by way of another, and its path then grows without end.
_MAX_PATH = 12


class Samples:
    """Made-up values for a pipeline and all that it calls."""

    def __init__(self, factory: Blueprint, pipeline: Resource) -> None:
        self._reached = dict.fromkeys([pipeline, *factory.graph.all_dependencies([pipeline])])
        self._factory, self._pipeline = factory, pipeline
        self._origins_of = cache(lambda value: [*origins.origins_of(value, factory)])
        self._outputs: dict[tuple[Resource, Activity], Need] = defaultdict(Need)
        self._arguments, self._global_parameters = Need(), Need()
        self._seen: set[object] = set()
        wants = [pair for resource in self._reached for pair in wants_in(resource, factory)]
        # Where two uses want different values, the first wins: a loop must end, above all.
        for origin, want in sorted(wants, key=lambda pair: pair[1].rank):
            queue: list[WantedOf] = [(origin, (), want)]
            for demand in queue:
                queue += self._passed_back(*demand)

    def mocks(self, given: Mocks) -> dict[str, JsonObject]:
        """The entries that a mocks file lacks. A key names the pipeline only where it must."""
        pipelines = self._factory.of_kind(Kind.PIPELINE)
        uses = Counter(step.key for pipeline in pipelines for step in pipeline.view.activities)
        return {
            step.name if uses[step.key] == 1 else f"{pipeline.name}/{step.name}": _mock(step, need)
            for (pipeline, step), need in self._outputs.items()
            if not given.key_for(pipeline.name, step.name, step.type)
        }

    def arguments(self) -> JsonObject:
        """Arguments for the parameters that have no default, or one that would fail the run."""
        found = {}
        for parameter in self._pipeline.view.parameters:
            need = self._arguments.member(parameter.name)
            need.add((), Want(parameter.type or "any"))
            if not parameter.has_default or not need.is_met_by(parameter.default):
                found[parameter.name] = need.sample(parameter.name)
        return found

    def global_parameters(self) -> JsonObject:
        """Values for the global parameters that the source does not declare."""
        declared = self._factory.factory.view.global_parameters
        needs = self._global_parameters.members
        return {name: need.sample(name) for name, need in needs.items() if not declared.get(name)}

    def _passed_back(self, origin: WrittenValue, path: ValuePath, want: Want) -> Iterator[WantedOf]:
        """Pass a want on a value back to the operands and reads that the value is made from."""
        value, resource, activity = origin
        tree = tree_of(value)
        key = id(tree), resource, activity, path, want
        if isinstance(tree, Literal) or len(path) > _MAX_PATH or key in self._seen:
            return
        self._seen.add(key)
        for operand, inner, wanted in operand_demands(tree, path, want):
            yield WrittenValue(operand, resource, activity), inner, wanted
        if isinstance(tree, Call) and (read := as_read(tree)):
            yield from self._of_read(read, origin, path, want)

    def _of_read(
        self, read: Read, reader: WrittenValue, path: ValuePath, want: Want
    ) -> Iterator[WantedOf]:
        _, resource, activity = reader
        named, rest = origins.value_at(read, path, resource, self._factory)
        if named:
            if named.section == "globalparameters":
                self._global_parameters.add(path[1:], want)
            elif named.section == "parameters" and named.owner is self._pipeline:
                self._arguments.add((named.name, *rest), want)
            yield from self._of_named(named, rest, want)
        elif read.accessor == "item" and activity:
            for loop in (activity, *activity.containers()):
                if "items" in loop.description.steering:
                    yield origin_in(resource, loop, "items"), (Within.ITEM, *path), want
        elif read.accessor == "activity" and path and str(path[0]).lower() == "output":
            if source := resource.view.activity_named.get(str(read.name).lower()):
                yield from self._of_output(resource, source, path[1:], want)

    def _of_named(self, named: NamedValue, path: ValuePath, want: Want) -> Iterator[WantedOf]:
        for resource, place, _ in self._origins_of(named):
            activity = place.activity
            if named.section == "variables" and activity:
                origin = origin_in(resource, activity, "value")
                if activity.type == "AppendVariable":
                    yield from [(origin, path[1:], want)] if path else ()
                elif origin.value == want.value and not path:
                    yield from _leading_to(resource, activity, want.rank)
                else:
                    yield origin, path, want
            elif resource in self._reached and resource is not named.owner:
                yield WrittenValue(place.value, resource, activity), path, want

    def _of_output(
        self, pipeline: Resource, source: Activity, path: ValuePath, want: Want
    ) -> Iterator[WantedOf]:
        for origin, rest in origins.origins_of_output(source, path, pipeline, self._factory):
            yield origin, rest, want
        call = source.type_properties.reference("pipeline")
        if source.type == "Filter" and want.value == 0 and not path[1:]:
            yield origin_in(pipeline, source, "items"), (), Want("any", NOTHING, want.rank)
        elif not source.description.is_built_in and not (call and call.key in self._factory.index):
            self._outputs[pipeline, source].add(path, want)


def _leading_to(pipeline: Resource, activity: Activity, rank: int) -> Iterator[WantedOf]:
    """The condition under which an activity within a branch runs."""
    choice, branch = activity.parent, activity.siblings
    if choice and choice.type == "IfCondition":
        holds = Want("boolean", branch.key == "ifTrueActivities", rank)
        yield origin_in(pipeline, choice, "expression"), (), holds
    elif choice and isinstance(branch.case, str):
        yield origin_in(pipeline, choice, "on"), (), Want("string", branch.case, rank)


def _mock(activity: Activity, need: Need) -> JsonObject:
    if activity.type == "Lookup":
        row = need.member("firstRow") if activity.output.member("firstRow") else None
        if row:
            return {"rows": [] if row.chosen == NOTHING else [row.sample("row", OBJECT)]}
        return {"rows": need.member("value").sample("row", activity.output.member("value"))}
    return {"output": need.sample("output", activity.output)}
