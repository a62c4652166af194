"""`Lineage`: finds what a table, path or column is made from, and what is made from it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import StrEnum
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import product
from typing import NamedTuple

from ..model.blueprint import Blueprint
from ..model.digraph import reachable
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.values.unknowns import has_unknown
from .assets import Asset, name_parts
from .collector import MovementCollector
from .movements import ALL_COLUMNS, WHICH_ROWS, Movement


class Direction(StrEnum):
    UP = "up"
    """Towards what an asset is made from."""
    DOWN = "down"
    BOTH = "both"

    @property
    def sides(self) -> "tuple[Direction, ...]":
        return (Direction.UP, Direction.DOWN) if self is Direction.BOTH else (self,)


class ColumnStep(NamedTuple):
    """From a column of one asset to a column of another."""

    source: tuple[Asset, str] | None
    """None where the column that is read is unknown."""
    movement: Movement
    target: tuple[Asset, str] | None
    """None where the activity only reads the column, as a Lookup does."""


class _End(NamedTuple):
    """An asset that a walk has reached."""

    asset: Asset
    deepest: int | None = None
    """`Movement.deepest` of the movement by which the walk came. It counts only upstream."""


class Lineage:
    def __init__(self, blueprint: Blueprint, only_writes: bool = False) -> None:
        """Trace a resolved blueprint. `only_writes` is quicker, and enough for `affected_by`."""
        self._blueprint, self._found = blueprint, MovementCollector(blueprint, only_writes)
        self.movements = list(self._found.movements.values())
        self.connections = self._found.connections
        self.readers: dict[Asset, list[Movement]] = defaultdict(list)
        self.writers: dict[Asset, list[Movement]] = defaultdict(list)
        for movement in self.movements:
            for asset in movement.reads:
                self.readers[asset].append(movement)
            for asset in movement.writes:
                self.writers[asset].append(movement)
        self.assets = sorted(self.readers | self.writers, key=_order)

    def find(self, name: str) -> list[Asset]:
        """The tables or paths with this name, end of a name, or pattern. Case does not matter."""
        wanted = name.strip().lower()
        dotted, path = ".".join(name_parts(wanted)), wanted.replace("\\", "/").strip("/")
        for fits in (
            lambda a, own: (
                own in (dotted, path) or wanted in (str(a).lower(), f"{a.store}/{own}".lower())
            ),
            lambda a, own: own.endswith((f".{dotted}", f"/{path}")) or own.startswith(f"{path}/"),
            lambda a, own: fnmatchcase(own, wanted) or f"/{path}/" in own,
        ):
            if found := [asset for asset in self.assets if fits(asset, asset.name.lower())]:
                return found
        return []

    def movements_of(self, resource: Resource) -> list[Movement]:
        """A resource's own movements, and those of the pipelines that it starts."""
        if resource.kind in (Kind.PIPELINE, Kind.TRIGGER):
            beneath: list[Hashable] = reachable([resource], self._found.beneath.__getitem__)
            return [movement for movement in beneath if isinstance(movement, Movement)]
        through = self._found.through
        # A runtime or a credential takes part in whatever its linked services do.
        is_direct = resource.kind in (Kind.DATASET, Kind.LINKED_SERVICE) or resource.key in through
        users = [resource] if is_direct else self._blueprint.graph.dependants(resource)
        return list({movement: None for user in users for movement in through.get(user.key, ())})

    def around(
        self, assets: Iterable[Asset], direction: Direction, depth: int | None = None
    ) -> list[Movement]:
        """The movements within so many steps, nearest first."""
        starts = list(assets)
        return list({m: None for side in direction.sides for m in self._walk(starts, side, depth)})

    def affected_by(self, resource: Resource) -> list[Asset]:
        """What a resource writes, and what is made from that, nearest first."""
        written = [asset for movement in self.movements_of(resource) for asset in movement.writes]
        return list(dict.fromkeys((*written, *self.made_from(written))))

    def made_from(self, assets: Iterable[Asset]) -> list[Asset]:
        """What is made from these assets, at any distance, nearest first."""
        return reachable(assets, self._products.__getitem__)

    def column_names(self, asset: Asset) -> set[str]:
        """The columns that a schema declares, or that an activity reads or writes by name."""
        users = (*self.readers.get(asset, ()), *self.writers.get(asset, ()))
        links = [(movement, link) for movement in users for link in movement.columns]
        read = {name for _, link in links for own, name in link.sources or () if own == asset}
        written = {link.column for movement, link in links if movement.target == asset}
        declared = self.connections.declared_columns[asset]
        return (read | written | declared) - {ALL_COLUMNS, WHICH_ROWS}

    def column_steps(
        self, assets: list[Asset], column: str, direction: Direction, depth: int | None = None
    ) -> Iterator[ColumnStep]:
        """The links within so many steps of each asset's column of this name, nearest first."""
        for asset, side in product(assets, direction.sides):
            queue: list[tuple[_End, str, int]] = [(_End(asset), column, 0)]
            seen = {(_End(asset), column.lower())}
            for current, name, distance in queue:
                for step in self._steps_at(current, name, side) if distance != depth else ():
                    yield step
                    if reached := step.source if side is Direction.UP else step.target:
                        end = _End(reached[0], step.movement.deepest)
                        if (end, reached[1].lower()) not in seen:
                            seen.add((end, reached[1].lower()))
                            queue.append((end, reached[1], distance + 1))

    def _steps_at(self, end: _End, name: str, side: Direction) -> Iterator[ColumnStep]:
        neighbours = list(self._next_to(end, side))
        if side is Direction.UP:
            for _, movement in neighbours:
                sources = movement.sources_of(name) if movement.target else ()
                yield from (ColumnStep(source, movement, (end.asset, name)) for source in sources)
            return
        # An UPDATE or a DELETE reads columns of the table that it changes.
        neighbours += ((end.asset, movement) for movement in self.writers.get(end.asset, ()))
        for place, movement in dict.fromkeys(neighbours):
            columns = movement.columns_from(place, name)
            if columns and not movement.target:
                yield ColumnStep((end.asset, name), movement, None)
            for target in product(movement.writes, columns) if movement.target else ():
                yield ColumnStep((end.asset, name), movement, target)

    def _walk(self, starts: list[Asset], side: Direction, depth: int | None) -> Iterator[Movement]:
        frontier, distance = list(dict.fromkeys(map(_End, starts))), 0
        seen = set(frontier)
        while frontier and distance != depth:
            movements = {m: None for end in frontier for _, m in self._next_to(end, side)}
            yield from movements
            reached = {
                _End(asset, m.deepest): None
                for m in movements
                for asset in (m.reads if side is Direction.UP else m.writes)
            }
            frontier, distance = [end for end in reached if end not in seen], distance + 1
            seen.update(frontier)

    def _next_to(self, end: _End, side: Direction) -> Iterator[tuple[Asset, Movement]]:
        """The writers or readers of an asset and of overlapping paths, each with its asset."""
        asset, index = end.asset, self.writers if side is Direction.UP else self.readers
        yield from ((asset, movement) for movement in index.get(asset, ()))
        for place in self.overlaps.get(asset, ()):
            for movement in index.get(place, ()):
                written = place if side is Direction.UP else asset
                if written.lies_within(end.deepest if side is Direction.UP else movement.deepest):
                    yield place, movement

    @cached_property
    def _products(self) -> dict[Asset, list[Asset]]:
        steps = ((asset, self._walk([asset], Direction.DOWN, 1)) for asset in self.assets)
        return {asset: list({a: None for m in found for a in m.writes}) for asset, found in steps}

    @cached_property
    def triggers(self) -> dict[Movement, list[str]]:
        """The names of the triggers that lead to each movement."""
        found: dict[Movement, list[str]] = defaultdict(list)
        for trigger in self._blueprint.of_kind(Kind.TRIGGER):
            for movement in self.movements_of(trigger):
                found[movement].append(trigger.name)
        return found

    @cached_property
    def overlaps(self) -> dict[Asset, list[Asset]]:
        """For each path, the paths that share files with it, where one is written and one read."""
        paths = [asset for asset in self.assets if asset.kind == "path" and not asset.owner]
        by_folder: dict[tuple[object, ...], list[Asset]] = defaultdict(list)
        for asset in paths:
            fixed = next((n for n, part in enumerate(asset.key) if "*" in part), len(asset.key))
            by_folder[asset.store, asset.key[:fixed]].append(asset)
        found: dict[Asset, list[Asset]] = defaultdict(list)
        for inner in paths:
            for length in range(1, len(inner.key) + 1):
                for outer in by_folder.get((inner.store, inner.key[:length]), ()):
                    passes = self._can_feed(inner, outer) or self._can_feed(outer, inner)
                    is_new = outer is not inner and outer not in found[inner]
                    if passes and is_new and _contains(outer, inner):
                        found[inner].append(outer)
                        found[outer].append(inner)
        return found

    def _can_feed(self, written: Asset, read: Asset) -> bool:
        return written in self.writers and any(
            written.lies_within(m.deepest) for m in self.readers.get(read, ())
        )


def _order(asset: Asset) -> tuple[str, ...]:
    return str(asset.store).lower(), asset.name.lower(), asset.kind, asset.owner


def _contains(outer: Asset, inner: Asset) -> bool:
    if "*" not in "".join(outer.key):
        return len(outer.key) < len(inner.key)
    pattern = "/".join(outer.key).replace("[", "[[]")
    # A wildcard for files reaches into sub-folders, and a folder may hold files that match.
    patterns = [pattern, f"{pattern}/*"]
    if inner.is_folder and not outer.is_folder:
        folder = pattern.rpartition("/")[0]
        patterns += [folder, f"{folder}/*"]
    return not has_unknown(pattern) and any(fnmatchcase("/".join(inner.key), p) for p in patterns)
