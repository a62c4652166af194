"""The graph of references between a factory's resources, and their order of deployment."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from . import digraph
from .kinds import Key, Kind
from .resource import Resource


class Graph:
    """Edges between resources. A reference to something that is not there gives no edge."""

    def __init__(self, resources: Sequence[Resource], index: Mapping[Key, Resource]) -> None:
        self._resources = resources
        self._index = index

    def dependencies(self, resource: Resource) -> list[Resource]:
        """What a resource refers to directly, each once, in order of first appearance."""
        keys = resource.view.referenced
        if resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT:
            keys = (*keys, *(key for key in self._index if key[0] is Kind.MANAGED_VIRTUAL_NETWORK))
        found = map(self._index.get, keys)
        return [target for target in found if target and target is not resource]

    def dependants(self, resource: Resource) -> list[Resource]:
        """What refers to a resource directly."""
        return self._dependants.get(resource, [])

    def all_dependencies(self, resources: Iterable[Resource]) -> list[Resource]:
        """What any of these resources refers to, directly or not, nearest first."""
        return digraph.reachable(resources, self.dependencies)

    def all_dependants(self, resources: Iterable[Resource]) -> list[Resource]:
        """What refers to any of these resources, directly or not, nearest first."""
        return digraph.reachable(resources, self.dependants)

    @cached_property
    def depths(self) -> dict[Resource, int]:
        """The longest chain of dependencies below each resource. Absent if it meets a cycle."""
        return digraph.depths(self._edges)

    def cycles(self) -> list[list[Resource]]:
        return digraph.cycles(self._edges)

    def in_deployment_order(self, resources: Iterable[Resource]) -> list[Resource]:
        """A stable sort that puts each resource after what it refers to, and cycles last."""
        return sorted(resources, key=lambda r: self.depths.get(r, len(self._resources)))

    @cached_property
    def _edges(self) -> dict[Resource, list[Resource]]:
        return {resource: self.dependencies(resource) for resource in self._resources}

    @cached_property
    def _dependants(self) -> dict[Resource, list[Resource]]:
        return digraph.inverted(self._edges)
