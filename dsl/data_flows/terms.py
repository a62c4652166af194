"""The hand-written part of `cf`, the module of data flows' column functions, such as `cf.lit`."""

from typing import Any, TypedDict, Unpack

from ...model.data_flows import tree
from ...model.data_flows.functions import FUNCTIONS, FlowFunction
from ...model.data_flows.parser import ScriptSyntaxError, parse_argument
from ...model.data_flows.tree import Bound, Call, FlowNode, Pair
from ..call_sites import misuse, unknown_keyword
from ..markers import fixed_text, has_marker
from .columns import Column, Item, Operand, keyword, node_of, not_none
from .items import assignments, condition, named_column
from .names import column_name

OMITTED: Any = object()
"""The default of an optional argument, since None is null."""

this: Column[Any] = Column(Bound("$$"))
"""Within a pattern: the matched column's value, or in an alias its name."""
item: Column[Any] = Column(Bound("#item"))
"""The array's item in `map`, `filter` and the like. `index` is the script's #index, and so on."""
index: Column[int] = Column(Bound("#index"))
item1: Column[Any] = Column(Bound("#item1"))
item2: Column[Any] = Column(Bound("#item2"))
acc: Column[Any] = Column(Bound("#acc"))
result: Column[Any] = Column(Bound("#result"))
key: Column[Any] = Column(Bound("#key"))
value: Column[Any] = Column(Bound("#value"))

_NUMBERS = frozenset(("number", "integral", "integer", "long", "double"))
_COMPARING = frozenset(
    "between equals equalsIgnoreCase greater greaterOrEqual lesser lesserOrEqual notEquals".split()
)
_TAKING_PLAIN_TEXT = frozenset(("currentDate", "currentUTC", "hasError", "array", "associate"))


def lit(value: object) -> Column[Any]:
    """A plain value as a column."""
    return Column(node_of(value))


def code(text: str) -> Column[Any]:
    """An expression in the script's own language: `cf.code("iif(a > 1, $0, 1L)")`."""
    try:
        return Column(parse_argument(fixed_text(text, "the text of cf.code()")), is_code=True)
    except ScriptSyntaxError as error:
        raise misuse("flow-syntax", str(error)) from None


def call(function: str, /, *arguments: object) -> Column[Any]:
    """A function by its name in the script: one of a library, or one that `cf` lacks."""
    if not fixed_text(function, "the name of a function").isidentifier():
        raise misuse("invalid-name", f'"{function}" cannot name a function')
    return Column(Call(function, tuple(map(node_of, arguments))))


def local(name: str) -> Column[Any]:
    """What `.as_local(name)` defines in the same step."""
    return Column(tree.Local(column_name(name)))


def struct(*members: Item, **named: object) -> Column[Any]:
    return Column(tree.Structure("", tuple(assignments(members, named))))


def regex(pattern: str) -> Column[str]:
    """A regular expression, as it is. As the condition of a pattern, it is matched with names."""
    if "`" in fixed_text(pattern, "a regular expression") or "\n" in pattern:
        return lit(pattern)
    return Column(tree.Verbatim(f"`{pattern}`"))


def each(
    where: Operand[bool] | Column[str] = True,
    /,
    *rules: Column[Any] | Item,
    within: str | Column[Any] | None = None,
) -> Item:
    """A pattern: the rules for every column that matches, or for every member of `within`.

    `where` sees the column as `col.name`, `col.type`, `col.position` and `col.stream`.
    """
    return _pattern("each", within, where, rules)


def every(
    within: str | Column[Any],
    where: Operand[bool] | Column[str] = True,
    /,
    *rules: Column[Any] | Item,
) -> Item:
    """In `flatten`, a pattern over the members of a structure at every depth."""
    return _pattern("every", within, where, rules)


def _pattern(word: str, within: object, where: object, rules: tuple[object, ...]) -> Item:
    test = condition(where)
    selector = Call("patternMatch" if type(test) is tree.Verbatim else "match", (test,))
    path = () if within is None else (named_column(within),)
    nodes = [rule.node if isinstance(rule, Item) else node_of(rule) for rule in rules]
    pairs = [node if type(node) is Pair else Pair("=", (this.node, node)) for node in nodes]
    return Item(Call(word, (*path, selector, *pairs)))


class _Expecting(TypedDict, total=False):
    where: Operand[bool] | None
    message: object
    ignore_nulls: bool


def expect_true(test: Operand[bool], id: str, **options: Unpack[_Expecting]) -> Item:
    """For `assert_rows`: every row, or every row that `where` takes, passes a test."""
    return _expectation("expectTrue", condition(test), id, options)


def expect_unique(column: str | Column[Any], id: str, **options: Unpack[_Expecting]) -> Item:
    """For `assert_rows`: no two rows have the same value."""
    return _expectation("expectUnique", named_column(column), id, options)


def expect_exists(on: Operand[bool], id: str, **options: Unpack[_Expecting]) -> Item:
    """For `assert_rows`: every row has a match in the other stream."""
    return _expectation("expectExists", condition(on), id, options)


def _expectation(word: str, test: FlowNode, id: str, options: _Expecting) -> Item:
    for unknown in sorted(options.keys() - _Expecting.__annotations__):
        raise unknown_keyword(unknown, _Expecting.__annotations__)
    where, message = options.get("where"), options.get("message")
    parts = [test, keyword(options.get("ignore_nulls", False)), node_of(id)]
    if where is not None or message is not None:
        parts.append(keyword(None) if where is None else condition(where))
    return Item(Call(word, (*parts, *([] if message is None else [node_of(message)]))))


def invoke(name: str, *given: object) -> Column[Any]:
    """Call a function of the script, for the generated `cf`. Text like a column name is refused."""
    arguments = [argument for argument in given if argument is not OMITTED]
    if name in _COMPARING:
        arguments = [*map(not_none, arguments)]
    is_text = [isinstance(argument, str) and not has_marker(argument) for argument in arguments]
    has_column = any(isinstance(a, Column | list | tuple) for a in arguments)
    if (position := ambiguous_text(FUNCTIONS[name.lower()], is_text, has_column)) is not None:
        text = arguments[position]
        raise misuse(
            "ambiguous-text",
            f'{name}() would get the text "{text}", and not a column of that name',
            f"for the column, write col({text!r}); for the text, cf.lit({text!r})",
        )
    return call(name, *arguments)


def ambiguous_text(function: FlowFunction, is_text: list[bool], has_column: bool) -> int | None:
    """The position of a plain str that PySpark would take for the name of a column."""
    wants_column = not has_column and function.kind != "schema"
    wants_column &= function.name not in _TAKING_PLAIN_TEXT
    for position in (position for position, is_so in enumerate(is_text) if is_so):
        wanted = function.parameters[min(position, len(function.parameters) - 1)]
        if wants_column or wanted in _NUMBERS or function.kind == "aggregate":
            return position
    return None
