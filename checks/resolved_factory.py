"""Lets a rule look up the factory's other resources, with one environment's values filled in."""

from functools import cache

from ..model.blueprint import Blueprint
from ..model.diagnostics import suggest
from ..model.kinds import Key, Kind
from ..model.resource import Resource
from ..model.view import Reference
from .configuration import Configuration
from .stores import LinkedStore

_MAX_SUGGESTIONS = 25


class ResolvedFactory:
    def __init__(
        self, blueprint: Blueprint, environment: str, configuration: Configuration
    ) -> None:
        self.blueprint = blueprint
        self.environment = environment
        self.configuration = configuration
        known = (*blueprint.resources, *blueprint.externals)
        self.varying = {r.key for r in known if r.environments is not None or r.view.deferred}
        """The resources that are not the same in every environment."""
        self.find = cache(self._find)
        self.store = cache(self._store)
        self.keys_of = cache(lambda kind: [resource.key for resource in blueprint.of_kind(kind)])
        self._written = {r.key: r for r in reversed(known) if r.is_in(environment)}
        self._suggestions: dict[Key, tuple[str, ...]] = {}

    def suggestion(self, kind: Kind, name: str) -> tuple[str, ...]:
        """A "did you mean" note for a missing resource. Each scans all names, so few are made."""
        if (kind, name) not in self._suggestions and len(self._suggestions) < _MAX_SUGGESTIONS:
            others = (other.name for other in self._written.values() if other.kind is kind)
            self._suggestions[kind, name] = suggest(name, others)
        return self._suggestions.get((kind, name), ())

    def _find(self, key: Key) -> Resource | None:
        written = self._written.get(key)
        return written and written.resolve(self.environment)

    def _store(self, key: Key) -> tuple[LinkedStore | None, bool]:
        """The store, and whether anything on the way to it differs between environments."""
        visited = [key]

        def follow(reference: Reference | None) -> Resource | None:
            visited.extend([reference.key] if reference else [])
            return self.find(reference.key) if reference else None

        start = self.find(key)
        return LinkedStore(start, follow) if start else None, not self.varying.isdisjoint(visited)
