"""How the statuses of activities decide what runs next, and how a run ends."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .nodes import JsonObject, as_list, as_text

SUCCEEDED, FAILED, SKIPPED = "Succeeded", "Failed", "Skipped"
_STATUSES_OF_CONDITION = {
    "succeeded": (SUCCEEDED,),
    "failed": (FAILED,),
    "skipped": (SKIPPED,),
    "completed": (SUCCEEDED, FAILED),
}


class Edge(NamedTuple):
    upstream: str
    """The name in lower case, since names ignore case."""
    statuses: frozenset[str]
    """Any of them lets the activity run."""


def name_key(activity: JsonObject) -> str:
    return as_text(activity.get("name")).lower()


def edges_of(activity: JsonObject) -> list[Edge]:
    """An activity runs only if every one of its edges is met."""
    return [
        Edge(
            as_text(entry.get("activity")).lower(),
            frozenset(
                status
                for condition in as_list(entry.get("dependencyConditions")) or [SUCCEEDED]
                for status in _STATUSES_OF_CONDITION.get(as_text(condition).lower(), ())
            ),
        )
        for entry in as_list(activity.get("dependsOn"))
        if isinstance(entry, dict)
    ]


class Branch:
    """One list of sibling activities. Edges to anything outside it are left out."""

    def __init__(self, activities: Sequence[object]) -> None:
        self.nodes = {name_key(node): node for node in activities if isinstance(node, dict)}
        self.edges = {
            name: [edge for edge in edges_of(node) if edge.upstream in self.nodes]
            for name, node in self.nodes.items()
        }
        self.followers: dict[str, list[str]] = {name: [] for name in self.nodes}
        for name, edges in self.edges.items():
            for edge in edges:
                self.followers[edge.upstream].append(name)
        waiting = {name: len(edges) for name, edges in self.edges.items()}
        self.order = [name for name, count in waiting.items() if not count]
        """Each after what it waits for. Those in or behind a cycle are missing."""
        for name in self.order:
            for follower in self.followers[name]:
                waiting[follower] -= 1
                if not waiting[follower]:
                    self.order.append(follower)

    def may_run(self, name: str, statuses: Mapping[str, str]) -> bool:
        return all(statuses[edge.upstream] in edge.statuses for edge in self.edges[name])

    def failures(self, statuses: Mapping[str, str]) -> list[str]:
        """The activities that fail the run: failed leaves. A skipped one means its parents."""
        judged = [name for name in self.order if not self.followers[name]]
        seen = set(judged)
        for name in judged:
            if statuses[name] == SKIPPED:
                parents = dict.fromkeys(edge.upstream for edge in self.edges[name])
                judged += [parent for parent in parents if parent not in seen]
                seen.update(parents)
        return [name for name in judged if statuses[name] == FAILED]

    def upstream_of(self, name: str) -> set[str]:
        return _reach(name, {key: [e.upstream for e in edges] for key, edges in self.edges.items()})

    def downstream_of(self, name: str) -> set[str]:
        return _reach(name, self.followers)


def _reach(start: str, neighbours: Mapping[str, list[str]]) -> set[str]:
    found: set[str] = set()
    queue = [start]
    for name in queue:
        fresh = [other for other in neighbours.get(name, ()) if other not in found]
        found.update(fresh)
        queue += fresh
    return found
