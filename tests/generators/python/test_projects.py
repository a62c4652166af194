"""`adfgen import`. Each import proves itself; these tests also judge it from outside."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import adfgen as adf
from adfgen.generators.python.resources.writer import ResourceWriter
from adfgen.generators.python.syntax.tree import Code
from support.factories import codes
from support.hostile import hostile_text
from support.places import CORPUS, ROOT, corpus_names, corpus_source, example_sources, needs_shared
from support.projects import read_files, run_cli, write_files

CORPUS_NAMES = corpus_names() + corpus_names(synapse=True)
SECRET = "Zk3v9QpL0aT7xW2m"


def python_of(folder):
    return "".join(file.read_text(encoding="utf-8") for file in sorted(folder.rglob("*.py")))


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    for name in CORPUS_NAMES:
        adf.to_python(**corpus_source(name), out=folder / name)
    return folder


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("name", CORPUS_NAMES)
def test_corpus_comes_back_with_the_same_meaning_and_the_same_faults(name, imported):
    source, rebuilt = adf.load(**corpus_source(name)), adf.load(imported / name)
    changed = [
        (c.name, e.path) for c in adf.compare(source, rebuilt).changes for e in c.edits or [c]
    ]
    assert changed == []
    before, after = (
        sorted(d.code for d in adf.check(side) if d.is_error) for side in (source, rebuilt)
    )
    assert set(before) <= set(after) <= {*before, "unknown-global-parameter"}
    assert all(
        d.location.file.endswith(".py") and d.location.line
        for d in adf.check(rebuilt)
        if d.is_error
    )


@needs_shared
@pytest.mark.slow
def test_corpus_needs_a_quarter_of_the_lines_and_hardly_any_raw_json(imported):
    sources = [corpus_source(name) for name in CORPUS_NAMES]
    json_lines = sum(
        f.read_bytes().count(b"\n") for s in sources for f in s["source"].rglob("*.json")
    )
    activities = sum(len(r.view.activities) for s in sources for r in adf.load(**s).resources)
    python = python_of(imported)
    assert python.count("\n") <= json_lines / 4
    assert python.count("raw=") + python.count("RawResource") * 20 <= activities / 50


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("name", ["cosmo-asset", "cumulus", "gofast", "odw-synapse"])
def test_each_larger_factory_needs_a_quarter_of_the_lines(name, imported):
    files = corpus_source(name)["source"].rglob("*.json")
    json_lines = sum(file.read_bytes().count(b"\n") for file in files)
    assert python_of(imported / name).count("\n") <= json_lines / 4


@needs_shared
@pytest.mark.slow
def test_corpus_passes_ruff_and_mypy(imported, installed):
    for name in CORPUS_NAMES:
        mypy = [
            "mypy",
            "--strict",
            "--python-executable",
            installed / "python",
            "--cache-dir",
            imported / ".cache",
            ".",
        ]
        for command in (["ruff", "check"], ["ruff", "format", "--check"], mypy):
            result = subprocess.run(
                [sys.executable, "-m", *command],
                cwd=imported / name,
                capture_output=True,
                text=True,
                check=False,
            )
            assert result.returncode == 0, result.stdout[:3000]


@needs_shared
@pytest.mark.slow
def test_gallery_and_exports_come_back():
    refused = []
    exports = [export for export in CORPUS.glob("*/export") if "cosmo" not in export.parent.name]
    for template in (*CORPUS.glob("gallery/*.json"), *exports):
        try:
            adf.to_python(template)
        except adf.AdfgenError as error:
            refused.append(error.diagnostics[0].message)
    assert refused == ["a Fabric pipeline is no part of a Data Factory"] * 12


@pytest.mark.parametrize("name", example_sources())
def test_our_own_templates_come_back_with_their_environments(name, tmp_path):
    source = adf.load(example_sources()[name])
    adf.build(source, out=tmp_path, targets=["arm"])
    adf.to_python(tmp_path / "arm", tmp_path / "project")
    rebuilt = adf.load(tmp_path / "project")
    assert set(rebuilt.environments) == set(source.environments)
    assert not adf.compare(tmp_path / "arm", rebuilt).has_changes


def fail(name, message, *after):
    edges = [{"activity": other, "dependencyConditions": ["Succeeded"]} for other in after]
    return {
        "name": name,
        "type": "Fail",
        "dependsOn": edges,
        "typeProperties": {"message": message, "errorCode": "1"},
    }


def json_of(folder, out):
    adf.build(folder, out=out, targets=["json"], check=False)
    documents = (
        json.loads(content)
        for path, content in read_files(out / "json").items()
        if "/factory/" not in path
    )
    return {document["name"]: document["properties"] for document in documents}


@pytest.mark.parametrize("seed", range(5))
def test_any_name_and_any_text(seed, tmp_path):
    rng = random.Random(seed)
    names = [
        "class",
        "1st load",
        "1st-load",
        "é",
        "日本",
        "p",
        "adf",
        "None",
        "a b",
        "a_b",
        "a\u00a0b",
        "x" * 200,
    ]
    files = {}
    for number, name in enumerate(names):
        texts = [
            hostile_text(rng) + rng.choice(['"""', "'''", "\\", "{x}", "\n" + " x" * 40, ""])
            for _ in range(4)
        ]
        quoted = texts[2].replace("'", "''")
        activities = [
            fail(name, f"x{texts[1]}".replace("@{", "@")),
            fail("Next", f"@concat('{quoted}', pipeline().RunId)", name),
        ]
        parameters = {
            other: {"type": "String", "defaultValue": texts[3]} for other in rng.sample(names, 5)
        }
        properties = {
            "activities": activities,
            "description": f"x{texts[0]}",
            "parameters": parameters,
            "folder": {"name": rng.choice(names)},
        }
        files[f"pipeline/{number}.json"] = {"name": name, "properties": properties}
    adf.to_python(write_files(tmp_path / "studio", files), tmp_path / "project")
    before, after = (
        json_of(tmp_path / side, tmp_path / f"{side}-json") for side in ("studio", "project")
    )
    for properties in before.values():
        # The same text, joined by interpolation.
        settings = properties["activities"][1]["typeProperties"]
        rebuilt = after[next(n for n in before if before[n] is properties)]["activities"][1]
        message = rebuilt["typeProperties"].pop("message")["value"]
        run_id = re.compile(r"pipeline\(\).RunId")
        assert adf.evaluate(run_id.sub("7", message)) == adf.evaluate(
            run_id.sub("7", settings.pop("message"))
        )
    assert after == before
    assert "RawResource" not in python_of(tmp_path / "project")


def test_folders_that_call_each_other_do_not_import_each_other(tmp_path):
    def pipeline(folder, child):
        reference = {"pipeline": {"referenceName": child, "type": "PipelineReference"}}
        calls = (
            [{"name": "Run", "type": "ExecutePipeline", "typeProperties": reference}]
            if child
            else []
        )
        return {"properties": {"activities": calls, "folder": {"name": folder}}}

    files = {
        "pipeline/a.json": pipeline("X", "b"),
        "pipeline/b.json": pipeline("Y", "c"),
        "pipeline/c.json": pipeline("X", None),
    }
    result = adf.to_python(write_files(tmp_path, files))
    assert {"pipelines/x.py", "pipelines/y.py", "pipelines/x_2.py"} <= result.files.keys()
    # The DSL waits by default, and the service does not.
    assert b'p.execute("Run", pl_c, wait=False)' in result.files["pipelines/y.py"]


def test_secrets_never_reach_the_python(tmp_path):
    request = {
        "method": "GET",
        "url": f"@concat('https://h/?api_key={SECRET}&d=', utcNow())",
        "headers": {"Authorization": SECRET},
    }
    files = {
        "linkedService/sql.json": {
            "type": "SqlServer",
            "typeProperties": {"connectionString": f"Server=s;Password={SECRET}"},
        },
        "linkedService/ftp.json": {
            "type": "FtpServer",
            "typeProperties": {"host": "h", "password": {"type": "SecureString", "value": SECRET}},
        },
        "pipeline/pl.json": {
            "activities": [{"name": "Call", "type": "WebActivity", "typeProperties": request}]
        },
        "factory/f.json": {
            "properties": {"globalParameters": {"api_key": {"type": "string", "value": SECRET}}}
        },
    }
    result = run_cli(
        "import", write_files(tmp_path / "studio", files), "--out", tmp_path / "project"
    )
    assert SECRET not in python_of(tmp_path / "project") + result.stdout
    # Studio's own names stay, and the other copies share one of those secrets.
    assert python_of(tmp_path / "project").count("env.secret(") == 2
    assert "secrets:\n  ftp_password\n  sql_connectionString\n" in result.stdout
    assert "plaintext-secret" not in codes(adf.check(tmp_path / "project"))


def test_an_encrypted_credential_stays_with_its_own_factorys_json(tmp_path):
    lake = {
        "type": "AzureBlobFS",
        "typeProperties": {"url": "https://a", "encryptedCredential": "ew0KICAi"},
    }
    studio = write_files(
        tmp_path / "studio", {"linkedService/lake.json": lake, "factory/adf-dev.json": {}}
    )
    assert adf.to_python(studio, tmp_path / "project").secrets == ["lake_accountKey"]

    def files_with_it():
        files = adf.build(tmp_path / "project", out=tmp_path / "build", replace=True).files
        return [path for path, content in files.items() if b"ew0KICAi" in content]

    assert files_with_it() == ["json/default/linkedService/lake.json"]
    entry = tmp_path / "project/factory.py"
    entry.write_text(entry.read_text().replace("adf-dev", "adf-prod"))
    assert files_with_it() == []


def test_a_difference_fails_loudly_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(
        ResourceWriter, "_afterwards", lambda _: [Code("pl_a.properties['concurrency'] = 2")]
    )
    result = run_cli(
        "import",
        write_files(tmp_path / "studio", {"pipeline/a.json": {"activities": []}}),
        "--out",
        tmp_path / "project",
    )
    assert 'the Python would change pipeline "a"' in result.stderr
    assert not os.path.lexists(tmp_path / "project")


def test_it_overwrites_nothing(tmp_path):
    studio = write_files(tmp_path / "studio", {"pipeline/a.json": {"activities": []}})
    project = write_files(tmp_path / "project", {"pipelines.py": "mine"})
    assert run_cli("import", studio, "--out", project).exit_code == 1
    assert read_files(project) == {"pipelines.py": b"mine"}


@pytest.mark.parametrize(
    ("mine", "folders"), [("pipelines/__init__.py", "aa"), ("pipelines.py", "ab")]
)
def test_it_writes_no_module_beside_a_package_of_its_name(mine, folders, tmp_path):
    pipelines = {
        f"pipeline/p{n}.json": {"activities": [], "folder": {"name": folder}}
        for n, folder in enumerate(folders)
    }
    project = write_files(tmp_path / "project", {mine: "mine"})
    with pytest.raises(adf.AdfgenError, match="never overwritten"):
        adf.to_python(write_files(tmp_path / "studio", pipelines), project)
    assert read_files(project) == {mine: b"mine"}


def test_an_encrypted_credential_is_known_in_any_case(tmp_path):
    settings = {"URL": "https://lake.dfs.core.windows.net", "EncryptedCredential": "ew0KICAiVm"}
    service = {"type": "AzureBlobFS", "typeProperties": settings}
    studio = write_files(tmp_path / "studio", {"linkedService/lake.json": service})
    code = adf.to_python(studio).files["connections.py"].decode()
    assert 'ls_lake.encrypted_by("adf-imported", "ew0KICAiVm")' in code
    assert code.count("ew0KICAiVm") == 1


@pytest.mark.parametrize(
    "malformed",
    [{"typeProperties": {"url": "x"}}, {"type": "AzureBlobFS", "typeProperties": {"url": ["@x"]}}],
)
def test_a_service_that_stays_json_keeps_its_credential_for_its_own_factory(malformed, tmp_path):
    settings = malformed["typeProperties"] | {"encryptedCredential": "ew0KICAiVm"}
    files = {"linkedService/lake.json": malformed | {"typeProperties": settings}}
    result = adf.to_python(write_files(tmp_path / "studio", files), tmp_path / "project")
    assert [*map(str, result.raw)] == ['linked service "lake": all of it']
    (lake,) = adf.load(tmp_path / "project").resolve("default").resources
    assert lake.type_properties == settings
    assert lake.properties.get("type") == malformed.get("type")
    assert lake.encrypted_by == "adf-imported"


def test_an_encrypted_credential_outside_a_linked_service_is_an_unknown_property(tmp_path):
    dataset = {"type": "Json", "typeProperties": {"encryptedCredential": "ew0KICAiVm"}}
    result = adf.to_python(write_files(tmp_path, {"dataset/d.json": dataset}))
    assert [found.path for found in result.raw] == ["typeProperties.encryptedCredential"]


def studio_with_factory(tmp_path, is_released):
    factory = {"name": "adf-demo", "location": "westeurope", "tags": {"team": "data"}}
    studio = write_files(tmp_path / "studio", {"pipeline/a.json": {"activities": []}})
    (studio / "factory").mkdir()
    (studio / "factory/adf-demo.json").write_text(json.dumps(factory | {"properties": {}}))
    (studio / "publish_config.json").write_text(json.dumps({"includeFactoryTemplate": is_released}))
    return studio


def release_parameters(source, out):
    files = adf.build(source, out=out, targets=["arm"]).files
    return json.loads(files["arm/ARMTemplateForFactory.json"])["parameters"].keys()


def test_the_factorys_own_parameters_stay(tmp_path):
    studio = studio_with_factory(tmp_path, is_released=True)
    result = adf.to_python(studio, tmp_path / "project")
    before = release_parameters(studio, tmp_path / "before")
    assert "dataFactory_location" in before
    assert release_parameters(tmp_path / "project", tmp_path / "after") == before
    assert (result.changed_parameters, result.left_out) == ([], [])


def test_the_summary_names_what_is_not_in_the_project(tmp_path):
    studio = studio_with_factory(tmp_path, is_released=False)
    (studio / "adfgen.toml").write_text('ignore = ["unused-resource"]\n')
    summary = run_cli("import", studio, "--out", tmp_path / "project").stdout
    assert "the factory's own location, tags" in summary
    assert "the configuration in adfgen.toml" in summary


def test_an_interruption_leaves_no_project(tmp_path, monkeypatch):
    studio = write_files(tmp_path / "studio", {"pipeline/a.json": {"activities": []}})
    open_file = Path.open

    def interrupted(path, *arguments, **options):
        if path == tmp_path / "new/project/settings.py":
            raise KeyboardInterrupt
        return open_file(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", interrupted)
    with pytest.raises(KeyboardInterrupt):
        adf.to_python(studio, tmp_path / "new/project")
    assert not (tmp_path / "new").exists()


def test_a_text_that_a_template_picks_by_environment_becomes_a_setting(tmp_path):
    code = """import adfgen as adf
env = adf.Environments("dev", "prod")
rate = env.value("rate", dev=0.5, prod=1.25)
lake = adf.DataLake("ls_lake", "account")
rows = adf.dataset(lake.parquet("raw", "rows"), name="ds_rows")

@adf.data_flow
def df_demo(f: adf.Flow) -> None:
    f.source("rows", rows).derive(rate=rate).named("rated").sink("out", rows)

factory = adf.Factory("adf-demo", df_demo, environments=env)
"""
    adf.build(write_files(tmp_path / "mine", {"factory.py": code}), out=tmp_path, targets=["arm"])
    assert b'dev="0.5", prod="1.25")' in adf.to_python(tmp_path / "arm").files["settings.py"]


def test_the_manual_shows_what_import_prints_and_writes(tmp_path, monkeypatch):
    page = (ROOT / "docs/import.md").read_text(encoding="utf-8")
    pipeline, console, code, *_ = re.findall(r"^```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    write_files(tmp_path / "studio", {"pipeline/pl_ping.json": pipeline})
    monkeypatch.chdir(tmp_path)
    command, _, output = console.partition("\n")
    assert run_cli(*command.split()[2:]).stdout == output
    assert (tmp_path / "factory/pipelines.py").read_text(encoding="utf-8") == code


def test_a_text_that_one_environment_lacks_is_imported_from_a_template(tmp_path):
    env = adf.Environments("dev", "prod")
    is_quiet = env.value("is_quiet", True, prod=False)
    pipeline = adf.pipeline(name="pl")(lambda p: p.wait("Pause", 1, inactive=is_quiet))
    adf.build(adf.Factory("adf-test", pipeline, environments=env), out=tmp_path / "build")
    adf.to_python(tmp_path / "build", tmp_path / "project")
    runs = (adf.simulate(tmp_path / "project", "pl", env=name) for name in ("dev", "prod"))
    assert [run["Pause"].status for run in runs] == ["Inactive", "Succeeded"]
