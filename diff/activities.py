"""For `diff`: matching each activity of an old pipeline with its new version, even if renamed."""

from collections.abc import Iterator

from ..model.activity_types import BRANCH_NAMES
from ..model.branches import with_branches
from ..model.json_text import fingerprint
from ..model.kinds import Kind
from ..model.nodes import JsonObject
from ..model.view import Activity, View
from .pairing import renames_among


def activity_pairs(
    old: JsonObject, new: JsonObject
) -> Iterator[tuple[str, JsonObject | None, JsonObject | None]]:
    """Pair the activities of two pipelines in normal form: by name, or else by content.

    Each loses its nested activities, and gains `within` (its parent) and `after` (dependencies).
    """
    before, after = _by_key(old), _by_key(new)
    successors = renames_among(
        (activity for key, activity in before.items() if key not in after),
        (activity for key, activity in after.items() if key not in before),
        lambda activity: fingerprint(_content(activity) | {"name": None}),
    )
    successors |= {activity: after[key] for key, activity in before.items() if key in after}
    names = {activity.key: successor.name for activity, successor in successors.items()}
    predecessors = {successor: activity for activity, successor in successors.items()}
    for activity in after.values():
        earlier = predecessors.get(activity)
        old_side = _content(earlier) | _position(earlier, names, successors) if earlier else None
        yield activity.name, old_side, _content(activity) | _position(activity, {}, {})
    for activity in before.values():
        if activity not in successors:
            yield activity.name, _content(activity) | _position(activity, names, successors), None


def _by_key(pipeline: JsonObject) -> dict[str, Activity]:
    """A pipeline's activities by key. A duplicate's key gets a number."""
    found: dict[str, Activity] = {}
    for activity in View(Kind.PIPELINE, pipeline).activities:
        found[f"{activity.key} {len(found)}" if activity.key in found else activity.key] = activity
    return found


def _content(activity: Activity) -> JsonObject:
    node = dict(with_branches(activity.node, lambda _: None))
    node.pop("dependsOn", None)
    if activity.description.branches and isinstance(node.get("typeProperties"), dict):
        properties = {k: v for k, v in node["typeProperties"].items() if v is not None}
        cases = _cases(activity)
        node["typeProperties"] = properties | {"cases": cases} if cases else properties
    return node


def _cases(activity: Activity) -> list[object]:
    return [case.value("value") for case in activity.type_properties.each("cases")]


def _position(
    activity: Activity, names: dict[str, str], successors: dict[Activity, Activity]
) -> JsonObject:
    """An activity's parent and dependencies, under their new names so that a rename shows once."""
    place: JsonObject = {}
    if parent := activity.parent:
        branch, case = activity.siblings, activity.siblings.case
        if case is not None and parent in successors:
            before, after = _cases(parent), _cases(successors[parent])
            if len(before) == len(after) and case in before and case not in after:
                case = after[before.index(case)]
        label = BRANCH_NAMES.get(branch.key) if case is None else case
        within = names.get(parent.key, parent.name)
        place["within"] = [within] if label is None else [within, label]
    edges = []
    for edge in activity.members.each("dependsOn"):
        name = names.get(edge.text("activity").lower(), edge.value("activity"))
        edges.append([name, *edge.values("dependencyConditions")])
    if edges:
        place["after"] = sorted(edges, key=lambda edge: str(edge[0]).lower())
    return place
