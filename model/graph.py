"""Which resource refers to which."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from .kinds import SINGLETON_NAME, Kind
from .resource import Key, Resource, key_of


class Graph:
    """Edges between resources. A reference to something that is not there gives no edge."""

    def __init__(self, resources: Sequence[Resource], index: Mapping[Key, Resource]) -> None:
        self._resources = resources
        self._index = index

    def dependencies(self, resource: Resource) -> list[Resource]:
        """What a resource refers to directly, each once, in order of first appearance."""
        keys = [key_of(reference.kind, reference.name) for reference in resource.scan.references]
        if resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT:
            keys.append(key_of(Kind.MANAGED_VIRTUAL_NETWORK, SINGLETON_NAME))
        found = map(self._index.get, dict.fromkeys(keys))
        return [target for target in found if target and target is not resource]

    def dependants(self, resource: Resource) -> list[Resource]:
        """What refers to a resource directly."""
        return self._dependants.get(resource, [])

    def all_dependants(self, resources: Iterable[Resource]) -> list[Resource]:
        """What refers to any of these resources, directly or not, nearest first."""
        queue = list(resources)
        found: dict[Resource, None] = {}
        for resource in queue:
            fresh = [other for other in self.dependants(resource) if other not in found]
            found.update(dict.fromkeys(fresh))
            queue += fresh
        return list(found)

    @cached_property
    def depths(self) -> dict[Resource, int]:
        """0 without dependencies, else 1 more than the deepest. Cycles and their users lack one."""
        waiting = {resource: len(self.dependencies(resource)) for resource in self._resources}
        depths = {resource: 0 for resource, count in waiting.items() if not count}
        queue = list(depths)
        for resource in queue:
            for dependant in self.dependants(resource):
                waiting[dependant] -= 1
                if not waiting[dependant]:
                    depths[dependant] = depths[resource] + 1
                    queue.append(dependant)
        return depths

    def in_deployment_order(self, resources: Iterable[Resource]) -> list[Resource]:
        """A stable sort that puts each resource after what it refers to, and cycles last."""
        return sorted(resources, key=lambda r: self.depths.get(r, len(self._resources)))

    @cached_property
    def _dependants(self) -> dict[Resource, list[Resource]]:
        dependants: dict[Resource, list[Resource]] = {}
        for resource in self._resources:
            for target in self.dependencies(resource):
                dependants.setdefault(target, []).append(resource)
        return dependants
