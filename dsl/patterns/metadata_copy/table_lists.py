"""A table list from either kind of source, checked as a whole."""

import os
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ....model.diagnostics import Location, fault
from ...call_sites import beside_caller, misuse
from .dialects import Dialect
from .sinks import LakeSink, TableSink
from .tables import Table

Tables: TypeAlias = Iterable[Table] | str | os.PathLike[str]


def checked_tables(tables: Tables, dialect: Dialect, sink: LakeSink | TableSink) -> Iterator[Table]:
    """Two tables with one target would overwrite each other."""
    sources: set[tuple[str, str]] = set()
    targets: dict[tuple[str, str], Table] = {}
    for table, location in _with_locations(tables):
        target = table.schema, table.target or table.name
        if isinstance(sink, TableSink):
            target = table.schema.lower() if sink.schema is None else "", target[1].lower()
        other, problem = targets.setdefault(target, table), None
        if (table.schema, table.name) in sources:
            problem = "is listed twice"
        elif other is not table:
            problem = f"would land where {other.schema}.{other.name} does; give one a target"
        elif table.partition_by and not dialect.partition_hook:
            problem = "has a partition column, and the service cannot partition this source"
        elif isinstance(sink, TableSink) and sink.schema is None and not table.schema:
            problem = "has no schema, so the TableSink needs one"
        if problem:
            message = f"the table {table.schema}.{table.name} {problem}"
            raise (
                fault("invalid-table", message, location)
                if location
                else misuse("invalid-table", message)
            )
        sources.add((table.schema, table.name))
        yield table
    # A file that was cut short would have the release empty the control table.
    if not sources:
        note = "to keep the list only in the control table, pass no tables"
        raise misuse("invalid-table", "the table list is empty", note)


def _with_locations(tables: Tables) -> Iterable[tuple[Table, Location | None]]:
    if not isinstance(tables, str | os.PathLike):
        return ((table, None) for table in tables)

    from .table_files import read_tables

    return read_tables(beside_caller(tables))
