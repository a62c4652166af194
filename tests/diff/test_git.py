import subprocess

import pytest

from support.projects import read_files, run_cli, write_files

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
