"""The structure of a pipeline: names, dependencies and nesting."""

from ..model.diagnostics import suggest
from ..model.nodes import as_list, as_object, as_text
from ..model.scan import BRANCH_KEYS, Activity, Place
from .subject import Subject, a, at

_LOOPS = ("ForEach", "Until")
_BRANCHES = ("IfCondition", "Switch")


def check(subject: Subject) -> None:
    earlier: dict[str, Activity] = {}
    out_of_order: dict[int, Activity] = {}
    for activity in subject.activities:
        if earlier.setdefault(activity.name.lower(), activity) is not activity and activity.name:
            message = f'two activities are named "{activity.name}"'
            note = "names ignore case, and are shared with the activities within loops and branches"
            subject.error("duplicate-name", message, at(activity, "name"), note)
        for edge in as_list(activity.node.get("dependsOn")):
            upstream = earlier.get(as_text(as_object(edge).get("activity")).lower())
            if not upstream or upstream is activity or upstream.branch is not activity.branch:
                out_of_order[id(activity.branch)] = activity
                _check_dependency(subject, activity, edge)
        if activity.parent:
            _check_nesting(subject, activity, activity.parent)
        if activity.type in BRANCH_KEYS:
            _check_container(subject, activity)
    # Where every activity waits only for earlier ones, there is no cycle.
    for activity in out_of_order.values():
        _check_cycles(subject, activity)


def _check_dependency(subject: Subject, activity: Activity, edge: object) -> None:
    name, siblings = as_text(as_object(edge).get("activity")), subject.branch_of(activity).nodes
    if not name or name.lower() in siblings:
        return
    notes = suggest(name, (as_text(node.get("name")) for node in siblings.values()))
    message = f'"{activity.name}" waits for "{name}", which does not exist'
    if name.lower() in subject.activity_named:
        message = f'"{activity.name}" waits for "{name}", which is not in the same loop or branch'
        notes = ("an activity can wait only for those beside it",)
    subject.error("unknown-dependency", message, Place(edge, "activity", activity), *notes)


def _check_cycles(subject: Subject, sibling: Activity) -> None:
    branch = subject.branch_of(sibling)
    stuck = branch.nodes.keys() - set(branch.order)
    path = [name for name in branch.nodes if name in stuck][:1]
    while path and path[-1] not in path[:-1]:
        path.append(next(e.upstream for e in branch.edges[path[-1]] if e.upstream in stuck))
    if path:
        cycle = [branch.nodes[name] for name in path[path.index(path[-1]) :]]
        names = " -> ".join(as_text(node.get("name")) for node in cycle)
        first = next(activity for activity in subject.activities if activity.node is cycle[0])
        subject.error(
            "dependency-cycle", f"these wait for each other: {names}", at(first, "dependsOn")
        )


def _check_nesting(subject: Subject, activity: Activity, parent: Activity) -> None:
    is_allowed = activity.type in _BRANCHES and parent.type in _LOOPS
    if activity.type in (*BRANCH_KEYS, "Validation") and not is_allowed:
        message = f"{a(activity.type)} cannot stand inside {a(parent.type)}"
        subject.error("illegal-nesting", message, at(activity), "move it to a child pipeline")
    if activity.type == "SetVariable" and not activity.type_properties.get("setSystemVariable"):
        loop = next((c for c in activity.containers() if _is_parallel_loop(c)), None)
        if loop:
            message = f'the iterations of "{loop.name}" run at once, and overwrite this variable'
            note = "make the loop sequential, append to an array, or use a child pipeline"
            subject.warn("variable-race", message, at(activity), note)


def _is_parallel_loop(activity: Activity) -> bool:
    properties = activity.type_properties
    is_serial = properties.get("isSequential") or properties.get("batchCount") == 1
    return activity.type == "ForEach" and not is_serial


def _check_container(subject: Subject, container: Activity) -> None:
    properties = container.type_properties
    if container.type in _LOOPS and properties.get("activities") == []:
        subject.error("empty-container", f'the loop "{container.name}" is empty', at(container))
    if container.type == "Switch" and not properties.get("cases"):
        subject.error(
            "empty-container", f'the switch "{container.name}" has no case', at(container)
        )
    values = []
    for case in map(as_object, as_list(properties.get("cases"))):
        if case.get("value") in values:
            message = "two cases of this switch have the same value"
            subject.error("duplicate-name", message, Place(case, None, container))
        values.append(case.get("value"))
