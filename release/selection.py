"""Choosing what a release writes and may delete, from `--only`, `--exclude` and `--delete`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..diff.impact import globals_read_by
from ..diff.operations import Stage
from ..diff.planning import undeletable
from ..model.blueprint import Blueprint
from ..model.diagnostics import fault, suggest
from ..model.kinds import Kind
from ..model.nodes import JsonObject
from ..model.resource import Resource

_GLOBAL, _FOLDER = "globalParameter", "folder"


class ReleaseOptions(NamedTuple):
    delete: bool
    check: bool
    sql: bool
    stage: Stage | None
    now: datetime
    only: Sequence[str] = ()
    exclude: Sequence[str] = ()
    overwrite: Sequence[str] = ()
    rotate: Sequence[str] = ()
    recreate: Sequence[str] = ()


class ReleaseSelection:
    def __init__(
        self, source: Blueprint, live: Blueprint, options: ReleaseOptions, external: Sequence[str]
    ) -> None:
        """`external` has patterns for what others deploy."""
        self._source, self._live, self._options, self.external = source, live, options, external
        _require_kinds(external)
        items, only, found = items_of(source), options.only, items_of(live)
        _require_matches(only, items + found if options.delete else items)
        _require_matches(options.exclude, items + found)
        if only:
            chosen = [resource for resource in source.resources if matches(only, resource)]
            needed = {*chosen, *source.graph.all_dependencies(chosen)}
            read = globals_read_by(needed)
            items = [i for i in items if i in needed or _is_in(read, i) or matches(only, i)]
        self._items = [item for item in items if not matches(options.exclude, item)]
        self.taken = {label_of(item).lower(): item for item in self._items}
        """The resources and global parameters that are released, by label."""

    def wanted(self, may_delete: Callable[[Resource], bool]) -> Blueprint:
        """What the factory is to hold. Everything that the release leaves alone is external."""
        source, live = self._source, self._live
        in_source, taken = by_label(source), self._items
        others = [item for label, item in by_label(live).items() if label not in self.taken]
        staying = [
            item
            for item in others
            if label_of(item).lower() in in_source
            or not (self.would_delete(item) and may_delete(item))
        ]
        wanted = replace(
            source,
            name=live.name,
            resources=[item for item in taken if item.kind is not Kind.FACTORY],
            externals=[*source.externals, *(i for i in staying if i.kind is not Kind.FACTORY)],
            owns_factory=source.owns_factory and not self._options.only,
            declares_globals=True,
        )
        if self._options.delete:
            spared = undeletable(live, wanted) - wanted.index.keys()
            read = globals_read_by(r for r in live.resources if r.key in spared)
            staying += (item for item in others if _is_in(read, item))
        parameters = {
            item.name: item.properties["globalParameters"][item.name]
            for item in (*staying, *taken)
            if item.kind is Kind.FACTORY
        }
        properties = source.factory.properties | {"globalParameters": parameters}
        return replace(wanted, factory=replace(source.factory, properties=properties))

    def would_delete(self, item: Resource) -> bool:
        """Whether the options would delete an item that the source lacks, whoever owns it."""
        options = self._options
        is_chosen = options.delete and (not options.only or matches(options.only, item))
        is_stated = self._source.declares_globals or item.kind is not Kind.FACTORY
        return is_chosen and is_stated and not matches([*self.external, *options.exclude], item)


def items_of(blueprint: Blueprint) -> list[Resource]:
    """What a project can own: each resource, and each global parameter as a factory resource."""
    return blueprint.resources + global_items(blueprint.global_parameters, blueprint.factory)


def global_items(parameters: JsonObject, factory: Resource) -> list[Resource]:
    return [
        Resource(Kind.FACTORY, name, {"globalParameters": {name: value}}, factory.origin)
        for name, value in parameters.items()
    ]


def label_of(item: Resource) -> str:
    return f"{_GLOBAL if item.kind is Kind.FACTORY else item.kind}/{item.name}"


def by_label(blueprint: Blueprint) -> dict[str, Resource]:
    return {label_of(item).lower(): item for item in items_of(blueprint)}


def matches(patterns: Iterable[str], item: Resource) -> bool:
    """A pattern is NAME, KIND/NAME or folder/PATH, in any case, and may hold `*` and `?`."""
    for pattern in map(_glob, patterns):
        if pattern.startswith(f"{_FOLDER}/"):
            folder = item.view.members.within("folder").text("name")
            subject, pattern = f"{_FOLDER}/{folder}/", f"{pattern.rstrip('/')}/*"
        else:
            subject = label_of(item) if "/" in pattern else item.name
        if fnmatchcase(subject.lower(), pattern) and subject != f"{_FOLDER}//":
            return True
    return False


def _require_kinds(external: Iterable[str]) -> None:
    """Raise for a pattern of an unknown kind, which would protect nothing from `--delete`."""
    kinds = [*Kind, _GLOBAL, _FOLDER]
    for pattern in external:
        kind, slash, _ = pattern.partition("/")
        if slash and not any(fnmatchcase(each.lower(), _glob(kind)) for each in kinds):
            message = f'in release.external, "{pattern}" names no kind of resource'
            notes = suggest(kind, kinds) or [f"the kinds are: {', '.join(kinds)}"]
            raise fault("invalid-configuration", message, None, *notes)


def _require_matches(patterns: Iterable[str], items: list[Resource]) -> None:
    for pattern in patterns:
        if not any(matches([pattern], item) for item in items):
            notes = suggest(pattern.rpartition("/")[2], (item.name for item in items))
            raise fault("unknown-reference", f'no resource matches "{pattern}"', None, *notes)


def _glob(pattern: str) -> str:
    """A pattern for fnmatch, in which a bracket stands for itself."""
    return pattern.lower().replace("[", "[[]")


def _is_in(global_names: set[str], item: Resource) -> bool:
    return item.kind is Kind.FACTORY and item.name.lower() in global_names
