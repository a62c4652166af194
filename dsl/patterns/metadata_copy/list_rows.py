"""Reads the CSV or Excel file with a metadata-driven copy's table list, as rows of text cells."""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from ....model.diagnostics import Location, fault
from ....model.text_files import MAX_FILE_BYTES, read_text

Row: TypeAlias = tuple[int, list[str]]
"""A row's line number, and its cells."""
Score: TypeAlias = Callable[[list[str]], int]
"""How well cells fit as a header. 0 means not at all."""

_LINES_ABOVE_HEADER = 50
_MAX_CELLS = 2_000_000


def rows_from_header(file: Path, score: Score) -> Iterator[Row]:
    """The header row and all rows below it. None at all where the file has no header."""
    if file.suffix.lower() in (".xls", ".xlsb", ".ods"):
        raise fault("unreadable-file", "save this list as .xlsx or as CSV", Location.of(file))
    is_workbook = file.suffix.lower() in (".xlsx", ".xlsm")
    return _of_workbook(file, score) if is_workbook else _of_csv(file, score)


def _of_csv(file: Path, score: Score) -> Iterator[Row]:
    lines = io.StringIO(read_text(file), newline="").readlines()
    for start, line in enumerate(lines[:_LINES_ABOVE_HEADER]):
        scores = {
            separator: score(next(csv.reader([line[:10_000]], delimiter=separator), []))
            for separator in ",;\t|"
        }
        if any(scores.values()):
            separator = max(scores, key=scores.__getitem__)
            reader = csv.reader(
                lines[start:], delimiter=separator, skipinitialspace=True, strict=True
            )
            try:
                yield from ((start + reader.line_num, [c.strip() for c in row]) for row in reader)
            except csv.Error as error:
                location = Location.of(file, start + reader.line_num)
                raise fault("invalid-table", f"this is not valid CSV: {error}", location) from None
            return


def _of_workbook(file: Path, score: Score) -> Iterator[Row]:
    values, formulas = _open(file, data_only=True), _open(file, data_only=False)
    lists: dict[str, list[Row]] = {}
    for sheet in (sheet for sheet in values.worksheets if sheet.sheet_state == "visible"):
        top = sheet.iter_rows(max_row=_LINES_ABOVE_HEADER, max_col=100, values_only=True)
        headers = (line for line, cells in enumerate(top, 1) if score(list(map(_text, cells))))
        if header := next(headers, None):
            lists[sheet.title] = _of_sheet(formulas[sheet.title], sheet, header, file)
    if len(lists) > 1:
        message = f"several sheets hold a list: {', '.join(lists)}"
        raise fault("invalid-table", message, Location.of(file), "hide all but the one to use")
    return iter(next(iter(lists.values()), []))


def _open(file: Path, data_only: bool) -> Any:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    try:
        with ZipFile(file) as archive:
            is_small = sum(part.file_size for part in archive.infolist()) <= MAX_FILE_BYTES
        if is_small:
            # It warns of what it would lose in saving, such as data validation.
            with warnings.catch_warnings(action="ignore"):
                return load_workbook(file, data_only=data_only)
    except OSError as error:
        message = f"cannot read this file: {error.strerror or error}"
        raise fault("unreadable-file", message, Location.of(file)) from None
    except Exception:  # A damaged workbook raises whatever its parsers do.
        message = "this is no .xlsx workbook, or it is damaged or encrypted"
        raise fault("unreadable-file", message, Location.of(file)) from None
    message = f"this workbook unpacks to more than the limit of {MAX_FILE_BYTES // 2**20} MB"
    raise fault("input-too-large", message, Location.of(file))


def _of_sheet(formulas: Any, sheet: Any, header: int, file: Path) -> list[Row]:
    if formulas.max_row * formulas.max_column > _MAX_CELLS:
        message = f'the sheet "{sheet.title}" spans more than {_MAX_CELLS:,} cells'
        raise fault("input-too-large", message, Location.of(file), "delete its empty rows")
    rows = []
    for written in formulas.iter_rows(min_row=header):
        cells = [sheet.cell(cell.row, cell.column) for cell in written]
        for formula, cell in zip(written, cells, strict=True):
            # A formula that gave empty text has the type "str".
            if formula.data_type == "f" and cell.value is None and cell.data_type != "str":
                message = f"the formula in {cell.coordinate} has no result; save the file in Excel"
                raise fault("invalid-table", message, Location.of(file, cell.row))
        rows.append((written[0].row, [_text(cell.value) for cell in cells]))
    # A cell that is merged downwards holds for each of its rows.
    for merged in (merged for merged in sheet.merged_cells.ranges if merged.min_row > header):
        (_, first), *others = rows[merged.min_row - header : merged.max_row - header + 1]
        for _, texts in others:
            texts[merged.min_col - 1] = first[merged.min_col - 1]
    return rows


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
