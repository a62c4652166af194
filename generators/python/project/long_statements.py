"""For `import`: shortening a very long resource by moving parts into constants and functions."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..factoring.labels import constant_names
from ..factoring.outlines import Occurrence, occurrences
from ..syntax import tree
from ..syntax.building import assign, assign_shared, call, declare, define, python, returning
from ..syntax.height import LINE_LENGTH, height, indent_within
from ..syntax.names import Names
from ..syntax.tree import Code, Global, Local
from ..values.scope import TopStatement

_TALLEST, _TALLEST_PART, _SMALLEST_PART = 700, 400, 15


class _Run(NamedTuple):
    """Adjacent list or dict items, or statements, that can become one constant or function."""

    is_constant: bool
    height: int
    holder: Occurrence
    start: int
    end: int


def parts_of(statement: TopStatement, names: Names) -> Iterator[TopStatement]:
    """Shorten the statement, and give the constants and functions that it then needs."""
    while height(statement.code) > _TALLEST:
        runs = [run for found in occurrences(statement.code, LINE_LENGTH) for run in _runs(found)]
        if not runs:
            return
        is_constant, _, found, start, end = max(runs, key=lambda run: run[:2])
        holder = found.code
        moved, title = holder.children[start:end], statement.name
        if is_constant:
            name = names.claim(*constant_names([title], [found]))
            part = assign_shared(Global(name), holder.with_children(moved))
            use: Code = tree.Prefixed("*" if holder.text == "[]" else "**", Global(name))
        else:
            name = names.claim(f"{title}_steps")
            part, use = _as_function(name, tree.Statements("", *moved), statement.code)
        rest = holder.with_children([*holder.children[:start], use, *holder.children[end:]])
        replacement = Global(name) if is_constant and len(rest.children) == 1 else rest
        statement.code = statement.code.rewrite({holder: replacement}.get)
        yield TopStatement(name, part, statement.home)


def _runs(found: Occurrence) -> Iterator[_Run]:
    holder, indent = found.code, indent_within((found.code, *found.parents))
    is_constant = isinstance(holder, tree.Items) and holder.text in ("[]", "{}")
    if not (is_constant or isinstance(holder, tree.CompoundStatement)):
        return
    start = 0 if is_constant else 1
    total = 0
    for index, child in [*enumerate([*holder.children, None])][start:]:
        lines = height(child, indent) if child and _can_move(child, is_constant) else _TALLEST
        if total + lines > _TALLEST_PART:
            if total >= _SMALLEST_PART * (1 if is_constant else 4):
                yield _Run(is_constant, total, found, start, index)
            start, total = (index + 1, 0) if lines > _TALLEST_PART else (index, lines)
        else:
            total += lines


def _can_move(code: Code, is_item: bool) -> bool:
    if is_item:
        return not code.reads_locals
    return type(code) not in (tree.Prose, tree.Prefixed, tree.Statements)


def _as_function(name: str, run: Code, whole: Code) -> tuple[Code, Code]:
    """The function's definition, and the statement that calls it."""
    bound = run.bound_variables()
    read = [variable for variable in dict.fromkeys(run.variables) if isinstance(variable, Local)]
    given = [variable for variable in read if variable not in bound]
    elsewhere = Counter(whole.variables) - Counter(run.variables)
    results = [variable for variable in read if variable in bound and variable in elsewhere]
    use = call(Global(name), *given)
    if not results:
        return define(name, map(declare, given), "None", run.children), use
    result = python(tuple(results))
    body = [*run.children, returning(result)]
    return define(name, map(declare, given), "Any", body), assign(result, use)
