"""For `import`: writing the expressions and columns in a data flow's steps as Python.

An expression with no exact Python form stays as data flow script, in a call of `adf.cf.code`.
"""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from ....dsl.data_flows.columns import node_of
from ....dsl.data_flows.items import is_picked, is_unnamed_path
from ....dsl.data_flows.streams import compared_with_itself
from ....dsl.data_flows.terms import ambiguous_text
from ....model.data_flows import tree
from ....model.data_flows.following import Streams
from ....model.data_flows.functions import FUNCTIONS, snake_case
from ....model.data_flows.operators import is_logical, needs_brackets
from ....model.data_flows.printer import print_node
from ....model.data_flows.transformations import PATTERNS
from ....model.data_flows.tree import Call, FlowNode, Group, Keyword, Pair
from ....model.diagnostics import AdfgenError
from ..syntax import tree as py
from ..syntax.building import call, keywords, method, python
from ..syntax.names import is_keyword_argument
from ..syntax.tree import Code, InexactError

_CHAINED = {"||": "|", "&&": "&"} | {sign: sign for sign in "+-*/%"}
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_OPERATORS = _CHAINED | {sign: sign for sign in (*_COMPARISONS, "^")}
_METHODS = {"===": "eq_null_safe", "<=>": "eq_ignore_case"}
_CACHE_METHODS = ("lookup", "mlookup", "output", "outputs")
# Python nests `a & b & c ...` one level for each operand, and its tools then run out of stack.
_LONGEST_RUN = 50
_BOUND = {f"#{name}": name for name in "item index item1 item2 acc result key value".split()}
_BOUND["$$"] = "this"


def as_code(node: FlowNode) -> Code:
    return call("cf.code", print_node(node))


def as_column(code: Code) -> Code:
    """Wrap a plain value in `cf.lit`. A parameter too, since type checkers see it as plain."""
    return code if code.is_expr else call("cf.lit", code)


def is_simple(code: Code) -> bool:
    """Whether the code is a plain text or number."""
    return isinstance(code, py.Text) or code.type in ("integer", "float")


def is_plain_name(node: FlowNode) -> bool:
    return type(node) is tree.Name and not node.children and not re.search("[{}\r\n]", node.text)


class FlowExpressions:
    """Writes a flow's expressions, whose trees must be in normal form, as Python."""

    def __init__(self, script: tree.Script) -> None:
        self.script = script
        self.parameters: dict[str, Code] = {}
        self.streams: dict[str, Code] = {}
        """The variable of each stream that is written already."""
        self.inputs_written = 0
        self._columns = Streams(script)

    def stream(self, name: str, column: str | None = None) -> Code:
        """A stream's variable. With a column, `variable[column]` must mean this very stream."""
        is_qualifier = column is None or self._columns.qualifier(name, column) == name
        if not is_qualifier or name not in self.streams:
            raise InexactError
        return self.streams[name]

    def value(self, node: FlowNode) -> Code:
        with suppress(InexactError):
            return self._structured(node) if node.children else self._leaf(node)
        return as_code(node)

    def computed(self, node: FlowNode) -> Code:
        """An expression as Python, for a place that takes no plain value."""
        return as_column(self.value(node))

    def condition(self, node: FlowNode) -> Code:
        code = self.value(node)
        return code if code.type == "boolean" or isinstance(code, py.Parameter) else as_column(code)

    def match(self, node: FlowNode) -> Code:
        """The condition of a step with two inputs."""
        return as_code(node) if compared_with_itself(node) else self.condition(node)

    def column(self, node: FlowNode) -> Code:
        """An expression as Python, for a place where a str is the name of a column."""
        return python(node.text) if is_plain_name(node) else self.computed(node)

    def assignments(self, nodes: Sequence[FlowNode]) -> list[Code]:
        # The DSL puts locals last by itself.
        ordered = sorted(nodes, key=lambda node: not (type(node) is Pair and node.text == ":="))
        return _with_keywords(ordered, (), self.item, self.value)

    def summaries(self, nodes: Sequence[FlowNode], taken: Collection[str]) -> list[Code]:
        """The arguments for aggregated columns. `taken` holds the method's own keywords."""
        return _with_keywords(nodes, taken, self.item, self.computed)

    def keys(self, nodes: Sequence[FlowNode], taken: Collection[str] = ()) -> list[Code]:
        return _with_keywords(nodes, taken, self.key, self.column)

    def mapping(
        self, nodes: Sequence[FlowNode], taken: Collection[str] | None = None
    ) -> list[Code]:
        """The columns of a `mapColumn(...)`. Without `taken`, none is written as a keyword."""
        fits = [is_picked(node) and not is_unnamed_path(node) for node in nodes]
        if taken is None or not all(fits):
            return [self.key(n) if fit else as_code(n) for n, fit in zip(nodes, fits, strict=True)]
        return self.keys(nodes, taken)

    def key(self, node: FlowNode) -> Code:
        if type(node) is Pair or (type(node) is Call and node.text in PATTERNS):
            return self.item(node)
        return self.column(node) if is_picked(node) else as_code(node)

    def item(self, node: FlowNode) -> Code:
        match node:
            case Pair("=" | ":=" as sign, (target, value)) if is_plain_name(target):
                naming = "alias" if sign == "=" else "as_local"
                return method(self.computed(value), naming, target.text)
            case Pair("=", (target, value)) if type(target) not in (tree.Group, Keyword):
                return method(self.computed(value), "alias", self.computed(target))
            case Call("each" | "every"):
                return self._pattern(node)
        return as_code(node)

    def _pattern(self, node: FlowNode) -> Code:
        parts = list(node.children)
        within = self.column(parts.pop(0)) if parts and type(parts[0]) is not Call else None
        match parts:
            case [Call("match" | "patternMatch" as word, (test,)), *rules]:
                is_regex = type(test) is tree.Verbatim
                if is_regex == (word == "patternMatch") and all(type(r) is Pair for r in rules):
                    arguments = [self.condition(test), *map(self._rule, rules)]
                    if node.text == "each":
                        return call("cf.each", *arguments, within=within)
                    if within:
                        return call("cf.every", within, *arguments)
        return as_code(node)

    def _rule(self, pair: FlowNode) -> Code:
        target, value = pair.children
        is_in_place = pair.text == "=" and target == tree.Bound("$$")
        return self.computed(value) if is_in_place else self.item(pair)

    def order(self, node: FlowNode) -> Code:
        match node:
            case Call("asc", (column, Keyword("true"))) if is_plain_name(column):
                return python(column.text)
            case Call("asc" | "desc" as word, (column, Keyword("true" | "false" as first))):
                nulls_first = None if (word == "asc") == (first == "true") else first == "true"
                return method(self.computed(column), word, nulls_first=nulls_first)
        return as_code(node)

    def expectation(self, node: FlowNode) -> Code:
        match node.children:
            case (test, Keyword("true" | "false" as ignores), tree.Text(name), *rest):
                where = rest[0] if rest and rest[0] != Keyword("null") else None
                if len(rest) <= 2 and rest != [Keyword("null")]:
                    write = self.column if node.text == "expectUnique" else self.condition
                    return call(
                        f"cf.{snake_case(node.text)}",
                        write(test),
                        name,
                        where=self.condition(where) if where else None,
                        message=self.value(rest[1]) if rest[1:] else None,
                        ignore_nulls=ignores == "true" or None,
                    )
        return as_code(node)

    def _leaf(self, node: FlowNode) -> Code:
        match node:
            case tree.Name(name) if is_plain_name(node):
                return py.Symbol(f"col.{name}") if is_keyword_argument(name) else call("col", name)
            case tree.Text(text):
                return python(text)
            case tree.Number():
                return _number(node)
            case tree.Parameter(name) if name in self.parameters:
                return self.parameters[name]
            case tree.Local(name):
                return call("cf.local", name)
            case tree.Bound(sign) if sign in _BOUND:
                return py.Symbol(f"cf.{_BOUND[sign]}")
            case tree.Verbatim(text) if text[0] == "`" and "\n" not in text:
                return call("cf.regex", text[1:-1])
        return self._structured(node)

    def _structured(self, node: FlowNode) -> Code:
        match node:
            case tree.Prefix("-", (tree.Number(),)):
                return _number(node)
            case Call():
                return self._call(node)
            case tree.Operation():
                return self._operation(node)
            case tree.Prefix() | tree.Member() | tree.Index() | tree.Conversion():
                return self._prefix_or_suffix(node)
            case tree.Name(name, (stream,)) if is_plain_name(tree.Name(name)):
                return py.Index("", self.stream(stream.text, name), python(name))
            case tree.CacheCall(cache, (Call(word, keys),)) if word in _CACHE_METHODS:
                return method(self.stream(cache), word, *map(self.value, keys))
            case tree.Array(_, items):
                return collection(items, self.value)
            case tree.Structure(_, members):
                return call("cf.struct", *self.assignments(members))
            case tree.Template(_, pieces):
                return py.f_string(self._slot(p) if type(p) is Group else p.text for p in pieces)
        raise InexactError

    def _slot(self, group: FlowNode) -> Code:
        code = self.value(group.children[0])
        return py.Slot("", code if isinstance(code, py.Parameter) else as_column(code))

    def _call(self, node: FlowNode) -> Code:
        if node in (Call("true"), Call("false")):
            return python(node.text == "true")
        function, arguments = FUNCTIONS.get(node.text.lower()), [*map(self.value, node.children)]
        is_known = function and function.name == node.text and function.kind != "cache"
        if not (function and is_known and function.takes(len(arguments))):
            return call("cf.call", node.text, *arguments)
        if node.text == "isNull" and arguments[0].is_expr:
            return method(arguments[0], "is_null")
        if node.text == "in" and arguments[0].type == "array" and arguments[1].is_expr:
            return method(arguments[1], "is_in", arguments[0])
        while True:
            is_text = [isinstance(argument, py.Text) for argument in arguments]
            has_column = any(a.type in ("any", "array") for a in arguments)
            if (position := ambiguous_text(function, is_text, has_column)) is None:
                return call(f"cf.{function.python_name}", *arguments)
            arguments[position] = as_column(arguments[position])

    def _operand(self, node: FlowNode, operator: str | None, is_first: bool = False) -> Code:
        """An operand's code. Inexact where the DSL would add brackets that the script lacks."""
        if needs_brackets(node, operator, is_first):
            raise InexactError
        is_bracketed = type(node) is Group and len(node.children) == 1
        return self.value(node.children[0] if is_bracketed else node)

    def _operation(self, node: FlowNode) -> Code:
        operator, (first, *others) = node.text, node.children
        most = _LONGEST_RUN if operator in _CHAINED else 1
        if operator not in _OPERATORS | _METHODS or len(others) > most:
            raise InexactError
        # The DSL refuses to compare an `&` or `|`: that is usually a slip in Python's precedence.
        if operator in _COMPARISONS and any(map(is_logical, node.children)):
            raise InexactError
        left = self._operand(first, operator, is_first=True)
        for right in (self._operand(other, operator) for other in others):
            left = _binary(left, operator, right)
        return left

    def _prefix_or_suffix(self, node: FlowNode) -> Code:
        holder, *rest = node.children
        operand = as_column(self._operand(holder, None))
        function = operand.children[0] if isinstance(operand, py.Call) else operand
        match node:
            case tree.Prefix("!") if function.text == "is_null" and type(holder) is Call:
                return method(function.children[0], "is_not_null")
            case tree.Prefix("!" | "-" as sign):
                return py.Operation(sign.replace("!", "~"), operand)
            case tree.Member(name) if is_plain_name(tree.Name(name)):
                return py.Index("", operand, python(name))
            case tree.Index():
                index = self.value(rest[0])
                is_plain = type(index) is py.Parameter or re.fullmatch("[1-9][0-9]*", index.source)
                return py.Index("", operand, index if is_plain else as_column(index))
            case tree.Conversion():
                return method(operand, "as_type", rest[0].text)
        raise InexactError


def collection(items: Sequence[FlowNode], write: Callable[[FlowNode], Code]) -> Code:
    """An array as a list, and a map with fixed keys as a dict."""
    pairs = [item.children for item in items if type(item) is Pair and item.text == "->"]
    if pairs and len({key.text for key, _ in pairs if type(key) is tree.Text}) != len(items):
        raise InexactError
    return python({key.text: write(value) for key, value in pairs} or [*map(write, items)])


def _with_keywords(
    nodes: Sequence[FlowNode],
    taken: Collection[str],
    positional: Callable[[FlowNode], Code],
    value: Callable[[FlowNode], Code],
) -> list[Code]:
    """Columns as arguments: the last ones as `name=value`, since keywords must stand last."""
    named: dict[str, Code] = {}
    for node in reversed(nodes):
        if not (type(node) is Pair and node.text == "=" and is_plain_name(node.children[0])):
            break
        name = node.children[0].text
        if not is_keyword_argument(name) or name in named or name in taken:
            break
        named[name] = value(node.children[1])
    return [*map(positional, nodes[: len(nodes) - len(named)]), *reversed(keywords(**named))]


def _binary(left: Code, operator: str, right: Code) -> Code:
    if operator in _METHODS:
        return method(as_column(left), _METHODS[operator], right)
    sign, joins_conditions = _OPERATORS[operator], operator in ("&&", "||")
    # Python would turn `1 < column` round, and work out `1 + 2` by itself.
    is_reflected = sign in "+-*/" and right.is_expr and is_simple(left)
    is_typed = isinstance(left, py.Parameter) and (joins_conditions or sign in ("==", "!="))
    if joins_conditions and not (isinstance(right, py.Parameter) or right.type == "boolean"):
        right = as_column(right)
    return py.Operation(sign, left if is_reflected or is_typed else as_column(left), right)


def _number(node: FlowNode) -> Code:
    text = print_node(node).removesuffix("L")
    with suppress(ValueError, AdfgenError):
        value = float(text) if "." in text else int(text)
        if node_of(value) == node:
            return python(value)
    raise InexactError
