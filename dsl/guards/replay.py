"""Replays: running a project again, to refuse Python that depends on what only a run knows.

A `with` block that changed Python's state is skipped, or run twice. If a setting's text went into
a library, each environment gets its real values. The calls that reach adfgen must stay the same.
"""

import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import cached_property
from itertools import zip_longest
from typing import Any

from ...model.diagnostics import AdfgenError, Diagnostic, Location, warning
from ..markers import is_marked, readable, split_markers
from ..references import Referent
from ..symbolic import Symbolic
from . import runs
from .formatting import real_values
from .refusals import FOR_SETTINGS, located
from .runs import BlockId, ProjectRun, RecordedCall

_NAMED = re.compile(r"\b(?:activity|variables)\('(?:[^']|'')*'\)")
_NUMBER = re.compile(r"\d+")
_BOOKKEEPING = ("variable", "step", "attach", "parallel", "sequence")
_NOT_COMPARED = ("after", "description", "name")
# Blocks of one depth are skipped together, but no two neighbours: one could hide the other.
_GROUPS = 3
_FOR_BLOCKS = (
    "for a value that the run decides, use fn.if_(), or p.variable() and p.set_variable()",
    "instead of `return`, `break` or `continue`, put the rest under `with p.else_():`",
)


class Replays:
    """The replays of one project. `project` runs it afresh, with nothing left of an earlier run."""

    def __init__(self, project: Callable[[], object]) -> None:
        self._project = project
        self._usual = self._run()

    def _run(self, **changes: Any) -> ProjectRun:
        outer, level, silence = runs.current, logging.root.manager.disable, io.StringIO()
        run = runs.current = ProjectRun(True, True, **changes)
        logging.disable()
        try:
            with redirect_stdout(silence), redirect_stderr(silence):
                self._project()
        except (Exception, SystemExit) as error:
            run.error = error
        finally:
            logging.disable(level)
            runs.current = outer
        return run

    def check(self) -> list[Diagnostic]:
        """Run the replays and raise the first fault. Return a warning if they cannot run."""
        usual = self._usual
        if usual.error:
            message = "this project cannot run twice, so its `with` blocks are not checked"
            note = f"the second run ended with {type(usual.error).__name__}"
            return [warning("unguarded-python", message, None, note)]
        for how, blocks in _groups(usual.changing_blocks):
            self._check_blocks(how, blocks)
        for environment in usual.environments if usual.needs_real_values else ():
            self._check_environment(environment)
        return []

    def _check_environment(self, name: str) -> None:
        real = self._run(environment=name)
        if real.error and not isinstance(real.error, AdfgenError):
            real.error.add_note(f'with the real values of the environment "{name}"')
            raise real.error
        if found := self._first_altered_call(real):
            message = f'with the real values of "{name}", Python gives this call other arguments'
            reason = "a library has read a text that holds only a placeholder for a setting"
            notes = reason, *FOR_SETTINGS
            raise AdfgenError(located("not-known-at-build", message, found.lines, *notes))

    def _check_blocks(self, how: str, blocks: list[BlockId]) -> None:
        found = self._first_altered_call(self._run(**{how: frozenset(blocks)}))
        if found and len(blocks) == 1:
            where = Location.of(found.lines[-1].file, found.lines[-1].line)
            once = "Python runs this block exactly once, whatever a run does"
            message = f"{once}, and that decides the step at {where}"
            error = located("python-control-flow", message, blocks[0].lines, *_FOR_BLOCKS)
            raise AdfgenError(error)
        for block in reversed(blocks) if found else ():
            self._check_blocks(how, [block])

    @cached_property
    def _unstable_lines(self) -> list[object]:
        """The lines whose calls differ between two runs even when nothing is changed."""
        return [call.lines for call, _ in _differences(self._usual, self._run())]

    def _first_altered_call(self, changed: ProjectRun) -> RecordedCall | None:
        pairs = _differences(self._usual, changed)
        return next((new for old, new in pairs if old.lines not in self._unstable_lines), None)


def _groups(changing: Iterable[BlockId]) -> Iterator[tuple[str, list[BlockId]]]:
    groups: dict[tuple[str, object, int], list[BlockId]] = {}
    for number, block in enumerate(sorted(changing, key=lambda block: block.depth)):
        if block.kind not in ("until", "finally"):
            kind = block.depth, block.kind == "try"
            groups.setdefault(("skipped", kind, number % _GROUPS), []).append(block)
        if block.kind in ("for_each", "until"):
            groups.setdefault(("doubled", block.depth, 0), []).append(block)
    return ((how, blocks) for (how, _, _), blocks in groups.items())


def _differences(usual: ProjectRun, changed: ProjectRun) -> Iterator[tuple[Any, Any]]:
    """Each pair of calls that differ. A call that has no counterpart is paired with itself."""
    is_about_blocks = bool(changed.skipped or changed.doubled)
    in_both = [name for name in usual.calls if name in changed.calls]
    for pipeline in in_both if is_about_blocks else usual.calls | changed.calls:
        calls = [usual.calls[pipeline], changed.calls[pipeline]]
        compared = [_steps_outside(changed.skipped, c) if is_about_blocks else c for c in calls]
        is_cut_short = changed.error or pipeline in changed.cut_short
        pairs = zip(*compared, strict=False) if is_cut_short else zip_longest(*compared)
        for first, other in pairs:
            if not first or not other or not _is_same(first, other, changed):
                yield first or other, other or first


def _steps_outside(
    skipped: frozenset[BlockId], calls: list[RecordedCall]
) -> Iterator[RecordedCall]:
    # After a skipped `try_`, only handlers and `finally_` count, until a block that recovers.
    is_reached = all(block.kind != "try" for block in skipped)
    for step in [call for call in calls if call.is_step and call.function not in _BOOKKEEPING]:
        kinds = {block.kind for block in step.blocks}
        is_reached |= "recovery" in kinds
        if (is_reached or kinds & {"handler", "finally"}) and skipped.isdisjoint(step.blocks):
            yield step


def _is_same(first: RecordedCall, other: RecordedCall, run: ProjectRun) -> bool:
    is_about_blocks = bool(run.skipped or run.doubled)
    ignored = _NOT_COMPARED if is_about_blocks else ()
    names, texts = [], []
    for call in (first, other):
        keywords = {name: value for name, value in call.keywords.items() if name not in ignored}
        skip = int(is_about_blocks and call.function != "case")
        names.append(_as_data([call.arguments[:skip], call.keywords.get("name")], None))
        content = [call.function, call.arguments[skip:], keywords]
        texts.append(repr(_as_data(content, run.environment)))
    # A counter in the steps' names may be in their arguments too, so those may differ alike.
    counted = set(zip(*(_numbers_in(repr(name)) for name in names), strict=False))
    changed = {(a, b) for a, b in zip(*map(_numbers_in, texts), strict=False) if a != b}
    is_counter = is_about_blocks and changed <= counted
    return len({_NUMBER.sub("0", text) if is_counter else text for text in texts}) == 1


def _numbers_in(text: str) -> list[str]:
    return [digits.lstrip("0") for digits in _NUMBER.findall(text)]


def _as_data(value: Any, environment: str | None) -> object:
    """A value as plain data. Given an environment, settings in texts get their real values."""
    if is_marked(value):
        texts, values = split_markers(value)
        parts = [real_values(v).get(environment or "", _as_data(v, environment)) for v in values]
        return "".join(f"{text}{part}" for text, part in zip(texts, [*parts, ""], strict=True))
    if isinstance(value, str):
        return _NAMED.sub("step", value)
    if isinstance(value, Symbolic):
        # The error of a `try_` lists its steps, and an expression may have a setting's text in it.
        is_opaque = environment or "skip(concat(" in repr(value)
        return "<value>" if is_opaque else _NAMED.sub("step", readable(repr(value)))
    if isinstance(value, dict) and (type(value) is dict or not environment):
        return {key: _as_data(member, environment) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_as_data(item, environment) for item in value]
    is_data = isinstance(value, Referent) or type(value).__module__ in ("builtins", "datetime")
    return repr(value) if is_data and " at 0x" not in repr(value) else type(value).__name__
