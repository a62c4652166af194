"""Guessing from syntax what user code does, such as add a step, so `rewriting` picks its guard."""

import ast
import builtins
import re
from typing import Any

from .operators import NEVER_NONE, OPTIONAL, PARAMETER, Origin

_LEVELS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")
_PIPELINES = ("p", "pipeline")
_DEFINING = frozenset(("pipeline", "dataset", "linked_service", "data_flow", "flowlet"))
_SYMBOLIC_WORDS = "Expr Value fn Column FlowValue cf if_ for_each until".split()
_OUTCOMES = ("succeeded", "failed", "skipped", "completed")
_ERRORS_OF_A_RUN = ("BaseException", "Exception", "RuntimeError", "TimeoutError", "ConnectionError")


def last_name(node: ast.AST | None) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


def names_in(*nodes: ast.AST | None) -> set[str]:
    return {last_name(part) for node in nodes if node for part in ast.walk(node)}


def yields(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Yield | ast.YieldFrom) for part in ast.walk(node))


def origin_of(node: ast.AST | None) -> Origin:
    """The name that a value is read from: the `a` of `a.b` or of `a["b"].c()`."""
    if last_name(node) in _OUTCOMES or is_step(node):
        return NEVER_NONE
    read = node
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call | ast.NamedExpr):
        node = node.func if isinstance(node, ast.Call) else node.value
    return "" if node is read else last_name(node)


def origins_of_parameters(function: Any) -> dict[str, Origin]:
    """A resource's parameters are never None. Others may be, if the signature mentions None."""
    given, origin = function.args, NEVER_NONE
    if not _DEFINING & names_in(*getattr(function, "decorator_list", ())):
        origin = OPTIONAL if re.search("None|Optional", ast.unparse(given)) else PARAMETER
    return {each.arg: origin for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)}


def expects_symbolic(function: ast.AST | None, origin: Origin) -> bool:
    """Whether a function with a type test also names `Expr`, `fn` or the like, so expects them."""
    return origin != NEVER_NONE and not names_in(function).isdisjoint(_SYMBOLIC_WORDS)


def is_step(node: ast.AST | None) -> bool:
    """Whether a statement adds a step or a block, and does nothing else but store the result."""
    match node:
        case ast.Call(ast.Attribute(_, "append"), [inner]) | ast.With([ast.withitem(inner), *_]):
            return is_step(inner)
        case ast.Call(ast.Attribute(receiver)):
            return last_name(receiver) in _PIPELINES
    return isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign) and is_step(node.value)


def only_adds_step(statement: ast.stmt) -> bool:
    return is_step(statement) and names_in(statement).isdisjoint(("next", "pop", "popleft"))


def only_reports(node: ast.AST) -> bool:
    """Whether a statement seems to do nothing but show something, or stop the build."""
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), _, keywords)):
            files = [last_name(keyword.value) for keyword in keywords if keyword.arg == "file"]
            return all(file in ("stderr", "stdout") for file in files)
        case ast.Expr(ast.Call(ast.Attribute(receiver, method))) if method in _LEVELS:
            return bool(re.fullmatch(r"(?i)[\w.]*(log|warnings)\w*", ast.unparse(receiver)))
        case ast.If(_, body, otherwise):
            return all(map(only_reports, (*body, *otherwise)))
    return isinstance(node, ast.Raise | ast.Assert)


def catches_failures(errors: ast.AST | None) -> bool:
    return errors is None or not names_in(errors).isdisjoint(_ERRORS_OF_A_RUN)


def expects_failure(handler: ast.ExceptHandler) -> bool:
    """Whether an `except` seems to be there for a step that fails, and not to explain an error."""
    adds_steps = not names_in(handler).isdisjoint(_PIPELINES)
    if catches_failures(handler.type):
        return adds_steps or not isinstance(handler.body[-1], ast.Raise)
    # An error of a class of the user's own may be meant for either a build or a run.
    return adds_steps and last_name(handler.type) not in ("", *dir(builtins))
