"""For `import`: writing one step of a data flow as a method call, such as `orders.join(...)`.

The method's own signature says which keywords it takes. An argument that has no place in the call
is left out, so the flow fails its trial and is imported as script text.
"""

import inspect
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import get_args

from ....dsl.data_flows import options
from ....dsl.data_flows.flow import Flow
from ....dsl.data_flows.streams import Groups, JoinType, Stream
from ....model.data_flows import tree
from ....model.data_flows.functions import snake_case
from ....model.data_flows.printer import print_node
from ....model.data_flows.sql import SQL_OPTIONS, with_escapes
from ....model.data_flows.stores import flow_store
from ....model.data_flows.transformations import ROW_POLICIES, TRANSFORMATIONS
from ....model.data_flows.tree import Call, FlowNode, FlowStep, Pair, Text
from ....model.view import Members
from ..syntax.building import NONE, any_keywords, keywords, method, python
from ..syntax.names import is_keyword_argument
from ..syntax.tree import Code, FString, InexactError, Parameter
from ..values.json_values import Values
from .expressions import FlowExpressions, as_code, as_column, collection, is_simple

FLOW = Parameter("f", annotation="adf.Flow")
_METHODS = {"keyGenerate": "surrogate_key", "foldDown": "flatten", "assert": "assert_rows"}
_CLAUSES = "input output mapColumn groupBy ungroupBy pivotBy over unroll unrollMultiple asc desc"
_BY_KEYWORD = (inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


class StepWriter:
    """Writes one step. `entry` is what the flow's JSON says of it."""

    def __init__(self, step: FlowStep, entry: Members, code: FlowExpressions, values: Values):
        if step.word not in TRANSFORMATIONS:
            raise InexactError
        self._step, self._entry, self._code, self._values = step, entry, code, values
        is_cache = step.word == "sink" and step.option("store") == Text("cache")
        self._word = "cache" if is_cache else step.word
        inputs = [code.stream(stream.text) for stream in step.inputs]
        self._receiver, *self._others = inputs or [FLOW]
        self._store = "dataset" if "dataset" in entry else "linkedService"
        join_type = step.option("joinType")
        self._how = next((how for how in get_args(JoinType) if Text(how) == join_type), "inner")
        clauses = self._calls(*_CLAUSES.split())
        self._operands = [node for node in step.operands if node not in clauses]
        """The conditions and columns that stand outside any clause."""

    def write(self) -> Code:
        name = _METHODS.get(self._word) or snake_case(self._word)
        code, signature = self._receiver, _signature_of(name)
        taken = [p.name for p in signature.values() if p.kind in _BY_KEYWORD]
        if (keys := self._code.keys(self._within("groupBy"))) or name == "pivot":
            code = method(code, "group_by", *keys)
        arguments = [*self._positional(taken), *self._keywords(taken)]
        given, raw = self._options(taken if "options" in signature else ())
        if given and "options" not in signature:
            code = method(method(code, name, *arguments), "with_options", **given)
        else:
            code = method(code, name, *arguments, **given)
        code = method(code, "with_raw_options", raw) if raw else code
        if parts := self._within("partitionBy"):
            how, columns = map(self._code.value, parts[:2]), map(self._code.column, parts[2:])
            code = method(code, "partition_by", *how, *columns)
        if "name" in signature:
            return code
        return method(code, "named", self._step.name, *self._keywords(["description"]))

    def _positional(self, taken: Collection[str]) -> Iterable[object]:
        """The method's leading arguments. A column cannot be one of the keywords in `taken`."""
        code, operands, within = self._code, self._operands, self._within
        forms: dict[str, Callable[[], Iterable[object]]] = {
            "aggregate window pivot": lambda: [
                *map(code.column, within("pivotBy")[:1]),
                *code.summaries(operands, taken),
            ],
            "alterRow": self._row_policies,
            "assert": lambda: map(code.expectation, operands),
            "call": lambda: [self._reference(self._store), *code.mapping(within("mapColumn"))],
            "cast": lambda: [self._declared_columns()],
            "compose": lambda: [self._reference("flowlet"), *self._others],
            "derive": lambda: code.assignments(operands),
            "exists join lookup union": lambda: [*self._others, *map(code.match, operands)],
            "filter": lambda: map(code.condition, operands),
            "foldDown": lambda: [self._unrolled()[0], *code.mapping(within("mapColumn"), taken)],
            "keyGenerate rank sort": lambda: [*(n.text for n in within("output")), *self._order()],
            "parse stringify": lambda: map(code.item, operands),
            "select": lambda: code.mapping(within("mapColumn"), taken),
            "source sink input output": lambda: filter(
                None, [self._step.name, self._reference(self._store)]
            ),
            "split": self._branches,
            "unpivot": lambda: map(code.key, within("ungroupBy")),
        }
        return next(form() for words, form in forms.items() if self._step.word in words.split())

    def _keywords(self, taken: Collection[str]) -> list[Code]:
        """What the step holds for each of these keywords. None leaves a keyword out."""
        code, outputs, within = self._code, list(self._step.outputs), self._within
        forms: dict[str, Callable[[], object]] = {
            "columns": self._declared_columns,
            "into": self._declared_columns,
            "schema_service": lambda: self._reference("schemaLinkedService"),
            "rejected_service": lambda: self._reference("rejectedDataLinkedService"),
            "mapping": lambda: next(iter(self._mappings()), None),
            "mappings": lambda: self._mappings() or None,
            "outputs": lambda: outputs,
            "over": lambda: [*map(code.key, within("over"))] or None,
            "order_by": lambda: self._order() or None,
            "values": lambda: next(map(code.value, within("pivotBy")[1:]), None),
            "root": lambda: next(iter(self._unrolled()[1:]), None),
            "how": lambda: None if self._how == "inner" else self._how,
            "otherwise": lambda: next(iter(outputs[len(self._operands) :]), None),
            "against": lambda: self._others or None,
            "request": lambda: self._request() or None,
            "description": lambda: self._values.inert(self._entry.value("description")),
        }
        return keywords(**{keyword: form() for keyword, form in forms.items() if keyword in taken})

    def _calls(self, *words: str) -> list[FlowNode]:
        return [node for node in self._step.arguments if type(node) is Call and node.text in words]

    def _within(self, *words: str) -> list[FlowNode]:
        return [child for clause in self._calls(*words) for child in clause.children]

    def _reference(self, key: str) -> Code | None:
        kind = {"dataset": "Dataset", "flowlet": "DataFlow"}.get(key, "LinkedService")
        node = self._entry.value(key)
        return self._values.node(node, f"{kind}Reference") if node else None

    def _declared_columns(self) -> object:
        """A dict of types by name, or pairs where a name stands twice."""
        nodes = (node for node in self._within("input", "output") if type(node) is tree.TypedName)
        pairs = [(node.text, node.children[0].text) for node in nodes]
        columns = dict(pairs) if len(dict(pairs)) == len(pairs) else pairs
        return columns if self._calls("input", "output") else None

    def _mappings(self) -> list[list[Code]]:
        return [self._code.mapping(clause.children) for clause in self._calls("mapColumn")]

    def _order(self) -> list[Code]:
        return [*map(self._code.order, self._calls("asc", "desc"))]

    def _unrolled(self) -> list[Code]:
        """The array to flatten, or a list of several, and then any root."""
        several = python([*map(self._code.column, self._within("unrollMultiple"))])
        return [*map(self._code.column, self._within("unroll"))] or [several]

    def _row_policies(self) -> list[Code]:
        """An alterRow's policies: as keywords, unless one stands twice or no row can reach it."""
        policies = [node for node in self._calls(*ROW_POLICIES) if len(node.children) == 1]
        has_unreached = any(policy.children == (Call("true"),) for policy in policies[:-1])
        tests = {snake_case(p.text): self._code.condition(p.children[0]) for p in policies}
        is_plain = len(tests) == len(policies) and not has_unreached
        return keywords(**tests) if is_plain else [*map(as_code, policies)]

    def _branches(self) -> list[Code]:
        conditions = map(self._code.condition, self._operands)
        return any_keywords(dict(zip(self._step.outputs, conditions, strict=False)))

    def _request(self) -> dict[str, Code]:
        pairs = (node.children for node in self._operands if type(node) is Pair)
        return {part.text: self._code.value(value) for part, value in pairs}

    def _options(self, taken: Collection[str]) -> tuple[dict[str, Code], dict[str, Code]]:
        """The step's options in two dicts: by Python keyword, and the rest by their script key."""
        target = self._values.target(self._entry.value(self._store))
        store_type = target.resource.type if target else ""
        implied: dict[str, dict[str, FlowNode]] = {
            "input": {"order": tree.Number(str(self._code.inputs_written))},
            "join": {"joinType": Text(self._how)},
            "lookup": {"pickup": Text("first")} if self._calls("asc", "desc") else {},
            "compose": {"composition": Text(self._entry.within("flowlet").text("referenceName"))},
        }
        own = options.mapping_options(self._word, self._step.clause("mapColumn"))
        own |= implied.get(self._word, {})
        named, raw = {}, {}
        texts, escapes = self._code.script.text_parameters, flow_store(store_type).escapes
        for key, node in _fewest_options(self._word, self._step.options, own, store_type).items():
            code = self._option(key, node) if node else NONE
            # The DSL would escape a parameter within SQL, and the source does not.
            if node and key in SQL_OPTIONS and with_escapes(node, texts, escapes) != node:
                code = as_code(node)
            if (keyword := _option_keyword(self._word, key)) and keyword not in taken:
                named[keyword] = code
            else:
                raw[key] = code
        return named, raw

    def _option(self, key: str, node: FlowNode) -> Code:
        """An option's value. Some spell a number their own way: `1L`, or `0022` for a umask."""
        if number := re.fullmatch("(-?[0-9]{1,18})L?", print_node(node)):
            plain = number[1] if key == "umask" else int(number[1])
            return python(plain) if options.option_value(key, plain) == node else as_code(node)
        return as_code(node) if node == tree.Keyword("null") else self._option_value(node)

    def _option_value(self, node: FlowNode) -> Code:
        """Python for an option's value. The DSL will bracket a column, but not a plain value."""
        if type(node) is tree.Keyword:
            return python({"true": True, "false": False}.get(node.text))
        with suppress(InexactError):
            if type(node) is tree.Array:
                return collection(node.children, self._option_value)
        if type(node) is not tree.Group or len(node.children) != 1:
            return code if is_simple(code := self._code.value(node)) else as_code(node)
        if (code := self._code.value(node.children[0])) == as_code(node.children[0]):
            return as_code(node)
        return code if isinstance(code, Parameter | FString) else as_column(code)


def _fewest_options(
    word: str, wanted: Mapping[str, FlowNode], implied: Mapping[str, FlowNode], store_type: str
) -> dict[str, FlowNode | None]:
    """The options to write, given the defaults and what the method's arguments imply."""

    def outcome(given: Mapping[str, FlowNode | None]) -> dict[str, FlowNode]:
        nodes = options.option_nodes(word, {**implied, **given}, store_type)
        return {option.text: option.children[0] for option in nodes}

    given: dict[str, FlowNode | None] = {**wanted}
    given |= dict.fromkeys(key for key in outcome(given) if key not in wanted)
    usual = options.defaults(word, wanted, store_type).keys() | implied.keys()
    for key in [key for key in wanted if key in usual][::-1]:
        fewer = {other: node for other, node in given.items() if other != key}
        given = fewer if outcome(fewer) == wanted else given
    return given


def _option_keyword(word: str, key: str) -> str | None:
    if key in options.keys_of(word).values():
        return snake_case(key)
    return key if is_keyword_argument(key) and key != key.lower() else None


@cache
def _signature_of(name: str) -> Mapping[str, inspect.Parameter]:
    owner = next(owner for owner in (Stream, Groups, Flow) if hasattr(owner, name))
    return inspect.signature(getattr(owner, name)).parameters
