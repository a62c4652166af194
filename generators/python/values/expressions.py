"""For `import`: writing a pipeline's `@` expression as f-strings, operators and `fn` calls."""

import keyword
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import cast

from ....dsl.expressions import Expr
from ....dsl.pipelines.steps import Step
from ....dsl.system_variables import System, TriggerValues
from ....model.expressions.functions import ANY, FUNCTIONS, NUMBER
from ....model.expressions.parser import ExpressionSyntaxError, parse
from ....model.expressions.printer import print_source
from ....model.expressions.reads import unchain
from ....model.expressions.tree import Access, Call, Expression, Interpolation, Literal
from ..syntax import tree as py
from ..syntax.building import call, method, python
from ..syntax.names import snake_case
from ..syntax.tree import Code, InexactError
from .scope import ResourceScope

_SYSTEM = {
    value.source: py.Symbol(f"adf.{prefix}.{name}", type=value.type)
    for prefix, holder in (("system", System), ("trigger", TriggerValues))
    for name, value in vars(holder).items()
    if not name.startswith("_")
}
_OWNERS_OF_PARAMETERS = [*map(parse, ("@pipeline().parameters", "@dataset()", "@linkedService()"))]
_GLOBAL_PARAMETERS = parse("@pipeline().globalParameters")
# Python's parser takes 200 levels of brackets, and nobody can read a tenth of that.
_DEEPEST = 20
_COMPARISONS = {"greater": ">", "greaterOrEquals": ">=", "less": "<", "lessOrEquals": "<="}
_CONNECTIVES = {"and": "&", "or": "|", "not": "~"}


def expression_code(text: str, scope: ResourceScope, needs_expression: bool = False) -> Code:
    """An expression as Python. With `needs_expression`, plain text goes into `adf.expr` too."""
    with suppress(ExpressionSyntaxError, InexactError):
        tree = parse(text)
        if not isinstance(tree, Literal):
            if not scope.is_literal and _depth(tree) <= _DEEPEST:
                return _code(tree, scope)
        elif isinstance(tree.value, str) and not needs_expression:
            if text.startswith(("@@", tree.value[:1])):
                return call("adf.literal", tree.value).of_type("string")
    return call("adf.expr", text)


def _depth(tree: Expression | str) -> int:
    if isinstance(tree, Access):
        return _depth(tree.target)
    inner = tree.arguments if isinstance(tree, Call) else getattr(tree, "parts", ())
    return 1 + max(map(_depth, inner), default=0)


def _code(tree: Expression, scope: ResourceScope) -> Code:
    match tree:
        case Literal(value):
            return python(value)
        case Interpolation(parts):
            with suppress(InexactError):
                return _f_string(tree, scope)
            operands = tuple(Literal(part) if isinstance(part, str) else part for part in parts)
            return _call(Call("concat" if operands[1:] else "string", operands), scope)
        case Call(name) if name.lower() in FUNCTIONS:
            return _concatenation(tree, scope) or _call(tree, scope)
    if code := _variable(tree, scope) or _output(tree, scope) or _SYSTEM.get(print_source(tree)):
        return code
    if not isinstance(tree, Access):
        raise InexactError
    return _member(_code(tree.target, scope), tree, scope)


def _f_string(tree: Interpolation, scope: ResourceScope) -> Code:
    if any(isinstance(part, Literal) for part in tree.parts):
        raise InexactError
    parts = (p if isinstance(p, str) else py.Slot("", _code(p, scope)) for p in tree.parts)
    code = py.f_string(parts)
    texts = [text.text for text in code.children[::2]]
    if texts[0].startswith("@") or any("@{" in text or text.endswith("@") for text in texts):
        raise InexactError
    return code


def _variable(tree: Expression, scope: ResourceScope) -> Code | None:
    """The Python variable that stands for a loop's item, a variable or a parameter."""
    match tree:
        case Call("item"):
            return scope.item
        case Call("variables", (Literal(str(name)),)):
            return scope.variables.get(name)
        case Access(owner, Literal(str(name)), False) if owner in _OWNERS_OF_PARAMETERS:
            return scope.parameters.get(name)
        case Access(owner, Literal(str(name)), False) if owner == _GLOBAL_PARAMETERS:
            return scope.project.global_parameters.get(name)
    return None


@cache
def _outputs_of(step_class: type[Step]) -> dict[str, tuple[str, str]]:
    """Map each path after `activity(...)` to the name and type of the step's attribute for it."""
    offered = {name: getattr(step_class("a"), name) for name in dir(step_class) if name[0] != "_"}
    return {
        value.source.removeprefix("activity('a')"): (name, value.type)
        for name, value in offered.items()
        if isinstance(value, Expr)
    }


def _output(tree: Expression, scope: ResourceScope) -> Code | None:
    """A read of `activity(...)` as Python, such as `lookup.first_row` or `step["Duration"]`."""
    match unchain(tree):
        case Call("activity", (Literal(str(activity)),)) as root, [first, *others]:
            step, step_class = scope.step(activity)
            path = print_source(tree).removeprefix(print_source(root))
            if found := _outputs_of(cast(type, step_class)).get(path):
                return py.Attribute(found[0], step, type=found[1])
            return _member(step, first, scope) if first.name and not others else None
    return None


def _member(target: Code, step: Access, scope: ResourceScope) -> Code:
    key = _code(step.key, scope)
    # A parameter may be a plain dict or list too, as far as a type checker knows.
    is_fitting = (target.type, key.type) in (("object", "string"), ("array", "integer"))
    plain_fits = is_fitting and isinstance(step.key, Literal) and not step.optional
    is_key = key.type in ("string", "integer", "any") and not key.source.startswith("-")
    if not (is_key and (target.is_expr or plain_fits)):
        raise InexactError
    return method(target, "get", key) if step.optional else py.Index("", target, key)


def _concatenation(tree: Call, scope: ResourceScope) -> Code | None:
    """A `concat` as an f-string, which builds the same call if no two texts are adjacent."""
    parts = [
        a.value if isinstance(a, Literal) and isinstance(a.value, str) else a
        for a in (tree.arguments if tree.name == "concat" else ())
    ]
    texts = [isinstance(part, str) for part in parts]
    if any(texts) and len(parts) > 1 and "" not in parts and not any(map(all, pairwise(texts))):
        with suppress(InexactError):
            return _f_string(Interpolation(tuple(parts)), scope)
    return None


def _call(tree: Call, scope: ResourceScope) -> Code:
    function = FUNCTIONS[tree.name.lower()]
    arguments = [_code(argument, scope) for argument in tree.arguments]
    if not function.takes(len(arguments)):
        raise InexactError
    for index, argument in enumerate(arguments):
        parameter = function.parameter_at(index)
        fits = parameter.types == ANY or argument.type in (*parameter.types, "any")
        if not fits or (argument.type == "null" and parameter.optional):
            raise InexactError
    if arguments and (operation := _operation(function.name, arguments)):
        return operation
    name = snake_case(function.name)
    result = min(function.result) if len(function.result) == 1 else "any"
    if all(parameter.types == NUMBER for parameter in function.parameters):
        types = {argument.type for argument in arguments}
        result = "float" if "float" in types else "integer" if "integer" in types else "any"
    return call(f"fn.{name}{'_' * keyword.iskeyword(name)}", *arguments).of_type(result)


def _operation(name: str, operands: list[Code]) -> Code | None:
    left, sign = operands[0], _COMPARISONS.get(name)
    if name == "not" and isinstance(left, py.Operation) and left.text == "==":
        return py.Operation("!=", *left.children, type="boolean")
    if name == "equals" and operands[-1].source not in ("True", "False", "None"):
        sign = "=="
    elif name in _CONNECTIVES and left.type == "boolean":
        sign = _CONNECTIVES[name]
    is_usable = left.is_expr and len(operands) == (1 if sign == "~" else 2)
    return py.Operation(sign, *operands, type="boolean") if sign and is_usable else None
