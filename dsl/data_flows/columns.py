"""`col` and `Column`, which build a data flow's expressions from columns and Python values."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeAlias, TypeGuard, TypeVar

from ...model.data_flows import tree
from ...model.data_flows.functions import FUNCTIONS
from ...model.data_flows.operators import is_logical, joined, needs_brackets
from ...model.data_flows.printer import ESCAPES, print_node, print_text
from ...model.data_flows.tree import Call, FlowNode, Group, Pair, Text
from ...model.diagnostics import AdfgenError
from ...model.settings import choice_of
from ..call_sites import misuse
from ..expressions import Expr, PlainText
from ..guards.formatting import formatted
from ..markers import has_marker, split_markers
from ..secrets import Secret
from ..settings import SettingExpr, Varying, with_settings
from ..symbolic import Symbolic
from .names import ColumnType, column_name, type_node

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_HALF_TO_EVEN = tree.Number("7")
_CASTS = {
    name: f"to{name.title()}"
    for name in "binary boolean byte date double float integer long short string timestamp".split()
}


@dataclass(frozen=True, eq=False)
class Item:
    """A part of a step that has no value: a named column, a pattern, an order or an expectation."""

    node: FlowNode


def _operator(sign: str) -> Callable[[Column[Any], object], Column[Any]]:
    return lambda self, other: _operation(sign, self, other)


def _reflected(sign: str) -> Callable[[Column[Any], object], Column[Any]]:
    return lambda self, other: _operation(sign, other, self)


def _refused(verb: str, fix: str) -> Callable[..., NoReturn]:
    def refuse(*_: object) -> NoReturn:
        message = f"Python cannot {verb} a column: its values are known only when the flow runs"
        raise misuse("not-known-at-build", message, fix)

    return refuse


class Column(Symbolic, Generic[T_co]):
    """A value in each row. Combine columns with operators, f-strings and the functions of `cf`."""

    __slots__ = ("_is_code", "node")

    _null_test = "use .is_null() or .is_not_null()"

    def __init__(self, node: FlowNode, is_code: bool = False) -> None:
        self.node = node
        # A flag and not a subclass: Python would evaluate `column < code` as `code > column`.
        self._is_code = is_code

    def alias(self, name: str | Column[Any]) -> Item:
        """Name the column. Within a pattern the name may be computed: `cf.this + "_total"`."""
        is_fixed = isinstance(name, str) and not has_marker(name)
        target = tree.Name(column_name(str(name))) if is_fixed else node_of(name)
        return Item(Pair("=", (target, self.node)))

    def as_local(self, name: str) -> Item:
        """Name the value for `cf.local(name)` in the same step, without making it a column."""
        return Item(Pair(":=", (tree.Name(column_name(name)), self.node)))

    def asc(self, *, nulls_first: bool = True) -> Item:
        return Item(Call("asc", (self.node, keyword(nulls_first))))

    def desc(self, *, nulls_first: bool = False) -> Item:
        return Item(Call("desc", (self.node, keyword(nulls_first))))

    def as_type(self, type: ColumnType) -> Column[Any]:
        """The structure that `parse` is to find in this text."""
        return Column(tree.Conversion("", (_operand(self.node, None), type_node(type))))

    def cast(self, type: str) -> Column[Any]:
        """The value as another type, such as "long" or "decimal(18,2)". A misfit becomes null."""
        name, _, size = type_node(type).text.partition("(")
        if name == "decimal" and size.endswith(")"):
            return Column(Call("toDecimal", (self.node, *map(tree.Number, size[:-1].split(",")))))
        if type not in _CASTS:
            note = f"use one of {', '.join(_CASTS)} or decimal(18,2)"
            raise misuse("unsupported-value", f'a column cannot be cast to "{type}"', note)
        return Column(Call(_CASTS[type], (self.node,)))

    def is_null(self) -> Column[bool]:
        return Column(Call("isNull", (self.node,)))

    def is_not_null(self) -> Column[bool]:
        return ~self.is_null()

    def is_in(self, values: Iterable[object] | Column[Any]) -> Column[bool]:
        if isinstance(values, str):
            raise misuse("unsupported-value", "is_in() takes a list of values, not one text")
        if isinstance(values, Set):
            # The order of a set differs from run to run, and so would the script.
            values = sorted(values, key=lambda value: print_node(node_of(value)))
        listed = values if isinstance(values, Column | Expr) else [*map(not_none, values)]
        return Column(Call("in", (node_of(listed), self.node)))

    def between(self, low: object, high: object) -> Column[bool]:
        """Whether the value lies in a range, both ends included."""
        return Column(Call("between", (self.node, node_of(not_none(low)), node_of(not_none(high)))))

    def eq_null_safe(self, other: object) -> Column[bool]:
        """The operator `===`, which Studio offers in joins."""
        return _operation("===", self, other)

    def eq_ignore_case(self, other: object) -> Column[bool]:
        """The operator `<=>`."""
        return _operation("<=>", self, other)

    def __getitem__(self, key: str | int | Column[Any]) -> Column[Any]:
        """A structure's member by name, an array's item from 1, or a map's value by a column."""
        holder = _operand(self.node, None)
        if isinstance(key, str) and not has_marker(key):
            return Column(tree.Member(column_name(key), (holder,)))
        if isinstance(key, slice) or (isinstance(key, int) and key < 1):
            message = "in a data flow, indexes start at 1, and there is no slice"
            raise misuse(
                "unsupported-index", message, "use cf.slice(), cf.substring() or cf.size()"
            )
        return Column(tree.Index("", (holder, node_of(key))))

    def __eq__(self, other: object) -> Column[bool]:  # type: ignore[override]
        return _operation("==", self, other)

    def __ne__(self, other: object) -> Column[bool]:  # type: ignore[override]
        return _operation("!=", self, other)

    __lt__ = _operator("<")
    __le__ = _operator("<=")
    __gt__ = _operator(">")
    __ge__ = _operator(">=")
    __xor__ = _operator("^")
    __and__, __rand__ = _operator("&&"), _reflected("&&")
    __or__, __ror__ = _operator("||"), _reflected("||")
    __add__, __radd__ = _operator("+"), _reflected("+")
    __sub__, __rsub__ = _operator("-"), _reflected("-")
    __mul__, __rmul__ = _operator("*"), _reflected("*")
    __truediv__, __rtruediv__ = _operator("/"), _reflected("/")
    # The service's own remainder. `cf.p_mod` is never negative.
    __mod__, __rmod__ = _operator("%"), _reflected("%")

    def __invert__(self) -> Column[bool]:
        return Column(tree.Prefix("!", (_operand(self.node, None),)))

    def __neg__(self) -> Column[Any]:
        return Column(tree.Prefix("-", (_operand(self.node, None),)))

    def __pos__(self) -> Column[T_co]:
        return self

    def __floordiv__(self, other: object) -> Column[Any]:
        """Rounded down, as in Python. No manual says whether `/` cuts the quotient of integers."""
        return (self.cast("double") / other).__floor__()

    def __rfloordiv__(self, other: object) -> Column[Any]:
        return Column(node_of(not_none(other))) // self

    def __pow__(self, other: object) -> Column[float]:
        return Column(Call("power", (self.node, node_of(not_none(other)))))

    def __rpow__(self, other: object) -> Column[float]:
        return Column(node_of(not_none(other))) ** self

    def __abs__(self) -> Column[Any]:
        return Column(Call("abs", (self.node,)))

    def __floor__(self) -> Column[Any]:
        return Column(Call("floor", (self.node,)))

    def __ceil__(self) -> Column[Any]:
        return Column(Call("ceil", (self.node,)))

    def __round__(self, ndigits: Operand[int] = 0) -> Column[float]:
        """A half goes to the even neighbour, as in Python. With `cf.round` it goes up."""
        return Column(Call("round", (self.node, node_of(ndigits), _HALF_TO_EVEN)))

    __float__ = _refused("calculate with", 'use .cast("long"), or a function of cf')
    __index__ = __int__ = __trunc__ = __float__
    __bool__ = _refused("test", "use &, | and ~ with brackets around each side, or cf.iif()")
    __len__ = _refused("measure", "use cf.length() or cf.size()")
    __iter__ = _refused("loop over", "use cf.map(), or flatten() on the stream")
    __contains__ = _refused("search", "use .is_in(), cf.like() or cf.contains()")
    __hash__ = _refused("use as a key", "keys of dicts and sets must be plain values")

    # Type checkers would take any attribute for granted.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            function = FUNCTIONS.get(name.replace("_", "").lower())
            fix = f"cf.{function.python_name}(column, ...)" if function else "a function of cf"
            raise AttributeError(f'a column has no "{name}": use {fix}, or ["{name}"] for a member')

    def __format__(self, spec: str = "") -> str:
        if spec:
            message = f'the format "{spec}" cannot apply to a column'
            raise misuse("format-spec", message, "use cf.to_string(value, format)")
        return formatted(_InText(self.node), sys._getframe(1))

    __str__ = __format__

    def __repr__(self) -> str:
        return f"<adfgen column {print_node(self.node)}>"


def is_code(value: object) -> TypeGuard[Column[Any]]:
    """Whether the value is a `cf.code(...)`, which the DSL accepts anywhere without a check."""
    return isinstance(value, Column) and value._is_code


FlowValue: TypeAlias = T | Column[T]
"""The type of a data flow's parameter: a column within the flow, and a value as its default."""
Operand: TypeAlias = T | Column[T] | Expr[T]
"""A plain value, a column or a setting."""


class _Columns:
    """`col.total`, or `col("Unit price")` where Python cannot spell the name."""

    def __call__(self, name: str) -> Column[Any]:
        return Column(tree.Name(column_name(name)))

    def __getattr__(self, name: str) -> Column[Any]:
        if name.startswith("__"):
            raise AttributeError(name)
        return self(name)


col = _Columns()


class _InText(Expr[Any]):
    """A column within an f-string. It raises an error if the string is used in a pipeline."""

    __slots__ = ("node",)

    def __init__(self, node: FlowNode) -> None:
        self.node, self.type, self.uses = node, "any", ()

    def __repr__(self) -> str:
        return repr(Column(self.node))

    @property
    def source(self) -> str:  # type: ignore[override]
        message = "a column of a data flow means nothing outside that flow"
        raise misuse("mixed-expression", message, "in a pipeline, use its parameters and fn")


def node_of(value: object) -> FlowNode:
    """The expression that gives a Python value. A str is text, never the name of a column."""
    if isinstance(value, Column):
        return value.node
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, Expr):
        return _setting(value)
    if value is None or isinstance(value, bool):
        return Call(keyword(value).text)
    if isinstance(value, int | float | Decimal):
        return _number(value)
    if isinstance(value, date):
        return _time(value)
    if isinstance(value, Mapping | list | tuple):
        return array_of(value, node_of)
    raise _unsupported(value)


def array_of(items: Iterable[object], write: Callable[[object], FlowNode]) -> FlowNode:
    """A list as an array, and a dict as a map."""
    if isinstance(items, Mapping):
        return tree.Array("", tuple(Pair("->", (write(k), write(v))) for k, v in items.items()))
    return tree.Array("", tuple(map(write, items)))


def keyword(value: bool | None) -> FlowNode:
    return tree.Keyword("null" if value is None else "true" if value else "false")


def _unsupported(value: object) -> AdfgenError:
    if isinstance(value, Secret):
        return value.misplaced()
    what = print_node(value.node) if isinstance(value, Item) else f"a {type(value).__name__}"
    return misuse("unsupported-value", f"{what} cannot be used as a value in a data flow")


def _text(text: str) -> FlowNode:
    if not has_marker(text):
        return Text(str.__str__(text))
    texts, values = split_markers(text)
    if not any(isinstance(value, _InText | Varying) for value in values):
        pieces = [print_text(piece)[1:-1] for piece in texts]
        slots = [*map(_escaped, values), ""]
        return tree.Verbatim(f"'{''.join(map(str.__add__, pieces, slots))}'")
    nodes: list[FlowNode] = [Text(texts[0])]
    for value, piece in zip(values, texts[1:], strict=True):
        slot = value.node if isinstance(value, _InText) else _setting(value)
        nodes += Group("", (slot,)), Text(piece)
    return tree.Template("", tuple(node for node in nodes if node != Text()))


def _setting(value: Expr[Any]) -> FlowNode:
    if isinstance(value, PlainText):
        return Text(value.text)
    if code := code_by_environment(value, lambda given: print_node(node_of(given))):
        return tree.Verbatim(code)
    is_bare = isinstance(value, SettingExpr) and value.type != "string"
    text = value.source if is_bare else f"'{_escaped(value)}'"
    return tree.Verbatim(text)


def code_by_environment(value: object, write: Callable[[object], object]) -> str | None:
    """Each environment's code for a setting that no template can print, such as a list or date."""
    if not isinstance(value, SettingExpr | Varying) or not value.given:
        return None
    if isinstance(value, SettingExpr) and value.type in ("string", "integer", "boolean"):
        if not any(isinstance(own, date) or _is_long(own) for own in value.given.values()):
            return None
    codes = {name: with_settings(f"{write(given)}") for name, given in value.given.items()}
    chosen = choice_of(codes, tuple(codes))
    return chosen if isinstance(chosen, str) else str(SettingExpr(chosen, "string"))


def _escaped(value: Expr[Any]) -> str:
    """A setting's text, escaped at deployment so that a value overridden at release stays text."""
    if isinstance(value, PlainText):
        return print_text(value.text)[1:-1]
    if not isinstance(value, SettingExpr):
        raise misuse(
            "mixed-expression",
            "a data flow cannot read an expression of a pipeline",
            "give the flow a parameter, and pass the value where the pipeline runs it",
            "for a function of columns, use cf, not fn",
        )
    for old, new in ESCAPES.items() if value.type == "string" else ():
        value = value.replace(old, new)
    return f"{value}"


def _number(value: int | float | Decimal) -> FlowNode:
    if not isinstance(value, int) and not math.isfinite(value):
        raise misuse("unsupported-value", f"a data flow has no literal for {value}")
    if isinstance(value, Decimal):
        whole, _, fraction = f"{abs(value):f}".partition(".")
        size = len(whole) + len(fraction), len(fraction)
        return Call("toDecimal", (Text(f"{value:f}"), *map(_number, size)))
    if isinstance(value, int):
        if abs(value) >= 2**63:
            raise misuse("unsupported-value", "this integer is too large for a data flow's long")
        text = str(abs(int(value))) + ("L" if _is_long(value) else "")
    else:
        text = f"{Decimal(repr(abs(float(value)))):f}"
        text += "" if "." in text else ".0"
    return tree.Prefix("-", (tree.Number(text),)) if value < 0 else tree.Number(text)


def _is_long(value: object) -> bool:
    return isinstance(value, int) and abs(value) >= 2**31


def _time(value: date) -> FlowNode:
    if not isinstance(value, datetime):
        return Call("toDate", (Text(value.isoformat()), Text("yyyy-MM-dd")))
    moment = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
    text = moment.isoformat(" ", "milliseconds")
    return Call("toTimestamp", (Text(text), Text("yyyy-MM-dd HH:mm:ss.SSS")))


def _operation(operator: str, left: object, right: object) -> Column[Any]:
    if operator != "===":
        left, right = not_none(left), not_none(right)
    if slip := _precedence_slip(operator, left, right):
        note = "&, | and ~ bind tighter than == and >: write (a > 1) & ~(b == 2)"
        raise misuse("unsupported-value", slip, note)
    first = _operand(node_of(left), operator, is_first=True)
    return Column(joined(operator, first, _operand(node_of(right), operator)))


def _operand(node: FlowNode, operator: str | None, is_first: bool = False) -> FlowNode:
    return Group("", (node,)) if needs_brackets(node, operator, is_first) else node


def not_none(value: object) -> object:
    if value is None:
        message = "in a data flow, a comparison or a calculation with None gives null in every row"
        raise misuse("unsupported-value", message, "use .is_null() or .is_not_null()")
    return value


def _precedence_slip(operator: str, left: object, right: object) -> str | None:
    """A message if brackets seem missing, as Python reads `a & b > 1` as `(a & b) > 1`."""
    is_plain = not all(isinstance(side, Column | Expr | bool) for side in (left, right))
    if operator in ("&&", "||"):
        return "& and | join conditions, and this is none" if is_plain else None
    has_condition = any(isinstance(s, Column) and is_logical(s.node) for s in (left, right))
    is_slip = operator in ("<", "<=", ">", ">=") or (is_plain and operator in ("==", "!="))
    return "this compares a condition with a value" if has_condition and is_slip else None
