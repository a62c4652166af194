"""Escaping parameters in a data flow's SQL, since the service pastes them in as plain text."""

import re
from collections.abc import Collection, Mapping

from .tree import Call, FlowNode, Group, Number, Operation, Parameter, Template, Text

SQL_OPTIONS = ("query", "preSQLs", "postSQLs")

_CLOSED = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|\[[^\]]*\]""", re.DOTALL)
JOINING = ((Group, ""), (Template, ""), (Operation, "+"), (Call, "concat"))
"""The nodes whose text is that of their children, one after another."""


def with_escapes(
    option: FlowNode, text_parameters: Collection[str], escapes: Mapping[str, str]
) -> FlowNode:
    """The option's value, with each text parameter within a SQL string made to escape quotes."""
    sql_so_far = []

    def visit(node: FlowNode) -> FlowNode:
        if type(node) is Text:
            sql_so_far.append(node.text)
        elif (type(node), node.text) in JOINING:
            return type(node)(node.text, tuple(map(visit, node.children)))
        elif not ends_in_string("".join(sql_so_far)):
            inner = (with_escapes(child, text_parameters, escapes) for child in node.children)
            return type(node)(node.text, tuple(inner))
        elif escapes and _may_hold_quote(node, text_parameters):
            node = node if type(node) is Parameter else Call("toString", (node,))
            for old, new in escapes.items():
                node = Call("replace", (node, Text(old), Text(new)))
        return node

    return visit(option)


def ends_in_string(sql: str) -> bool:
    return "'" in _CLOSED.sub("", sql)


def _may_hold_quote(value: FlowNode, text_parameters: Collection[str]) -> bool:
    """Whether a value reads a text parameter, and does not itself handle `'` or `char(39)`."""
    nodes = list(value.walk())
    if any(n == Number("39") or (type(n) is Text and "'" in n.text) for n in nodes):
        return False
    return any(type(node) is Parameter and node.text in text_parameters for node in nodes)
