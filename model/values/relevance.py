"""Finding the activities and parameters that can affect lineage or cost, to skip the rest.

For example, a logging pipeline may get thousands of different messages, yet always write one table.
Ignoring its message parameter lets lineage analyse it once, and not once for each call.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ..blueprint import Blueprint
from ..expressions.parser import is_expression
from ..expressions.reads import Read, reads_in
from ..kinds import Kind
from ..resource import Resource
from ..view import Activity, Reference
from .variables import Assignments

Question: TypeAlias = Callable[[Resource, Activity], Iterable[object] | None]
"""Gives the JSON values that a caller will evaluate in an activity, or None to skip it."""


@dataclass
class Relevant:
    """The activities and parameters of one pipeline that matter to a question."""

    assignments: Assignments
    activities: set[Activity] = field(default_factory=set)
    parameters: set[str] = field(default_factory=set)
    """The names of the parameters that matter, in lower case."""


def relevance(
    blueprint: Blueprint, question: Question, roots: Sequence[Resource]
) -> dict[Resource, Relevant]:
    """What matters in each pipeline that the roots reach. Called pipelines come first."""
    found: dict[Resource, Relevant] = {}
    reached = dict.fromkeys((*roots, *blueprint.graph.all_dependencies(roots)))
    pipelines = (resource for resource in reached if resource.kind is Kind.PIPELINE)
    for pipeline in blueprint.graph.in_deployment_order(pipelines):
        relevant = Relevant(Assignments(pipeline.view))
        for activity in (a for a in pipeline.view.activities if a.is_active):
            if (values := question(pipeline, activity)) is not None:
                _include(activity, values, pipeline, relevant)
            call = activity.type_properties.reference("pipeline")
            if call and (child := blueprint.index.get(call.key)):
                # Only a child on a cycle has no entry yet.
                if child not in found or found[child].activities:
                    _include(activity, _needed(call, found.get(child)), pipeline, relevant)
        found[pipeline] = relevant
    return found


def _needed(call: Reference, child: Relevant | None) -> list[object]:
    return [
        v for name, v in call.arguments.items() if not child or name.lower() in child.parameters
    ]


def _include(first: Activity, values: Iterable[object], pipeline: Resource, into: Relevant) -> None:
    """Add an activity, with its containers and whatever its values are made from."""
    queue, seen = [(first, list(values))], set()
    for activity, evaluated in queue:
        if activity not in into.activities and (parent := activity.parent):
            deciding = [] if parent.description.is_loop else _steering(parent)
            queue.append((parent, deciding))
        into.activities.add(activity)
        for read in _reads(evaluated):
            if read.accessor == "pipeline":
                into.parameters.update(_parameters(read, pipeline))
            for origin in _origins(read, activity, pipeline, into.assignments):
                if origin not in seen:
                    seen.add(origin)
                    queue.append(
                        (origin, [origin.type_properties.value("value"), *_steering(origin)])
                    )


def _steering(activity: Activity) -> list[object]:
    return [activity.type_properties.value(key) for key in activity.description.steering]


def _parameters(read: Read, pipeline: Resource) -> Iterable[str]:
    section, name = (*read.path, None, None)[:2]
    if section is not None and section.lower() != "parameters":
        return ()
    return map(str.lower, [name] if section and name else pipeline.view.parameters.names)


def _origins(
    read: Read, reader: Activity, pipeline: Resource, assignments: Assignments
) -> Iterator[Activity]:
    """The Set Variable, Filter or ForEach whose value a read takes."""
    found: object = None
    if read.accessor == "variables" and read.name:
        found = assignments.deciding(read.name, reader)
    elif read.accessor == "activity" and read.name:
        found = pipeline.view.activity_named.get(read.name.lower())
    elif read.accessor == "item":
        found = next((loop for loop in reader.containers() if loop.type == "ForEach"), None)
    if isinstance(found, Activity) and found.type in ("SetVariable", "Filter", "ForEach"):
        yield found


def _reads(value: object) -> Iterator[Read]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _reads(child)
    elif isinstance(value, str) and is_expression(value):
        yield from reads_in(value)
