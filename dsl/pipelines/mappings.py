"""Column mappings of a copy."""

from collections.abc import Mapping
from typing import TypeAlias

from ...model.nodes import JsonObject

Column: TypeAlias = str | Mapping[str, object]
"""A name, or JSON such as `{"path": "$['id']"}` or `{"ordinal": 1}`."""
Pair: TypeAlias = str | tuple[str | None, str | None] | None
"""For the source and the sink. One text serves both."""


def mapped(
    source: Column, sink: Column | None = None, type: Pair = None, physical: Pair = None
) -> JsonObject:
    """One of a copy's `mappings`: `adf.mapped("id", "Id", "Int32", ("int4", "int"))`.

    Without `sink` the name stays. `type` is the service's, and `physical` the store's own.
    """
    sides = {}
    for index, (role, column) in enumerate((("source", source), ("sink", sink or source))):
        found = {"name": column} if isinstance(column, str) else dict(column)
        for key, pair in (("type", type), ("physicalType", physical)):
            if name := pair[index] if isinstance(pair, tuple) else pair:
                found[key] = name
        sides[role] = found
    return sides
