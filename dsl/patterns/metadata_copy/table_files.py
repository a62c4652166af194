"""Turns the rows of a metadata-driven copy's CSV or Excel list into `Table` or `Feed` objects."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from ....model.diagnostics import AdfgenError, Location, fault, suggest
from ....model.timespans import parse_timespan
from .list_rows import rows_from_header
from .tables import Feed, Table, names_a_file


def _by_word(**meanings: str) -> dict[str, str]:
    """A map from each accepted word to its meaning. Words have no capitals, spaces or signs."""
    return {word: meaning for meaning, words in meanings.items() for word in words.split()}


# The field that each heading fills. A column whose field is "" is ignored.
_OF_BOTH = _by_word(
    enabled="enabled active",
    order="order loadorder",
    group="group groupname",
    target="target targettable",
    source="source sourcename",
) | dict.fromkeys(("notes", "note", "comments", "comment", "description", "owner"), "")
_OF_TABLES = _OF_BOTH | _by_word(
    schema="schema schemaname sourceschema",
    name="table tablename name sourcetable",
    load="load loadtype mode",
    watermark="watermark watermarkcolumn",
    watermark_type="watermarktype",
    lookback="lookback",
    change_tracking="changetracking",
    keys="keys key keycolumns primarykey",
    columns="columns",
    filter="filter where",
    query="query sql",
    partition_by="partitionby partitioncolumn",
)
_OF_FEEDS = _OF_BOTH | _by_word(
    name="feed feedname name",
    folder="folder path",
    pattern="pattern wildcard",
    archive="archive archivefolder",
)
_TRUTH = _by_word(yes="true yes y 1", no="false no n 0")
_LOADS = _by_word(full="full", watermark="incremental delta", changes="changetracking changes")
_VALUE_TYPES = _by_word(
    datetime="datetime datetime2 date timestamp",
    integer="integer int bigint",
    rowversion="rowversion",
)
# How SQL tools export an empty cell.
_NULLS = ("null", "(null)", "[null]", "<null>", "\\n")
# What people type for "nothing", and what a spreadsheet shows for an error. Either could be a name.
_DOUBTFUL = re.compile(r"[-\u2013\u2014]+|#?n/a|none|nan|#[a-z/0]+[!?]", re.IGNORECASE)
_DURATION = re.compile(
    r"(\d+)\s*(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?)", re.IGNORECASE
)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days"}


def read_tables(file: Path, are_feeds: bool = False) -> Iterator[tuple[Table | Feed, Location]]:
    known = _OF_FEEDS if are_feeds else _OF_TABLES

    def score(cells: list[str]) -> int:
        fields = [known[key] for key in map(_key, cells) if key in known]
        return len(fields) if "name" in fields else 0

    rows = rows_from_header(file, score)
    line, headings = next(rows, (0, []))
    if not line:
        message = f'this file has no header with a column "{"feed" if are_feeds else "table"}"'
        raise fault("invalid-table", message, Location.of(file))
    header = Location.of(file, line)
    fields = _fields(headings, known, header)
    for line, cells in rows:
        location = Location(header.file, line)
        if any(
            cell for index, cell in enumerate(cells) if index >= len(fields) or not headings[index]
        ):
            note = "put quotes around a cell that holds the separator"
            raise fault("invalid-table", "this row has a cell under no heading", location, note)
        pairs = zip(fields, cells, strict=False)
        given = {
            field: cell for field, cell in pairs if field and cell.lower() not in ("", *_NULLS)
        }
        if given and cells != headings:
            values = {field: _value(field, cell, location) for field, cell in given.items()}
            try:
                entry = _feed(values) if are_feeds else _table(values, file)
            except AdfgenError as error:
                raise AdfgenError(replace(error.diagnostics[0], location=location)) from None
            yield entry, location


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _fields(headings: list[str], known: Mapping[str, str], location: Location) -> list[str]:
    fields: list[str] = []
    for heading in headings:
        field = "" if not heading or heading.startswith("#") else known.get(_key(heading))
        if field is None:
            notes = (*suggest(_key(heading), known), 'to have a column ignored, start it with "#"')
            raise fault("invalid-table", f'this list takes no column "{heading}"', location, *notes)
        if field and field in fields:
            raise fault("invalid-table", f'the column "{heading}" stands twice', location)
        fields.append(field)
    return fields


def _value(field: str, cell: str, location: Location) -> object:
    if _DOUBTFUL.fullmatch(cell) and field != "group":
        note = "if it really is a name, list the table in Python"
        message = f'"{cell}" under {field} looks like no value; leave the cell empty'
        raise fault("invalid-table", message, location, note)
    convert, wanted = _CONVERSIONS.get(field, (str, ""))
    try:
        return convert(cell)
    except (KeyError, ValueError, OverflowError):
        raise fault("invalid-table", f'"{cell}" under {field} must be {wanted}', location) from None


def _feed(values: dict[str, Any]) -> Feed:
    return Feed(values.pop("name", ""), values.pop("folder", ""), **values)


def _table(values: dict[str, Any], file: Path) -> Table:
    values = {"schema": "", "name": ""} | values
    load = values.pop("load", None)
    if load == "changes":
        values.setdefault("change_tracking", True)
    is_incremental = "watermark" in values or values.get("change_tracking", False)
    if load and (load != "full") != is_incremental:
        message = "a load is incremental exactly when the row has a watermark or tracks changes"
        raise fault("invalid-table", message)
    if doubt := _name_problem(values["schema"], values["name"]):
        note = "if that really is its name, list it as an adf.Table in Python"
        raise fault("invalid-table", f'"{values["name"]}" {doubt}', None, note)
    if names_a_file(values.get("query", "")):
        values["query"] = file.absolute().parent / values["query"].replace("\\", "/")
    return Table(**values)


def _name_problem(schema: str, name: str) -> str | None:
    """Why a name looks like SQL, if it does. A run quotes it, so it would mean another table."""
    if any(re.fullmatch(r'\[.*]|".*"|`.*`', text) for text in (schema, name)):
        return "or its schema is in SQL's quotes; leave them out"
    return 'holds a schema; put that under "schema"' if "." in name and not schema else None


def _names(cell: str) -> list[str]:
    return [name.strip() for name in re.split("[,;|\n]", cell) if name.strip()]


def _whole(cell: str) -> int:
    return int(re.sub(r"[.,]00?\Z", "", cell))


def _lookback(cell: str) -> timedelta | int:
    if match := _DURATION.fullmatch(cell):
        return timedelta(**{_UNITS[match[2][0].lower()]: int(match[1])})
    return parse_timespan(cell) or _whole(cell)


_YES_OR_NO = lambda cell: _TRUTH[_key(cell)] == "yes", "true, false, yes, no, 1 or 0"
_CONVERSIONS: dict[str, tuple[Callable[[str], Any], str]] = {
    "keys": (_names, ""),
    "columns": (_names, ""),
    "enabled": _YES_OR_NO,
    "change_tracking": _YES_OR_NO,
    "order": (_whole, "a whole number"),
    "lookback": (_lookback, 'a duration such as "2 hours", or a whole number'),
    "load": (lambda cell: _LOADS[_key(cell)], "full, incremental or change tracking"),
    "watermark_type": (lambda cell: _VALUE_TYPES[_key(cell)], "datetime, integer or rowversion"),
}
