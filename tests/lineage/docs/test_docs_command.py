"""`adfgen docs`: the pages that it writes, and the links between them."""

import posixpath
import random
import re
import shutil
import subprocess

import pytest

import adfgen as adf
from adfgen import types
from adfgen.api.document import document
from adfgen.generators.mermaid import MOST_NODES, Picture, PictureNode
from support.hostile import hostile_text
from support.places import ROOT, corpus_source, needs_shared, skip_unless
from support.projects import read_files, run_cli, write_files
from support.real_tools import needs_real_tools, tsql_errors

SECRET = "Zk3v9Qp_L0aT7x*W2m"


def pictures_in(pages):
    return [p for text in pages.values() for p in re.findall(r"(?s)```mermaid\n(.*?)```", text)]


def assert_sound(pages):
    for path, text in pages.items():
        for link in re.findall(r"(?<!\\)\]\(([^)]*)\)", re.sub(r"(?s)```.*?\n```", "", text)):
            assert posixpath.normpath(posixpath.join(posixpath.dirname(path), link)) in pages
    for picture in pictures_in(pages):
        assert len(re.findall(r"(?m)^  n\d+[\[({]", picture)) <= MOST_NODES
        # An Azure DevOps wiki knows neither `flowchart` nor arrows to a frame.
        assert picture.startswith("graph ")
        assert "\n  subgraph" not in picture


def test_an_example_gets_every_kind_of_page():
    pages = document(ROOT / "examples/sales", env="prod")
    assert_sound(pages)
    assert "every day at 02:00" in pages["schedule.md"]
    assert "raw/sales/Orders" in pages["tables/erp_sales_orders.md"]
    assert "GRANT SELECT ON [sales].[Order Lines] TO [adf-sales-prod];" in pages["access.md"]
    assert 'lakeprod)" /blobServices/default/containers/raw' in pages["access.md"]


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("name", ["cosmo-asset", "odw-synapse", "procfwk", "gofast"])
def test_a_large_factory_has_small_pictures_and_no_broken_link(name):
    assert_sound(document(**corpus_source(name)))


@skip_unless(shutil.which("shellcheck"), "shellcheck")
def test_the_commands_are_sound_shell():
    page = document(ROOT / "examples/sales", env="prod")["access.md"]
    (script,) = re.findall(r"(?s)```bash\n(.*?)```", page)
    subprocess.run(["shellcheck", "--shell=bash", "-"], input=script, text=True, check=True)


def warehouse_grants():
    pool = adf.SynapseSql("ls_pool", "ws.sql.azuresynapse.net", "pool")
    table = adf.any_table(pool)

    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        by_copy = types.SqlDWSink(allow_copy_command=True)
        p.copy("Bulk", table("sys", "tables"), to=table("a", "Bulk"), sink=by_copy)
        p.copy("Upsert", table("a", "Bulk"), to=table("b", "Merged"), upsert=["id"])
        p.script("Tidy", pool, "DROP TABLE c.Old; CREATE VIEW d.New AS SELECT 1 AS one")

    page = document(adf.Factory("o'adf", pl).to_blueprint())["access.md"]
    return re.findall(r"(?s)```sql\n(.*?)```", page)[0]


def test_grants_are_those_that_microsoft_asks_for():
    assert re.findall(r"GRANT (.*) TO \[o'adf];", warehouse_grants()) == [
        "CREATE TABLE",
        "CREATE VIEW",
        "ADMINISTER DATABASE BULK OPERATIONS",
        "ALTER, SELECT, INSERT ON SCHEMA::[b]",
        "ALTER ON SCHEMA::[c]",
        "ALTER ON SCHEMA::[d]",
        "SELECT, INSERT ON [a].[Bulk]",
        "SELECT, INSERT, UPDATE, DELETE ON [b].[Merged]",
    ]


@needs_real_tools
@pytest.mark.slow
def test_grants_are_t_sql(tmp_path):
    (file := tmp_path / "grants.sql").write_text(warehouse_grants(), encoding="utf-8")
    assert tsql_errors([file]) == [[]]


def test_a_workspace_signs_in_as_itself(tmp_path):
    vault = {"type": "AzureKeyVault", "typeProperties": {"baseUrl": "https://kv.vault.azure.net"}}
    store = {"type": "LinkedServiceReference", "referenceName": "vault"}
    key = {"type": "AzureKeyVaultSecret", "store": store, "secretName": "key"}
    app = {"type": "AzureFunction", "typeProperties": {"functionKey": key}}
    call = {"name": "Call", "type": "AzureFunctionActivity"}
    call["linkedServiceName"] = store | {"referenceName": "app"}
    files = {
        "linkedService/vault.json": vault,
        "linkedService/app.json": app,
        "pipeline/pl.json": {"activities": [call]},
        "notebook/nb.json": {"name": "nb", "properties": {"cells": []}},
    }
    page = document(write_files(tmp_path, files))["access.md"]
    assert "id_of Microsoft.Synapse/workspaces" in page
    assert "'Key Vault Secrets User' \"$(id_of Microsoft.KeyVault/vaults kv)\"" in page


def test_pages_that_are_gone_are_removed_and_others_stay(tmp_path):
    source = write_files(
        tmp_path / "studio", {f"pipeline/{n}.json": {"activities": []} for n in "ab"}
    )
    out = write_files(tmp_path / "wiki", {"mine.md": "mine"})
    assert run_cli("docs", source, "--out", out).exit_code == 0
    (source / "pipeline/b.json").unlink()
    assert run_cli("docs", source, "--out", out).exit_code == 0
    assert read_files(out).keys() & {"mine.md", "pipelines/a.md", "pipelines/b.md"} == {
        "mine.md",
        "pipelines/a.md",
    }


def test_a_wiki_gets_its_own_fences():
    text = "".join(document(ROOT / "examples/hello.py", host="azure").values())
    assert "```mermaid" not in text
    assert text.count("::: mermaid\n") == text.count("\n:::\n") > 0


def test_no_secret_appears_however_it_is_escaped_or_cut():
    server = adf.Http("ls", f"https://me:{SECRET}@host/x?token={SECRET}")
    vault = adf.AzureSql("ls_sql", connection_string=f"Server=s;Database=d;Password={SECRET}")

    @adf.pipeline(description=f"Uses {SECRET}")
    def load(p: adf.Pipeline, password: adf.Value[str] = SECRET):
        source = adf.dataset(server.csv(file=f"a?key={SECRET}"), name="ds")
        p.copy("Copy", source, to=adf.any_table(vault)("dbo", f"{'x' * 20}{SECRET}"))

    pages = document(adf.Factory("adf", load).to_blueprint())
    assert not re.search("(?i)Zk3v9|L0aT7x", repr(pages))


@pytest.mark.parametrize("seed", range(5))
def test_any_text_stays_text(seed):
    rng = random.Random(seed)
    texts = [hostile_text(rng).replace("@", "") + "<b>[x](y)|`\n```\n# z" for _ in range(4)]
    sql = adf.AzureSql("ls", "s", "d")

    @adf.pipeline(name=texts[0], description=texts[1])
    def load(p: adf.Pipeline):
        p.copy(texts[2], adf.any_table(sql)("a", "b"), to=adf.any_table(sql)("c", texts[3]))

    pages = document(adf.Factory("adf", load).to_blueprint())
    assert_sound(pages)
    assert not re.search(r"<b>|\[x\]\(y\)|\n# z", "".join(pages.values()))


@pytest.mark.parametrize("seed", range(5))
def test_the_parts_of_a_picture_show_every_arrow_once(seed):
    rng, picture = random.Random(seed), Picture()
    picture.nodes = {number: PictureNode((str(number),)) for number in range(80)}
    for _ in range(120):
        picture.connect(rng.randrange(80), rng.randrange(80), rng.choice(["", "x"]))
    parts = list(picture.parts())
    assert all(part.is_readable for part in parts)
    assert sorted(arrow for part in parts for arrow in part.arrows) == sorted(picture.arrows)


def test_the_schedule_has_arguments_under_a_key_in_any_case(tmp_path):
    reference = {"referenceName": "load", "type": "PipelineReference"}
    recurrence = {"frequency": "Day", "interval": 1, "startTime": "2027-01-01T00:00:00Z"}
    files = {
        "pipeline/load.json": {"activities": [], "parameters": {"day": {"type": "string"}}},
        "trigger/daily.json": {
            "type": "ScheduleTrigger",
            "pipelines": [{"PipelineReference": reference, "Parameters": {"day": "Monday"}}],
            "typeProperties": {"recurrence": recurrence},
        },
    }
    assert "(day=Monday)" in document(write_files(tmp_path, files))["schedule.md"]
