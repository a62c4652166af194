"""`adf.Table` and `adf.Feed`: declaring and validating what a metadata-driven copy loads."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, Literal

from ....model.copies import CopiedTable, Deployed, Mode
from ....model.diagnostics import Location
from ....model.settings import Setting, resolve, settings_in
from ....model.text_files import read_text
from ...call_sites import beside_caller, misuse
from ...expressions import Value
from ...markers import fixed_text
from ...not_text import NotText
from ...variation import by_environment

_MAX_NAME, _MAX_PATTERN, _MAX_FOLDER, _MAX_FILTER = 128, 256, 1000, 2000
_SQL_FILE = re.compile(r"(?!\s*(select|with)\s)[^\n]*\.sql", re.IGNORECASE)
_NO_CONDITION = re.compile(r"\A\s*where\s|^(?!.*--).*;\s*\Z", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Table(NotText):
    """A table to copy: whole each time, or only the rows that are new or changed."""

    schema: str
    name: str
    _: KW_ONLY
    watermark: str | None = None
    """A column whose value rises whenever a row is added or changed."""
    watermark_type: Literal["datetime", "integer", "rowversion"] = "datetime"
    lookback: timedelta | int | None = None
    """How far below the watermark to read rows again. It needs `keys`; 0 counts no older rows."""
    change_tracking: bool = False
    """Follow SQL Server's change tracking, deletes included. It needs `keys`."""
    keys: Sequence[str] = ()
    """With these, a SQL sink updates the rows that it has already."""
    columns: Sequence[str] = ()
    filter: Value[str | None] = None
    """A condition in the source's SQL. It is code, and may differ by environment."""
    query: str | os.PathLike[str] | None = None
    """A SELECT to read in place of the table, or the path of a .sql file with one."""
    partition_by: str | None = None
    """A number or date column whose range is read in parallel."""
    enabled: bool = True
    order: int = 0
    """All tables of a lower order end before one of a higher order starts."""
    group: str | None = None
    target: str | None = None
    """The table's name in the sink, where that differs."""
    source: str | None = None
    """The only source to copy the table from, where there are several."""

    def __post_init__(self) -> None:
        if self.query is not None:
            object.__setattr__(self, "query", _query_text(self.query))
        for problem in self._problems():
            raise misuse("invalid-table", f'the table "{self.name}" {problem}')

    def described(self, location: Location | None = None) -> CopiedTable:
        mode: Mode = (
            "changes" if self.change_tracking else "watermark" if self.watermark else "full"
        )
        return CopiedTable(
            self.schema,
            self.name,
            self.target or self.name,
            mode,
            self.watermark or "",
            "changes" if self.change_tracking else self.watermark_type,
            tuple(self.keys),
            tuple(self.columns),
            self._filter,
            str(self.query or ""),
            source=self.source or "",
            group=self.group or "",
            enabled=self.enabled,
            tuning=_tuning(self, "lookback", "partition_by", "order"),
            location=location,
        )

    @cached_property
    def _filter(self) -> Deployed:
        varying = by_environment(self.filter) or {}
        given: list[Any] = list(varying.values()) or [self.filter]
        texts = [fixed_text("" if text is None else text, "a filter") for text in given]
        if not varying:
            return texts[0]
        return Setting("filter", "string", dict(zip(varying, texts, strict=True)))

    def _problems(self) -> Iterator[str]:
        if isinstance(self.keys, str) or isinstance(self.columns, str):
            yield "takes a list for its keys and its columns"
        if not isinstance(self.schema, str):
            yield 'needs a schema as text, or "" for the default one'
        names = [*self.keys, *self.columns, self.watermark, self.partition_by, self.schema or None]
        environments = {name for s in settings_in(self._filter) for name in s.values} or {""}
        filters = [resolve(self._filter, name) for name in environments]
        yield from _common_problems(self, names)
        if self.columns and {*self.keys} - {*self.columns}:
            yield "has a key that is not among its columns"
        if any(len({*listed}) < len(listed) for listed in (self.keys, self.columns)):
            yield "lists a key or a column twice"
        # The service puts this name into SQL by itself, so adfgen cannot quote it.
        if not re.fullmatch(r"\w*", self.partition_by or "", re.ASCII):
            yield "has a partition column with other than letters, digits and _"
        if max(map(_length, filters)) > _MAX_FILTER:
            yield f"has a filter longer than {_MAX_FILTER:,} characters"
        if any(map(_NO_CONDITION.search, filters)):
            yield "needs a filter that is one condition, without WHERE and ;"
        if self.query == "":
            yield "has an empty query"
        yield from self._increment_problems()

    def _increment_problems(self) -> Iterator[str]:
        if self.watermark_type not in ("datetime", "integer", "rowversion"):
            yield "has a watermark type other than datetime, integer and rowversion"
        if self.watermark_type == "rowversion" and not self.watermark:
            yield "has the type rowversion, and no watermark column"
        if self.change_tracking and (self.watermark or self.query):
            yield "tracks changes, so it takes no watermark and no query"
        if self.change_tracking and not self.keys:
            yield "tracks changes, so it needs its primary key as keys"
        if (lookback := self.lookback) is None:
            return
        wanted = {"datetime": timedelta, "integer": int}.get(self.watermark_type)
        if not self.watermark or not wanted:
            yield "looks back, so it needs a watermark that is a time or an integer"
        if type(lookback) is not wanted:
            yield "looks back by a duration for a time, and by a whole number for an integer"
        size = lookback.total_seconds() if isinstance(lookback, timedelta) else lookback
        if not 0 <= size < 2**31:
            yield "looks back by less than 0, or by more than 32 bits hold"
        if size and not self.keys:
            yield "looks back and so reads rows twice; give it keys"


@dataclass(frozen=True)
class Feed(NotText):
    """The files in one folder that match a pattern. Each is copied once, as it is."""

    name: str
    folder: str
    """The folder's path. It begins with the container, where the store has containers."""
    pattern: str = "*"
    """The files' names, with `*` and `?`, in any letter case."""
    _: KW_ONLY
    archive: str | None = None
    """A folder of the same store, to which each file moves once it has landed."""
    enabled: bool = True
    order: int = 0
    group: str | None = None
    target: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        for problem in self._problems():
            raise misuse("invalid-table", f'the feed "{self.name}" {problem}')

    def _problems(self) -> Iterator[str]:
        folders = [fixed_text(f, "a folder") for f in (self.folder, self.archive) if f is not None]
        yield from _common_problems(self, [])
        if any(re.search(r"[*?\\]", folder) for folder in folders):
            yield "has a wildcard or a backslash in a folder; write a plain path with /"
        if max(map(_length, folders)) > _MAX_FOLDER:
            yield f"has a folder longer than {_MAX_FOLDER:,} characters"
        if not re.fullmatch(rf"[^/\\]{{1,{_MAX_PATTERN}}}", self.pattern):
            yield f"needs a pattern for names alone, of 1 to {_MAX_PATTERN} characters"
        if self.archive is not None and not self.archive.strip("/"):
            yield "has an empty archive folder"

    def described(self, location: Location | None = None) -> CopiedTable:
        return CopiedTable(
            "",
            self.name,
            self.target or self.name,
            "files",
            watermark_type="files",
            folder=self.folder.strip("/"),
            pattern=fixed_text(self.pattern, "a pattern"),
            source=self.source or "",
            group=self.group or "",
            enabled=self.enabled,
            tuning=_tuning(self, "archive", "order"),
            location=location,
        )


def names_a_file(query: str) -> bool:
    return bool(_SQL_FILE.fullmatch(query))


def _query_text(query: str | os.PathLike[str]) -> str:
    """A query's text, from its file if it names one, with LF line ends and no final ; or GO."""
    if isinstance(query, os.PathLike) or names_a_file(fixed_text(query, "a table's query")):
        query = read_text(beside_caller(query))
    text = query.replace("\r\n", "\n").strip()
    return re.sub(r"(?i)(\s*;|\s*\nGO)+\Z", "", text)


def _tuning(entry: Table | Feed, *fields: str) -> tuple[tuple[str, str], ...]:
    return tuple(
        (name, str(value)) for name in fields if (value := getattr(entry, name)) is not None
    )


def _common_problems(entry: Table | Feed, names: list[str | None]) -> Iterator[str]:
    optional = [n for n in (*names, entry.group, entry.target, entry.source) if n is not None]
    given = [fixed_text(n, "a table's name") for n in (entry.name or "", *optional)]
    if not all(0 < _length(name) <= _MAX_NAME for name in given):
        yield f"has a name that is empty, or longer than {_MAX_NAME} characters"
    if re.search(r"[\x00-\x1f]", "".join(given)):
        yield "has a name with a line break or another control character"
    if entry.enabled not in (True, False):
        yield "takes True or False for enabled"
    if type(entry.order) is not int or abs(entry.order) >= 2**31:
        yield "has an order that is no 32-bit integer"


def _length(text: str) -> int:
    """A text's length, as SQL Server counts it."""
    return len(text.encode("utf-16-le")) // 2
