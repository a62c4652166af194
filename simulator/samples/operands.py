"""For `run --write-mocks`: finds what an expression's operands must be to give a wanted result."""

from collections.abc import Iterator
from typing import TypeAlias

from ...model.declared_types import type_of
from ...model.expressions.tree import Access, Call, Doubtful, Expression, Interpolation, Literal
from ...model.values.origins import ValuePath, Within
from .needs import NOTHING, Want

Demand: TypeAlias = tuple[Expression, ValuePath, Want]
"""An operand, a path that its value must have, and what is wanted there."""

# For functions that return an argument, or a part of one: which arguments that can be.
_PASSED_ON = {
    **dict.fromkeys(("coalesce", "union", "intersection"), slice(None)),
    **dict.fromkeys(("skip", "take", "replace"), slice(1)),
    "if": slice(1, None),
}
_ABOVE = {"greater": True, "greaterorequals": True, "less": False, "lessorequals": False}


def operand_demands(tree: Expression, path: ValuePath, want: Want) -> Iterator[Demand]:
    match tree:
        case Access(target, Literal(str() | int() as key)):
            yield target, (key, *path), want
        case Access(target):
            yield target, (Within.ITEM, *path), want
        case Doubtful(meaning):
            yield meaning, path, want
        case Interpolation([only]) if not isinstance(only, str):
            yield from _of_call("string", (only,), path, want)
        case Call(name, arguments) if arguments:
            yield from _of_call(name.lower(), arguments, path, want)


def _of_call(
    name: str, arguments: tuple[Expression, ...], path: ValuePath, want: Want
) -> Iterator[Demand]:
    first, last = arguments[0], _fixed(arguments[-1])
    if name == "json":
        yield first, (Within.JSON, *path), want
    elif name == "string":
        # In `json(string(x))`, `x` can be the wanted JSON itself.
        inner = want._replace(kind="any") if want.kind == "string" and not path else want
        yield first, path[1:] if path[:1] == (Within.JSON,) else path, inner
    elif name in _PASSED_ON and (name != "replace" or path):
        passed = arguments[_PASSED_ON[name]]
        yield from ((argument, path, want) for argument in passed)
        if name == "if" and any(hits := [_fixed(outcome) == want.value for outcome in passed]):
            yield first, (), Want("boolean", hits[0], want.rank)
    elif name in ("first", "last"):
        yield first, (Within.ITEM, *path), want
    elif name in ("createarray", "array") and path:
        yield from ((argument, path[1:], want) for argument in arguments)
    elif name == "split" and path and isinstance(path[0], int):
        yield first, (), Want(separator=str(last or ""), length=path[0] + 1)
    elif name == "contains" and want.value is False and str(last).lower() == "firstrow":
        # Asking an output for this key is the usual test for a Lookup without rows.
        yield first, ("firstRow",), Want("any", NOTHING, want.rank)
    elif name in ("tolower", "toupper", "trim", "bool", "int") and want.has_value and not path:
        yield first, (), want._replace(kind="any")
    elif isinstance(want.value, bool) and not path:
        yield from _of_condition(name, arguments, want.value, want.rank)


def _of_condition(
    name: str, arguments: tuple[Expression, ...], holds: bool, rank: int
) -> Iterator[Demand]:
    if name in ("not", "and", "or"):
        # Where one operand decides, the others stay free.
        for argument in arguments[:1] if (name == "or") == holds else arguments:
            yield argument, (), Want("boolean", holds != (name == "not"), rank)
    elif name == "empty" and holds:
        yield arguments[0], (), Want("any", NOTHING, rank)
    elif len(arguments) == 2:
        for index, argument in enumerate(arguments):
            if (fixed := _fixed(arguments[1 - index])) is not None:
                operand = _compared(name, fixed, holds, is_left=not index)
                want = Want(type_of(operand), operand, rank)
                if not holds and name not in _ABOVE:
                    want = want._replace(instead_of=fixed)
                yield argument, (), want


def _fixed(tree: Expression) -> object:
    """The value of a literal, or of the first literal in an array. None for anything else."""
    if isinstance(tree, Call) and tree.name.lower() in ("createarray", "bool", "string"):
        tree = next(iter(tree.arguments), tree)
    return tree.value if isinstance(tree, Literal) else None


def _compared(function: str, fixed: object, holds: bool, is_left: bool) -> object:
    """A value for which a comparison with `fixed` comes out as `holds`."""
    if function in _ABOVE and isinstance(fixed, int | float):
        is_above = (_ABOVE[function] == is_left) == holds
        at_bound = function.endswith("equals") == holds
        return fixed if at_bound else fixed + 1 if is_above else fixed - 1
    if holds:
        return fixed
    if isinstance(fixed, bool):
        return not fixed
    if isinstance(fixed, int | float):
        return fixed + 1
    return {"1": "0", "0": "1", "true": "false", "false": "true"}.get(str(fixed), "other")
