"""Turning the columns, conditions and sort orders given to a data flow's step into script nodes.

Where a step takes columns, a str is a column's name. Elsewhere it is a string constant.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ...model.data_flows import tree
from ...model.data_flows.printer import print_node
from ...model.data_flows.transformations import PATTERNS
from ...model.data_flows.tree import Call, FlowNode, Pair
from ..call_sites import misuse
from ..expressions import Expr
from .columns import Column, Item, col, is_code, node_of

ColumnOrName: TypeAlias = str | Column[Any] | Item
"""A column by name, a column, or what `.alias()`, `.asc()` or `cf.each()` gives."""


def listed(items: ColumnOrName | Sequence[ColumnOrName]) -> Sequence[ColumnOrName]:
    return [items] if isinstance(items, str | Column | Item) else items


def named_column(column: object) -> FlowNode:
    if isinstance(column, Item):
        return column.node
    if isinstance(column, str):
        return col(column).node
    if not isinstance(column, Column | Expr):
        message = f"expected a column or its name, and got a {type(column).__name__}"
        raise misuse("unsupported-value", message)
    return node_of(column)


def condition(test: object) -> FlowNode:
    if not isinstance(test, Column | Expr | bool):
        notes = "write it with columns, as in col.total > 0", "or as script, with cf.code()"
        raise misuse("unsupported-value", f"a {type(test).__name__} is no condition", *notes)
    return node_of(test)


def assignments(items: Iterable[object], named: Mapping[str, object]) -> list[FlowNode]:
    """The nodes of columns to compute. Local variables (`:=`) come last, as in Studio."""
    nodes = []
    for item in items:
        if not (isinstance(item, Item) or is_code(item)):
            note = "write name=value, or value.alias(name)"
            raise misuse("unsupported-value", "a computed column needs a name", note)
        nodes.append(item.node)
    nodes += (Column(node_of(value)).alias(name).node for name, value in named.items())
    return sorted(nodes, key=lambda node: type(node) is Pair and node.text == ":=")


def summaries(items: Iterable[object], named: Mapping[str, object]) -> list[FlowNode]:
    """Aggregated columns. A plain value is refused: `aggregate(by="city")` would add a constant."""
    for name, value in named.items():
        if not isinstance(value, Column):
            message = f'this would add a column "{name}" with the same value in every row'
            raise misuse("ambiguous-text", message, "if that is meant, wrap it in cf.lit()")
    return assignments(items, named)


def keys(items: Iterable[object], named: Mapping[str, object]) -> tuple[FlowNode, ...]:
    """Columns to group by, which may be computed."""
    renamed = (Column(named_column(value)).alias(name).node for name, value in named.items())
    return *map(named_column, items), *renamed


def mapping(items: Sequence[object], named: Mapping[str, object]) -> FlowNode:
    """`mapColumn(...)`, which picks and renames, and computes nothing."""
    nodes = []
    for node, given in zip(keys(items, named), (*items, *named.values()), strict=True):
        if not (is_picked(node) or is_code(given)):
            message = f"a mapping can only pick and rename columns, and {print_node(node)} computes"
            raise misuse("unsupported-value", message, "compute it with derive() first")
        needs_name = is_unnamed_path(node) and not is_code(given)
        nodes.append(Pair("=", (tree.Name(node.text), node)) if needs_name else node)
    return Call("mapColumn", tuple(nodes))


def mapping_if_any(items: Sequence[object], named: Mapping[str, object]) -> list[FlowNode]:
    return [mapping(items, named)] if items or named else []


def sink_mapping(columns: Sequence[ColumnOrName] | None) -> list[FlowNode]:
    if isinstance(columns, Mapping):
        raise misuse("unsupported-value", 'a mapping is a list: ["id", col.total.alias("amount")]')
    return [] if columns is None else [mapping(listed(columns), {})]


def clause_if_any(word: str, nodes: tuple[FlowNode, ...]) -> list[FlowNode]:
    return [Call(word, nodes)] if nodes else []


def is_picked(node: FlowNode) -> bool:
    if type(node) is Pair:
        return type(node.children[1]) in (tree.Name, tree.Member, tree.Index, tree.Structure)
    return type(node) in (tree.Name, tree.Member) or (type(node) is Call and node.text in PATTERNS)


def is_unnamed_path(node: FlowNode) -> bool:
    """Whether this is a path such as `address.city` or `orders@id`, which Studio maps by a name."""
    return type(node) in (tree.Name, tree.Member) and bool(node.children)


def ordering(items: Iterable[object]) -> list[FlowNode]:
    """The sort order. A column without `.asc()` or `.desc()` ascends."""
    return [
        i.node if (isinstance(i, Item) or is_code(i)) else Column(named_column(i)).asc().node
        for i in items
    ]
