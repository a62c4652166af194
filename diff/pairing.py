"""For `diff`: matching each old resource with its new version, by name or as a detected rename."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ..model.blueprint import Blueprint
from ..model.json_text import fingerprint
from ..model.kinds import Kind
from ..model.meaning import meaning_of
from ..model.nodes import as_object
from ..model.resource import Resource

T = TypeVar("T")

_REFERENCE_NAME = re.compile(rb'"referenceName":"(?:[^"\\]|\\.)*"')


class ResourcePair(NamedTuple):
    """A resource before and after. One side is None where it was added or removed."""

    old: Resource | None
    new: Resource | None
    is_handed_over: bool = False
    """The resource stays in the factory, and something else deploys it from now on."""

    @property
    def resource(self) -> Resource:
        found = self.new or self.old
        assert found
        return found

    @property
    def is_renamed(self) -> bool:
        old, new = self.old, self.new
        return bool(old and new and old.key != new.key and new.kind is not Kind.FACTORY)


def factory_pair(old: Blueprint, new: Blueprint) -> list[ResourcePair]:
    """A pair for the factory itself, if its global parameters or deployed properties differ."""

    def released(side: Blueprint) -> Resource:
        factory = side.factory
        own = {key: factory.envelope.get(key) for key in ("location", "tags")} | factory.properties
        # Azure adds the ids, and a factory that says nothing gets an identity of its own.
        identity = as_object(factory.envelope.get("identity"))
        own["identity"] = {
            k: v
            for k, v in identity.items()
            if (k, v) != ("type", "SystemAssigned") and k not in ("principalId", "tenantId")
        }
        properties = own if side.owns_factory else {"globalParameters": side.global_parameters}
        name = {"name": side.name} if old.name and new.name else {}
        return replace(factory, properties={"globalParameters": {}} | properties | name)

    before, after = released(old), released(new)
    is_same = fingerprint(meaning_of(before)) == fingerprint(meaning_of(after))
    return [] if is_same else [ResourcePair(replace(before, name=after.name), after)]


def differing_pairs(old: Blueprint, new: Blueprint) -> list[ResourcePair]:
    kept = ((old.index[key], resource) for key, resource in new.index.items() if key in old.index)
    pairs = [ResourcePair(before, after) for before, after in kept if _differ(before, after)]
    removed = [resource for key, resource in old.index.items() if key not in new.index]
    external = {resource.key for resource in new.externals}
    pairs += [ResourcePair(r, None, is_handed_over=True) for r in removed if r.key in external]
    removed = [resource for resource in removed if resource.key not in external]
    added = [resource for key, resource in new.index.items() if key not in old.index]
    for likeness in (_content, _activity_names):
        renames = renames_among(removed, added, likeness) if removed and added else {}
        taken = {*renames, *renames.values()}
        removed, added = ([r for r in side if r not in taken] for side in (removed, added))
        pairs += map(ResourcePair, renames, renames.values())
    pairs += [ResourcePair(r, None) for r in removed] + [ResourcePair(None, r) for r in added]
    kinds = list(Kind)
    return sorted(pairs, key=lambda pair: (kinds.index(pair.resource.kind), pair.resource.name))


def _differ(old: Resource, new: Resource) -> bool:
    if old is new:
        return False
    if old.name == new.name and fingerprint(old.properties) == fingerprint(new.properties):
        return False
    return old.name != new.name or fingerprint(meaning_of(old)) != fingerprint(meaning_of(new))


def renames_among(
    removed: Iterable[T], added: Iterable[T], likeness: Callable[[T], Hashable]
) -> dict[T, T]:
    """Map each removed thing to the added one of equal `likeness`, if that match is unique."""
    groups: dict[Hashable, tuple[list[T], list[T]]] = {}
    for side, things in enumerate((removed, added)):
        for thing in things:
            if key := likeness(thing):
                groups.setdefault(key, ([], []))[side].append(thing)
    return {olds[0]: news[0] for olds, news in groups.values() if len(olds) == len(news) == 1}


def _content(resource: Resource) -> Hashable:
    """A resource's content without the names that it refers to, which may be renamed too."""
    return resource.kind, _REFERENCE_NAME.sub(b"", fingerprint(meaning_of(resource)))


def _activity_names(resource: Resource) -> frozenset[str]:
    names = frozenset(activity.name for activity in resource.view.activities)
    return names if len(names) > 2 else frozenset()
