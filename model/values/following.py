"""Walking through pipelines without running them, to find the values that each activity gets.

Lineage and cost use this. A pipeline is walked once for each set of arguments that matter.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..blueprint import Blueprint
from ..kinds import Kind
from ..resource import Resource
from ..view import Activity, Branch, Reference
from .arguments import bind, read_as
from .knowledge import Knowledge
from .relevance import Question, Relevant, relevance
from .unknowns import SomeOf, has_unknown, unknown
from .variables import NoSetter

# After this many distinct calls of a pipeline, later calls' arguments count as unknown.
MOST_CALLS = 5000
_NO_ACTIVITIES = Branch([], None, "")


@dataclass(eq=False)
class PipelineCall:
    """A pipeline with one set of the arguments that matter."""

    pipeline: Resource
    known: Knowledge
    relevant: Relevant
    _results: dict[Activity, Any] = field(default_factory=dict)
    """What each Set Variable and Filter gave."""

    def steps(self, branch: Branch, outer: Knowledge) -> Iterator[tuple[Activity, Knowledge]]:
        """A branch's relevant activities, in order, each with the values that it can read."""
        for activity in dict.fromkeys((*branch.order, *branch.activities)):
            if activity in self.relevant.activities:
                variable = partial(self._variable, activity)
                known = Knowledge(
                    outer.parameters, outer.system, outer.item, variable, self._output
                )
                if activity.type == "SetVariable":
                    self._results[activity] = known.value(activity.type_properties.value("value"))
                elif activity.type == "Filter":
                    self._results[activity] = _filtered(activity, known)
                yield activity, known

    def _variable(self, reader: Activity, name: str) -> Any:
        setter = self.relevant.assignments.deciding(name, reader)
        if isinstance(setter, Activity):
            return self._results.get(setter, unknown(name))
        declared = self.pipeline.view.variables.get(name)
        if setter is NoSetter.DEFAULT_HOLDS and declared and declared.has_default:
            return read_as(declared.default, declared.type)
        return unknown(name)

    def _output(self, name: str) -> Any:
        activity = self.pipeline.view.activity_named.get(name.lower())
        return {"value": self._results[activity]} if activity in self._results else unknown(name)


class PipelineCalls:
    """The distinct calls of pipelines. Arguments that cannot affect the analysis are ignored."""

    def __init__(self, blueprint: Blueprint, question: Question, roots: Sequence[Resource]) -> None:
        self._blueprint = blueprint
        self._relevant = relevance(blueprint, question, roots)
        self._calls: dict[tuple[Resource, str], PipelineCall] = {}
        self._unfollowed: list[PipelineCall] = []
        self.counts: Counter[Resource] = Counter()
        constants = Knowledge().value(bind(blueprint.factory.view.global_parameters, {}))
        name = blueprint.name or unknown("factory")
        self._outside = Knowledge(system={"globalParameters": constants, "DataFactory": name})

    def started_by(self, starter: Resource) -> list[PipelineCall]:
        """The calls that a trigger makes, or that of a pipeline which is started by hand."""
        if starter.kind is Kind.TRIGGER:
            made = [self.made_by(call, self._outside) for call in starter.view.references]
        else:
            made = [self._call(starter, {}, self._outside)]
        return list(filter(None, made))

    def made_by(self, reference: Reference | None, caller: Knowledge) -> PipelineCall | None:
        """The call that a reference makes. None if its pipeline is absent or cannot matter."""
        if reference is None or reference.kind is not Kind.PIPELINE:
            return None
        pipeline = self._blueprint.index.get(reference.key)
        return self._call(pipeline, reference.arguments, caller) if pipeline else None

    def _call(
        self, pipeline: Resource, arguments: dict[str, Any], caller: Knowledge
    ) -> PipelineCall | None:
        relevant = self._relevant[pipeline]
        if not relevant.activities:
            return None
        needed = relevant.parameters if self.counts[pipeline] < MOST_CALLS else ()
        known = caller.within(pipeline, arguments, needed)
        key = pipeline, repr(known.parameters)
        if key not in self._calls:
            known.system = {**known.system, "Pipeline": pipeline.name}
            self._calls[key] = PipelineCall(pipeline, known, relevant)
            self._unfollowed.append(self._calls[key])
            self.counts[pipeline] += 1
        return self._calls[key]

    def unfollowed(self) -> Iterator[PipelineCall]:
        """Each call that is not followed yet, once, including calls that are made meanwhile."""
        yield from self._unfollowed
        self._unfollowed = []


def items_of(loop: Activity, known: Knowledge) -> list[Any] | None:
    """The items of a ForEach or a Filter. None where only a run can tell."""
    items = known.value(loop.type_properties.value("items"))
    return items if isinstance(items, list) else None


def branch_taken(choice: Activity, known: Knowledge) -> Branch | None:
    """The branch of an If or a Switch that runs. None where only a run can tell."""
    if choice.type == "IfCondition":
        holds = read_as(known.value(choice.type_properties.value("expression")), "boolean")
        return branch_for(choice, holds) if isinstance(holds, bool) else None
    on = known.text(choice.type_properties, "on")
    return branch_for(choice, on) if choice.type == "Switch" and not has_unknown(on) else None


def branch_for(container: Activity, value: bool | str | None = None) -> Branch:
    """The branch that an If or a Switch takes for a value, or a loop's body. It may be empty."""
    if container.type == "IfCondition":
        found = (b for b in container.inner if (b.key == "ifTrueActivities") is value)
    elif any(str(case.value("value")) == value for case in container.type_properties.each("cases")):
        found = (b for b in container.inner if b.case is not None and str(b.case) == value)
    else:
        found = (b for b in container.inner if b.case is None)
    return next(found, _NO_ACTIVITIES)


def _filtered(activity: Activity, known: Knowledge) -> Any:
    items, condition = items_of(activity, known), activity.type_properties.value("condition")
    if items is None:
        return unknown(activity.name)
    verdicts = [replace(known, item=item).value(condition) for item in items]
    kept = [item for item, verdict in zip(items, verdicts, strict=True) if verdict is not False]
    is_sure = not isinstance(items, SomeOf) and all(isinstance(v, bool) for v in verdicts)
    return kept if is_sure else SomeOf(kept)
