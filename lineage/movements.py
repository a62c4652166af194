"""`Movement`: lineage's record of the tables and columns that one activity reads and writes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from ..model.values.unknowns import shown, unknown
from .assets import Asset

Operation = Literal[
    "read",
    "insert",
    "update",
    "delete",
    "merge",
    "truncate",
    "drop",
    "alter",
    "create",
    "create view",
    "use type",
    "bulk load",
    "load by PolyBase",
    "execute",
    "track changes",
    "connect",
    "unknown",
]
Verb = Literal["copies", "transforms", "writes", "deletes", "reads", "calls", "runs code"]

ALL_COLUMNS = "*"
"""Stands for all columns, each under its own name."""
WHICH_ROWS = "(which rows)"
"""A pseudo-column, whose sources are the columns that only filter, join or sort."""


class ColumnLink(NamedTuple):
    column: str
    """The written column."""
    sources: tuple[tuple[Asset, str], ...] | None
    """The columns that it comes from. None where only a run can tell. A constant has none."""


UNKNOWN_COLUMNS = (ColumnLink(ALL_COLUMNS, None),)


@dataclass(frozen=True, eq=False)
class Movement:
    pipeline: str
    activity: str
    verb: Verb
    reads: tuple[Asset, ...] = ()
    writes: tuple[Asset, ...] = ()
    through: str = ""
    """The data flow, or for code that adfgen cannot read, such as a notebook, its name."""
    variant: str = ""
    """A data flow's sink, or the SQL text. It tells apart movements between the same assets."""
    deepest: int | None = None
    """For a read that stays out of sub-folders, the most parts that a file's path can have."""
    find_columns: Callable[[], Iterable[ColumnLink]] = field(default=tuple, repr=False)
    """Computes `columns` on demand, since parsing a query is slow and few callers need them."""

    @cached_property
    def columns(self) -> tuple[ColumnLink, ...]:
        return tuple(self.find_columns())

    @property
    def written_columns(self) -> tuple[ColumnLink, ...]:
        return self.columns if self.target else ()

    @property
    def target(self) -> Asset | None:
        """The asset into which it puts rows."""
        return self.writes[0] if self.writes and self.verb != "deletes" else None

    @property
    def assets(self) -> tuple[Asset, ...]:
        return *self.reads, *self.writes

    def sources_of(self, column: str) -> list[tuple[Asset, str] | None]:
        """The columns that a written one comes from. None stands for unknown ones."""
        named = [link for link in self._links if link.column.lower() == column.lower()]
        found: list[tuple[Asset, str] | None] = []
        for _, sources in named or [link for link in self._links if link.column == ALL_COLUMNS]:
            traced = [(a, column if c == ALL_COLUMNS else c) for a, c in sources or ()]
            found += [None] if sources is None else traced
        return found

    def columns_from(self, asset: Asset, column: str) -> list[str]:
        """The written columns that this one goes into."""
        if column == WHICH_ROWS:
            return [WHICH_ROWS] if asset in self.reads else []
        found = []
        for name, sources in self._links:
            if sources is None:
                found += [shown(unknown())] if asset in self.reads else []
            elif any(a == asset and c.lower() in (column.lower(), ALL_COLUMNS) for a, c in sources):
                found.append(column if name == ALL_COLUMNS else name)
        return list(dict.fromkeys(found))

    @property
    def _links(self) -> tuple[ColumnLink, ...]:
        return self.columns or (UNKNOWN_COLUMNS if self.target else ())


def with_conditions(
    links: Iterable[ColumnLink], named: Iterable[tuple[Asset, str]] | None
) -> list[ColumnLink]:
    """Add a `WHICH_ROWS` link for the `named` columns that no link uses. None is unknown."""
    links = list(links)
    carried = {(asset, name.lower()) for link in links for asset, name in link.sources or ()}
    if named is None:
        is_implied = any(link.sources is None for link in links)
        return links if is_implied else [*links, ColumnLink(WHICH_ROWS, None)]
    others = tuple(
        dict.fromkeys(pair for pair in named if (pair[0], pair[1].lower()) not in carried)
    )
    return [*links, ColumnLink(WHICH_ROWS, others)] if others else links
