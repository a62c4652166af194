"""For lineage: turns an activity's SQL into movements between tables, and traces its columns.

sqlglot is slow to import, so the modules that need it are imported only where there is SQL.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from ..model.values.unknowns import shown
from .assets import Asset
from .movements import ALL_COLUMNS, UNKNOWN_COLUMNS, ColumnLink, Movement, Verb, with_conditions
from .tracer import ConnectedStore

_VERBS: dict[str, Verb] = {
    "read": "reads",
    "delete": "deletes",
    "truncate": "deletes",
    "drop": "deletes",
}


def script_movements(sql: str, store: ConnectedStore) -> Iterator[Movement]:
    from .sql_effects import effects_of

    for effect in effects_of(sql, store.connection.dialect):
        reads = tuple(store.needs(store.table(name), "read") for name in effect.reads)
        if effect.operation == "execute":
            yield store.tracer.movement("calls", tuple(map(store.procedure, effect.targets)))
        else:
            yield store.tracer.movement(
                _VERBS.get(effect.operation, "writes"),
                reads,
                tuple(store.needs(store.table(name), effect.operation) for name in effect.targets),
                variant=f"{effect.position}:{sql}",
                find_columns=partial(sql_columns, sql, store, effect.position),
            )


def query_movements(sql: str, store: ConnectedStore) -> list[Movement]:
    """The movements of a source's query. The last is the read that gives its rows."""
    from .sql_parsing import UNKNOWN_NAME

    movements = list(script_movements(sql, store))
    effects = [m for m in movements if m.writes and m.reads != (store.table(UNKNOWN_NAME),)]
    reads = {asset: None for m in movements if m not in effects for asset in m.reads}
    columns = partial(sql_columns, sql, store)
    return [*effects, store.tracer.movement("reads", (*reads,), variant=sql, find_columns=columns)]


def sql_columns(sql: str, store: ConnectedStore, position: int | None = None) -> list[ColumnLink]:
    """The columns that a query gives, or those of the statement at a position in a script."""
    from .sql_columns import Sources, statement_columns

    def in_store(sources: Sources) -> tuple[tuple[Asset, str], ...] | None:
        if sources is None:
            return None
        return tuple((store.table(name), column) for name, column in sources)

    given, named = statement_columns(sql, store.connection.dialect, position)
    links = [ColumnLink(shown(name), in_store(sources)) for name, sources in (given or {}).items()]
    return with_conditions(UNKNOWN_COLUMNS if given is None else links, in_store(named))


def named_in(columns: Sequence[ColumnLink]) -> Iterator[tuple[Asset, str]]:
    """Every column that a query names. The query fails if one is missing, even an unused one."""
    return (pair for link in columns for pair in link.sources or () if pair[1] != ALL_COLUMNS)


def traced(column: str, columns: Sequence[ColumnLink]) -> tuple[tuple[Asset, str], ...] | None:
    """Where one of these columns comes from, by its name."""
    named = (link for link in columns if link.column.lower() == column.lower())
    if link := next(named, None):
        return link.sources
    stars = [link.sources for link in columns if link.column == ALL_COLUMNS]
    sources = stars[0] if len(stars) == 1 else None
    return ((sources[0][0], column),) if sources and len(sources) == 1 else None
