"""For `import`: finding what the texts of near-copies share, so one parameter serves several.

For example, "Copy orders" and "orders.csv" become f-strings of one parameter that is "orders".
"""

import re
from collections.abc import Callable, Sequence
from functools import cache
from os.path import commonprefix
from typing import NamedTuple, TypeAlias, get_args

from ....dsl.pipelines.data_movement import MetadataField
from ....dsl.pipelines.sql import SqlType
from ....model.catalogue import all_shapes

Column: TypeAlias = tuple[str, ...]
"""The texts that the near-copies have in one place, one for each."""


class ColumnSlot(NamedTuple):
    column: Column
    method: str = ""
    """The method of `str` to apply to the text, such as "lower"."""

    def text(self, row: int) -> str:
        return _METHODS[self.method](self.column[row])


Pattern: TypeAlias = list[str | ColumnSlot]

_METHODS: dict[str, Callable[[str], str]] = {"": str, "lower": str.lower, "upper": str.upper}
# Matches at the edge of a word, also within snake_case and camelCase.
_BOUNDARY = re.compile(r"(?<![^\W_])|(?![^\W_])|(?<=[a-z])(?=[A-Z0-9])")
# How many rows to guess a pattern from. One of them is likely to be free of chance matches.
_SAMPLES = 4


def patterns_of(columns: Sequence[Column], whole: Sequence[Column]) -> dict[Column, Pattern]:
    """For each column, the fixed texts and slots that build it. Those in `whole` are one slot."""
    patterns: dict[Column, Pattern] = {column: [ColumnSlot(column)] for column in whole}
    basis = list(patterns)
    cores = {column: _around_core(column) for column in columns if column not in patterns}
    for column in sorted(cores, key=lambda c: sum(map(len, cores[c][1]))):
        pattern = _from_basis(column, basis)
        if pattern is None:
            start, core, end = cores[column]
            pattern = [start, ColumnSlot(core), end]
            basis.append(core)
        patterns[column] = [part for part in pattern if part != ""]
    return patterns


@cache
def choices() -> frozenset[str]:
    """The texts that a type checker may want as a `Literal`."""
    fields = (field for found in all_shapes() for field in found.fields.values())
    listed = (choice for field in fields for choice in field.choices)
    return frozenset((*listed, *get_args(SqlType), *get_args(MetadataField)))


def _from_basis(column: Column, basis: list[Column]) -> Pattern | None:
    rows = sorted(range(len(column)), key=lambda row: -len(column[row]))
    for row in dict.fromkeys((*rows[:_SAMPLES], rows[-1])):
        pattern = _split(column[row], row, basis)
        if all(_text(pattern, other) == column[other] for other in rows):
            return pattern
    return None


def _split(text: str, row: int, basis: list[Column]) -> Pattern:
    """Split one row's text into fixed texts, and slots for the `basis` columns that it contains."""
    slots = {
        slot.text(row): slot
        for method in reversed(_METHODS)
        for slot in (ColumnSlot(column, method) for column in reversed(basis))
        if slot.column[row] and slot.text(row) in text
    }
    pattern: Pattern = []
    start = 0
    longest_first = "|".join(map(re.escape, sorted(slots, key=len, reverse=True)))
    edge = f"(?:{_BOUNDARY.pattern})"
    for match in re.finditer(f"{edge}(?:{longest_first}){edge}", text) if slots else ():
        pattern += (text[start : match.start()], slots[match[0]])
        start = match.end()
    return [*pattern, text[start:]]


def _text(pattern: Pattern, row: int) -> str:
    return "".join([part if isinstance(part, str) else part.text(row) for part in pattern])


def _around_core(column: Column) -> tuple[str, Column, str]:
    """The words that all texts start with, the middle of each, and the words that all end with."""
    start = len(commonprefix(column))  # noqa: RUF071
    while start and not all(_BOUNDARY.match(text, start) for text in column):
        start -= 1
    end = len(commonprefix([text[start:][::-1] for text in column]))  # noqa: RUF071
    while end and not all(_BOUNDARY.match(text, len(text) - end) for text in column):
        end -= 1
    core = tuple(text[start : len(text) - end] for text in column)
    return column[0][:start], core, column[0][len(column[0]) - end :]
