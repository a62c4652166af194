"""Computing a pipeline expression's value offline, and logging each call's result if asked."""

from collections.abc import Callable
from typing import Any

from ..declared_types import type_of
from ..diagnostics import suggest
from ..expressions.functions import ANY, FUNCTIONS, Function
from ..expressions.parser import ExpressionSyntaxError, parse
from ..expressions.printer import print_source
from ..expressions.reads import ACCESSORS, as_read
from ..expressions.tree import Access, Call, Doubtful, Expression, Interpolation, Literal
from ..nodes import member
from . import collections, content, conversions, numbers, text, times, xml  # noqa: F401
from .context import (
    IMPLEMENTATIONS,
    NEEDS_CONTEXT,
    Context,
    Evaluation,
    EvaluationError,
    EvaluationStep,
    Unavailable,
)
from .values import print_text

_MISSING = object()
# These short-circuit: each returns the first argument that passes its test, or else the last.
_DECIDES: dict[str, Callable[[Any], bool]] = {
    "and": lambda value: value is False,
    "or": lambda value: value is True,
    "coalesce": lambda value: value is not None,
}


def evaluate_text(wire: str, context: Context) -> Any:
    if context.log is not None:
        context.log.append(Evaluation(wire, []))
    try:
        return evaluate(parse(wire), context)
    except ExpressionSyntaxError as error:
        raise EvaluationError(str(error)) from None


def evaluate(tree: Expression, context: Context, is_read_further: bool = False) -> Any:
    if isinstance(tree, Literal):
        return tree.value
    if isinstance(tree, Doubtful):
        return evaluate(tree.meaning, context, is_read_further)
    if isinstance(tree, Interpolation):
        values = [p if isinstance(p, str) else evaluate(p, context) for p in tree.parts]
        return "".join(map(print_text, values))
    # Log `pipeline().parameters.day` as one step, not one for each dot.
    if context.log and not (is_read_further and as_read(tree)):
        return _logged(tree, context, context.log[-1].steps)
    return _call(tree, context) if isinstance(tree, Call) else _access(tree, context)


def _logged(tree: Call | Access, context: Context, steps: list[EvaluationStep]) -> Any:
    try:
        value = _call(tree, context) if isinstance(tree, Call) else _access(tree, context)
    except EvaluationError as error:
        if not steps or steps[-1].error is None:
            steps.append(EvaluationStep(print_source(tree), error=error.reason))
        raise
    steps.append(EvaluationStep(print_source(tree), value))
    return value


def _access(access: Access, context: Context) -> Any:
    target = evaluate(access.target, context, is_read_further=True)
    value = _member(target, evaluate(access.key, context), access.optional)
    if isinstance(value, Unavailable):
        raise value.error()
    return value


def _member(target: Any, key: Any, optional: bool) -> Any:
    if isinstance(target, dict) and isinstance(key, str):
        value = member(target, key, _MISSING)
        if value is _MISSING and not optional:
            names = ", ".join(list(target)[:20]) or "none"
            raise EvaluationError(f'there is no property "{key}"; the properties are: {names}')
        return None if value is _MISSING else value
    if isinstance(target, list) and type(key) is int:
        if not 0 <= key < len(target) and not optional:
            raise EvaluationError(f"there is no item {key} in an array of {len(target)}")
        return target[key] if 0 <= key < len(target) else None
    if target is None and optional:
        return None
    raise EvaluationError(f"a value of type {type_of(target)} has no member {key!r}")


def _call(call: Call, context: Context) -> Any:
    name, count = call.name.lower(), len(call.arguments)
    if ACCESSORS.get(name) == count:
        if name not in context.accessors:
            raise EvaluationError(f"{call.name}() is not available here")
        found = context.accessors[name]
        return found(evaluate(call.arguments[0], context)) if count else found
    function = FUNCTIONS.get(name)
    if function is None and name not in ACCESSORS:
        hints = suggest(call.name, (known.name for known in FUNCTIONS.values()))
        raise EvaluationError("; ".join((f'there is no function "{call.name}"', *hints)))
    if function is None or not function.takes(count):
        raise EvaluationError(f"{call.name}() cannot take {count} arguments")
    if name == "if":
        branch = 1 if _argument(call, function, 0, context) else 2
        return _argument(call, function, branch, context)
    values: list[Any] = [context] if name in NEEDS_CONTEXT else []
    decides = _DECIDES.get(name)
    for index in range(count):
        value = _argument(call, function, index, context)
        if decides and (decides(value) or index == count - 1):
            return value
        values.append(value)
    try:
        return IMPLEMENTATIONS[name](*values)
    except (ValueError, OverflowError) as error:
        raise EvaluationError(f"{function.name}(): {error}") from None


def _argument(call: Call, function: Function, index: int, context: Context) -> Any:
    value = evaluate(call.arguments[index], context)
    parameter = function.parameter_at(index)
    if parameter.types is not ANY and type_of(value) not in parameter.types:
        wanted = " or ".join(sorted(parameter.types))
        reason = f'"{parameter.name}" must be of type {wanted}, not {type_of(value)}'
        raise EvaluationError(f"{function.name}(): {reason}")
    return value
