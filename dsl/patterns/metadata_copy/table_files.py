"""A table list in a CSV file, as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....model.diagnostics import AdfgenError, Location, fault, suggest
from ....model.text_files import read_text
from .tables import Table

# Each field's headings, without case, spaces or signs. The first is the one to suggest.
_HEADINGS = {
    "schema": "schema schemaname sourceschema",
    "name": "table tablename name sourcetable",
    "load": "load loadtype mode",
    "watermark": "watermark watermarkcolumn",
    "watermark_type": "watermarktype",
    "keys": "keys key keycolumns primarykey",
    "columns": "columns",
    "filter": "filter where",
    "partition_by": "partitionby partitioncolumn",
    "enabled": "enabled active",
    "order": "order loadorder",
    "group": "group groupname",
    "target": "target targettable",
    "": "notes note comments comment description owner",
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}
_TRUTH = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(
    ("false", "no", "n", "0"), False
)


def read_tables(file: Path) -> Iterator[tuple[Table, Location]]:
    rows = _rows_from_header(read_text(file), file)
    line, headings = next(rows)
    header = Location.of(file, line)
    fields = _fields(headings, header)
    for line, cells in rows:
        location = Location(header.file, line)
        if any(
            cell for index, cell in enumerate(cells) if index >= len(fields) or not headings[index]
        ):
            note = "put quotes around a cell that holds the separator"
            raise fault("invalid-table", "this row has a cell under no heading", location, note)
        values = {field: cell for field, cell in zip(fields, cells, strict=False) if field and cell}
        if values and cells != headings:
            yield _table(values, location), location


def _rows_from_header(text: str, file: Path) -> Iterator[tuple[int, list[str]]]:
    """The header is the first row that has a heading for the table, with whichever separator."""
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:50]):
        splits = {
            separator: next(csv.reader([line[:10_000]], delimiter=separator), [])
            for separator in ",;\t|"
        }
        separator = max(splits, key=lambda s: sum(_key(cell) in _FIELDS for cell in splits[s]))
        if any(_FIELDS.get(_key(cell)) == "name" for cell in splits[separator]):
            reader = csv.reader(
                lines[start:], delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                yield from ((start + reader.line_num, [c.strip() for c in row]) for row in reader)
            except csv.Error as error:
                location = Location.of(file, start + reader.line_num)
                raise fault("invalid-table", f"this is not valid CSV: {error}", location) from None
            return
    raise fault("invalid-table", 'this file has no header with a column "table"', Location.of(file))


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _fields(headings: list[str], location: Location) -> list[str]:
    fields: list[str] = []
    for heading in headings:
        field = "" if not heading or heading.startswith("#") else _FIELDS.get(_key(heading))
        if field is None:
            notes = (
                *suggest(_key(heading), _FIELDS),
                'to have a column ignored, start it with "#"',
            )
            raise fault(
                "invalid-table", f'a table list has no column "{heading}"', location, *notes
            )
        if field and field in fields:
            raise fault("invalid-table", f'the column "{heading}" stands twice', location)
        fields.append(field)
    return fields


def _table(cells: dict[str, str], location: Location) -> Table:
    values: dict[str, Any] = {"schema": "", "name": ""}
    for field, cell in cells.items():
        convert, wanted = _CONVERSIONS.get(field, (str, ""))
        try:
            values[field] = convert(cell)
        except (KeyError, ValueError):
            raise fault(
                "invalid-table", f'"{cell}" under {field} must be {wanted}', location
            ) from None
    if values.pop("load", "watermark" in values) != ("watermark" in values):
        message = "a load is incremental exactly when the row has a watermark"
        raise fault("invalid-table", message, location)
    if doubt := _doubt(values["schema"], values["name"]):
        note = "if that really is its name, list it as an adf.Table in Python"
        raise fault("invalid-table", f'"{values["name"]}" {doubt}', location, note)
    try:
        return Table(**values)
    except AdfgenError as error:
        raise AdfgenError(replace(error.diagnostics[0], location=location)) from None


def _doubt(schema: str, name: str) -> str | None:
    """Names are quoted at run time, so what people type in SQL would name another table."""
    if any(re.fullmatch(r'\[.*]|".*"|`.*`', text) for text in (schema, name)):
        return "or its schema is in SQL's quotes; leave them out"
    return 'holds a schema; put that under "schema"' if "." in name and not schema else None


def _names(cell: str) -> list[str]:
    return [name.strip() for name in re.split("[,;|\n]", cell) if name.strip()]


def _word(choices: dict[str, Any]) -> Callable[[str], Any]:
    return lambda cell: choices[_key(cell)]


_CONVERSIONS: dict[str, tuple[Callable[[str], Any], str]] = {
    "keys": (_names, ""),
    "columns": (_names, ""),
    "enabled": (_word(_TRUTH), "true, false, yes, no, 1 or 0"),
    "order": (lambda cell: int(re.sub(r"[.,]00?\Z", "", cell)), "a whole number"),
    "load": (_word({"full": False, "incremental": True, "delta": True}), "full or incremental"),
    "watermark_type": (
        _word(
            {
                "datetime": "datetime",
                "date": "datetime",
                "timestamp": "datetime",
                "integer": "integer",
                "int": "integer",
            }
        ),
        "datetime or integer",
    ),
}
