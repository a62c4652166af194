"""`Expr`: a value that only a run knows, and the Python operators that build its expression.

Also `adf.expr`, `adf.literal`, and the conversion of plain Python values to expressions.
"""

import math
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, Generic, Literal, NoReturn, TypeAlias, TypeVar, overload

from ..model.diagnostics import AdfgenError
from ..model.expressions.functions import FUNCTIONS
from ..model.expressions.parser import ExpressionSyntaxError, parse
from ..model.expressions.printer import print_literal, print_member, print_source
from ..model.settings import change_case
from ..model.timespans import format_timespan
from .call_sites import misuse
from .guards.formatting import formatted
from .guards.refusals import FOR_SETTINGS
from .guards.runs import GUARDS
from .markers import fixed_text, has_marker, plain_text, split_markers, with_markers_as
from .shared import Shared
from .symbolic import Symbolic
from .times import dotnet_format, in_largest_unit

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
Number = TypeVar("Number", bound=float)

ValueType = Literal["string", "integer", "float", "boolean", "array", "object", "any"]
_PYTHON_TYPES: dict[type, ValueType] = {
    bool: "boolean",
    str: "string",
    int: "integer",
    float: "float",
    Mapping: "object",
    Sequence: "array",
}
_RESULT_TYPES: dict[str, Any] = {
    f.name: next(iter(f.result)) if len(f.result) == 1 else "any" for f in FUNCTIONS.values()
}


class Expr(Shared, Symbolic, Generic[T_co]):
    """An expression of Data Factory. Use it in an f-string, with an operator or with `fn`."""

    __slots__ = ("_node", "source", "type", "uses")

    def __init__(self, source: str, type: ValueType = "any", uses: tuple[Any, ...] = ()) -> None:
        self.source = source
        """What stands after the "@". It holds a marker for each setting."""
        self.type = type
        self.uses = uses
        """The global parameters that it reads, and the scopes that it is valid in."""
        self._node: object = None

    def in_text(self, is_users: bool) -> "Expr[object]":
        """The value to put into an f-string. `is_users` is false if adfgen wrote that f-string."""
        return self

    def escaped_for_json(self) -> "Expr[object]":
        """The value as text that can stand between the quotes of a JSON string."""
        if self.type in ("integer", "float", "boolean"):
            return self
        return _json_within(stringify(self), '["', '"]')

    def as_json(self) -> "Expr[object]":
        """The value as JSON text, with quotes only if it turns out to be text."""
        return _json_within(self, "[", "]")

    def shifting(self, time: "Expr[Any]", sign: int) -> "Expr[str] | None":
        """`time` plus this duration, or minus if `sign` is -1. None if this is no duration."""
        return None

    def _identity(self) -> Hashable:
        is_plain = type(self) is Expr
        return (self.source, self.type, *map(id, self.uses)) if is_plain else super()._identity()

    def _may_be(self, constant: object) -> bool | None:
        if constant is not None:
            return self.type in ("boolean", "any")
        if "?." in self.source or "?[" in self.source:
            return True
        return None if self.type == "any" else False

    def _real_types(self) -> tuple[type, ...]:
        plain = (str, int, float, bool, list, dict)
        return tuple(kind for kind in plain if value_type(kind) == self.type) or (str, int)

    def __str__(self) -> str:
        return formatted(self, sys._getframe(1))

    def __format__(self, spec: str) -> str:
        value = self if spec in ("", "s") else self._with_format(spec)
        return formatted(value, sys._getframe(1))

    def _with_format(self, spec: str) -> "Expr[Any]":
        if "%" in spec[:-1] and self.type in ("string", "any"):
            return call("formatDateTime", self, dotnet_format(spec))
        raise misuse(
            "format-spec",
            f'the format "{spec}" cannot apply to a value that is known only in a run',
            "only a time takes one, such as %Y/%m/%d; to pad, use fn.concat() and fn.substring()",
        )

    def __repr__(self) -> str:
        return f"<adfgen expression {with_markers_as('...', self.source)}>"

    def __getitem__(self, key: "Value[str] | Value[int] | slice") -> "Expr[Any]":
        if isinstance(key, slice):
            return self._slice(key)
        if self.type == "string" and type(key) is int and key >= 0:
            return call("substring", self, key, 1)
        return self._member(key, optional=False)

    def _slice(self, part: slice) -> "Expr[Any]":
        bounds = [bound for bound in (part.start, part.stop) if bound is not None]
        if part.step is not None or not all(type(b) is int and b >= 0 for b in bounds):
            raise _unsupported_index()
        result = self if part.stop is None else call("take", self, part.stop)
        result = call("skip", result, part.start) if part.start else result
        return Expr(result.source, self.type, result.uses)

    def get(self, key: "Value[str] | Value[int]", default: object = None) -> "Expr[Any]":
        """A property or an item, or `default` where it is missing or null."""
        member = self._member(key, optional=True)
        return member if default is None else call("coalesce", member, default)

    def _member(self, key: object, optional: bool) -> "Expr[Any]":
        if isinstance(key, str) and not has_marker(key):
            return Expr(self.source + print_member(key, optional), "any", self.uses)
        if isinstance(key, int) and key < 0:
            raise _unsupported_index()
        index = as_expr(key)
        source = f"{self.source}{'?' if optional else ''}[{index.source}]"
        return Expr(source, "any", self.uses + index.uses)

    def lower(self: "Expr[str]") -> "Expr[str]":
        return call("toLower", self)

    def upper(self: "Expr[str]") -> "Expr[str]":
        return call("toUpper", self)

    def replace(self: "Expr[str]", old: "Value[str]", new: "Value[str]") -> "Expr[str]":
        return call("replace", self, old, new)

    def strip(self: "Expr[str]") -> "Expr[str]":
        return call("trim", self)

    def split(self: "Expr[str]", separator: "Value[str]") -> "Expr[list[str]]":
        return call("split", self, separator)

    def startswith(self: "Expr[str]", prefix: "Value[str]") -> "Expr[bool]":
        """As in Python, case counts. `fn.starts_with` ignores it."""
        return call("take", self, _length(prefix)) == prefix

    def endswith(self: "Expr[str]", suffix: "Value[str]") -> "Expr[bool]":
        """As in Python, case counts. `fn.ends_with` ignores it."""
        before = call("max", 0, call("sub", _length(self), _length(suffix)))
        return call("skip", self, before) == suffix

    @overload
    def __add__(self: "Expr[str]", other: "Value[str] | Value[timedelta]") -> "Expr[str]": ...
    @overload
    def __add__(self: "Expr[T]", other: "Value[T]") -> "Expr[T]": ...
    def __add__(self, other: object) -> "Expr[Any]":
        shifted = _shifted(self, other, 1)
        return _plus(self, other) if shifted is None else shifted

    def __radd__(self: "Expr[T]", other: T | timedelta) -> "Expr[T]":
        # Python asks a subclass first, so `other` may be an expression.
        time, duration = (other, self) if isinstance(other, Expr) else (self, other)
        shifted = _shifted(time, duration, 1)
        return _plus(other, self) if shifted is None else shifted

    @overload
    def __sub__(self: "Expr[str]", other: "Value[timedelta]") -> "Expr[str]": ...
    @overload
    def __sub__(self: "Expr[Number]", other: "Value[Number]") -> "Expr[Number]": ...
    def __sub__(self, other: object) -> "Expr[Any]":
        shifted = _shifted(self, other, -1)
        return _arithmetic("sub", self, other) if shifted is None else shifted

    def __rsub__(self: "Expr[Number]", other: Number) -> "Expr[Number]":
        return _arithmetic("sub", other, self)

    def __mul__(self: "Expr[Number]", other: "Value[Number]") -> "Expr[Number]":
        return _arithmetic("mul", self, other)

    def __rmul__(self: "Expr[Number]", other: Number) -> "Expr[Number]":
        return _arithmetic("mul", other, self)

    def __truediv__(self: "Expr[float]", other: "Value[float]") -> "Expr[float]":
        return _arithmetic("div", call("float", self), other)

    def __rtruediv__(self: "Expr[float]", other: float) -> "Expr[float]":
        return _arithmetic("div", float(other), self)

    def __floordiv__(self: "Expr[int]", other: "Value[int]") -> "Expr[int]":
        """Rounded down, as in Python. `fn.div` cuts toward zero."""
        return _arithmetic("div", self - self % other, other)

    def __rfloordiv__(self: "Expr[int]", other: int) -> "Expr[int]":
        return as_expr(other) // self

    def __mod__(self: "Expr[Number]", other: "Value[Number]") -> "Expr[Number]":
        """With the sign of the divisor, as in Python. `fn.mod` gives that of the dividend."""
        return _arithmetic("mod", _arithmetic("mod", self, other) + other, other)

    def __rmod__(self: "Expr[Number]", other: Number) -> "Expr[Number]":
        return as_expr(other) % self

    def __neg__(self: "Expr[Number]") -> "Expr[Number]":
        return _arithmetic("sub", 0, self)

    def __eq__(self, other: object) -> "Expr[bool]":  # type: ignore[override]
        return call("equals", self, other)

    def __ne__(self, other: object) -> "Expr[bool]":  # type: ignore[override]
        return call("not", call("equals", self, other))

    def __lt__(self, other: "Value[str] | Value[float]") -> "Expr[bool]":
        return call("less", self, other)

    def __le__(self, other: "Value[str] | Value[float]") -> "Expr[bool]":
        return call("lessOrEquals", self, other)

    def __gt__(self, other: "Value[str] | Value[float]") -> "Expr[bool]":
        return call("greater", self, other)

    def __ge__(self, other: "Value[str] | Value[float]") -> "Expr[bool]":
        return call("greaterOrEquals", self, other)

    def __and__(self: "Expr[bool]", other: "Value[bool]") -> "Expr[bool]":
        return call("and", self, other)

    def __rand__(self: "Expr[bool]", other: bool) -> "Expr[bool]":
        return call("and", other, self)

    def __or__(self: "Expr[bool]", other: "Value[bool]") -> "Expr[bool]":
        return call("or", self, other)

    def __ror__(self: "Expr[bool]", other: bool) -> "Expr[bool]":
        return call("or", other, self)

    def __invert__(self: "Expr[bool]") -> "Expr[bool]":
        return call("not", self)

    def __bool__(self) -> NoReturn:
        raise self._unknown_yet("test", "use p.if_() or fn.if_(), and &, | and ~ for and, or, not")

    def __len__(self) -> NoReturn:
        raise self._unknown_yet("measure", "use fn.length()")

    def __iter__(self) -> NoReturn:
        raise self._unknown_yet("loop over", "use p.for_each(); to join it, fn.join()")

    def __contains__(self, item: object) -> NoReturn:
        raise self._unknown_yet("search", "use fn.contains()")

    def __hash__(self) -> int:
        # Allow it where guards check lookups, or where the caller names a `functools.cache`.
        frame = sys._getframe(1)
        named = map(frame.f_globals.get, frame.f_code.co_names)
        if GUARDS in frame.f_globals or any(hasattr(found, "cache_info") for found in named):
            return id(self)
        raise self._unknown_yet("use as a key", "keys of dicts and sets must be plain values")

    def _unknown_yet(self, verb: str, fix: str) -> AdfgenError:
        if has_marker(self.source) and not self.uses:
            message = f"Python cannot {verb} a setting, because one build serves every environment"
            return misuse(
                "not-known-at-build", message, *FOR_SETTINGS, f"or let a run decide: {fix}"
            )
        message = f"Python cannot {verb} a value that is known only when the pipeline runs"
        return misuse("not-known-at-build", message, fix)


Value: TypeAlias = T | Expr[T]
"""A plain value, or an expression or a setting that gives one."""


class Written(Expr[Any]):
    """What `adf.expr` gives: expression text that reaches the output unchanged, and is checked."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text
        self.type = "any" if text[:1] == "@" and text[1:2] not in ("", "{", "@") else "string"
        self.uses = ()

    @property
    def source(self) -> str:  # type: ignore[override]
        if has_marker(self.text):
            raise misuse("mixed-expression", "adf.expr() with a setting cannot be part of another")
        try:
            return print_source(parse(self.text))
        except ExpressionSyntaxError as error:
            raise misuse("expression-syntax", str(error)) from None


class PlainText(Expr[str]):
    """Constant text that Data Factory must not evaluate, even if it starts with "@"."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = str.__str__(text)
        super().__init__(print_literal(self.text), "string")

    def escaped_for_json(self) -> "PlainText":
        return PlainText(_json_text(self.text)[1:-1])

    def lower(self) -> "PlainText":
        return PlainText(change_case(self.text, "lower"))

    def upper(self) -> "PlainText":
        return PlainText(change_case(self.text, "upper"))


def expr(text: "Value[str]") -> Expr[Any]:
    """An expression in Data Factory's own syntax: `adf.expr("@item().name")`.

    A setting within it becomes part of the code, as it is.
    """
    wire = f"{plain_text(text)}"
    if has_marker(wire) and not all(hasattr(value, "deferred") for value in split_markers(wire)[1]):
        raise misuse(
            "mixed-expression",
            "adf.expr() takes text, with no other expression inside",
            "combine expressions with fn, operators or an f-string",
        )
    return Written(wire)


def literal(text: "Value[str]") -> Expr[str]:
    """Text that Data Factory must not evaluate: `adf.literal("@home")`."""
    value = stringify(text)
    # As a quoted literal in an expression, a setting stays text whatever its value.
    return value if isinstance(value, PlainText) else Expr(value.source, "string", value.uses)


def call(function: str, *arguments: object) -> Expr[Any]:
    if function == "concat" and len(arguments) == 1 and isinstance(text := arguments[0], str):
        # An f-string is a concat already. With only settings in it, a deployment can join it.
        if has_marker(text):
            from .settings import as_one_text

            if (joined := as_one_text(text)).source.startswith(("concat(", "'")):
                return joined
    operands = [as_expr(argument) for argument in arguments]
    source = f"{function}({', '.join([operand.source for operand in operands])})"
    return Expr(source, _RESULT_TYPES[function], uses_of(operands))


def uses_of(operands: Iterable[Expr[object]]) -> tuple[Any, ...]:
    return tuple([used for operand in operands for used in operand.uses])


def as_expr(value: object) -> Expr[Any]:
    """The expression that gives a Python value, which may hold expressions."""
    if isinstance(value, Expr):
        return value
    if isinstance(value, str):
        return concatenate(*split_markers(value)) if has_marker(value) else PlainText(value)
    if value is None or isinstance(value, int | float):
        return Expr(print_literal(plain_scalar(value)), value_type(type(value)))
    if isinstance(value, list | tuple):
        return call("createArray", *value) if value else Expr("json('[]')", "array")
    if isinstance(value, Mapping):
        return _object(value)
    return PlainText(plain_scalar(value))


def concatenate(texts: Sequence[str], values: Sequence[Expr[object]]) -> Expr[str]:
    """The expression that joins `texts`, with one of `values` between each two."""
    pieces: list[object] = [texts[0]] if texts[0] else []
    for value, text in zip(values, texts[1:], strict=True):
        pieces += (value, text) if text else (value,)
    return stringify(pieces[0]) if len(pieces) == 1 else call("concat", *pieces)


def stringify(value: object) -> Expr[str]:
    """The value as text. Arrays and objects become JSON."""
    operand = as_expr(value)
    return operand if operand.type == "string" else call("string", operand)


def plain_scalar(value: object) -> Any:
    """The JSON form of a Python value that is no text and no container."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if isinstance(value, timedelta):
        return format_timespan(value)
    if isinstance(value, date):
        return value.isoformat().replace("+00:00", "Z")
    what = repr(value) if isinstance(value, float) else f"a {type(value).__name__}"
    raise misuse("unsupported-value", f"{what} cannot be used as a value here")


def value_type(python_type: object) -> ValueType:
    if isinstance(python_type, type):
        return next((v for k, v in _PYTHON_TYPES.items() if issubclass(python_type, k)), "any")
    return "any"


def _object(members: Mapping[str, object]) -> Expr[Any]:
    """The expression for a dict: `json()` of JSON text, as the language has no object literal.

    Printing a one-item array quotes any value as JSON. A tab, which JSON text never holds
    unescaped, marks the brackets to remove.
    """
    whole = as_expr(_json_text(members))
    if not isinstance(whole, PlainText):
        whole = whole.replace("\t[", "").replace("]\t", "")
    return Expr(f"json({whole.source})", "object", whole.uses)


def _json_text(value: object) -> str:
    from json import dumps

    if isinstance(value, Mapping):
        pairs = (f"{dumps(fixed_text(k, 'a key'))}:{_json_text(v)}" for k, v in value.items())
        return f"{{{','.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_json_text, value))}]"
    member = as_expr(value)
    if isinstance(member, PlainText):
        return dumps(member.text, ensure_ascii=False)
    if value is None or isinstance(value, int | float):
        return member.source
    return f"\t{_as_json_array(member)}\t"


def _unsupported_index() -> AdfgenError:
    return misuse(
        "unsupported-index",
        "an expression counts only from its start, and a slice's bounds are plain numbers",
        "use fn.substring(), fn.take(), fn.skip() or fn.last()",
    )


def _as_json_array(member: Expr[object]) -> Expr[str]:
    return call("string", call("createArray", member))


def _json_within(value: Expr[object], opening: str, closing: str) -> Expr[str]:
    """The expression for the JSON text of `[value]`, without its `opening` and `closing`."""
    marked = call("concat", "\t", _as_json_array(value), "\t")
    return marked.replace(f"\t{opening}", "").replace(f"{closing}\t", "")


def _length(text: object) -> object:
    # The service counts UTF-16 units, so Python's `len` is trusted only for ASCII.
    if isinstance(text, str) and text.isascii() and not has_marker(text):
        return len(text)
    return call("length", text)


def _shifted(time: Expr[Any], duration: object, sign: int) -> Expr[Any] | None:
    """`time` plus `duration`, or minus if `sign` is -1. None if `duration` is no duration."""
    if isinstance(duration, Expr):
        return duration.shifting(time, sign)
    if not isinstance(duration, timedelta):
        return None
    if time.type not in ("string", "any"):
        raise misuse("unsupported-value", "only a time can be moved by a duration")
    unit, count = in_largest_unit(duration, "Day", "Hour", "Minute", "Second")
    return call(f"add{unit}s", time, sign * count)


def _plus(left: object, right: object) -> Expr[Any]:
    operands = as_expr(left), as_expr(right)
    types = {operand.type for operand in operands} - {"any"}
    if types == {"string"} and not any(isinstance(side, date) for side in (left, right)):
        return call("concat", *operands)
    if types and types <= {"integer", "float"}:
        return _arithmetic("add", *operands)
    raise misuse(
        "ambiguous-operator",
        "+ needs to know that it has two texts or two numbers",
        "use an f-string, fn.add() or fn.union()",
    )


def _arithmetic(function: str, left: object, right: object) -> Expr[Any]:
    operands = as_expr(left), as_expr(right)
    result = call(function, *operands)
    types = {operand.type for operand in operands}
    result.type = "float" if "float" in types else "integer" if types == {"integer"} else "any"
    return result
