"""The guards' test of whether Python may compare, slice or change a text that holds markers.

It may if it makes no difference whether the values are filled in before or after the operation,
as with `.endswith(".csv")` on `f"{name}.csv"`. So it is tried both ways: with each environment's
real values, and with test values for what only a run knows.
"""

import gc
import re
import string
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any

from ...model.diagnostics import AdfgenError
from ..call_sites import caller
from ..markers import is_marked, mark, split_markers
from ..symbolic import Symbolic
from . import runs
from .formatting import real_values
from .refusals import text_refusal

_FIRST_HOLE = 0x10F000
_HOLE = re.compile("[\U0010f000-\U0010ffff]")
_ODD_TEXTS = ("", " ", "7", "Z", " aZ\té\n ", "a.b/c.d/", "/a/b.c", string.printable, "x" * 70_000)
_SEARCH_LIMIT = 500


def reaches_marker(*roots: object) -> bool | None:
    """Whether any objects hold a marker or a symbolic value. None if they are too large to tell."""
    queue = list(roots)
    for found in queue:
        if isinstance(found, Symbolic) or is_marked(found):
            return True
        if not isinstance(found, str | type | ModuleType | FunctionType):
            if not type(found).__module__.startswith("adfgen."):
                queue += gc.get_referents(found)
        if len(queue) > _SEARCH_LIMIT:
            return None
    return False


def with_texts(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of plain data, which may hold itself, with each text changed."""
    copies: dict[int, Any] = {}

    def copied(value: Any) -> Any:
        if type(value) is str or is_marked(value):
            return change(str.__str__(value))
        if isinstance(value, PurePath):
            return type(value)(change(str(value)))
        if type(value) is tuple or (isinstance(value, tuple) and hasattr(value, "_make")):
            return getattr(value, "_make", tuple)(map(copied, value))
        if type(value) in (list, dict) and id(value) not in copies:
            copy = copies[id(value)] = value.copy()
            for key, member in value.items() if type(value) is dict else enumerate(value):
                copy[key] = copied(member)
        return copies.get(id(value), value)

    return copied(data)


class Holes:
    """`samples` is the data with each marker as one character, a hole, which nothing can cut."""

    def __init__(self, data: object) -> None:
        self.values: dict[str, Any] = {}
        self._numbers: dict[int, int] = {}
        self._texts: list[str] = []
        self.samples = with_texts(data, self._with_holes)
        self.unknown = [hole for hole, value in self.values.items() if not real_values(value)]

    def _with_holes(self, text: str) -> str:
        (sample, *pieces), values = split_markers(text) if is_marked(text) else ([text], [])
        for value, piece in zip(values, pieces, strict=True):
            hole = chr(_FIRST_HOLE + self._numbers.setdefault(id(value), len(self._numbers)))
            self.values[hole] = value
            sample += hole + piece
        self._texts.append(sample)
        return sample

    def restore(self, sample: str) -> str:
        owner = caller().f_globals
        return _HOLE.sub(lambda hole: mark(self.values[hole[0]], owner).marker, sample)

    def refusal_to(self, operation: str) -> AdfgenError:
        unknown = [repr(self.values[hole]).split()[1] for hole in self.unknown]
        kind = "a column" if "column" in unknown else "a value that is known only later"
        return text_refusal(operation, "a setting" if self.values and not unknown else kind)

    def fillings(self) -> Iterator[dict[int, str]]:
        """Tables for `str.translate`: each environment's values, with each test value."""
        known = {hole: real_values(value) for hole, value in self.values.items()}
        for environment in next(filter(None, known.values()), [""]):
            real = {ord(hole): found.get(environment, "") for hole, found in known.items() if found}
            texts = [text.translate(real) for text in self._texts]
            for trial in _test_values(self.unknown, texts) if self.unknown else [{}]:
                yield real | {ord(hole): text for hole, text in trial.items()}


def _test_values(holes: list[str], texts: list[str]) -> Iterator[dict[str, str]]:
    """Values to try in the holes: odd texts, and those that make one text match another."""
    samples = [text for text in texts if _HOLE.search(text)]
    plain = [text for text in texts if text not in samples]
    yield from (dict.fromkeys(holes, text) for text in (*_ODD_TEXTS, *plain))
    for sample in samples:
        pieces = _HOLE.split(sample)
        pattern = "(.*)".join(map(re.escape, pieces))
        for text in plain:
            if found := re.fullmatch(pattern, text, re.DOTALL):
                matched = zip(_HOLE.findall(sample), found.groups(), strict=True)
                yield dict.fromkeys(holes, "") | dict(matched)
            yield dict.fromkeys(holes, text.removeprefix(pieces[0]))
            yield dict.fromkeys(holes, text.removesuffix(pieces[-1]))


def applied(name: str, call: "partial[Any]", otherwise: Any = None) -> Any:
    """Make a call that has no side effects. Refuse it if the markers' values change its result.

    In place of a refusal, `otherwise` may give a result that a release or a run works out.
    """

    def outcome(operands: Any) -> Any:
        try:
            return call.func(*operands[0], **operands[1])
        except Exception as error:
            return type(error)

    holes = Holes((call.args, call.keywords))
    if not holes.values:
        # A marker may still be within an object, where only a replay can put real values.
        runs.current.needs_real_values = True
        return call()
    result = outcome(holes.samples)
    for filling in holes.fillings():
        filled, expected = with_texts((holes.samples, result), methodcaller("translate", filling))
        if outcome(filled) != expected:
            if otherwise and (later := otherwise()) is not None:
                return later
            raise holes.refusal_to(name)
    if isinstance(result, type) and issubclass(result, Exception):
        call.func(*holes.samples[0], **holes.samples[1])
    return with_texts(result, holes.restore)


def is_layout(method: str, text: str, arguments: tuple[object, ...]) -> bool:
    """Whether a method only tidies the lines that the user wrote around the values."""
    pieces = split_markers(text)[0]
    if arguments not in ((), ("\n",)) or not "".join(pieces).strip():
        return False
    if method in ("split", "splitlines"):
        return "\n" in "".join(pieces)
    has_margin = pieces[0][:1].isspace() or "\n" in pieces[-1]
    return has_margin and method in ("strip", "lstrip", "rstrip")
