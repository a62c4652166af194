"""`adf.mapped`: one entry in a copy's mapping of source columns to sink columns."""

from collections.abc import Mapping
from typing import TypeAlias

from ...model.nodes import JsonObject

Column: TypeAlias = str | Mapping[str, object]
"""A name, or JSON such as `{"path": "$['id']"}` or `{"ordinal": 1}`."""
Pair: TypeAlias = str | tuple[str | None, str | None] | None
"""A value for the source and one for the sink. A single text serves both."""


def mapped(
    source: Column, sink: Column | None = None, type: Pair = None, physical: Pair = None
) -> JsonObject:
    """An entry for a copy's `mappings`: `adf.mapped("id", "Id", "Int32", ("int4", "int"))`.

    Without `sink` the name stays. `type` is the service's, and `physical` the store's own.
    """
    sides = {}
    columns = {"source": source, "sink": source if sink is None else sink}
    for index, (role, column) in enumerate(columns.items()):
        found = dict(column) if isinstance(column, Mapping) else {"name": column}
        for key, pair in (("type", type), ("physicalType", physical)):
            if name := pair[index] if isinstance(pair, tuple) else pair:
                found[key] = name
        sides[role] = found
    return sides
