"""`Edge`: a view's record of one `dependsOn` entry, with the statuses that satisfy it."""

from typing import NamedTuple

from ..nodes import JsonObject

SUCCEEDED, FAILED, SKIPPED = "Succeeded", "Failed", "Skipped"
STATUSES_OF_CONDITION = {
    "Succeeded": frozenset((SUCCEEDED,)),
    "Failed": frozenset((FAILED,)),
    "Skipped": frozenset((SKIPPED,)),
    "Completed": frozenset((SUCCEEDED, FAILED)),
}
_ON_SUCCESS = [SUCCEEDED]
_SUCCESS = STATUSES_OF_CONDITION[SUCCEEDED]


class Edge(NamedTuple):
    """What an activity waits for. It runs only if every one of its edges is met."""

    upstream: str
    """The `key` of the activity that is waited for."""
    statuses: frozenset[str]
    """The statuses that are waited for. Any of them will do."""
    node: JsonObject


def usual_edges(entries: object) -> list[Edge] | None:
    """A fast path: the edges if all wait for success and are spelt as in Studio, else None."""
    if not isinstance(entries, list):
        return None
    edges = []
    for entry in entries:
        if not isinstance(entry, dict) or entry.get("dependencyConditions") != _ON_SUCCESS:
            return None
        name = entry.get("activity")
        if type(name) is not str or len(entry) != 2:
            return None
        edges.append(Edge(name.lower(), _SUCCESS, entry))
    return edges
