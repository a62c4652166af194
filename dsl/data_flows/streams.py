"""`Stream`, whose methods add the steps of a data flow: `filter`, `join`, `sink` and the rest."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, NoReturn, TypeAlias, TypedDict, Unpack, get_args

from ...model.data_flows import tree
from ...model.data_flows.following import Streams
from ...model.data_flows.printer import print_node
from ...model.data_flows.tree import Call, FlowNode
from ...model.diagnostics import suggest
from .. import types
from ..call_sites import misuse, unknown_keyword
from ..references import Ref, as_reference, definition_of
from . import items, terms
from .columns import Column, Item, Operand, col, is_code, node_of
from .items import ColumnOrName
from .names import Declared, column_name, declarations, declared_if_any, step_name
from .steps import Cache, Sink, StepDraft, StepHandle
from .stores import Service, Store

JoinType: TypeAlias = Literal["inner", "left", "right", "outer", "cross"]
Match: TypeAlias = Operand[bool] | str | Sequence[str | Column[bool]]
"""A condition, or the name of a column that must be equal on both sides, or a list of these."""


class _Policies(TypedDict, total=False):
    insert_if: Operand[bool]
    update_if: Operand[bool]
    upsert_if: Operand[bool]
    delete_if: Operand[bool]


class Stream(StepHandle):
    """The rows that leave a step. Each method adds a step that reads them."""

    def __init__(self, draft: StepDraft, output: str = "") -> None:
        super().__init__(draft)
        self._output = output

    @property
    def _name(self) -> str:
        name = self._draft.finish().name
        return f"{name}@{self._output}" if self._output else name

    @property
    def _streams(self) -> Streams:
        return self._draft.flow.streams_up_to(self._draft)

    def __getitem__(self, name: str) -> Column[Any]:
        """The column of this stream, where a join brings two of the same name."""
        if not isinstance(name, str):
            note = "to pick rows, use filter(); to pick columns, use select()"
            raise misuse("unsupported-index", "brackets take the name of one column", note)
        origin = self._streams.qualifier(self._name, column_name(name))
        return Column(tree.Name(name, (tree.StreamName(origin),)))

    def __iter__(self) -> NoReturn:
        raise misuse("not-known-at-build", "Python cannot loop over the rows of a stream")

    def _then(
        self,
        word: str,
        operands: Sequence[FlowNode] = (),
        options: Mapping[str, object] | None = None,
        others: Sequence[Stream] = (),
        store: Store = None,
        closing: Sequence[FlowNode] = (),
    ) -> Stream:
        """Add a step that reads this stream. `closing` is what Studio writes after the options."""
        inputs = self._names_of(self, *others)
        draft = StepDraft(self._draft.flow, word, operands, store)
        draft.inputs, draft.stem, draft.closing = inputs, self._output or self._draft.stem, closing
        return Stream(draft).with_options(**options) if options else Stream(draft)

    def _names_of(self, *streams: Stream) -> list[str]:
        for stream in streams:
            if not isinstance(stream, Stream):
                raise misuse("unsupported-value", f"expected a stream, and got {stream!r}")
            if stream._draft.flow is not self._draft.flow:
                note = "to share steps, use a function or a flowlet"
                raise misuse("unknown-stream", "this stream belongs to another data flow", note)
        return [stream._name for stream in streams]

    def filter(self, condition: Operand[bool], /) -> Stream:
        """The rows for which a condition holds."""
        return self._then("filter", [items.condition(condition)])

    def derive(self, /, *columns: Item | Column[Any], **named: object) -> Stream:
        """Add columns, or replace them. Each reads the step's input, not the others."""
        return self._then("derive", items.assignments(columns, named))

    def select(self, /, *columns: ColumnOrName, **renamed: str | Column[Any]) -> Stream:
        """Only these columns: `select("id", amount="total")`. With none, all, each name once."""
        return self._then("select", items.mapping_if_any(columns, renamed))

    def drop(self, *columns: str) -> Stream:
        """All other columns, drifted ones too."""
        return self.select(self._other_than(columns))

    def rename(self, old_to_new: Mapping[str, str], /) -> Stream:
        """The renamed columns come first, and then all others."""
        renamed = [col(old).alias(new) for old, new in old_to_new.items()]
        kept = [
            field.name for field in self._streams[self._name].fields if field.name not in old_to_new
        ]
        for name in (names := [*old_to_new.values()]):
            if name in kept or names.count(name) > 1:
                message = f'two columns would be named "{name}", and one of them would be lost'
                raise misuse("duplicate-name", message, "drop() the one that is to go")
        return self.select(*renamed, self._other_than([*old_to_new]))

    def _other_than(self, names: Sequence[str], *rules: Column[Any]) -> Item:
        """A pattern for all other columns. The names are checked here: `check` sees only text."""
        if not all(isinstance(name, str) for name in names):
            note = 'to keep one side of a join, pick its columns: select(left["id"], ...)'
            raise misuse("unsupported-value", "give the names of columns here, as text", note)
        known = self._streams[self._name]
        for name in map(column_name, names):
            if not known.is_open and name not in (spelled := [f.name for f in known.fields]):
                message = f'"{self._name}" has no column "{name}"'
                raise misuse("unknown-column", message, *suggest(name, spelled))
        return terms.each(~col.name.is_in(names), *rules)

    def cast(self, columns: Declared, /, **options: object) -> Stream:
        """Change the types of columns. A row whose value does not fit is marked as an error."""
        return self._then("cast", [Call("output", declarations(columns))], options)

    def sort(self, *order: ColumnOrName, **options: object) -> Stream:
        return self._then("sort", items.ordering(order), options)

    def distinct(self, key: str, /, *keys: str) -> Stream:
        """Keep any one row for each value of the keys."""
        first = terms.invoke("first", terms.this)
        return self.group_by(key, *keys).aggregate(self._other_than([key, *keys], first))

    def group_by(self, /, *keys: ColumnOrName, **computed: str | Column[Any]) -> Groups:
        for key in keys:
            if isinstance(key, Column) and not is_code(key) and not items.is_picked(key.node):
                note = "write name=value, or value.alias(name)"
                raise misuse("unsupported-value", "a computed key needs a name", note)
        return Groups(self, items.keys(keys, computed))

    def aggregate(self, /, *columns: Item | Column[Any], **named: Column[Any]) -> Stream:
        """A single row for the whole stream."""
        return self.group_by().aggregate(*columns, **named)

    def window(
        self,
        /,
        *columns: Item | Column[Any],
        over: ColumnOrName | Sequence[ColumnOrName] = (),
        order_by: ColumnOrName | Sequence[ColumnOrName] = (),
        rows: tuple[int, int] | None = None,
        **named: Column[Any],
    ) -> Stream:
        """Add columns that see other rows. `rows=(-2, 0)` is this row and the two before it."""
        if rows is not None and ([*map(type, rows)] != [int, int] or rows[0] > rows[1]):
            message = "rows= takes two offsets from the row at hand, the lower first: (-2, 0)"
            raise misuse("unsupported-value", message)
        partition = items.clause_if_any("over", items.keys(items.listed(over), {}))
        operands = [*partition, *items.ordering(items.listed(order_by))]
        frame = {"startRowOffset": rows[0], "endRowOffset": rows[1]} if rows else {}
        return self._then("window", operands, frame, closing=items.summaries(columns, named))

    def rank(self, column: str, /, *order: ColumnOrName, **options: object) -> Stream:
        """Add each row's rank in an order. `dense=True` leaves no gaps."""
        added = Call("output", declarations({column: "long"}))
        return self._then("rank", [*items.ordering(order), added], options)

    def surrogate_key(self, column: str, /, **options: object) -> Stream:
        """Add a column that numbers the rows, from `start_at=1`."""
        return self._then("keyGenerate", [Call("output", declarations({column: "long"}))], options)

    def unpivot(self, /, *keep: ColumnOrName, into: Declared, **options: object) -> Stream:
        """A row for each other column. `into` declares a column for its name, then its value."""
        kept = items.clause_if_any("ungroupBy", items.keys(keep, {}))
        return self._then("unpivot", [Call("output", declarations(into)), *kept], options)

    def flatten(
        self,
        array: str | Column[Any] | Sequence[str | Column[Any]],
        /,
        *columns: ColumnOrName,
        root: str | Column[Any] | None = None,
        **renamed: str | Column[Any],
    ) -> Stream:
        """A row for each item of an array, with the columns given."""
        arrays = items.keys(items.listed(array), {})
        word = "unroll" if len(arrays) < 2 else "unrollMultiple"
        unroll = Call(word, arrays if root is None else (*arrays, items.named_column(root)))
        return self._then("foldDown", [unroll, *items.mapping_if_any(columns, renamed)])

    def parse(self, /, *columns: Item, **options: object) -> Stream:
        """Read JSON, or another `format=`: `parse(col.body.as_type({"id": "long"}).alias("x"))`."""
        return self._then("parse", items.assignments(columns, {}), options)

    def stringify(self, /, *columns: Item, **options: object) -> Stream:
        """Write structures as JSON: `stringify(col.address.alias("address_json"))`."""
        return self._then("stringify", [*map(_as_text, items.assignments(columns, {}))], options)

    def join(
        self, other: Stream, /, on: Match | None = None, how: JoinType = "inner", **options: object
    ) -> Stream:
        """The columns of both sides. Of two with one name, read `left["id"]` or `right["id"]`."""
        if how not in (choices := get_args(JoinType)):
            note = f"use one of {', '.join(choices)}; for a semi or anti join, use exists()"
            raise misuse("unsupported-value", f'"{how}" is no type of join', note)
        if on is None and how != "cross":
            raise misuse("unsupported-value", 'a join needs on=, unless it is how="cross"')
        on = True if on is None else on
        return self._then("join", [self._match(other, on)], {"joinType": how, **options}, [other])

    def lookup(
        self,
        other: Stream,
        /,
        on: Match,
        *,
        order_by: ColumnOrName | Sequence[ColumnOrName] = (),
        **options: object,
    ) -> Stream:
        """A left join that takes one match: the first by `order_by`, or else any."""
        order = items.ordering(items.listed(order_by))
        picking = {"pickup": "first"} if order else {}
        test = self._match(other, on)
        return self._then("lookup", [test], picking | options, [other], closing=order)

    def exists(self, other: Stream, /, on: Match, **options: object) -> Stream:
        """The rows that have a match in another stream. With `negate=True`, those with none."""
        return self._then("exists", [self._match(other, on)], options, [other])

    def _match(self, other: Stream, on: Match) -> FlowNode:
        self._names_of(other)
        if isinstance(on, str | list | tuple) and on:
            parts = [on] if isinstance(on, str) else on
            tests = (self[part] == other[part] if isinstance(part, str) else part for part in parts)
            on = reduce(operator.and_, tests)
        test = items.condition(on)
        if not is_code(on) and (twice := compared_with_itself(test)):
            message = f"both sides of this condition are the same column, {print_node(twice)}"
            note = "pass one side through select(), which gives its columns an origin of their own"
            raise misuse("ambiguous-column", message, note)
        return test

    def union(self, *others: Stream, **options: object) -> Stream:
        """The rows of all. Columns pair by name, or with `by_name=False` by position."""
        return self._then("union", (), options, others)

    def split(
        self,
        /,
        *,
        otherwise: str | None = None,
        disjoint: bool = False,
        **conditions: Operand[bool],
    ) -> Branches:
        """A stream for each condition, and one named `otherwise` for the rest.

        A row goes only to the first that it meets, or with `disjoint=True` to each.
        """
        tests = [*map(items.condition, conditions.values())]
        draft = self._then("split", tests, {"disjoint": disjoint})._draft
        draft.outputs = tuple(map(step_name, (*conditions, *filter(None, [otherwise]))))
        return Branches(draft)

    def alter_row(self, *written: Column[Any], **policies: Unpack[_Policies]) -> Stream:
        """Mark each row for the sink, by the first of these conditions that it meets.

        To use one policy twice, write them out first: `cf.code("updateIf(a)")`.
        """
        for keyword in sorted(policies.keys() - _Policies.__annotations__):
            raise unknown_keyword(keyword, _Policies.__annotations__)
        marks = [Call(k.replace("_if", "If"), (items.condition(v),)) for k, v in policies.items()]
        if any(mark.children == (Call("true"),) for mark in marks[:-1]):
            message = "a row takes its first match, so no row gets past the condition that is True"
            raise misuse("unsupported-value", message, "put that condition last")
        return self._then("alterRow", items.assignments(written, {}) + marks)

    def assert_rows(
        self, /, *expectations: Item, against: Sequence[Stream] = (), **options: object
    ) -> Stream:
        """Mark the rows that fail a `cf.expect_...`. With `abort=True`, fail the run."""
        others = [against] if isinstance(against, Stream) else against
        return self._then("assert", items.assignments(expectations, {}), options, others)

    def call(
        self,
        service: Service | None,
        /,
        *sent: ColumnOrName,
        columns: Declared | None = None,
        request: Mapping[str, object] | None = None,
        **options: object,
    ) -> Stream:
        """Call a REST service for each row. `columns` declares what comes back.

        `request` computes its parts, such as "body" and "headers".
        """
        operands = [*items.mapping_if_any(sent, {}), *declared_if_any("output", columns)]
        parts = items.assignments((), request or {})
        return self._then("call", operands, options, store=service, closing=parts)

    def compose(
        self,
        flowlet: Ref[types.DataFlowReference],
        /,
        *others: Stream,
        mappings: Sequence[Sequence[ColumnOrName]] = (),
        outputs: list[str] | None = None,
        **options: object,
    ) -> Branches:
        """Pass streams through a flowlet. `mappings` picks the columns of each for its input."""
        operands = [items.mapping(items.listed(columns), {}) for columns in mappings]
        draft = self._then("compose", operands, others=others)._draft
        return composed(draft, flowlet, outputs).with_options(**options)

    def sink(
        self,
        name: str,
        store: Store = None,
        /,
        *,
        mapping: Sequence[ColumnOrName] | None = None,
        columns: Declared | None = None,
        description: str | None = None,
        schema_service: Service | None = None,
        rejected_service: Service | None = None,
        **options: object,
    ) -> Sink:
        """Write every column, or those of `mapping`. `columns` describes the target."""
        declared, written = declared_if_any("input", columns), items.sink_mapping(mapping)
        draft = self._then("sink", declared, options, store=store, closing=written)._draft
        draft.entry["schema_linked_service"] = schema_service
        draft.entry["rejected_data_linked_service"] = rejected_service
        return Sink(draft).named(name, description)

    def cache(
        self,
        name: str,
        /,
        *,
        mapping: Sequence[ColumnOrName] | None = None,
        description: str | None = None,
        **options: object,
    ) -> Cache:
        """Keep the rows in memory, for expressions to look up by `keys=`."""
        draft = self._then("cache", (), options, closing=items.sink_mapping(mapping))._draft
        return Cache(draft).named(name, description)

    def output(
        self,
        name: str,
        /,
        *,
        mapping: Sequence[ColumnOrName] | None = None,
        description: str | None = None,
        **options: object,
    ) -> Sink:
        """In a flowlet, a stream that it gives back."""
        draft = self._then("output", (), options, closing=items.sink_mapping(mapping))._draft
        return Sink(draft).named(name, description)


class Groups:
    """What `group_by` gives."""

    def __init__(self, stream: Stream, keys: tuple[FlowNode, ...]) -> None:
        self._stream = stream
        self._clause = items.clause_if_any("groupBy", keys)

    def aggregate(self, /, *columns: Item | Column[Any], **named: Column[Any]) -> Stream:
        """A row for each group, with its keys and these columns."""
        return self._stream._then("aggregate", self._clause + items.summaries(columns, named))

    def pivot(
        self,
        key: str | Column[Any],
        /,
        *columns: Item | Column[Any],
        values: Sequence[object] | None = None,
        **named: Column[Any],
    ) -> Stream:
        """A row for each group, with these columns for each value of `key`."""
        by = (items.named_column(key), *([] if values is None else [node_of(values)]))
        operands = [*self._clause, Call("pivotBy", by), *items.summaries(columns, named)]
        return self._stream._then("pivot", operands)


class Branches(StepHandle):
    """The streams that leave a split or a flowlet. Unpack them, or pick one by name."""

    def __iter__(self) -> Iterator[Stream]:
        return (Stream(self._draft, output) for output in self._draft.outputs)

    def __getitem__(self, output: str) -> Stream:
        if output not in self._draft.outputs:
            notes = suggest(str(output), self._draft.outputs)
            raise misuse("unknown-stream", f'this step has no output "{output}"', *notes)
        return Stream(self._draft, output)


def composed(
    draft: StepDraft, flowlet: Ref[types.DataFlowReference], outputs: list[str] | None
) -> Branches:
    """Have a `compose` step run this flowlet."""
    reference = as_reference(flowlet)
    script = getattr(definition_of(reference), "script", None)
    if outputs is None and script is None:
        raise misuse("unsupported-value", "give outputs=: those of this flowlet are not known")
    own = [step.name for step in script.steps if step.word == "output"] if script else []
    draft.outputs = tuple(map(step_name, own if outputs is None else outputs))
    draft.entry = {"flowlet": reference}
    return Branches(draft).with_options(composition=reference["referenceName"])


def compared_with_itself(test: FlowNode) -> FlowNode | None:
    for node in test.walk():
        match node:
            case tree.Operation("==" | "===", (tree.Name() as left, right, *_)) if left == right:
                return left
    return None


def _as_text(node: FlowNode) -> FlowNode:
    if type(node) is not tree.Pair or type(node.children[1]) is tree.Conversion:
        return node
    target, value = node.children
    return tree.Pair(node.text, (target, Column(value).as_type("string").node))
