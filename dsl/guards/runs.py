"""Running a project's Python under the guards, and the state that they keep while it runs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from traceback import walk_stack
from types import FrameType
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

from ...model.diagnostics import AdfgenError, Diagnostic, Location
from ..call_sites import caller, is_own
from ..scopes import running_pipeline

T = TypeVar("T")

GUARDS = "__guards__"
"""The global through which a guarded module reaches the checks."""

BlockKind: TypeAlias = Literal[
    "branch", "for_each", "until", "try", "handler", "recovery", "finally"
]

guarded_modules: set[str] = set()


class BlockId(NamedTuple):
    """A `with` block of a pipeline, named so that another run of the project finds it again."""

    pipeline: str
    kind: BlockKind
    lines: tuple[Location, ...]
    """The block's own line, and the lines of the calls that led to it."""
    occurrence: int
    depth: int


class RecordedCall(NamedTuple):
    """A call from the user's code to adfgen."""

    function: str
    arguments: list[Any]
    keywords: dict[str, Any]
    lines: tuple[Location, ...]
    blocks: tuple[BlockId, ...]
    is_step: bool


@dataclass
class ProjectRun:
    """One run of a project. The first makes the factory, and a replay only records its calls."""

    can_replay: bool = False
    is_replay: bool = False
    # What a replay changes.
    skipped: frozenset[BlockId] = frozenset()
    doubled: frozenset[BlockId] = frozenset()
    environment: str | None = None
    """The environment whose real values stand in texts, in place of markers."""
    # What a run notes.
    open_blocks: list[Any] = field(default_factory=list)
    changing_blocks: dict[Any, None] = field(default_factory=dict)
    """The blocks in which Python's own state may have changed."""
    environments: tuple[str, ...] = ()
    needs_real_values: bool = False
    steps: int = 0
    refusals: list[AdfgenError] = field(default_factory=list)
    warnings: list[Diagnostic] = field(default_factory=list)
    permitted: object = None
    """The step or outcome that the guards last allowed Python to test for truth."""
    calls: dict[str, list[RecordedCall]] = field(default_factory=lambda: defaultdict(list))
    error: BaseException | None = None
    """What ended a replay, or one of its pipelines, early."""
    cut_short: set[str] = field(default_factory=set)
    entered: Counter[object] = field(default_factory=Counter)
    markers: list[object] = field(default_factory=list)
    """The globals of a replay's modules, kept so that the markers in `calls` stay valid."""

    def enter(self, kind: BlockKind) -> None:
        if not self.is_replay:
            self.open_blocks.append(kind)
            return
        place = pipeline_name(), kind, users_lines()
        self.entered[place] += 1
        self.open_blocks.append(BlockId(*place, self.entered[place], len(self.open_blocks)))

    @property
    def is_skipping(self) -> bool:
        return not self.skipped.isdisjoint(self.open_blocks)


current = ProjectRun()


def run_guarded(first: Callable[[], T], again: Callable[[], object]) -> tuple[T, list[Diagnostic]]:
    """Call `first` under the guards, for its result and warnings. A replay calls `again`."""
    global current
    outer = current
    run = current = ProjectRun(can_replay=True)
    try:
        result = first()
    except (Exception, SystemExit):
        # A refusal that the user's code has caught explains whatever went wrong after it.
        if not run.refusals:
            raise
    finally:
        current = outer
    if run.refusals:
        raise run.refusals[0]
    if run.changing_blocks or run.needs_real_values:
        from .replay import Replays

        run.warnings += Replays(again).check()
    return result, run.warnings


def pipeline_name() -> str:
    return "".join(scope.name for scope in running_pipeline.get())


def users_lines(frames: Iterable[tuple[FrameType, int]] | None = None) -> tuple[Location, ...]:
    """The user's line that is running, and then its callers, as far as the pipeline."""
    lines = []
    for frame, line in walk_stack(caller()) if frames is None else frames:
        module = str(frame.f_globals.get("__name__"))
        # A dataclass's generated methods share the module's globals, and have no file.
        if GUARDS in frame.f_globals and not frame.f_code.co_filename.startswith("<"):
            lines.append(Location(frame.f_code.co_filename, line))
        is_outermost = is_own(module) and not module.startswith(__package__)
        if lines and (is_outermost or frame.f_code.co_name == "<module>"):
            break
    return tuple(lines)
