"""Infers a pipeline expression's type for the checks, and finds bad syntax and wrong calls."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from ...model.declared_types import type_of
from ...model.diagnostics import suggest
from ...model.expressions.functions import ANY, FUNCTIONS, NUMBER, Function
from ...model.expressions.parser import ExpressionSyntaxError, parse
from ...model.expressions.reads import ACCESSORS
from ...model.expressions.tree import Access, Call, Doubtful, Expression, Interpolation, Literal
from ...model.zones import iana_zone, windows_zone, zone_names
from ..subject import Reporter, a
from .calls import check_time_format, describe_count
from .unevaluated import READ_WITHIN_TEXT

Types: TypeAlias = frozenset[str]

STRING = frozenset(("string",))
_OF_LITERALS = {type(value): frozenset((type_of(value),)) for value in ("", 0, 0.0, True, None)}
_TIME_UNITS = ("Second", "Minute", "Hour", "Day", "Week", "Month", "Year")
# Functions of the engine shared with Logic Apps, which Data Factory's documentation leaves out.
_UNDOCUMENTED = frozenset(
    "actions addproperty body chunk datedifference decimal formatnumber isfloat isint nthindexof "
    "parameters parsedatetime removeproperty reverse setproperty slice sort".split()
)


class Problem(NamedTuple):
    code: str
    message: str
    position: int
    notes: tuple[str, ...] = ()
    is_error: bool = True


def describe(types: Types) -> str:
    names = sorted(types - NUMBER | {"number"} if types >= NUMBER else types)
    return " or ".join(name if name == "null" else a(name) for name in names)


def describe_unknown_zone(zone: str) -> tuple[str, ...]:
    """The message for an unknown time zone, followed by its notes."""
    meant = windows_zone(zone)
    notes = [f'its Windows name is "{meant}"'] if meant else suggest(zone, zone_names())
    return f'"{zone[:60]}" is no Windows time zone', *notes


class Analysis(Reporter[Expression]):
    """An expression's type and problems. `read_types` has the type of each read, by position."""

    def __init__(self, text: str, read_types: tuple[tuple[int, Types], ...] = ()) -> None:
        self._read_types = dict(read_types)
        self.problems: list[Problem] = []
        self.result = ANY
        try:
            self.result = self._type_of(parse(text))
        except ExpressionSyntaxError as error:
            self.problems.append(Problem("expression-syntax", error.reason, error.position))

    def report(self, is_error: bool, code: str, message: str, at: Expression, *notes: str) -> None:
        self.problems.append(Problem(code, message, at.position, notes, is_error))

    def _type_of(self, tree: Expression) -> Types:
        if type(tree) is Literal:
            return _OF_LITERALS[type(tree.value)]
        if type(tree) is Call:
            return self._call(tree)
        if type(tree) is Access:
            return self._member(tree)
        if type(tree) is Doubtful:
            self.warn("doubtful-syntax", f"Microsoft's engine refuses {tree.reason}", tree)
            return self._type_of(tree.meaning)
        assert isinstance(tree, Interpolation)
        for part in tree.parts:
            if not isinstance(part, str):
                self._type_of(part)
        return STRING

    def _member(self, access: Access) -> Types:
        """The type of a member access. After an accessor, `read_types` has the whole chain's."""
        target, root = self._type_of(access.target), access.target
        if type(access.key) is not Literal:
            self._type_of(access.key)
        while type(root) is Access:
            root = root.target
        if type(root) is Call and root.name.lower() in ACCESSORS:
            return target
        if type(root) is not Doubtful and not target & {"array", "object"}:
            self.error("wrong-argument-type", f"{describe(target)} has no members", access)
        return ANY

    def _call(self, call: Call) -> Types:
        arguments = list(map(self._type_of, call.arguments))
        name = call.name.lower()
        if name in ACCESSORS:
            self._check_count(call, ACCESSORS[name], ACCESSORS[name])
            return self._read_types.get(call.position, ANY)
        function = FUNCTIONS.get(name)
        if function is None:
            self._unknown(call)
            return ANY
        if self._check_count(call, function.least_arguments, function.most_arguments):
            self._check_arguments(call, function, arguments)
            return _result(function, arguments)
        return function.result

    def _unknown(self, call: Call) -> None:
        if call.name.lower() in _UNDOCUMENTED:
            message = f'Data Factory does not document the function "{call.name}"'
            self.warn("unknown-function", message, call)
        else:
            known = [*(function.name for function in FUNCTIONS.values()), *ACCESSORS]
            message = f'Data Factory has no function "{call.name}"'
            self.error("unknown-function", message, call, *suggest(call.name, known))

    def _check_count(self, call: Call, least: int, most: int | None) -> bool:
        count = len(call.arguments)
        if least <= count <= (count if most is None else most):
            return True
        self.error("wrong-arity", describe_count(call.name, count, least, most), call)
        return False

    def _check_arguments(self, call: Call, function: Function, arguments: list[Types]) -> None:
        for index, (argument, types) in enumerate(zip(call.arguments, arguments, strict=True)):
            parameter = function.parameter_at(index)
            if not types & parameter.types:
                wanted = f'{describe(parameter.types)} as "{parameter.name}"'
                message = f"{call.name}() takes {wanted}, and is given {describe(types)}"
                self.error("wrong-argument-type", message, argument)
            elif isinstance(argument, Literal) and isinstance(argument.value, str):
                self._check_text_argument(parameter.name, argument.value, argument)
        is_comparison = function.name.startswith(("greater", "less"))
        if is_comparison and STRING in arguments and any(types <= NUMBER for types in arguments):
            message = f"{call.name}() cannot compare text with a number"
            self.error("wrong-argument-type", message, call)

    def _check_text_argument(self, parameter: str, word: str, argument: Expression) -> None:
        if "@" in word and re.search(READ_WITHIN_TEXT, word):
            message = "nothing is evaluated within quotes"
            note = "close the quotes, and use concat()"
            self.warn("unevaluated-expression", message, argument, note)
        elif parameter == "format":
            check_time_format(self, word, argument)
        elif parameter == "unit" and word.title() not in _TIME_UNITS:
            message = f'"{word[:40]}" is no unit of time'
            self.error("unknown-value", message, argument, *suggest(word, _TIME_UNITS))
        elif parameter in ("zone", "source", "target") and not iana_zone(word):
            message, *notes = describe_unknown_zone(word)
            self.error("unknown-time-zone", message, argument, *notes)


analyse = lru_cache(maxsize=2**16)(Analysis)


def _result(function: Function, arguments: list[Types]) -> Types:
    """A call's type. It is narrower than the table's where it follows from the arguments."""
    if function.name in ("if", "coalesce"):
        return frozenset().union(*arguments[function.name == "if" :])
    if function.name in ("skip", "take", "union", "intersection"):
        return function.result & arguments[0] or function.result
    if function.result == NUMBER and all(types == {"integer"} for types in arguments):
        return arguments[0]
    return function.result
