"""For `import`: finding repeated code, and replacing it where that makes the project shorter.

Near-copies of a resource or of a step become a function. Then equal values become a variable.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from ..syntax import tree
from ..syntax.building import assign
from ..syntax.height import height, indent_within
from ..syntax.names import Names, identifier, shared_words
from ..syntax.tree import Code, Global
from ..values.scope import TopStatement
from .functions import Position, SharedFunction
from .labels import step_name
from .outlines import CodeOutline, occurrences
from .variables import share_values

# Savings are counted in characters, and a line counts as this many more.
_LINE_WEIGHT = 40
_SHORTEST_STEP = 100
# Comparing the differing texts costs time, and so many could never all become parameters.
_MOST_DIFFERENCES = 150


class _Limits(NamedTuple):
    """When a function is worth having."""

    least_uses: int
    least_saved: int
    least_saved_by_each: int
    usual_parameters: int
    most_parameters: int
    """A function that is long, or has many calls, may have up to this many parameters."""


_RESOURCE_LIMITS, _STEP_LIMITS = _Limits(2, 600, 90, 4, 12), _Limits(3, 700, 150, 3, 5)


class _NearCopy(NamedTuple):
    owner: TopStatement
    outline: CodeOutline
    code: Code
    """The code that a call of the shared function would replace."""
    indent: int = 0


def factor(statements: list[TopStatement], names: Names) -> list[TopStatement]:
    """Rewrite the statements in place, and return the shared functions and constants they need."""
    names.taken.update(variable.text for s in statements for variable in s.code.variables)
    shared = list(_resource_functions(statements, names))
    shared += list(_step_functions([*statements, *shared], names))
    names.taken.update(variable.text for s in shared for variable in s.code.variables)
    constants = share_values([*statements, *shared], names)
    for row in (row for function in shared for row in function.rows):
        row.code = _with_keywords(row.code)
    return shared + constants


def _with_keywords(row: Code) -> Code:
    """The row with keywords for its arguments, if each has a line anyway and still fits it."""
    variable, call = row.children
    function, *values = call.children
    if height(call) < len(values) + 2:
        return row
    named = call.with_children([function, *(tree.Keyword(v.text, *v.children) for v in values)])
    return assign(variable, named) if height(named) == height(call) else row


def _resource_functions(statements: list[TopStatement], names: Names) -> Iterator[TopStatement]:
    resources = [_NearCopy(s, s.outline, s.code) for s in statements if s.outline]
    for function, copies in _functions(resources, _RESOURCE_LIMITS):
        rows = [copy.owner for copy in copies]
        words = shared_words([row.name for row in rows])
        folder = shared_words([row.home.partition(".")[2] for row in rows]).removeprefix("folder_")
        titles = [words, f"{words}_in_{folder}" if folder else words, f"like_{rows[0].name}"]
        # Shared words that are only a prefix and a number, such as pl_1, make a poor name.
        is_telling = words.partition("_")[2].strip("0123456789_")
        name = names.claim(*(f"define_{t}" for t in titles if is_telling or t != words))
        for number, row in enumerate(rows):
            row.code = assign(Global(row.name), function.call(name, number))
        yield TopStatement(name, function.definition(name), rows[0].home, rows=rows)


def _step_functions(statements: list[TopStatement], names: Names) -> Iterator[TopStatement]:
    steps = [
        _NearCopy(statement, CodeOutline(code), code, indent_within(parents))
        for statement in statements
        for code, parents, _ in occurrences(statement.code, _SHORTEST_STEP)
        if isinstance(code, tree.Call) and code.annotation
    ]
    calls: dict[TopStatement, dict[Code, Code]] = defaultdict(dict)
    for function, copies in _functions(steps, _STEP_LIMITS):
        titles, method = [step_name(c.code) for c in copies], copies[0].code.children[0].text
        words = shared_words(titles) or method
        wanted = [words, f"like {titles[0]}", f"{words} as in {copies[0].owner.name}"]
        name = names.claim(*(identifier(f"add {title}", "add") for title in wanted))
        for number, copy in enumerate(copies):
            calls[copy.owner][copy.code] = function.call(name, number)
        yield TopStatement(name, function.definition(name))
    for statement, replacements in calls.items():
        statement.code = statement.code.rewrite(replacements.get)


def _functions(
    candidates: list[_NearCopy], limits: _Limits
) -> Iterator[tuple[SharedFunction, list[_NearCopy]]]:
    """Each function worth having, with its near-copies. A group that differs too much is split."""
    groups = _grouped(candidates, (copy.outline.key for copy in candidates))
    for copies in groups:
        if len(copies) < limits.least_uses:
            continue
        positions = [*map(Position, zip(*(copy.outline.holes for copy in copies), strict=True))]
        differing = {at.codes: None for at in positions if at.differs and not at.is_local}
        earned = len(copies[0].code.source) // 1500 + len(copies) // 4
        allowed = min(limits.usual_parameters + earned, limits.most_parameters)
        others = sum(not isinstance(values[0], tree.Text) for values in differing)
        if others <= allowed and len(differing) <= _MOST_DIFFERENCES:
            function = SharedFunction(copies[0].outline, positions)
            if function.value_count <= allowed and _saves(function, copies, limits):
                yield function, copies
                continue
        if differing:
            groups += _grouped(copies, min(differing, key=lambda values: len({*values})))


def _saves(function: SharedFunction, copies: list[_NearCopy], limits: _Limits) -> bool:
    name = "a_name_of_the_usual_length"
    saved = sum(
        _weight(copy.code, copy.indent) - _weight(function.call(name, row), copy.indent)
        for row, copy in enumerate(copies)
    )
    cost = _weight(function.definition(name)) + 2 * _LINE_WEIGHT
    return saved >= max(cost + limits.least_saved, len(copies) * limits.least_saved_by_each)


def _weight(code: Code, indent: int = 0) -> int:
    return len(code.source) + _LINE_WEIGHT * height(code, indent)


def _grouped(copies: list[_NearCopy], keys: Iterable[Hashable]) -> list[list[_NearCopy]]:
    groups = defaultdict(list)
    for copy, key in zip(copies, keys, strict=True):
        groups[key].append(copy)
    return list(groups.values())
