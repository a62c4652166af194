"""Cost in `cost`, `diff`, `check` and `docs`."""

import json

import pytest

import adfgen as adf
from support.projects import run_cli, write_files

FACTORY = """
    from datetime import date, timedelta
    import adfgen as adf

    env = adf.Environments("dev", "prod")
    lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net")
    files = adf.dataset(lake.parquet("raw"), name="ds_files")

    @adf.pipeline
    def pl(p):
        p.copy("Land", files, to=files)

    often = adf.Every("tr", pl, timedelta(hours=24), start=date(2027, 1, 1), started=["prod"])
    factory = adf.Factory("adf", often, environments=env)
"""
USAGE = '# Measured in March.\n["pl/Land"]\nminutes = 60\n'


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "old", {"factory.py": FACTORY, "adfgen-usage.toml": USAGE})


def test_the_dearest_environment_is_shown(project):
    lines = run_cli("cost", project).stdout.splitlines()
    assert lines[:2] == ["Cost in prod: $30.06 a month, for 60 activity runs", "Elsewhere: dev $0"]
    found = json.loads(run_cli("cost", project, "--env", "prod", "--format", "json").stdout)
    assert (found["monthly"], found["activity_runs"]) == (30.06, 60)
    assert (
        found["pipelines"][0].items()
        >= {"name": "pl", "monthly": 30.06, "activity_runs": 60}.items()
    )
    assert "| pl | &#36;30.06 | 30 | 60 |" in adf.document(project)["cost.md"]


def test_a_preview_has_one_line_and_its_cause(project, tmp_path):
    def preview(old, new):
        files = {"factory.py": FACTORY.replace(old, new), "adfgen-usage.toml": USAGE}
        return run_cli("diff", project, write_files(tmp_path / "new", files)).stdout

    shown = preview("hours=24", "hours=8")
    assert shown.splitlines()[1] == (
        'Cost in prod: $30.06 -> $90.18 a month (+$60.12): trigger "tr" fires 90 times, not 30'
    )
    assert "! the cost rises by $60.12 a month [only prod]" in shown
    shown = preview("to=files", "to=files, data_integration_units=8")
    assert '(+$30): mostly "pl/Land" (+$30)' in shown
    assert "Risks" not in shown
    assert "Cost" not in preview("to=files", "to=files, retries=2")


@pytest.mark.parametrize(
    ("budget", "codes"),
    [
        ("31", []),
        ("30", ["over-budget"]),
        ("{ dev = 1 }", []),
        ("{ prd = 1 }", ["unknown-environment"]),
    ],
)
def test_a_budget(project, budget, codes):
    write_files(project, {"adfgen.toml": f"[cost]\nbudget = {budget}"})
    assert [d.code for d in adf.check(project) if d.is_error] == codes


def test_a_project_has_prices_of_its_own(project):
    write_files(project, {"adfgen.toml": "[cost.prices]\nazure.copy = 0.5"})
    assert adf.estimate(project).monthly == pytest.approx(60.06)


def test_a_usage_file_gains_what_is_assumed_and_loses_nothing(project):
    write_files(
        project,
        {"factory.py": FACTORY.replace("to=files)", 'to=files)\n        p.lookup("Löok", files)')},
    )
    for _ in range(2):
        assert run_cli("cost", project, "--write-usage").exit_code == 0
        text = (project / "adfgen-usage.toml").read_text(encoding="utf-8")
        assert text == f'{USAGE}\n["pl/Löok"]\n# minutes = 1\n'
    assert [assumed.name for assumed in adf.estimate(project).assumptions] == ["pl/Löok"]


def test_a_rename_that_leaves_its_usage_behind_is_no_silent_saving(project, tmp_path):
    files = {"factory.py": FACTORY.replace('"Land"', '"Load"'), "adfgen-usage.toml": USAGE}
    new = write_files(tmp_path / "new", files | {"adfgen.toml": "[cost]\nbudget = 5"})
    assert "! new warning[ignored-usage]" in run_cli("diff", project, new).stdout
    assert "ignored-usage" in [found.code for found in adf.check(new, unused=False)]


def test_a_cheap_trigger_is_not_blamed_for_a_dear_copy(project, tmp_path):
    ping = 'adf.pipeline(name="ping")(lambda p: p.wait("Wait", 1))'
    more = f'adf.Daily("tr_ping", {ping}, at="01:00", start=date(2027, 1, 1), started=True)'
    source = FACTORY.replace("to=files", "to=files, data_integration_units=8")
    files = {
        "factory.py": source.replace(" often,", f" often, {more},"),
        "adfgen-usage.toml": USAGE,
    }
    found = adf.compare(project, write_files(tmp_path / "new", files))
    assert found.costs[0].message.endswith('mostly "pl/Land" (+$30)')


def test_a_new_usage_file_owes_nothing_to_the_one_beside_the_source(project, tmp_path):
    other = tmp_path / "other.toml"
    with pytest.raises(adf.AdfgenError, match="no such usage file"):
        adf.estimate(project, usage=other)
    adf.write_usage(project, usage=other)
    assert '["pl/Land"]\n# minutes = 1\n' in other.read_text(encoding="utf-8")
