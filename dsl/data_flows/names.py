"""Checking a data flow's column and step names, and writing column types in its script's syntax."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from ...model.data_flows import tree
from ...model.data_flows.parser import ScriptSyntaxError, parse_type
from ...model.data_flows.printer import print_declaration
from ..call_sites import misuse
from ..markers import fixed_text

ColumnType: TypeAlias = "str | Mapping[str, ColumnType] | list[ColumnType]"
"""As a script spells it: "decimal(18,2)". A dict is a structure, and a list of one an array."""

Declared: TypeAlias = "Mapping[str, ColumnType] | Sequence[tuple[str, ColumnType]]"
"""Columns with their types. As pairs, a name can stand twice, as in a file without a header."""

_UNSPELLABLE = re.compile("[{}\r\n]")
_STEP_NAME = re.compile("[A-Za-z][A-Za-z0-9]*")


def column_name(name: str) -> str:
    if _UNSPELLABLE.search(fixed_text(name, "the name of a column")):
        message = f"a script has no known way to spell the column {name!r}"
        raise misuse("invalid-name", message, "read it with cf.by_name()")
    return str.__str__(name)


def step_name(name: str) -> str:
    if not _STEP_NAME.fullmatch(fixed_text(name, "the name of a step")):
        message = f'"{name}" cannot name a step or an output of a data flow'
        raise misuse("invalid-name", message, "use only letters and digits, with a letter first")
    return name


def type_node(kind: ColumnType) -> tree.FlowNode:
    if isinstance(kind, str):
        try:
            return parse_type(fixed_text(kind, "the type of a column"))
        except ScriptSyntaxError as error:
            raise misuse("flow-syntax", f'in the type "{kind}": {error}') from None
    if isinstance(kind, Mapping):
        return tree.Type(f"({', '.join(map(print_declaration, declarations(kind)))})")
    if isinstance(kind, list) and len(kind) == 1:
        return tree.Type(f"{type_node(kind[0]).text}[]")
    raise misuse("unsupported-value", 'give the type of a column as text, such as "string"')


def declarations(columns: Declared) -> tuple[tree.FlowNode, ...]:
    pairs = columns.items() if isinstance(columns, Mapping) else columns
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise misuse("unsupported-value", 'give columns with their types: {"id": "long"}')
    return tuple(tree.TypedName(column_name(name), (type_node(kind),)) for name, kind in pairs)


def declared_if_any(word: str, columns: "Declared | None") -> list[tree.FlowNode]:
    return [] if columns is None else [tree.Call(word, declarations(columns))]
