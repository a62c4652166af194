"""Statement order becomes dependencies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .. import types
from ..call_sites import call_site, misuse
from .steps import After, Dependency, Step, dependencies_of


class Block:
    """Statements that run in turn or side by side, within one list of activities."""

    __slots__ = ("activities", "entry", "parallel", "tails")

    def __init__(self, activities: list[Any], entry: list[Dependency], parallel: bool) -> None:
        self.activities = activities
        self.entry = entry
        self.parallel = parallel
        self.tails: list[Dependency] = []

    @property
    def upstream(self) -> list[Dependency]:
        """What the next statement waits for."""
        return self.entry if self.parallel else self.tails or self.entry

    def advance(self, tails: list[Dependency]) -> None:
        self.tails = self.tails + tails if self.parallel else tails or self.tails


class Ordering:
    def __init__(self) -> None:
        self.activities: list[Any] = []
        self._blocks = [Block(self.activities, [], parallel=False)]

    def add(self, activity: types.Activity, *, after: After | None = None) -> Step:
        """Add an activity of any type. It waits for the statement before it, or for `after`."""
        return Step(self._place(activity.copy(), after))

    @contextmanager
    def parallel(self) -> Iterator[None]:
        """Run the statements within side by side. What follows waits for all of them."""
        outer = self._block
        with self._within(Block(outer.activities, outer.upstream, parallel=True)) as block:
            yield
        outer.advance(block.tails)

    @property
    def _block(self) -> Block:
        if not self._blocks:
            raise misuse("finished-pipeline", "this pipeline's function has already returned")
        return self._blocks[-1]

    @contextmanager
    def _within(self, block: Block) -> Iterator[Block]:
        self._blocks.append(block)
        try:
            yield block
        finally:
            self._blocks.pop()

    def _place(self, activity: types.Activity, after: After | None) -> str:
        block, name = self._block, activity["name"]
        activity.origin = activity.origin or call_site()
        if after is not None or not activity["dependsOn"]:
            upstream = block.upstream if after is None else dependencies_of(after)
            activity["dependsOn"] = [dependency.to_wire() for dependency in upstream]
        block.activities.append(activity)
        block.advance([Dependency(name)])
        return str(name)

    def _finish(self) -> None:
        self._blocks.clear()
