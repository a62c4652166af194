"""One dataset reaches any table or file."""

import pytest

import adfgen as adf
from support.factories import factory_of, simulate

lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net")


@adf.linked_service
def ls_sql(server: str, database: str = "erp"):
    return adf.AzureSql("ls_sql", f"{server}.database.windows.net", database)


def test_one_dataset_serves_many_servers():
    tables = adf.any_table(ls_sql)

    def body(p):
        p.copy("Copy", tables("a", "b", server="east"), to=tables("c", "d", server="west"))

    copy = simulate(body)["Copy"]
    assert (copy.source["schema"], copy.sink["table"]) == ("a", "d")
    assert "east.database.windows.net" in str(copy.input["inputs"])
    assert "west.database.windows.net" in str(copy.input["outputs"])
    assert adf.check(factory_of(body)) == []


@pytest.mark.parametrize("format", "parquet csv json avro orc excel xml binary".split())
def test_every_format_needs_only_a_container(format):
    files = adf.any_file(lake, format, **{"sheet": "Data"} if format == "excel" else {})

    def body(p):
        p.metadata("Look", files("raw"), "exists")

    assert adf.check(factory_of(body)) == []
    assert simulate(body)["Look"].source["location"]["fileSystem"] == "raw"
