"""Loading a metadata-driven copy's tables; refusing those that clash or that it cannot copy."""

import os
import re
from collections.abc import Iterable
from itertools import product
from typing import TypeAlias

from ....model.copies import CopiedTable
from ....model.diagnostics import Location, fault
from ....model.nodes import PythonOrigin
from ...call_sites import beside_caller, call_site, misuse
from ...markers import has_marker
from ...public import FileStore
from .control import as_landed
from .dialects import dialect_of, is_sql_server
from .sinks import LakeSink, TableSink
from .sources import Sources
from .tables import Feed, Table

Tables: TypeAlias = Iterable[Table] | Iterable[Feed] | str | os.PathLike[str]

_COMMENTS = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)


def checked_list(
    tables: Tables, sources: Sources, sink: LakeSink | TableSink
) -> dict[CopiedTable, Table | Feed]:
    """Each table or feed, keyed by what the model knows of it. No two may land in one place."""
    checked: dict[CopiedTable, Table | Feed] = {}
    places: dict[tuple[str, str, str], CopiedTable] = {}
    seen: set[tuple[str, str, str]] = set()
    for entry, location in _with_locations(tables, sources.has_feeds):
        table, problem = entry.described(location), _unfit(entry, sources, sink)
        schema, target = table.schema, table.target
        if isinstance(sink, TableSink):
            schema, target = schema.lower() if sink.schema is None else "", target.lower()
        for source in [table.source] if table.source else sources.by_name:
            other = places.setdefault((source, schema, target), table)
            if (source, table.schema, table.name) in seen:
                problem = "is listed twice"
            elif other is not table:
                problem = f"would land where {other} does; give one a target"
            seen.add((source, table.schema, table.name))
        if isinstance(entry, Feed) and (rival := _overlapping_feed(entry, checked.values())):
            problem = problem or (
                f"can match the same file as {rival.name}, and archiving would take it from one "
                "of them; give them patterns that share no name"
            )
        if problem:
            what = "feed" if isinstance(entry, Feed) else "table"
            raise fault("invalid-table", f"the {what} {table} {problem}", location)
        checked[table] = entry
    # Refuse an empty list: from a truncated file, it would make a release empty the control table.
    if not checked:
        note = "to keep the list only in the control table, pass no tables"
        raise misuse("invalid-table", "the table list is empty", note)
    return checked


def _overlapping_feed(feed: Feed, others: Iterable[Table | Feed]) -> Feed | None:
    for other in others:
        if (
            isinstance(other, Feed)
            and (feed.archive or other.archive)
            and (feed.enabled and other.enabled)
            and feed.folder.strip("/") == other.folder.strip("/")
            and (feed.source == other.source or None in (feed.source, other.source))
            and _share_a_name(feed.pattern.lower(), other.pattern.lower())
        ):
            return other
    return None


def _share_a_name(one: str, other: str) -> bool:
    """Whether some name matches both patterns."""
    matched = {(0, 0)}
    for i, j in product(range(len(one) + 1), range(len(other) + 1)):
        if (i, j) in matched:
            pair = one[i : i + 1], other[j : j + 1]
            if "*" in pair:
                matched |= {(i + 1, j), (i, j + 1)}
            elif "?" in pair or pair[0] == pair[1]:
                matched.add((i + 1, j + 1))
    return (len(one), len(other)) in matched


def _unfit(entry: Table | Feed, sources: Sources, sink: LakeSink | TableSink) -> str | None:
    source = sources.first
    if entry.source is not None and entry.source not in sources.by_name:
        return f'names the source "{entry.source}", which the copy lacks'
    if isinstance(entry, Feed) != sources.has_feeds:
        return "does not fit the source: a database has tables, and a file store feeds"
    if isinstance(entry, Feed):
        needs_container = isinstance(source, FileStore) and source.has_containers
        return "needs a container" if needs_container and not entry.folder.strip("/") else None
    if entry.partition_by and not dialect_of(source).partition_hook:
        return "has a partition column, and the service cannot partition this source"
    has_versions = is_sql_server(source) and source.properties["type"] != "AzureSqlDW"
    if (entry.change_tracking or entry.watermark_type == "rowversion") and not has_versions:
        return "needs SQL Server or Azure SQL for change tracking and rowversion"
    if entry.query and is_sql_server(source):
        if not re.match(r"(?i)[\s(]*select\b", _COMMENTS.sub("", str(entry.query))):
            return (
                "needs a query that starts with SELECT, as SQL Server allows no WITH in a subquery"
            )
    return _unfit_for_sink(entry, sink)


def _unfit_for_sink(table: Table, sink: LakeSink | TableSink) -> str | None:
    if isinstance(sink, TableSink):
        has_schema = sink.schema is not None or table.schema
        return None if has_schema else "has no schema, so the TableSink needs one"
    if sink.renames and len({*map(as_landed, table.columns)}) < len(table.columns):
        return f"has two columns that would get one name in {sink.format}; rename one in a query"
    return None


def _with_locations(
    tables: Tables, are_feeds: bool
) -> Iterable[tuple[Table | Feed, Location | None]]:
    if isinstance(tables, str | os.PathLike):
        from .table_files import read_tables

        if has_marker(os.fspath(tables)):
            message = "the table list is read at build time, so its path cannot hold a setting"
            note = "for a file per environment, make the copy in a function under @env.each"
            raise misuse("not-known-at-build", message, note)
        return read_tables(beside_caller(tables), are_feeds)
    entries: list[Table | Feed] = list(tables)
    if not all(isinstance(entry, Table | Feed) for entry in entries):
        note = "to read a file, pass its path alone, in place of the list"
        raise misuse("invalid-table", "the list takes adf.Table or adf.Feed objects", note)
    location = PythonOrigin(call_site()).locate()
    return ((entry, location) for entry in entries)
