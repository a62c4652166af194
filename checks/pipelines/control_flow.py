"""Rules for the structure of a pipeline: its activities' names, dependencies and nesting."""

from ...model import digraph
from ...model.diagnostics import suggest
from ...model.view import Activity, Branch, Edge, Members
from ..subject import Subject, a


def check(subject: Subject) -> None:
    earlier: dict[str, Activity] = {}
    out_of_order: dict[Branch, None] = {}
    for activity in subject.activities:
        for edge in activity.edges:
            upstream = earlier.get(edge.upstream)
            if upstream is None or upstream.siblings is not activity.siblings:
                out_of_order[activity.siblings] = None
                _check_dependency(subject, activity, edge)
        if earlier.setdefault(activity.key, activity) is not activity and activity.name:
            message = f'two activities are named "{activity.name}"'
            note = "names ignore case, and are shared with the activities within loops and branches"
            subject.error("duplicate-name", message, activity.members.place("name"), note)
        if activity.parent:
            _check_nesting(subject, activity, activity.parent)
        if activity.description.branches:
            _check_container(subject, activity)
    # Where every activity waits only for earlier ones, there is no cycle.
    for branch in out_of_order:
        for cycle in digraph.cycles(branch.upstream):
            message = f"these wait for each other: {' -> '.join(step.name for step in cycle)}"
            subject.error("dependency-cycle", message, cycle[0].place("dependsOn"))


def _check_dependency(subject: Subject, activity: Activity, edge: Edge) -> None:
    if not edge.upstream or edge.upstream in activity.siblings.named:
        return
    place = Members(edge.node, activity).place("activity")
    waiting = f'"{activity.name}" waits for "{place.value}"'
    if edge.upstream in subject.view.activity_named:
        message = f"{waiting}, which is not in the same loop or branch"
        notes: tuple[str, ...] = ("an activity can wait only for those beside it",)
    else:
        message = f"{waiting}, which does not exist"
        notes = suggest(edge.upstream, (other.name for other in activity.siblings.activities))
    subject.error("unknown-dependency", message, place, *notes)


def _check_nesting(subject: Subject, activity: Activity, parent: Activity) -> None:
    is_container = bool(activity.description.branches)
    is_branch_in_loop = parent.description.is_loop and not activity.description.is_loop
    if (is_container and not is_branch_in_loop) or activity.type == "Validation":
        message = f"{a(activity.type)} cannot stand inside {a(parent.type)}"
        note = "move it to a child pipeline"
        subject.suspect("illegal-nesting", message, activity.place(), note, is_certain=is_container)


def _check_container(subject: Subject, container: Activity) -> None:
    if container.description.is_loop:
        if container.inner and not container.inner[0].nodes:
            message = f'the loop "{container.name}" is empty'
            subject.suspect("empty-container", message, container.place())
    elif container.type == "Switch":
        cases = container.type_properties.each("cases")
        if not cases:
            message = f'the switch "{container.name}" has no case'
            subject.suspect("empty-container", message, container.place())
        values = [case.value("value") for case in cases]
        for index, case in enumerate(cases):
            if values[index] in values[:index]:
                message = "two cases of this switch have the same value"
                subject.suspect("duplicate-name", message, case.place())
