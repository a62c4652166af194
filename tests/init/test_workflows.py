"""The workflows' shell steps, run against a stand-in for each outside program."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import adfgen as adf
from support.places import ROOT, skip_unless
from support.workflows import shell_steps

pytestmark = [
    skip_unless(shutil.which("jq") and shutil.which("bash"), "bash and jq"),
    pytest.mark.slow,
]

VARIABLES = dict.fromkeys(
    "RESOURCE_GROUP SQL_SERVER SQL_DATABASE STATE_ACCOUNT GITHUB_REPOSITORY NUMBER TOKEN "
    "SYSTEM_COLLECTIONURI SYSTEM_TEAMPROJECTID BUILD_REPOSITORY_ID "
    "SYSTEM_PULLREQUEST_PULLREQUESTID".split(),
    "x",
)


class Runner:
    def __init__(self, folder, ci="github", target="arm", template="metadata-copy"):
        self.project, self.tools = folder / "project", folder / "tools"
        adf.init(self.project, template=template, name="adf", ci=ci, target=target)
        self.tools.mkdir()
        for program in ("az", "gh", "curl", "sqlcmd", "terraform"):
            (self.tools / program).write_text(
                f"#!{sys.executable} -S\n" + (ROOT / "tests/support/stand_in.py").read_text()
            )
            (self.tools / program).chmod(0o755)
        self.state = {"calls": [], "comments": [], "factory": {}}

    def run(self, workflow, name, **variables):
        """The last step of that name, which in a release is production's."""
        steps = shell_steps(next(self.project.rglob(f"{workflow}.yml")))
        script = [step.script for step in steps if step.name == name][-1]
        file = self.tools / "state.json"
        file.write_text(json.dumps(self.state))
        path = os.pathsep.join(
            [str(self.tools), str(Path(sys.executable).parent), os.environ["PATH"]]
        )
        own = {
            "PATH": path,
            "STAND_IN": str(file),
            "GITHUB_STEP_SUMMARY": str(self.tools / "summary"),
        }
        command = ["bash", "-e", "-c", script]
        result = subprocess.run(
            command,
            cwd=self.project,
            env=os.environ | VARIABLES | own | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        self.state = json.loads(file.read_text())
        return result

    def release(self, **variables):
        assert self.run("release", "Build").returncode == 0
        return self.run("release", "Release", **variables)

    def edit(self, old, new):
        file = self.project / "factory.py"
        file.write_text(file.read_text().replace(old, new))

    def commit(self):
        identity = "git -c user.name=test -c user.email=test@example.invalid"
        script = f"git init -q && git add . && {identity} commit -q --allow-empty -m Test"
        subprocess.run(["bash", "-c", script], cwd=self.project, check=True)

    @property
    def triggers(self):
        return {name: p.get("runtimeState") for name, p in self.state["factory"]["trigger"].items()}


def started(kind="ScheduleTrigger"):
    return {"type": kind, "runtimeState": "Started"}


@pytest.mark.parametrize("ci", ["github", "azure"])
def test_one_comment_is_posted_updated_and_removed(ci, tmp_path):
    runner = Runner(tmp_path, ci)
    runner.commit()
    assert runner.run("pull-request", "Check").returncode == 0
    for old, new, shown in [
        ("02:00", "03:00", "2 -> 3"),
        ("03:00", "04:00", "3 -> 4"),
        ("", "", None),
    ]:
        runner.edit(old, new)
        runner.commit()
        for step in ("Preview", "Post or update the comment"):
            result = runner.run("pull-request", step)
            assert result.returncode == 0, result.stderr
        assert [shown in comment for comment in runner.state["comments"]] == [True] * bool(shown)


@pytest.mark.parametrize("ci", ["github", "azure"])
def test_the_job_that_runs_the_branch_has_no_credentials_and_no_branch_text(ci, tmp_path):
    file = next(Runner(tmp_path, ci).project.rglob("pull-request.yml"))
    check = file.read_text().partition("# This may write")[0]
    assert not any(
        word in check
        for word in ("secrets.", "id-token", "AccessToken", "azureSubscription", "write")
    )
    assert not any("${{" in step.script for step in shell_steps(file))


@pytest.mark.parametrize("ci", ["github", "azure"])
def test_a_release_runs_the_sql_stops_deploys_and_starts(ci, tmp_path):
    runner = Runner(tmp_path, ci)
    runner.state["factory"] = {
        "trigger": {"tr_nightly": started("BlobEventsTrigger"), "theirs": started()},
        "pipeline": {"old": {}},
    }
    result = runner.release()
    assert result.returncode == 0, result.stderr
    verbs = [call[0] if call[0] == "sqlcmd" else call[3] for call in runner.state["calls"]]
    assert [verb for verb in verbs if verb != "list"] == [
        "sqlcmd",
        "unsubscribe-from-event",
        "stop",
        "create",
        "start",
    ]
    assert runner.triggers == {"tr_nightly": "Started", "theirs": "Started"}
    assert runner.state["values"]["factoryName"] == {"value": "adf-prod"}
    assert "old" in runner.state["factory"]["pipeline"]


@pytest.mark.parametrize("target", ["arm", "terraform"])
def test_triggers_restart_after_a_failed_deployment(target, tmp_path):
    runner = Runner(tmp_path, target=target)
    runner.state |= {"fails": True, "factory": {"trigger": {"tr_nightly": started()}}}
    assert runner.release().returncode == 1
    assert ["trigger", "stop"] in [call[2:4] for call in runner.state["calls"]]
    assert runner.triggers == {"tr_nightly": "Started"}


def test_deleting_is_a_choice_and_takes_callers_first(tmp_path):
    runner = Runner(tmp_path, template="minimal")
    runner.state["factory"] = {
        "trigger": {"old": started()},
        "pipeline": {"child": {}, "parent": {"calls": "child"}},
    }
    assert runner.release(DELETE_REMOVED="True").returncode == 0
    assert (list(runner.triggers), list(runner.state["factory"]["pipeline"])) == (
        ["tr_nightly"],
        ["pl_copy"],
    )


def test_terraform_deletes_only_by_choice(tmp_path):
    runner = Runner(tmp_path, target="terraform")
    runner.state["plan"] = [
        {
            "address": "azapi_resource.old",
            "type": "azapi_resource",
            "change": {"actions": ["delete"]},
        }
    ]
    assert "azapi_resource.old" in runner.release().stderr
    assert not any("apply" in call for call in runner.state["calls"])
    assert runner.release(DELETE_REMOVED="true").returncode == 0
    assert runner.state["variables"]["TF_VAR_factory_id"].endswith("/factories/adf-prod")


def test_a_split_template_deploys_part_by_part(tmp_path):
    runner = Runner(tmp_path, template="minimal")
    many = '[adf.pipeline(name=f"pl_{n}")(lambda p: p.wait("Wait", 1)) for n in range(810)]'
    runner.edit("nightly, environments", f"nightly, {many}, environments")
    assert runner.release().returncode == 0
    parts = [call[call.index("--name") + 1] for call in runner.state["calls"] if "create" in call]
    assert parts == [f"adf-prod-ArmTemplate_{number}" for number in range(41)]


@pytest.mark.parametrize("target", ["arm", "terraform"])
def test_a_secret_comes_from_a_variable_and_reaches_no_command_line(target, tmp_path):
    runner = Runner(tmp_path, target=target)
    runner.edit('"erp")\nlake', '"erp", user="u", password=env.secret("erp password"))\nlake')
    assert "ADF_ERP_PASSWORD" in runner.release().stderr
    assert runner.state["calls"] == []
    assert runner.release(ADF_ERP_PASSWORD="hunter2").returncode == 0
    assert "hunter2" in json.dumps(runner.state.get("values") or runner.state["variables"])
    assert "hunter2" not in json.dumps(runner.state["calls"])
