"""Making the release plan: what to stop, write, start and delete, and in which order."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from ..model import digraph
from ..model.blueprint import Blueprint
from ..model.json_text import fingerprint
from ..model.kinds import BUILT_IN_RUNTIME, Key, Kind, key_of
from ..model.live import LiveBlueprint
from ..model.meaning import meaning_of
from ..model.nodes import JsonObject
from ..model.resource import Resource
from ..model.settings import MASK
from .operations import OperationGroup, Phase, Plan, PlanOperation, Verb
from .pairing import ResourcePair
from .triggers import (
    cannot_become,
    cannot_start,
    is_started,
    listens_to_events,
    same_definition,
    same_events,
)

BUILT_IN_RUNTIME_KEY = key_of(Kind.INTEGRATION_RUNTIME, BUILT_IN_RUNTIME)


def plan_for(
    old: Blueprint, new: Blueprint, pairs: Iterable[ResourcePair], rewritten: Collection[Key] = ()
) -> Plan:
    """The plan from `old` to `new`, both resolved. `rewritten` are written even if unchanged."""
    planner = _Planner(old, new, pairs, rewritten)
    return Plan(tuple(group for group in planner.groups() if group.operations))


def undeletable(old: Blueprint, new: Blueprint) -> set[Key]:
    """What a release must keep: external, built-in or used resources, and all they refer to."""
    kept = {BUILT_IN_RUNTIME_KEY, *(resource.key for resource in new.externals)}
    kept |= {resource.key for resource in old.of_kind(Kind.MANAGED_VIRTUAL_NETWORK)}
    kept |= {key for resource in new.resources for key in resource.view.referenced}

    def still_needs(key: Key) -> tuple[Key, ...]:
        return old.index[key].view.referenced if key in old.index and key not in new.index else ()

    return kept.union(digraph.reachable(kept, still_needs))


class _Planner:
    def __init__(
        self,
        old: Blueprint,
        new: Blueprint,
        pairs: Iterable[ResourcePair],
        rewritten: Collection[Key],
    ) -> None:
        self._old, self._new, self._rewritten = old, new, rewritten
        differing = {side.key for pair in pairs for side in (pair.old, pair.new) if side}
        changed = [r for key, r in new.index.items() if key in differing or key in rewritten]
        gone = [r for key, r in old.index.items() if key in differing and key not in new.index]
        kept = undeletable(old, new) if gone else set()
        self._changed = _in_order(new, changed)
        self._written = [resource for resource in self._changed if self._needs_put(resource)]
        self._leaving = _in_order(old, (r for r in gone if r.key not in kept))[::-1]
        self._replaced = self._replaced_resources()
        self._around_replaced = self._replaced | self._users_of_replaced_triggers()

    def groups(self) -> Iterator[OperationGroup]:
        """The plan's groups in order. Old triggers stop, then new ones start, then old ones go."""
        old, new, apart = self._old, self._new, self._around_replaced
        written = [resource for resource in self._written if resource.key not in apart]
        leaving = [resource for resource in self._leaving if resource.key not in apart]
        triggers = [r for r in self._changed if r.kind is Kind.TRIGGER and r.key not in apart]
        halting = [r for r in triggers if r not in written and not self._should_run(r)]
        starting = [r for r in triggers if self._should_run(r) and not self._runs(r)]
        set_globals, delete_globals = self._changed_globals()

        if new.owns_factory and _own_properties(old.factory) != _own_properties(new.factory):
            yield OperationGroup(Phase.FACTORY, (_operation(Verb.PUT, new.factory),))
        yield _of_globals(Phase.GLOBALS, Verb.SET_GLOBALS, set_globals)
        for phase, is_trigger in ((Phase.WRITE, False), (Phase.TRIGGERS, True)):
            own = [r for r in written if (r.kind is Kind.TRIGGER) == is_trigger]
            yield from _groups(phase, own, self._write, new.graph.dependencies)
        yield OperationGroup(Phase.RECREATE, tuple(self._recreate()))
        yield from _groups(Phase.STOP, [*leaving, *halting], self._stop, lambda _: ())
        yield from _groups(Phase.START, starting, self._start, new.graph.dependencies)
        yield from _groups(Phase.DELETE, leaving, self._delete, old.graph.dependants)
        # These go last, since the old pipelines still read them.
        yield _of_globals(Phase.DELETE_GLOBALS, Verb.DELETE_GLOBALS, delete_globals)

    def _needs_put(self, resource: Resource) -> bool:
        before = self._old.index.get(resource.key)
        if before is None or resource.kind is not Kind.TRIGGER or resource.key in self._rewritten:
            return True
        return not same_definition(before, resource)

    def _runs(self, resource: Resource) -> bool:
        captures = self._old.running_captures if isinstance(self._old, LiveBlueprint) else ()
        return resource.key in captures or is_started(self._old.index.get(resource.key))

    def _should_run(self, resource: Resource) -> bool:
        """Whether it runs after the release. A change data capture keeps its present state."""
        if resource.kind is Kind.TRIGGER:
            return is_started(resource) and not cannot_start(resource)
        return self._runs(resource)

    def _write(self, resource: Resource) -> Iterator[PlanOperation]:
        yield from self._stop(resource)
        yield from self._unsubscribe(resource)
        yield _operation(Verb.PUT, resource)
        if self._runs(resource) and self._should_run(resource):
            yield from self._start(resource)

    def _stop(self, resource: Resource) -> Iterator[PlanOperation]:
        if self._runs(resource):
            yield _operation(Verb.STOP, resource)

    def _unsubscribe(self, resource: Resource) -> Iterator[PlanOperation]:
        """Unsubscribe a trigger, even a stopped one: a killed release may have stopped it."""
        before, after = self._old.index.get(resource.key), self._new.index.get(resource.key)
        if before and listens_to_events(before) and not (after and same_events(before, after)):
            yield _operation(Verb.UNSUBSCRIBE, resource)

    def _start(self, resource: Resource) -> Iterator[PlanOperation]:
        if listens_to_events(resource):
            yield _operation(Verb.SUBSCRIBE, resource)
        yield _operation(Verb.START, resource)

    def _delete(self, resource: Resource) -> Iterator[PlanOperation]:
        yield from self._unsubscribe(resource)
        yield _operation(Verb.DELETE, resource)

    def _replaced_resources(self) -> set[Key]:
        """The resources that must be deleted before they, or their successors, can be written."""
        old, new = self._old, self._new
        replaced: set[Key] = set()
        leaving = {
            r.view.endpoint_target: r.key
            for r in self._leaving
            if r.kind is Kind.MANAGED_PRIVATE_ENDPOINT
        }
        for resource in self._written:
            before = old.index.get(resource.key)
            if resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT:
                if before:
                    replaced.add(resource.key)
                if predecessor := leaving.get(resource.view.endpoint_target):
                    replaced.update([predecessor, resource.key])
            elif resource.kind is Kind.TRIGGER and before and cannot_become(before, resource):
                replaced.add(resource.key)
        # The service deletes no trigger that another depends on, so the dependant is replaced too.
        leaving_keys = {resource.key for resource in self._leaving}
        for trigger in _in_order(old, old.of_kind(Kind.TRIGGER)) if replaced else ():
            if any(target.key in replaced for target in old.graph.dependencies(trigger)):
                after = new.index.get(trigger.key)
                needs = new.graph.dependencies(after) if after else []
                if trigger.key in leaving_keys or any(r.key in replaced for r in needs):
                    replaced.add(trigger.key)
        return replaced

    def _users_of_replaced_triggers(self) -> set[Key]:
        replaced = [self._new.index[key] for key in self._replaced if key in self._new.index]
        users = self._new.graph.all_dependants(replaced)
        return {resource.key for resource in users if resource in self._written}

    def _recreate(self) -> Iterator[PlanOperation]:
        before, after = (
            _in_order(side, (side.index[key] for key in self._around_replaced if key in side.index))
            for side in (self._old, self._new)
        )
        for resource in reversed(before):
            yield from self._stop(resource)
        for resource in reversed(before):
            is_deleted = resource.key in self._replaced
            yield from self._delete(resource) if is_deleted else self._unsubscribe(resource)
        yield from (_operation(Verb.PUT, resource) for resource in after)
        for resource in filter(self._should_run, after):
            yield from self._start(resource)

    def _changed_globals(self) -> tuple[list[str], list[str]]:
        """The names of the global parameters to set, and of those to delete."""
        if not (self._new.deploys_globals or self._new.owns_factory):
            return [], []
        before, after = _globals(self._old), _globals(self._new)
        is_rewritten = self._new.factory.key in self._rewritten
        rotated = {name for name in after if is_rewritten and MASK.encode() in after[name]}
        changed = [name for name in after if name in rotated or before.get(name) != after[name]]
        kept = {name.lower() for name in after}
        removed = [n for n in before if n.lower() not in kept and self._new.declares_globals]
        return changed, removed


def _globals(blueprint: Blueprint) -> dict[str, bytes]:
    parameters = meaning_of(blueprint.factory)["globalParameters"]
    return {name: fingerprint(parameters[name]) for name in sorted(parameters)}


def _own_properties(factory: Resource) -> bytes:
    envelope = {k: factory.envelope.get(k) or None for k in ("location", "identity", "tags")}
    properties: JsonObject = factory.properties | {"globalParameters": {}}
    return fingerprint([envelope, meaning_of(replace(factory, properties=properties))])


def _in_order(blueprint: Blueprint, resources: Iterable[Resource]) -> list[Resource]:
    return blueprint.graph.in_deployment_order(sorted(resources, key=lambda r: r.key))


def _operation(verb: Verb, resource: Resource) -> PlanOperation:
    return PlanOperation(verb, resource.kind, resource.name)


def _of_globals(phase: Phase, verb: Verb, names: list[str]) -> OperationGroup:
    operation = PlanOperation(verb, Kind.FACTORY, ", ".join(names))
    return OperationGroup(phase, (operation,) if names else ())


def _groups(
    phase: Phase,
    resources: Iterable[Resource],
    operations_of: Callable[[Resource], Iterable[PlanOperation]],
    waits_for: Callable[[Resource], Iterable[Resource]],
) -> Iterator[OperationGroup]:
    earlier: set[Key] = set()
    for resource in resources:
        if operations := tuple(operations_of(resource)):
            after = frozenset(other.key for other in waits_for(resource) if other.key in earlier)
            earlier.add(resource.key)
            yield OperationGroup(phase, operations, after)
