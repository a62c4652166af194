"""The lineage of a metadata-driven copy: one movement for each table in its list."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..model.copies import CopiedTable, MetadataCopy, TableRoute
from ..model.values.unknowns import unknown
from .assets import Asset, name_parts
from .movements import ALL_COLUMNS, ColumnLink, Movement, with_conditions
from .sql_movements import named_in, query_movements, sql_columns
from .tracer import ActivityTracer, ConnectedStore

_CONTROL_SCHEMA = "adfgen"


def copy_movements(copy: MetadataCopy, tracer: ActivityTracer) -> Iterator[Movement]:
    sink, control = (
        tracer.store_named(endpoint.linked_service, dict(endpoint.arguments))
        for endpoint in (copy.sink.endpoint, copy.control)
    )
    control.procedure([_CONTROL_SCHEMA, unknown("procedures")])
    # Where only the control table has the list, one table that is unknown stands for all.
    anything = CopiedTable(unknown("schema"), unknown("table"), unknown("table"), "full")
    for route in replace(copy, tables=copy.tables or (anything,)).routes():
        if route.table.enabled:
            source = tracer.store_named(route.source.linked_service, dict(route.source.arguments))
            written = _destination(route, sink)
            yield replace(_reading(route.table, source), verb="copies", writes=(written,))


def _destination(route: TableRoute, sink: ConnectedStore) -> Asset:
    if route.copy.sink.kind == "lake":
        return sink.needs(sink.path(route.destination, ""), "insert")
    found = sink.table(name_parts(route.destination))
    return sink.needs(found, "merge" if route.table.keys else "insert", "create", "truncate")


def _reading(table: CopiedTable, source: ConnectedStore) -> Movement:
    if table.query:
        return query_movements(table.query, source)[-1]
    if table.mode == "files":
        asset = source.path(table.folder, table.pattern)
    else:
        asset = source.table([table.schema, table.name])
    reading = source.reading(asset)
    if table.mode == "changes":
        source.needs(asset, "track changes")
    return replace(reading, find_columns=partial(_columns, table, asset, source))


def _columns(table: CopiedTable, asset: Asset, source: ConnectedStore) -> list[ColumnLink]:
    links = [ColumnLink(name, ((asset, name),)) for name in table.columns or [ALL_COLUMNS]]
    names = [table.watermark, *table.keys]
    if table.filter:
        filtering = sql_columns(f"SELECT 1 AS n FROM t WHERE {table.filter}", source)
        names += (name for _, name in named_in(filtering))
    return with_conditions(links, [(asset, name) for name in names if name])
