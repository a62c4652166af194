"""Records of what a metadata-driven copy loads from where to where, for diff, lineage and cost."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Literal, NamedTuple, TypeAlias

from .diagnostics import Location
from .settings import DeployTimeValue, resolve

Deployed: TypeAlias = str | DeployTimeValue
"""Text that may hold settings until it is resolved. A run-time part stands in braces."""
Mode: TypeAlias = Literal["full", "watermark", "changes", "files"]
Look: TypeAlias = Literal["Bounds", "Closer", "Recount"]
"""A round of probes: before a load, again where something differs, or after the copy."""

# Spellings of one address. The control database applies them too, after it has added a "/".
RESPELLINGS = (("https://", ""), ("tcp:", ""), (",1433/", "/"), (".blob.", ".dfs."), ("//", "/"))
RENAMING_FORMATS = ("parquet", "avro")
# A page's list stays far below a Lookup's 5,000 rows and 4 MB, and an activity's 896 KB of input.
TABLES_IN_PAGE = 250
# The control database keeps a count for each of this many of a table's highest watermarks.
LISTED_VALUES = 1000
# A probe's answer is passed on in pieces, each below the 131,072 characters of an evaluated text.
# Together they stay below a Lookup's 5,000 rows.
ANSWER_PIECES, ROWS_IN_PIECE = 4, 1200
# The landed files of a feed that a run compares with the source, at two activity runs each.
CHECKED_FILES = 20
# Roughly how many tables fit one probe's query and its answer, in each round.
_TABLES_IN_PROBE = {"Bounds": 35, "Closer": 4, "Recount": 160}


class Endpoint(NamedTuple):
    linked_service: str
    address: Deployed
    """Such as "server/database", or a storage account's host. It holds no secret."""
    arguments: tuple[tuple[str, object], ...]
    """The arguments for the linked service's parameters."""

    def resolve(self, environment: str) -> "Endpoint":
        address = resolve(self.address, environment).lower() + "/"
        for old, new in RESPELLINGS:
            address = address.replace(old, new)
        arguments = tuple((name, resolve(value, environment)) for name, value in self.arguments)
        return Endpoint(self.linked_service, address.rstrip("/"), arguments)


class SinkPlace(NamedTuple):
    endpoint: Endpoint
    kind: Literal["lake", "sql", "delta"]
    path: Deployed
    """A lake's "container/folder", or a database's schema. Empty means each table's own."""
    format: str = ""
    is_dated: bool = False
    unit_of_folders: str = ""
    """Hour, Day or Month, where an increment also looks into the dated folders before its own."""

    @property
    def renames(self) -> bool:
        """Whether columns may need renaming, since the file format refuses some characters."""
        return self.format in RENAMING_FORMATS

    def resolve(self, environment: str) -> "SinkPlace":
        path = resolve(self.path, environment).strip("/")
        return self._replace(endpoint=self.endpoint.resolve(environment), path=path)


class CopiedTable(NamedTuple):
    """A table that a copy loads or, in the mode "files", a feed."""

    schema: str
    name: str
    target: str
    mode: Mode
    watermark: str = ""
    watermark_type: str = ""
    keys: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """The columns to copy. Empty for all of them."""
    filter: Deployed = ""
    query: str = ""
    """A query whose result is copied in place of the table."""
    folder: str = ""
    pattern: str = ""
    source: str = ""
    """The name of the only source that has this table. Empty if every source has it."""
    group: str = ""
    enabled: bool = True
    tuning: tuple[tuple[str, str], ...] = ()
    """The table's other options by name, on which no watermark depends."""
    location: Location | None = None

    def resolve(self, environment: str) -> "CopiedTable":
        if isinstance(self.filter, str):
            return self
        return self._replace(filter=self.filter.resolve(environment) or "")

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


class TableRoute(NamedTuple):
    """One table from one source, in one copy."""

    copy: "MetadataCopy"
    table: CopiedTable
    source_name: str

    @property
    def source(self) -> Endpoint:
        return self.copy.sources[self.source_name]

    @property
    def destination(self) -> str:
        """Where it lands, once resolved: "schema.table" or "container/folder/schema/table"."""
        sink, table = self.copy.sink, self.table
        if sink.kind == "lake":
            return "/".join(filter(None, (str(sink.path), table.schema, table.target)))
        return f"{sink.path or table.schema}.{table.target}"

    @property
    def place(self) -> tuple[str, str]:
        """A key that two routes of resolved copies share exactly if they land in one place."""
        sink, name = self.copy.sink, self.destination
        return str(sink.endpoint.address), name if sink.kind == "lake" else name.lower()

    @property
    def upserts(self) -> bool:
        is_keyed = self.table.mode == "watermark" and bool(self.table.keys)
        return is_keyed and self.copy.sink.kind == "sql"

    @property
    def appends(self) -> bool:
        """Whether its increments add to the sink, and replace no row there."""
        is_incremental = self.table.mode in ("watermark", "changes")
        return is_incremental and not (self.copy.sink.kind == "sql" and self.table.keys)

    @property
    def looks(self) -> set[Look]:
        """The rounds of probes that include this table when it has new rows."""
        table = self.table
        if table.mode == "watermark":
            is_recounted = not table.keys and table.watermark_type != "rowversion"
            return {"Bounds", "Closer", "Recount"} if is_recounted else {"Bounds", "Closer"}
        # A table that loads in full is probed only for column names that the file format refuses.
        asks_names = self.copy.sink.renames and not (table.columns or table.query)
        return {"Bounds"} if table.mode == "changes" or asks_names else set()

    def is_chosen(self, group: str = "", table: str = "", source: str = "") -> bool:
        """Whether a run with these arguments takes it."""
        return (
            self.table.enabled
            and group.lower() in ("", self.table.group.lower())
            and table.lower() in ("", "*", self.table.name.lower(), str(self.table).lower())
            and source.lower() in ("", self.source_name.lower())
        )

    def __str__(self) -> str:
        return f"{self.table} of {self.source_name}" if self.source_name else str(self.table)


@dataclass(frozen=True, eq=False)
class MetadataCopy:
    name: str
    """The name of the pipeline that users run."""
    state_name: str
    pipelines: tuple[str, ...]
    """The names of all pipelines that the copy generates."""
    sources: Mapping[str, Endpoint]
    sink: SinkPlace
    control: Endpoint
    script: str
    """The side file to run in the control database before each release."""
    tables: tuple[CopiedTable, ...] | None
    """The listed tables. None where only the control table has the list."""
    hands_off_each_table: bool = False

    def resolve(self, environment: str) -> "MetadataCopy":
        return replace(
            self,
            sources={name: source.resolve(environment) for name, source in self.sources.items()},
            sink=self.sink.resolve(environment),
            control=self.control.resolve(environment),
            tables=self.tables and tuple(table.resolve(environment) for table in self.tables),
        )

    def routes(self) -> Iterator[TableRoute]:
        for table in self.tables or ():
            names = (name for name in self.sources if table.source in ("", name))
            yield from (TableRoute(self, table, name) for name in names)


def in_pages(routes: Iterable[TableRoute]) -> list[list[TableRoute]]:
    """The groups of tables that a run takes in turn."""
    orders: dict[int, list[TableRoute]] = {}
    for route in routes:
        orders.setdefault(int(dict(route.table.tuning).get("order", 0)), []).append(route)
    return [
        listed[start : start + TABLES_IN_PAGE]
        for _, listed in sorted(orders.items())
        for start in range(0, len(listed), TABLES_IN_PAGE)
    ]


def probed_sources(page: Iterable[TableRoute], look: Look) -> list[str]:
    """The source of each query that probes these tables of one page. It is an estimate."""
    counts = Counter(route.source_name for route in page if look in route.looks)
    size = _TABLES_IN_PROBE[look]
    return [name for name, count in counts.items() for _ in range(ceil(count / size))]
