"""`adf.LakeSink` and `adf.TableSink`: where a metadata-driven copy writes, as files or tables."""

from __future__ import annotations

import re
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from ....model.copies import RENAMING_FORMATS, SinkPlace
from ... import fn, types
from ...call_sites import misuse
from ...expressions import Value
from ...markers import split_markers
from ...not_text import NotText
from ...public import Database, DataLake, DatasetDefinition, FileStore
from .dialects import is_sql_server
from .endpoints import as_deployed, endpoint_of, reads_clock, without_clock

LakeFormat = Literal["parquet", "avro", "orc", "json", "csv"]

_QUOTED = re.compile(r"""'[^']*'|"[^"]*"|\\.""")
_PARTS_OF_TIME = re.compile(r"(?:yyyy|yy|M|d|H|m|s|T|Z)+")


@dataclass(frozen=True, eq=False)
class LakeSink(NotText):
    """Files in `folder/schema/table/`: `full`, or for each increment one named by its number."""

    store: FileStore
    container: Value[str]
    folder: Value[str] = ""
    _: KW_ONLY
    format: LakeFormat = "parquet"
    dated: str | None = None
    """A .NET time format such as "yyyy/MM/dd", for folders by UTC date below each table."""

    def __post_init__(self) -> None:
        if not isinstance(self.store, FileStore):
            raise misuse("mismatched-connector", "a LakeSink needs a file store")
        if self.format not in get_args(LakeFormat):
            message = f"a LakeSink's format is one of {', '.join(get_args(LakeFormat))}"
            raise misuse("unsupported-value", message)
        if reads_clock(self.container):
            raise misuse("unsupported-value", "a container cannot hold the date", "use dated=")
        if self.dated is not None:
            _check_time_format(self.dated)

    @property
    def service(self) -> FileStore:
        return self.store

    @property
    def path(self) -> str:
        """The container and folder, with "{date}" for a part that changes from run to run."""
        return f"{self.container}/{without_clock(self.folder)}"

    @property
    def renames(self) -> bool:
        """Whether the format refuses some characters in column names, so that they are replaced."""
        return self.format in RENAMING_FORMATS

    @property
    def unit_of_folders(self) -> str | None:
        """The unit of time from one dated folder to the next. None if they cannot be enumerated."""
        letters = set("".join(_words_of(self.dated or "")))
        if not letters or letters & {"m", "s"} or reads_clock(self.folder):
            return None
        return "Hour" if "H" in letters else "Day" if "d" in letters else "Month"

    def at(
        self, files: DatasetDefinition[...], folder: str, file: Value[str] = ""
    ) -> types.DatasetReference:
        if self.store.has_containers:
            return files(self.container, folder, file)
        return files(f"{self.container}/{folder}", file)

    def url(self, path: str) -> str:
        """A path below the container, as Spark reads it."""
        store, container = self.store, self.container
        if not isinstance(store, DataLake) or store.original is not store:
            return f"{container}/{path}"
        return f"{fn.concat('abfss://', container, '@', fn.split(store.url, '/')[2])}/{path}"

    @property
    def format_1_place(self) -> str:
        """The sink's name in version 1 of the control tables, by which a migration finds it."""
        return f"{self.format}:{self.container}/{self.folder}"

    def described(self) -> SinkPlace:
        is_dated = self.dated is not None or reads_clock(self.folder)
        return SinkPlace(
            endpoint_of(self.store),
            "lake",
            as_deployed(self.path),
            self.format,
            is_dated,
            self.unit_of_folders or "",
        )


@dataclass(frozen=True, eq=False)
class TableSink(NotText):
    """Tables in the SQL Server family or in Delta Lake, in `schema` or else in the source's own.

    A full load replaces the table's rows. An increment is upserted by its keys in SQL, and
    otherwise appended with a column `_load`. SQL tables are created where they are missing.
    """

    database: Database
    schema: Value[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.database, Database) or not (
            self.is_delta or is_sql_server(self.database)
        ):
            message = "a TableSink is a database of the SQL Server family, or Delta Lake"
            raise misuse("mismatched-connector", message)

    @property
    def is_delta(self) -> bool:
        return bool(self.database.properties["type"] == "AzureDatabricksDeltaLake")

    @property
    def service(self) -> Database:
        return self.database

    @property
    def path(self) -> str:
        return "" if self.schema is None else f"{self.schema}"

    @property
    def renames(self) -> bool:
        return False

    @property
    def format_1_place(self) -> str:
        return f"{'delta' if self.is_delta else 'sql'}:{self.path}"

    def described(self) -> SinkPlace:
        kind: Literal["delta", "sql"] = "delta" if self.is_delta else "sql"
        return SinkPlace(endpoint_of(self.database), kind, as_deployed(self.path))


def _words_of(time_format: str) -> list[str]:
    return re.findall("[A-Za-z]+", _QUOTED.sub(" ", " ".join(split_markers(time_format)[0])))


def _check_time_format(text: object) -> None:
    """Refuse plain words in `dated=`: .NET reads letters as time parts, so "month" is "4onA3"."""
    if not isinstance(text, str):
        raise misuse("unsupported-value", 'dated= takes a time format such as "yyyy/MM/dd"')
    for word in _words_of(text):
        if not _PARTS_OF_TIME.fullmatch(word):
            message = f'"{word}" in dated= is no part of a time, such as yyyy, MM, dd or HH'
            note = "put words in quotes, as in 'year='yyyy/'month='MM"
            raise misuse("unsupported-value", message, note)
