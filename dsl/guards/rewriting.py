"""Rewriting a user's module, to guard each operation that may misuse a setting or expression.

The guards are in `operators.py` and `calls.py`. Each sees the real operands when its line runs.
"""

import ast
import re
import sys
from collections.abc import Callable
from copy import deepcopy
from functools import cache, partial
from pathlib import Path
from types import CodeType, NoneType
from typing import Any

from . import intent, runs
from .intent import last_name
from .operators import NEVER_NONE, Origin

# The fields whose value goes through a check on its way to Python.
_CHECKED_FIELDS = {
    **dict.fromkeys(("test", "guard", "ifs"), "truth"),
    **dict.fromkeys(("iter", "Compare.left", "comparators"), "whole"),
    **dict.fromkeys(("key", "keys", "slice", "Set.elts", "SetComp.elt"), "keyed"),
    "subject": "matched",
}
# Annotations stay as they are written, a pattern cannot hold a call, and the rest holds no code.
_LEFT_ALONE = "annotation returns pattern type_params ctx op ops names arg attr".split()
_LEAVES = frozenset((ast.Name, ast.Constant, str, int, NoneType))
# Most nodes are of these kinds, so they skip the search for a rule.
_DATA = frozenset((ast.keyword, ast.Dict, ast.List, ast.Tuple, ast.JoinedStr))
_PATH_PARTS = ("name", "stem", "suffix", "suffixes", "parent", "parts")
_PYTHONS_METHODS = frozenset((*dir(str), *dir(list), *dir(dict), *dir(set), *dir(Path))) - {"copy"}
_LOAD = ast.Load()
# A long chain of `+` is a deep tree.
_RECURSION_LIMIT = 8_000


def rewritten(source: bytes, file: str, asserts: Callable[[Any], None] | None = None) -> CodeType:
    """Compile a module with the checks added. `asserts` is pytest's rewriter of `assert`s."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        tree = _Rewriter(None, asserts is not None).visit_fields(ast.parse(source, file))
        if asserts:
            asserts(tree)
        # Docstrings become descriptions, so `python -OO` must not drop them.
        return compile(tree, file, "exec", dont_inherit=True, optimize=0)
    finally:
        sys.setrecursionlimit(limit)


@cache
def _fields_of(kind: Any) -> list[tuple[str, str | None]]:
    """The fields of a node that hold code, each with its check if it has one."""
    check_of, names = _CHECKED_FIELDS.get, [n for n in kind._fields if n not in _LEFT_ALONE]
    return [(name, check_of(name) or check_of(f"{kind.__name__}.{name}")) for name in names]


def _at(node: Any) -> dict[str, Any]:
    return {name: getattr(node, name) for name in node._attributes}


def _check(name: str, node: ast.AST, *operands: Any) -> ast.Call:
    """A call of one of the checks in `operators` or `calls`, at the place of a node."""
    at = _at(node)
    given = [each if isinstance(each, ast.expr) else ast.Constant(each, **at) for each in operands]
    function = ast.Attribute(ast.Name(runs.GUARDS, _LOAD, **at), name, _LOAD, **at)
    return ast.Call(function, given, [], **at)


def _within(name: str, node: ast.AST, body: list[ast.stmt]) -> ast.With:
    return ast.With([ast.withitem(_check(name, node))], body, **_at(node))


def _only_if(name: str, node: ast.AST, body: list[ast.stmt]) -> ast.If:
    return ast.If(_check(name, node), body, [], **_at(node))


def _checked_call(node: ast.Call) -> ast.Call:
    ready, at = _check("call", node, node.func, *node.args), _at(node)
    ready.keywords = node.keywords
    if isinstance(node.func, ast.Attribute) and node.func.end_lineno != node.lineno:
        # As Python does, give each call of a chain its own line.
        at |= {"lineno": node.func.end_lineno, "col_offset": 0}
    return ast.Call(ready, [], [], **at)


class _Rewriter:
    """Adds the checks to one function, or to what stands outside all functions."""

    def __init__(self, function: ast.AST | None, keeps_asserts: bool) -> None:
        self._function, self._keeps_asserts = function, keeps_asserts
        self._origins = intent.origins_of_parameters(function) if function else {}
        """Where the value of each name comes from, as far as the function has been read."""
        self._open_withs = 0

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.stmt):
            return self._statement(node)
        if type(node) in _LEAVES:
            return node
        return self.visit_fields(node) if type(node) in _DATA else self._expression(node)

    def visit_fields(self, node: Any) -> Any:
        for field, check in _fields_of(node.__class__):
            child = getattr(node, field)
            visit = partial(self._checked, check) if check else self.visit
            if type(child) is list:
                child[:] = [each if type(each) is ast.Constant else visit(each) for each in child]
            elif check or type(child) not in _LEAVES:
                setattr(node, field, visit(child))
        return node

    def _checked(self, check: str, node: Any) -> Any:
        match check, node:
            case _, None | ast.Constant() | ast.Starred():
                return self.visit(node)
            case "truth", ast.BoolOp(_, values):
                values[:] = [self._checked(check, value) for value in values]
                return node
            case "truth", _:
                return _check(check, node, self.visit(node), self._origin_of(node))
        return _check(check, node, self.visit(node))

    def _origin_of(self, node: ast.AST) -> Origin:
        return self._origins.get(node.id, "") if type(node) is ast.Name else intent.origin_of(node)

    def _expression(self, node: Any) -> Any:
        match node:
            case ast.Call() if self._is_checked(node):
                return _checked_call(self.visit_fields(node))
            case ast.Attribute(holder, name, ast.Load()) if name in _PATH_PARTS:
                return _check("path_part", node, self.visit(holder), name)
            case ast.Subscript(holder, key, ast.Load()) if (
                type(getattr(key, "value", 0)) is not str
            ):
                return _check("item", node, self.visit(holder), self.visit(key))
            case ast.BinOp(ast.Constant(str(text)), ast.Mod()) if re.search(r"%-?[\d.]+s", text):
                return _check("compare", node, "Mod", text, self.visit(node.right))
            case ast.FormattedValue() if node.format_spec:
                node.value = _check("whole", node, self.visit_fields(node).value, "pad")
            case ast.UnaryOp(ast.Not(), operand):
                node.operand = self._checked("truth", operand)
            case ast.BoolOp(ast.And(), [one, other]) if ast.unparse(one) not in ast.unparse(other):
                # `after=a and b` keeps only b, whereas `a and a.failed` asks whether there is an a.
                node.values = [_check("truth", one, self.visit(one), NEVER_NONE), self.visit(other)]
            case ast.BoolOp(_, [*tests, last]):
                node.values = [*(self._checked("truth", test) for test in tests), self.visit(last)]
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [ast.Constant() as right]):
                origin = self._origin_of(left)
                node.left = _check("identity", left, self.visit(left), right, origin)
            case ast.Compare(left, [operator], [right]):
                kind = type(operator).__name__
                return _check("compare", node, kind, self.visit(left), self.visit(right))
            case ast.Lambda():
                _Rewriter(node, self._keeps_asserts).visit_fields(node)
            case _:
                self.visit_fields(node)
        return node

    def _is_checked(self, call: ast.Call) -> bool:
        """Whether a call needs a check. adfgen's own need none, except for a replay to record."""
        name, receiver = last_name(call.func), last_name(getattr(call.func, "value", None))
        if name in ("isinstance", "type") and call.args:
            return not intent.expects_symbolic(self._function, self._origin_of(call.args[0]))
        is_adfgens = receiver in ("p", "adf", "fn", "cf") and name not in _PYTHONS_METHODS
        return runs.current.is_replay or not is_adfgens

    def _statement(self, node: Any) -> Any:
        changes_state = self._changes_state(node)
        visited = self._reporting(node) if intent.only_reports(node) else self._action(node)
        return _only_if("changed", node, [visited]) if changes_state else visited

    def _changes_state(self, node: Any) -> bool:
        """Whether what a statement does may outlive a block in which it runs."""
        assigned = getattr(node, "targets", [node.target] if hasattr(node, "target") else [])
        parts = [part for target in assigned for part in getattr(target, "elts", [target])]
        names = [part for part in parts if isinstance(part, ast.Name)]
        are_new = [self._bind(name.id, getattr(node, "value", None)) for name in names]
        if isinstance(node, ast.AugAssign | ast.Global | ast.Nonlocal):
            return True
        if isinstance(node, ast.Return | ast.Break | ast.Continue | ast.FunctionDef):
            return self._open_withs > 0
        is_replaced = parts != names or (self._open_withs > 0 and not all(are_new))
        return is_replaced and not intent.is_step(node)

    def _bind(self, name: str, value: ast.AST | None) -> bool:
        """Note an assignment, and say whether the name is new. A global's origin stays unknown."""
        is_new = name not in self._origins
        self._origins[name] = intent.origin_of(value) if is_new and self._function else ""
        return is_new

    def _reporting(self, node: Any) -> Any:
        """Rewrite a statement that only logs or raises. Text that is only shown gets no checks."""
        match node:
            case ast.Assert() if self._keeps_asserts:
                pass
            case ast.If() | ast.Assert():
                return _within("validating", node, [self.visit_fields(node)])
            case ast.Expr(ast.Call(method) as message):
                # Only the real object tells a logger from an `audit_log` that adds steps.
                forms = _checked_call(deepcopy(message)), self.visit(message)
                node.value = ast.IfExp(_check("is_logging", node, method), *forms, **_at(node))
        return node

    def _action(self, node: Any) -> Any:
        match node:
            case ast.Expr(ast.Call() | ast.GeneratorExp() as value) if not intent.is_step(node):
                node.value = self._checked("dropped", value)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                _Rewriter(node, self._keeps_asserts).visit_fields(node)
            case ast.With():
                self._with(node)
            case ast.Try():
                is_misled = any(map(intent.expects_failure, node.handlers))
                body, cleanup = self.visit_fields(node).body, node.finalbody
                node.body = [_within("trying", node, body)] if is_misled else body
                node.finalbody = [_within("trying", node, cleanup)] if cleanup else []
            case _:
                self.visit_fields(node)
        return node

    def _with(self, node: ast.With) -> None:
        """Rewrite a `with`. In a replay, its body also becomes skippable and repeatable."""
        entered = {last_name(getattr(i.context_expr, "func", None)): i for i in node.items}
        for item in node.items:
            self._bind(last_name(item.optional_vars), item.context_expr)
        steps = [intent.only_adds_step(each) for each in node.body if runs.current.is_replay]
        self._open_withs += 1
        self.visit_fields(node)
        self._open_withs -= 1
        if runs.current.is_replay:
            node.body = [*map(_skippable, node.body, steps)]
            if {"for_each", "until"} & entered.keys() and not intent.yields(node):
                node.body.append(_only_if("runs_again", node, [*node.body]))
        if "suppress" in entered and intent.catches_failures(entered["suppress"]):
            node.body = [_within("trying", node, node.body)]


def _skippable(statement: ast.stmt, is_step: bool) -> ast.stmt:
    if intent.yields(statement):
        return statement
    if is_step:
        return _within("forgiving", statement, [statement])
    return _only_if("is_live", statement, [statement])
