"""A table list gives the same tables however a spreadsheet saved it."""

import pytest

import adfgen as adf
from adfgen.dsl.patterns.metadata_copy.table_files import read_tables

CLEAN = 'schema,table,watermark,keys,enabled\nsales,Orders,At,"Id, Line",yes\nsales,Café,,,no\n'
TABLES = [
    adf.Table("sales", "Orders", watermark="At", keys=["Id", "Line"]),
    adf.Table("sales", "Café", enabled=False),
]
SAVED = {
    "clean": CLEAN,
    "byte order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t").replace("Id\t", "Id,"),
    "header case and spacing": CLEAN.replace("schema,table,", " Schema Name , TABLE_NAME,"),
    "title": "Tables, to copy,,,\n,,,,\n" + CLEAN,
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,\n\n"),
    "spreadsheet booleans": CLEAN.replace("yes", "TRUE").replace("no\n", "FALSE\n"),
}


def read(content, folder):
    (folder / "tables.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [table for table, _ in read_tables(folder / "tables.csv")]


@pytest.mark.parametrize("form", SAVED)
def test_every_form_gives_the_same_tables(form, tmp_path):
    assert read(SAVED[form], tmp_path) == TABLES


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (CLEAN.replace("watermark", "watermrak"), 1, 'did you mean "watermark"'),
        (CLEAN.replace('"', ""), 2, "under no heading"),
        (CLEAN.replace("no\n", "maybe\n"), 3, '"maybe" under enabled'),
        ("table\nsales.Orders\n", 2, "holds a schema"),
        ("schema,table\n[sales],[Order Lines]\n", 2, "in SQL's quotes"),
        (CLEAN.encode("cp1252"), 3, "UTF-8"),
    ],
)
def test_a_doubtful_file_names_its_cause(content, line, cause, tmp_path):
    with pytest.raises(adf.AdfgenError, match=cause) as raised:
        read(content, tmp_path)
    assert raised.value.diagnostics[0].location.line == line


def test_a_list_without_rows_is_refused(tmp_path):
    (tmp_path / "tables.csv").write_text("schema,table\n")
    sql = adf.AzureSql("ls_sql", "server", "db")
    with pytest.raises(adf.AdfgenError, match="the table list is empty"):
        adf.metadata_copy(
            "pl", tmp_path / "tables.csv", source=sql, sink=adf.TableSink(sql), control=sql
        )
