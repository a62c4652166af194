"""Making a unified line diff of two texts for `diff`, fast enough for thousands of lines."""

import re
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

# difflib aligns lines as people would, and its time grows with the square of their number.
_MAX_LINES_FOR_DIFFLIB = 200


class Line(NamedTuple):
    shown: str
    identity: Hashable
    """What is compared. It may hold a secret that `shown` does not."""


def split_lines(text: str) -> list[str]:
    """The lines of a text, whatever ends them."""
    return re.split(r"\r*\n|\r", text)


def unified(old: Sequence[Line], new: Sequence[Line], context: int) -> Iterator[str]:
    """The hunks of a unified diff, each after its "@@" line."""
    numbers: dict[Hashable, int] = {}
    before, after = (
        [numbers.setdefault(line.identity, len(numbers)) for line in side] for side in (old, new)
    )
    is_short = len(before) + len(after) <= _MAX_LINES_FOR_DIFFLIB
    matcher = SequenceMatcher(None, before, after, False) if is_short else _Aligned(before, after)
    for hunk in matcher.get_grouped_opcodes(context):
        yield f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@"
        for tag, old_start, old_end, new_start, new_end in hunk:
            sign = " " if tag == "equal" else "-"
            yield from (sign + line.shown for line in old[old_start:old_end])
            if tag != "equal":
                yield from (f"+{line.shown}" for line in new[new_start:new_end])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + 1 if end > start else start},{end - start}"


class _Aligned(SequenceMatcher[int]):
    """A `SequenceMatcher` that aligns lines with rapidfuzz, which is much faster on long texts."""

    def __init__(self, old: list[int], new: list[int]) -> None:
        super().__init__(a=[], b=[])
        self._sides = old, new

    def get_opcodes(self) -> Any:
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(*self._sides, score_hint=64).as_list()
