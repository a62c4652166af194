"""Tables of the words in a data flow's script: transformations, such as `join`, and clauses."""

from typing import NamedTuple


class Transformation(NamedTuple):
    inputs: int | None = 1
    """How many streams it reads. None is any number."""
    needs: tuple[str, ...] = ()
    """Clauses of which a step needs one. "condition" and "column" mean such an argument."""


_CONDITION, _COLUMN, _ORDER = ("condition",), ("column",), ("asc", "desc")
ROW_POLICIES = {
    "insertIf": "insertable",
    "updateIf": "updateable",
    "upsertIf": "upsertable",
    "deleteIf": "deletable",
}
"""Each clause of `alterRow`, and the option by which a sink allows it."""
EXPECTATIONS = ("expectTrue", "expectUnique", "expectExists")

TRANSFORMATIONS = {
    "aggregate": Transformation(1, _COLUMN),
    "alterRow": Transformation(1, tuple(ROW_POLICIES)),
    "assert": Transformation(None, EXPECTATIONS),
    "call": Transformation(),
    "cast": Transformation(),
    "compose": Transformation(None),
    "derive": Transformation(1, _COLUMN),
    "exists": Transformation(2, _CONDITION),
    "filter": Transformation(1, _CONDITION),
    "foldDown": Transformation(),
    "input": Transformation(0),
    "join": Transformation(2, _CONDITION),
    "keyGenerate": Transformation(1, ("output",)),
    "lookup": Transformation(2, _CONDITION),
    "output": Transformation(),
    "parse": Transformation(1, _COLUMN),
    "pivot": Transformation(1, ("pivotBy",)),
    "rank": Transformation(1, ("output",)),
    "select": Transformation(),
    "sink": Transformation(),
    "sort": Transformation(1, _ORDER),
    "source": Transformation(0),
    "split": Transformation(1, _CONDITION),
    "stringify": Transformation(1, _COLUMN),
    "union": Transformation(None),
    "unpivot": Transformation(1, ("output",)),
    "window": Transformation(1, _COLUMN),
}

PATTERNS = frozenset(("each", "every"))
MATCHING = PATTERNS | {"match", "patternMatch"}
PATTERN_WORDS = frozenset(("name", "type", "stream", "position", "origin"))
"""Within a pattern, these describe the column at hand."""
CLAUSES = frozenset(
    """output input mapColumn partitionBy groupBy ungroupBy pivotBy over unroll
    unrollMultiple""".split()
).union(MATCHING, _ORDER, ROW_POLICIES, EXPECTATIONS)
