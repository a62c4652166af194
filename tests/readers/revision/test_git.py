"""A source as a git revision has it, for `diff --base`."""

import os
import re
import subprocess
import sys

import pytest

from support.projects import read_files, run_cli, write_files

pytestmark = pytest.mark.slow

FACTORY = """
    import adfgen as adf
    from shared import SECONDS

    @adf.pipeline
    def pl(p):
        p.wait("Wait", SECONDS)

    factory = adf.Factory("adf-test", pl)
"""


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder, files):
    write_files(folder, files)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Test")


@pytest.fixture
def repository(tmp_path):
    folder = tmp_path / "my répo"
    folder.mkdir()
    git(folder, "init")
    commit(folder, {".gitattributes": "* export-ignore"})
    commit(folder, {"adf/factory.py": FACTORY, "adf/shared.py": "SECONDS = 1"})
    return folder


def test_each_revision_has_its_own_modules_and_the_checkout_is_untouched(repository):
    write_files(repository, {"adf/shared.py": "SECONDS = 2"})
    before = read_files(repository)
    assert (
        "waitTimeInSeconds: 1 -> 2" in run_cli("diff", repository / "adf", "--base", "HEAD").stdout
    )
    assert read_files(repository) == before


def test_a_base_without_a_factory_makes_everything_new(repository):
    assert run_cli("diff", repository / "adf", "--base", "HEAD~1").stdout.startswith("1 added\n")


def test_a_branch_that_is_behind_its_base_is_told_so(repository):
    commit(repository, {"adf/shared.py": "SECONDS = 2"})
    assert "lacks" not in run_cli("diff", repository / "adf", "--base", "HEAD~1").stdout
    git(repository, "tag", "ahead")
    git(repository, "checkout", "HEAD~1")
    shown = run_cli("diff", repository / "adf", "--base", "ahead").stdout
    assert "the work tree lacks 1 commit of ahead, whose changes show here as undone" in shown


def test_a_factory_of_another_name_gets_everything_and_runs_its_past(repository):
    source = """
        from datetime import date, timedelta
        import adfgen as adf

        pl = adf.pipeline(name="pl")(lambda p: p.wait("Wait", 1))
        days = adf.TumblingWindow("tr", pl, timedelta(days=1), start=date(2027, 1, 1), started=True)
        factory = adf.Factory("NAME", days)
    """
    commit(repository, {"adf/factory.py": source.replace("NAME", "adf-old")})
    write_files(repository, {"adf/factory.py": source.replace("NAME", "adf-new")})
    now = ("--now", "2027-01-11T00:00:00Z")
    shown = run_cli("diff", repository / "adf", "--base", "HEAD", *now).stdout
    assert 'trigger "tr" is new, and will run 10 past windows' in shown
    assert shown.endswith(
        "1. Write: pipeline/pl\n  2. Write triggers: trigger/tr\n  3. Start: trigger/tr\n"
    )


def test_a_studio_folder_and_a_broken_base(repository):
    commit(repository, {"studio/pipeline/a.json": "{"})
    commit(repository, {"studio/pipeline/a.json": {"properties": {}}})
    assert run_cli("diff", repository / "studio", "--base", "HEAD").stdout == "No changes\n"
    assert (
        "HEAD~1:studio/pipeline/a.json:1"
        in run_cli("diff", repository / "studio", "--base", "HEAD~1").stderr
    )


def test_a_missing_revision_and_a_shallow_clone_get_their_fix(repository, tmp_path):
    assert "git fetch origin" in run_cli("diff", repository / "adf", "--base=--all").stderr
    git(tmp_path, "clone", "--depth", "1", repository.as_uri(), "shallow")
    result = run_cli("diff", tmp_path / "shallow/adf", "--base", "HEAD~1")
    assert (result.exit_code, "fetch-depth: 0" in result.stderr) == (1, True)


def test_wrong_usage(repository):
    assert run_cli("diff", repository).exit_code == 2


QUERY = """
    import os, pathlib, sys
    import adfgen as adf
    {reading}

    sql = adf.AzureSql("ls_sql", "sql.example.com", "shop")
    pl = adf.pipeline(name="pl")(lambda p: p.script("Clean", sql, CLEAN))
    factory = adf.Factory("adf-test", pl)
"""
DROPPED = '"DELETE FROM t" -> "DROP TABLE t"'


def queries(text):
    return {"clean.sql": text, "src/queries/__init__.py": f"CLEAN = {text!r}"}


def preview(repository, monkeypatch, source="adf"):
    monkeypatch.chdir(repository)
    result = run_cli("diff", source, "--base", "HEAD")
    for name in [name for name in sys.modules if name.partition(".")[0] == "queries"]:
        del sys.modules[name]
    return result.stdout + result.stderr


@pytest.mark.parametrize(
    "reading",
    [
        'CLEAN = pathlib.Path("clean.sql").read_text()',
        'CLEAN = open(os.path.join(os.environ["WORKSPACE"], "clean.sql")).read()',
        'CLEAN = pathlib.Path(r"{root}", "clean.sql").read_text()',
        'sys.path.insert(0, "src"); from queries import CLEAN',
        'sys.path.insert(0, r"{root}/src"); from queries import CLEAN',
    ],
)
def test_the_old_side_reads_its_own_files(reading, repository, monkeypatch):
    monkeypatch.setenv("WORKSPACE", str(repository))
    factory = QUERY.format(reading=reading.format(root=repository))
    commit(repository, queries("DELETE FROM t") | {"adf/factory.py": factory})
    write_files(repository, queries("DROP TABLE t"))
    shown = preview(repository, monkeypatch)
    assert DROPPED in shown
    assert "Not compared" not in shown


OLD_FINDER = """
import contextlib, sys, types
sys.meta_path.append(types.SimpleNamespace(find_module=lambda *_: None))
with contextlib.suppress(ImportError):
    import an_optional_package
sys.meta_path.pop()
CLEAN = {!r}
"""


@pytest.mark.filterwarnings("ignore::ImportWarning")
def test_the_old_side_passes_over_a_finder_of_the_old_protocol(repository, monkeypatch):
    factory = QUERY.format(reading="from sql import CLEAN")
    old, new = map(OLD_FINDER.format, ("DELETE FROM t", "DROP TABLE t"))
    commit(repository, {"adf/factory.py": factory, "adf/sql.py": old})
    write_files(repository, {"adf/sql.py": new})
    assert DROPPED in preview(repository, monkeypatch)


FINDER = """
    import sys
    from importlib.util import spec_from_file_location

    class Finder:
        def find_spec(name, path=None, target=None):
            return spec_from_file_location(name, {file!r}) if name == "queries" else None

    sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("install", ["path", "finder", "copy"])
def test_a_package_of_the_repository_is_old_however_it_is_installed(install, repository):
    factory = QUERY.format(reading="from queries import CLEAN")
    commit(repository, queries("DELETE FROM t") | {"adf/factory.py": factory})
    write_files(repository, queries("DROP TABLE t"))
    site = repository / ".venv/site-packages"
    installed = {
        "path": {"sitecustomize.py": f"import sys; sys.path.append({str(repository / 'src')!r})"},
        "finder": {"sitecustomize.py": FINDER.format(file=f"{repository}/src/queries/__init__.py")},
        "copy": {
            "queries/__init__.py": 'CLEAN = "DROP TABLE t"',
            "queries-1.dist-info/direct_url.json": {"url": repository.as_uri()},
        },
    }
    write_files(site, installed[install])
    program = [sys.executable, "-c", "from adfgen.cli.app import main; main()"]
    result = subprocess.run(
        [*program, "diff", "adf", "--base", "HEAD"],
        cwd=repository,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    assert DROPPED in result.stdout


def test_a_listing_of_the_work_tree_is_named(repository, monkeypatch):
    reading = f'CLEAN = "SELECT " + str(len(os.listdir(r"{repository / "adf"}")))'
    commit(repository, {"adf/factory.py": QUERY.format(reading=reading)})
    assert 'the old side looked at "adf" in the work tree' in preview(repository, monkeypatch)


def test_the_projects_own_types_reach_the_comparison(repository, monkeypatch):
    reading = 'import enum; CLEAN = enum.StrEnum("Query", {{"A": "{}"}}).A'
    commit(repository, {"adf/factory.py": QUERY.format(reading=reading.format("DELETE FROM t"))})
    write_files(
        repository, {"adf/factory.py": QUERY.format(reading=reading.format("DROP TABLE t"))}
    )
    assert DROPPED in preview(repository, monkeypatch)


@pytest.mark.parametrize("source", ["adf", "library/adf"])
def test_a_submodule_is_at_its_old_commit(source, repository, tmp_path, monkeypatch):
    factory = QUERY.format(reading='CLEAN = pathlib.Path("library/clean.sql").read_text()')
    library = write_files(tmp_path / "library", {"adf/factory.py": factory})
    git(library, "init")
    commit(library, queries("DELETE FROM t"))
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", str(library))
    commit(repository, {"adf/factory.py": factory})
    commit(repository / "library", queries("DROP TABLE t"))
    assert DROPPED in preview(repository, monkeypatch, source)


@pytest.mark.parametrize("source", ["etl/main", "etl/main/factory.py"])
def test_a_moved_source_is_followed(source, repository, monkeypatch):
    (repository / "etl").mkdir()
    (repository / "adf").rename(repository / "etl/main")
    write_files(repository, {"etl/main/shared.py": "SECONDS = 2"})
    shown = preview(repository, monkeypatch, source)
    assert "waitTimeInSeconds: 1 -> 2" in shown
    assert 'at HEAD, the source was "adf"' in shown


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("requirements.txt", "other==3\nteam_tables[x]=={} \\\n  --hash=sha256:0  # why"),
        ("adf/pyproject.toml", '[project]\ndependencies = ["team-tables=={}"]'),
        ("uv.lock", '[[package]]\nname = "team-tables"\nversion = "{}"'),
    ],
)
def test_a_changed_pin_is_not_no_change(file, text, repository):
    commit(repository, {file: text.format("1.0")})
    write_files(repository, {file: text.format("2.0")})
    result = run_cli("diff", repository / "adf", "--base", "HEAD", "--exit-code")
    assert result.exit_code == 3
    assert result.stdout.startswith("Not everything could be compared")
    assert re.findall(r'"(.*)" changes from (\S+) to (\S+),', result.stdout) == [
        ("team-tables", "==1.0", "==2.0")
    ]


def test_an_error_of_the_old_side_names_the_revision(repository, monkeypatch):
    commit(repository, {"adf/shared.py": "SECONDS = 1 / 0"})
    write_files(repository, {"adf/shared.py": "SECONDS = 1"})
    assert "--> HEAD:adf/shared.py:1" in preview(repository, monkeypatch)


def test_a_base_with_a_python_data_flow(repository):
    source = """
        import adfgen as adf

        sql = adf.AzureSql("ls_sql", "sql.example.com", "shop")
        orders = adf.dataset(sql.table("dbo", "Orders"), name="ds_orders")

        @adf.data_flow
        def df(f):
            f.source("orders", orders).filter(adf.col.Total > LEAST).sink("out", orders)

        factory = adf.Factory("adf-test", df)
    """
    commit(repository, {"adf/factory.py": source.replace("LEAST", "100")})
    write_files(repository, {"adf/factory.py": source.replace("LEAST", "200")})
    assert "Total > 100" in run_cli("diff", repository / "adf", "--base", "HEAD").stdout


def test_a_file_at_an_absolute_path_has_its_old_size_and_existence(repository):
    file = repository / "seconds.txt"
    shared = f"""
        from pathlib import Path
        file = Path({str(file)!r})
        SECONDS = file.stat().st_size if file.exists() else 1
    """
    commit(repository, {"adf/shared.py": shared, "seconds.txt": "12345"})
    file.unlink()
    shown = run_cli("diff", repository / "adf", "--base", "HEAD").stdout
    assert "waitTimeInSeconds: 5 -> 1" in shown


@pytest.mark.parametrize("source", ["adf", "studio"])
def test_the_configuration_above_a_source_is_compared(repository, source):
    release = '[release]\nfactories.default = "azure://0/rg/%s"\n'
    old = release % "adf-a" + 'external = ["pipeline/theirs_*"]'
    commit(repository, {"adfgen.toml": old, "studio/pipeline/pl.json": {"properties": {}}})
    write_files(repository, {"adfgen.toml": f"# A comment\n{old}"})
    assert run_cli("diff", repository / source, "--base", "HEAD").stdout == "No changes\n"
    write_files(repository, {"adfgen.toml": release % "adf-b"})
    shown = run_cli("diff", repository / source, "--base", "HEAD").stdout
    assert "releases of default go to azure://0/rg/adf-b" in shown
    assert '"pipeline/theirs_*" is no longer external' in shown
