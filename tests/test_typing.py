"""mypy and pyright accept the examples against the installed wheel, and catch mistakes."""

import re
import shutil
import subprocess
from importlib.util import find_spec

import pytest

from support.places import ROOT, skip_unless

pytestmark = [pytest.mark.slow, skip_unless(find_spec("pyright"), "mypy and pyright")]

MISTAKES = """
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
"""
COMMANDS = {
    "mypy": ["mypy", "--strict", "--python-executable"],
    "pyright": ["pyright", "--pythonpath"],
}


@pytest.mark.parametrize("checker", COMMANDS)
def test_only_the_planted_mistakes_are_reported(checker, installed, tmp_path):
    for example in (*ROOT.glob("examples/*.py"), *ROOT.glob("examples/*/factory.py")):
        shutil.copy(example, tmp_path / f"{example.parent.name}_{example.name}")
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    command = [*COMMANDS[checker], installed / "python", "."]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    reported = set(re.findall(r"(\w+\.py):(\d+)\S* (?:- )?error", output))
    lines = enumerate(MISTAKES.split("\n"), 1)
    assert reported == {("mistakes.py", str(n)) for n, line in lines if "# wrong" in line}, output
