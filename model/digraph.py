"""Algorithms on any directed graph: reachable nodes, dependency order and cycles."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def reachable(starts: Iterable[N], neighbours: Callable[[N], Iterable[N]]) -> list[N]:
    """The nodes that the starts lead to, nearest first. A start counts only on a cycle."""
    queue = list(starts)
    found: dict[N, None] = {}
    for node in queue:
        for neighbour in neighbours(node):
            if neighbour not in found:
                found[neighbour] = None
                queue.append(neighbour)
    return list(found)


def depths(needs: Mapping[N, Collection[N]]) -> dict[N, int]:
    """Each node's depth, in dependency order: 0, or 1 more than its deepest dependency.

    Nodes on a cycle or behind one are missing.
    """
    users = inverted(needs)
    waiting = {node: len(needed) for node, needed in needs.items()}
    found = {node: 0 for node, count in waiting.items() if not count}
    queue = list(found)
    for node in queue:
        for user in users[node]:
            waiting[user] -= 1
            if not waiting[user]:
                found[user] = found[node] + 1
                queue.append(user)
    return found


def needs_first(starts: Iterable[N], needs: Mapping[N, Collection[N]]) -> list[N]:
    """The starts in their order, each preceded by its dependencies that are not yet listed."""
    order: dict[N, None] = {}
    for path in ([start] for start in starts):
        while path:
            missing = [node for node in needs[path[-1]] if node not in order and node not in path]
            if missing:
                path.append(missing[0])
            else:
                order[path.pop()] = None
    return list(order)


def cycles(needs: Mapping[N, Collection[N]]) -> list[list[N]]:
    """A cycle from each group of nodes that reach each other, ending with its first node."""
    seen = set(depths(needs))
    ordered = frozenset(seen)
    found = []
    for node in needs:
        path = []
        while node not in seen:
            seen.add(node)
            path.append(node)
            node = next(other for other in needs[node] if other not in ordered)
        if node in path:
            found.append([*path[path.index(node) :], node])
    return found


def inverted(edges: Mapping[N, Collection[N]]) -> dict[N, list[N]]:
    """For each node, the nodes with an edge to it."""
    sources: dict[N, list[N]] = {node: [] for node in edges}
    for node, targets in edges.items():
        for target in targets:
            sources[target].append(node)
    return sources
