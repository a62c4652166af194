"""Turning the parameters of a `@adf.data_flow` function into those of the data flow."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from ...model.data_flows import tree
from ..call_sites import misuse
from ..expressions import Expr
from ..signatures import Named, Signature
from .columns import Column, node_of
from .names import column_name, type_node

TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "double",
    bool: "boolean",
    date: "date",
    datetime: "timestamp",
}


class FlowSignature(Signature):
    """Declares each parameter in the script, and passes the function a `Column` that reads it."""

    # Leave arguments as they are: they become code later, by the types that the script declares.
    _as_argument = staticmethod(lambda value: value)

    def __init__(self, function: Callable[..., object]) -> None:
        self.declared: list[tree.FlowNode] = []
        super().__init__(function, "", skip=1)

    def _declare(self, keyword: str, annotation: Any, default: object) -> None:
        extras = get_args(annotation)[1:] if get_origin(annotation) is Annotated else ()
        kind = next((extra for extra in extras if isinstance(extra, str)), _type_of(annotation))
        if kind is None:
            raise misuse(
                "unsupported-parameter",
                f'the parameter "{keyword}" needs a type that data flows have, and no * or **',
                "use FlowValue of str, int, float, bool, date, datetime, or a list or dict",
                'for another, use Annotated[FlowValue[int], "long"]',
            )
        name = next((extra.name for extra in extras if isinstance(extra, Named)), keyword)
        self._names[keyword] = column_name(name)
        self._placeholders[keyword] = Column(tree.Parameter(name))
        defaults = () if default is inspect.Parameter.empty else (node_of(default),)
        self.declared.append(tree.TypedName(name, (type_node(kind), *defaults)))


def _type_of(annotation: object) -> str | None:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Column, Expr):
        return _type_of(arguments[0])
    if origin in (Union, UnionType):
        kinds = {*map(_type_of, arguments)}
        return kinds.pop() if len(kinds) == 1 else None
    inner = [*map(_type_of, arguments)]
    if origin in (list, Sequence) and inner[0]:
        return f"{inner[0]}[]"
    if origin in (dict, Mapping) and all(inner):
        return f"[{inner[0]},{inner[1]}]"
    return TYPES.get(annotation) if origin is None else None
