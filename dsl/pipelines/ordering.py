"""`Pipeline`'s base class: adds activities, and sets `dependsOn` to run them in turn or at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...model.catalogue import shape
from ...model.copies import MetadataCopy
from ...model.diagnostics import Diagnostic, fault
from ...model.nodes import JsonObject, PythonOrigin
from .. import types
from ..call_sites import call_site, misuse
from ..definitions import FactoryContext, SideFile
from ..guards import runs
from ..guards.runs import BlockKind
from ..scopes import running_pipeline
from .options import class_keywords
from .steps import After, Dependency, Step, dependencies_of

T = TypeVar("T")


class Block:
    """Statements that run in turn or side by side, within one list of activities."""

    def __init__(
        self, activities: list[Any], entry: list[Dependency] | None = None, parallel: bool = False
    ) -> None:
        self.activities: list[JsonObject] = activities
        self.entry = entry or []
        self.parallel = parallel
        self.tails: list[Dependency] = []
        """The activities that the statements so far end in."""
        self.switch: JsonObject | None = None
        """The properties of the Switch whose body this is. Only its cases hold activities."""
        self.open_statement: object = None
        """The last statement, where a clause such as `else_` may continue it."""
        self.dead_end: str | None = None
        """The last statement, where it is a Fail that only some runs reach."""

    def advance(self, tails: list[Dependency], statement: object = None) -> None:
        """Note a statement, with the activities that it ends in."""
        self.tails = self.tails + tails if self.parallel else tails or self.tails
        self.open_statement, self.dead_end = statement, None


@dataclass(eq=False, repr=False)
class BlockContext(Generic[T]):
    """The `with` of a block. Its `as` gives `value`, and `close` runs at its end."""

    owner: Ordering
    block: Block
    value: T
    kind: BlockKind | None = None
    close: Callable[[], None] | None = None

    def __post_init__(self) -> None:
        self.origin = PythonOrigin(call_site(3))
        self.owner._unentered.append(self)

    def __enter__(self) -> T:
        if self not in self.owner._unentered:
            raise misuse("misplaced-statement", "a block can be entered only once")
        self.owner._unentered.remove(self)
        if self.kind:
            runs.current.enter(self.kind)
        self.owner._blocks.append(self.block)
        return self.value

    def __exit__(self, error_type: object, *_: object) -> None:
        self.owner._blocks.pop()
        if self.kind:
            if runs.current.is_skipping and not self.block.tails:
                # A replay has left its steps out, and a `try_` needs one.
                self.block.advance([Dependency("skipped")])
            runs.current.open_blocks.pop()
        if error_type is None and self.close:
            self.close()
        elif error_type is not None and (self.kind or self.close):
            self.owner._left_by_exception.append(self)


class Ordering:
    """Holds the pipeline so far, and makes each new activity wait for the statement before it."""

    def __init__(self) -> None:
        self._activities: list[Any] = []
        self._variables: JsonObject = {}
        self._blocks = [Block(self._activities)]
        self._completions: list[Callable[[FactoryContext], None]] = []
        """Work that must wait until the included Studio folders are read."""
        self._attachments: list[object] = []
        self._unentered: list[BlockContext[Any]] = []
        self._left_by_exception: list[BlockContext[Any]] = []
        self._uses = running_pipeline.get()
        self._without_timeout: set[str] = set()
        """The steps that take no default timeout."""
        self._undecided_copies: set[str] = set()
        """The copies that leave type conversion to the factory's defaults."""
        self._joins: set[str] = set()
        """The Wait activities that a `try_` has added, to join several steps."""

    def _finish(self) -> None:
        """Once the pipeline's function returns, refuse any block that was not entered or ended."""
        self._blocks.clear()
        for block in self._unentered:
            raise fault(
                "misplaced-statement",
                "this block is never entered, so no step is in it",
                block.origin.locate(),
                "write `with` before it, and indent its steps",
            )
        for block in self._left_by_exception:
            raise fault(
                "python-control-flow",
                "an exception leaves this block while the factory is built, whatever a run does",
                block.origin.locate(),
                "catch it within the block; to end a run, use p.fail()",
            )

    def add(self, activity: types.Activity, *, after: After | None = None) -> Step:
        """Add an activity of any type. It waits for the statement before it, or for `after`."""
        if not isinstance(activity, types.Activity):
            raise misuse("unsupported-value", "p.add() takes an activity from adf.types")
        self._place(activity.copy(), after, depth=3)
        return Step(activity["name"])

    def step(self, name: str) -> Step:
        """The step with this name, such as a loop, to wait for or to read from."""
        return Step(name)

    def attach(self, *attachments: SideFile | Diagnostic | MetadataCopy) -> None:
        """Have every factory with this pipeline write a file, or report a diagnostic."""
        self._attachments += attachments

    def parallel(self, *, after: After | None = None) -> BlockContext[None]:
        """Run the statements within side by side. What follows waits for all of them."""
        return self._group(after, parallel=True)

    def sequence(self, *, after: After | None = None) -> BlockContext[None]:
        """Run the statements within in turn, as one statement of a `parallel` block."""
        return self._group(after, parallel=False)

    def _group(self, after: After | None, parallel: bool) -> BlockContext[None]:
        outer = self._block
        block = Block(outer.activities, self._upstream(after), parallel)
        return BlockContext(self, block, None, close=lambda: outer.advance(block.tails))

    @property
    def _block(self) -> Block:
        if not self._blocks:
            raise misuse("misplaced-statement", "this pipeline's function has already returned")
        return self._blocks[-1]

    def _upstream(self, after: After | None) -> list[Dependency]:
        """What the next statement waits for."""
        if after is not None:
            return dependencies_of(after, self._uses)
        block = self._blocks[-1]
        if block.dead_end:
            raise misuse(
                "unreachable-activity",
                f'this would wait for "{block.dead_end}" to succeed, which a Fail never does',
                "say what it waits for with after=, or use p.try_() and p.on_failure()",
            )
        return block.entry if block.parallel else block.tails or block.entry

    def _add(
        self,
        kind: type[types.Activity],
        name: str,
        options: Mapping[str, Any],
        /,
        **derived: object,
    ) -> Step:
        """Make an activity from what a helper derived and the user's options, and place it."""
        derived["name"], after = name, None
        if options:
            if options.get("timeout") is False:
                self._without_timeout.add(name)
                options = {**options, "timeout": None}
            options, after = class_keywords(options, shape(kind.__name__)), options.get("after")
        self._place(kind.made_of(options, derived), after, depth=4)
        return Step(name)

    def _place(self, activity: types.Activity, after: After | None, depth: int) -> None:
        """Append an activity with its dependencies. The user's frame is usually `depth` up."""
        block = self._block
        activity.origin = activity.origin or call_site(depth)
        if after is not None or not activity.get("dependsOn"):
            activity["dependsOn"] = list(map(Dependency.to_wire, self._upstream(after)))
        block.activities.append(activity)
        runs.current.steps += 1
        block.advance([Dependency(activity["name"])])

    @property
    def _last(self) -> dict[str, Any]:
        """The `typeProperties` of the activity that was just placed."""
        properties: dict[str, Any] = self._blocks[-1].activities[-1]["typeProperties"]
        return properties
