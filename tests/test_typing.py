"""mypy and pyright accept the examples against the installed wheel, and catch mistakes."""

import re
import shutil
import subprocess
from importlib.util import find_spec

import pytest

from support.places import ROOT, skip_unless

pytestmark = [pytest.mark.slow, skip_unless(find_spec("pyright"), "mypy and pyright")]

MISTAKES = """
from datetime import date, timedelta

import adfgen as adf
from adfgen import Value, fn

sql = adf.AzureSql("ls_sql", "server", "db")
adf.AzureSql("ls_sql", "server", "db", pasword="x")  # wrong
adf.types.WaitActivity(name="Pause")  # wrong
adf.Daily("tr", [], at="02:00")  # wrong

@adf.dataset
def ds_table(table: Value[str]) -> adf.Dataset:
    return sql.table("dbo", table)

@adf.pipeline
def pl_child(p: adf.Pipeline, count: Value[int]) -> None:
    copied = p.copy("Copy", ds_table("a"), to=ds_table("b"))
    p.copy("Copy", ds_table(), to=ds_table("b"))  # wrong
    p.copy("Copy", ds_table("a"), to=sql)  # wrong
    p.copy("Copy", ds_table("a"), to=ds_table("b"), retrys=1)  # wrong
    p.wait("Pause", copied.rows_copied)
    p.wait("Pause", copied.first_row)  # wrong
    p.wait("Pause", fn.to_lower("A"))  # wrong
    p.fail("Stop", fn.to_lower(count))  # wrong
    p.web("Ping", "https://example.com", method="GTE")  # wrong

pl_child(count="many")  # wrong

@adf.linked_service
def ls_any(database: Value[str]) -> adf.AzureSql:
    return adf.AzureSql("ls_any", "server", database)

lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net")
tables, anywhere, files = adf.any_table(sql), adf.any_table(ls_any), adf.any_file(lake, "csv")
tables("dbo", table="x")
tables()
tables("dbo", tabel="x")  # wrong
anywhere("dbo", "x", database="north")
anywhere(schema="dbo", table="x", database="north")
anywhere(database="north")
anywhere("dbo", "x", databse="north")  # wrong
files("raw", file="a.csv", delimiter=";")
files("raw", fiel="a.csv")  # wrong
adf.any_file(lake)("raw", delimiter=";")  # wrong
adf.any_file(lake, "csv", delimeter=";")  # wrong
adf.any_table(lake)  # wrong

land = adf.metadata_copy("pl_land", source=sql, sink=adf.LakeSink(lake, "raw"), control=sql)
land(group="a")
land(grop=1)  # wrong
spark = adf.Databricks("ls_dbx", "https://example.com", workspace_id="id", cluster="cluster")

@adf.Notebook(spark, "/score").taking
def score(day: Value[str]) -> None: ...

class Scored(adf.Record):
    rows: adf.Expr[int]

@adf.pipeline
def pl_score(p: adf.Pipeline) -> None:
    scored = adf.Notebook(spark, "/score", result=Scored).run(p, "Typed")
    p.wait("Typed pause", scored.rows)
    p.wait("Misspelt", scored.rwos)  # wrong
    p.wait("Untyped pause", adf.Notebook(spark, "/score").run(p, "Untyped")["rows"])
    adf.Notebook(spark, "/score").run(p, "No such method").rwos()  # wrong
    adf.Notebook(spark, "/score", result=int)  # wrong
    score.run(p, "Score", day=fn.utc_now() - timedelta(days=1))
    score.run(p, "Score", dya="a")  # wrong
    p.wait("Pause", 1, inactive=env.value("paused", dev=True, prod=False))

env = adf.Environments("dev", "prod")
cluster = env.value("cluster", dev="id", prod=adf.JobCluster("15.4.x-scala2.12", "Standard_DS3_v2"))
adf.Databricks("ls_dbx", "https://example.com", workspace_id="id", cluster=cluster)
runtime = env.value("runtime", dev=None, prod=adf.SelfHostedRuntime("ir"))
adf.AzureSql("ls_sql", "server", "db", runtime=runtime)
catalog = adf.GlobalParameter("catalog", env.value("catalog", "main"))
fn.to_lower(catalog)
port = env.value("port", dev=1, prod=2)
adf.AzureSql("ls_sql", port, "db")  # wrong
adf.Daily("tr", land(), at=env.value("at", dev="06:00", prod="02:00"), start=date(2027, 1, 1))

adf.cf.upper(adf.cf.length(adf.col.name))  # wrong
adf.cf.left(adf.col.name)  # wrong

@adf.data_flow
def df_example(f: adf.Flow, least: adf.FlowValue[int] = 0) -> None:
    rows = f.source("rows", ds_table("a")).filter(adf.col.total > least)
    rows.join(rows.select(), "id", how="full")  # wrong
    rows.alter_row(upsert=True)  # wrong
"""
COMMANDS = {
    "mypy": ["mypy", "--strict", "--python-executable"],
    "pyright": ["pyright", "--pythonpath"],
}


@pytest.mark.parametrize("checker", COMMANDS)
def test_only_the_planted_mistakes_are_reported(checker, installed, tmp_path):
    for example in (*ROOT.glob("examples/*.py"), *ROOT.glob("examples/*/factory.py")):
        shutil.copy(example, tmp_path / f"{example.parent.name}_{example.name}")
        for name in re.findall(r"^(?:from|import) (\w+)", example.read_text("utf-8"), re.MULTILINE):
            if (
                example.name == "factory.py"
                and (module := example.with_name(f"{name}.py")).exists()
            ):
                shutil.copy(module, tmp_path)
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    command = [*COMMANDS[checker], installed / "python", "."]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    reported = set(re.findall(r"(\w+\.py):(\d+)\S* (?:- )?error", output))
    lines = enumerate(MISTAKES.split("\n"), 1)
    assert reported == {("mistakes.py", str(n)) for n, line in lines if "# wrong" in line}, output
