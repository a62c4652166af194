"""What a build does to its output folder."""

import errno
import itertools
import json
import os
import random
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import adfgen as adf
from adfgen.api.writing import Coverage, transaction, write_output
from adfgen.api.writing.manifest import SIDE_FILES, STARTER, Owner
from adfgen.api.writing.new_files import write_new_files
from support import projects
from support.projects import write_files

MANIFEST = ".adfgen-manifest.json"
EVERYTHING = Coverage({"json"}, None)


def read_files(folder):
    files = projects.read_files(folder)
    return {path: files[path] for path in files if not path.endswith(".adfgen-lock")}


def factory(*names, environments=("dev", "prod")):
    vaults = [adf.KeyVault(name, "https://kv.invalid/") for name in names]
    return adf.Factory("sales", vaults, environments=adf.Environments(*environments))


def build(out, *names, environments=("dev", "prod"), **options):
    return adf.build(factory(*names, environments=environments), out=out, check=False, **options)


def test_a_second_build_writes_nothing(tmp_path):
    build(tmp_path, "a")
    assert build(tmp_path, "a").changes == ([], [])


def test_a_rebuild_equals_a_fresh_build(tmp_path):
    build(tmp_path / "again", "a", "b", environments=("dev", "test"))
    build(tmp_path / "again", "b", "c")
    build(tmp_path / "fresh", "b", "c")
    assert read_files(tmp_path / "again") == read_files(tmp_path / "fresh")
    assert not (tmp_path / "again/json/test").exists()


def test_only_the_chosen_targets_and_environments_lose_files(tmp_path):
    build(tmp_path, "a", "b")
    before = read_files(tmp_path)
    build(tmp_path, "b", targets=["json"], env="dev")
    assert before.keys() - read_files(tmp_path).keys() == {"json/dev/linkedService/a.json"}
    assert build(tmp_path, "b").changes.removed == ["json/prod/linkedService/a.json"]


def test_other_files_are_never_touched(tmp_path):
    theirs = {"terraform/terraform.tfstate": b"state", "json/dev/linkedService/notes.txt": b"notes"}
    write_files(tmp_path, theirs)
    build(tmp_path, "a")
    build(tmp_path)
    assert theirs.items() <= read_files(tmp_path).items()


@pytest.mark.parametrize(
    "path", ["terraform/variables.tf", "terraform", "arm/PrePostDeployment.dev.json/x"]
)
def test_a_foreign_file_in_the_way_stops_the_build(tmp_path, path):
    before = read_files(write_files(tmp_path, {path: b"mine"}))
    with pytest.raises(adf.AdfgenError, match="foreign-file"):
        build(tmp_path, "a")
    assert read_files(tmp_path) == before


def test_a_link_cannot_lead_the_build_outside(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "out").mkdir()
    (tmp_path / "out/json").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(adf.AdfgenError, match="foreign-file"):
        build(tmp_path / "out", "a")
    assert not read_files(tmp_path / "elsewhere")


def test_no_name_steers_a_path(tmp_path):
    names = [
        "../../../x",
        "/etc/x",
        "a\\..\\b",
        "C:x",
        "..",
        "CON",
        "nul.txt",
        "a.",
        "é" * 300,
        "%2E.",
    ]
    build(tmp_path / "out", *names, targets=["json"], env="dev")
    files = read_files(tmp_path)
    folder = {path: files[path] for path in files if path.startswith("out/json/dev/linkedService/")}
    assert len(files) == len(folder) + 2
    assert sorted(json.loads(content)["name"] for content in folder.values()) == sorted(names)
    for name in (path.split("/", 4)[4] for path in folder):
        assert not set(name) & set('/\\:*?"<>|')
        assert name.partition(".")[0].upper() not in ("", "CON", "NUL")
        assert len(name.encode()) <= 255


@pytest.mark.parametrize("path", ["../victim", "json/../../victim", "/victim", ".git/config", 5])
def test_a_tampered_manifest_deletes_nothing(tmp_path, path):
    group = {"target": "json", "environment": None, "files": [path]}
    files = {
        "victim": "1",
        "out/.git/config": "2",
        f"out/{MANIFEST}": {"version": 1, "groups": [group]},
    }
    before = read_files(write_files(tmp_path, files))
    with pytest.raises(adf.AdfgenError, match="damaged-manifest"):
        build(tmp_path / "out", "a")
    assert read_files(tmp_path) == before


def test_the_manifest_format_is_version_1(tmp_path):
    """Folders that earlier releases wrote hold this, so it must stay readable."""
    group = {"target": "json", "environment": "dev", "files": ["json/dev/old.json"]}
    write_files(tmp_path, {MANIFEST: {"version": 1, "groups": [group]}, "json/dev/old.json": "{}"})
    write_output(tmp_path, {"json/dev/new.json": (Owner("json", "dev"), b"{}")}, EVERYTHING)
    files = read_files(tmp_path)
    assert list(files) == [MANIFEST, "json/dev/new.json"]
    assert json.loads(files[MANIFEST])["groups"] == [group | {"files": ["json/dev/new.json"]}]


def test_builds_into_one_folder_take_turns(tmp_path):
    sets = [[f"v{number}_{n}" for n in range(40)] for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda names: build(tmp_path, *names, targets=["json"]), sets))
    files = read_files(tmp_path)
    del files[MANIFEST]
    assert files in [result.files for result in results]


def test_a_link_in_place_of_the_lock_is_refused(tmp_path):
    write_files(tmp_path, {"notes.txt": "mine", "out/readme.txt": ""})
    (tmp_path / "out/.adfgen-lock").symlink_to(tmp_path / "notes.txt")
    with pytest.raises(adf.AdfgenError, match="foreign-file"):
        build(tmp_path / "out", "a")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_another_factory_is_refused_unless_it_is_to_replace_the_first(tmp_path):
    other = adf.Factory("finance", adf.KeyVault("b", "https://kv.invalid/"))
    build(tmp_path / "out", "a")
    before = read_files(tmp_path / "out")
    with pytest.raises(adf.AdfgenError, match=r'(?s)foreign-output.*"sales".*--replace'):
        adf.build(other, out=tmp_path / "out")
    assert read_files(tmp_path / "out") == before
    adf.build(other, out=tmp_path / "out", targets=["json"], replace=True)
    adf.build(other, out=tmp_path / "fresh", targets=["json"])
    assert read_files(tmp_path / "out") == read_files(tmp_path / "fresh")


def test_factories_without_a_name_are_told_apart_by_their_pipelines(tmp_path):
    def build_folder(name, *pipelines):
        files = {f"pipeline/{pipeline}.json": {"activities": []} for pipeline in pipelines}
        adf.build(write_files(tmp_path / name, files), out=tmp_path / "out", check=False)

    build_folder("first", "a", "b")
    build_folder("moved_and_edited", "b", "c")
    with pytest.raises(adf.AdfgenError, match="foreign-output"):
        build_folder("second", "x")


def test_a_starter_is_written_once_and_then_is_the_users(tmp_path):
    path = "notebooks/merge.py"
    scope = Coverage({SIDE_FILES}, None)
    write_output(tmp_path, {path: (STARTER, b"start")}, scope)
    assert (tmp_path / path).read_bytes() == b"start"
    (tmp_path / path).write_bytes(b"edited")
    write_output(tmp_path, {path: (STARTER, b"another start")}, scope)
    write_output(tmp_path, {}, scope)
    assert (tmp_path / path).read_bytes() == b"edited"


@pytest.mark.parametrize("files", [{}, {"notebooks/merge.py": (STARTER, b"start")}])
def test_a_starter_that_the_first_release_listed_is_kept(tmp_path, files):
    group = {"target": "side-files", "environment": None, "files": ["notebooks/merge.py"]}
    write_files(tmp_path, {MANIFEST: {"version": 1, "groups": [group]}, "notebooks/merge.py": "x"})
    write_output(tmp_path, files, Coverage({SIDE_FILES}, None))
    assert (tmp_path / "notebooks/merge.py").read_text() == "x"
    assert json.loads((tmp_path / MANIFEST).read_bytes())["groups"] == []


def test_a_newer_manifest_is_refused(tmp_path):
    write_files(tmp_path, {MANIFEST: {"version": 2}})
    with pytest.raises(adf.AdfgenError, match="newer-output"):
        build(tmp_path, "a")


def interfere(monkeypatch, function, position, action):
    """Run `action` before one of the calls to a function of `os`."""
    real, calls = getattr(os, function), itertools.count()

    def replacement(*arguments, **options):
        if next(calls) == position:
            action()
        return real(*arguments, **options)

    monkeypatch.setattr(transaction.os, function, replacement)


def fill_the_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("function", ["makedirs", "replace"])
def test_a_failure_at_any_step_leaves_the_last_output_whole(tmp_path, monkeypatch, function):
    build(tmp_path, "a", "b")
    before = read_files(tmp_path)
    for position in itertools.count():
        with monkeypatch.context() as patch:
            interfere(patch, function, position, fill_the_disk)
            try:
                build(tmp_path, "b", "c", environments=("dev", "test"))
                break
            except adf.AdfgenError as error:
                message = str(error)
        assert "No space left" in message
        assert read_files(tmp_path) == before
    assert position > 5


def test_an_interrupt_during_the_renames_waits_for_them(tmp_path, monkeypatch):
    build(tmp_path / "out", "a")
    build(tmp_path / "expected", "b")
    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interfere(monkeypatch, "replace", 3, lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        build(tmp_path / "out", "b")
    assert read_files(tmp_path / "out") == read_files(tmp_path / "expected")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("position", [0, 1, 4, 8])
def test_the_next_build_repairs_one_that_was_killed(tmp_path, monkeypatch, position):
    build(tmp_path / "out", "a")
    if not (child := os.fork()):
        interfere(monkeypatch, "replace", position, lambda: os._exit(9))
        build(tmp_path / "out", "b")
        os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    build(tmp_path / "out", "c")
    build(tmp_path / "expected", "c")
    assert read_files(tmp_path / "out") == read_files(tmp_path / "expected")


def test_any_series_of_builds_leaves_exactly_the_last(tmp_path):
    rng = random.Random(2)
    paths = [f"json/{folder}{name}" for folder in ("", "a/", "a/b/", "c/") for name in "xyY"]
    for _ in range(60):
        files = {path: rng.choice([b"1", b"2"]) for path in rng.sample(paths, rng.randint(1, 6))}
        files = {path: files[path] for path in {path.lower(): path for path in files}.values()}
        write_output(tmp_path, {p: (Owner("json"), c) for p, c in files.items()}, EVERYTHING)
        assert {p: c for p, c in read_files(tmp_path).items() if p != MANIFEST} == files


def test_duplicate_names_stop_even_an_unchecked_build(tmp_path):
    with pytest.raises(adf.AdfgenError, match="duplicate-name"):
        build(tmp_path, "vault", "Vault")
    assert not read_files(tmp_path)


def test_a_new_project_that_fails_halfway_leaves_nothing(tmp_path):
    files = {"pipelines/load.py": b"", "sql": b"", "sql/load.sql": b""}
    with pytest.raises(adf.AdfgenError, match="unwritable-output"):
        write_new_files(tmp_path / "new/project", files)
    assert not any(tmp_path.iterdir())


def test_backups_that_cannot_be_deleted_stop_no_later_build(tmp_path, monkeypatch):
    """So it goes on Windows with a read-only file."""
    monkeypatch.setattr(transaction.shutil, "rmtree", lambda *_, **__: None)
    build(tmp_path, "a", "b", targets=["json"])
    changes = build(tmp_path, "b", targets=["json"], env="dev").changes
    assert changes.removed == ["json/dev/linkedService/a.json"]
