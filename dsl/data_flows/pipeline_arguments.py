"""Quoting the arguments that a pipeline passes to a data flow, which reads each one as code."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from types import UnionType

from ...model.data_flows.printer import ESCAPES, print_node, print_text
from ..call_sites import misuse
from ..expressions import Expr, PlainText, as_expr, call, stringify
from ..resources.flow_expressions import FlowExpression
from ..settings import SettingExpr
from .columns import Column, code_by_environment, node_of

# For each kind of plain value, a pattern for the types of parameter that take it.
_TAKING: Mapping[type | UnionType, str] = {
    bool: "boolean",
    int: r"string|byte|short|integer|long|float|double|decimal[^\]]*",
    float | Decimal: r"string|float|double|decimal[^\]]*",
    date: "string|date|timestamp",
    list | tuple: r".*\[\]",
    Mapping: r"\[.*\]",
}


def as_code(value: object, declared: str) -> object:
    """The value as script code. `declared` is the parameter's type in the script, or "any"."""
    if isinstance(value, FlowExpression):
        return value.text
    if isinstance(value, Column):
        return print_node(value.node)
    if code := code_by_environment(value, lambda given: as_code(given, declared)):
        return code
    if value is None:
        note = "leave the argument out to get its default, or pass cf.null()"
        raise misuse("wrong-type", "None is no argument for a data flow", note)
    taking = next((types for kind, types in _TAKING.items() if isinstance(value, kind)), ".*")
    if declared != "any" and not re.fullmatch(taking, declared):
        message = f"this data flow parameter is of type {declared}, not {type(value).__name__}"
        raise misuse("wrong-type", message)
    if isinstance(value, Mapping | list | tuple):
        return _collection(value, declared)
    if declared in ("date", "timestamp"):
        return _time(value, declared)
    if declared == "string" or (declared == "any" and as_expr(value).type == "string"):
        return _quoted(value)
    if isinstance(value, str) and isinstance(as_expr(value), PlainText):
        raise misuse("wrong-type", f"this data flow parameter is of type {declared}, not text")
    if isinstance(value, int | float | Decimal):
        return print_node(node_of(value))
    return value.source if isinstance(value, SettingExpr) and value.type != "string" else value


def _collection(
    value: Mapping[object, object] | list[object] | tuple[object, ...], declared: str
) -> str:
    if not isinstance(value, Mapping):
        items = [f"{as_code(item, declared.removesuffix('[]'))}" for item in value]
    else:
        keys, _, values = ("any,any" if declared == "any" else declared[1:-1]).partition(",")
        items = [f"{as_code(k, keys)} -> {as_code(v, values)}" for k, v in value.items()]
    return f"[{', '.join(items)}]"


def _quoted(value: object) -> Expr[str]:
    text = stringify(value)
    if isinstance(text, PlainText):
        return PlainText(print_text(text.text))
    # A tab may stand in a string as it is.
    for old in "\\'\n\r":
        text = text.replace(old, ESCAPES[old])
    return call("concat", "'", text, "'")


def _time(value: object, declared: str) -> str:
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return print_node(node_of(moment.date() if declared == "date" else moment))
    if declared == "date":
        return f"toDate('{call('formatDateTime', value, 'yyyy-MM-dd')}', 'yyyy-MM-dd')"
    text = call("formatDateTime", value, "yyyy-MM-dd HH:mm:ss.fff")
    return f"toTimestamp('{text}', 'yyyy-MM-dd HH:mm:ss.SSS')"
