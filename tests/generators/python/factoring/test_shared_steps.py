"""Steps and values that pipelines repeat are said once."""

import random
import re

import pytest

from adfgen.generators.python.factoring.labels import constant_names
from adfgen.generators.python.factoring.outlines import Occurrence
from adfgen.generators.python.syntax import tree
from adfgen.generators.python.syntax.building import assign
from support.importing import call_of, imported, web_step

pytestmark = pytest.mark.usefixtures("first_attempt_suffices")


def logging_pipelines(events):
    """No two have the same structure."""
    return {
        f"job_{n}": {
            "parameters": {f"run{n % 2}": {"type": "string"}},
            "activities": [
                web_step(
                    f"Log {n}",
                    f'''{{"run": "@{{pipeline().parameters.run{n % 2}}}", "event": "{event}"}}''',
                    policy={"retry": 3, "secureInput": True},
                    description="Tell the monitor how far the job has come.",
                ),
                *(
                    {
                        "name": f"Wait {k}",
                        "type": "Wait",
                        "typeProperties": {"waitTimeInSeconds": 1},
                    }
                    for k in range(n)
                ),
            ],
        }
        for n, event in enumerate(events)
    }


def test_a_step_that_pipelines_repeat_becomes_a_function(tmp_path):
    _, files = imported(tmp_path, logging_pipelines(f"Stage {n} done" for n in range(6)))
    code = files["pipelines.py"]
    assert "def add_log(p: adf.Pipeline, name: str, body: Value[str], event: str)" in code
    assert 'add_log(p, "Log 5", run1, "5")' in code
    assert code.count("p.web(") == 1


def test_the_call_of_a_shared_step_says_what_it_waits_for(tmp_path):
    pipelines = logging_pipelines(["Failed"] * 7)
    for pipeline in [*pipelines.values()][1:]:
        edge = {"activity": "Wait 0", "dependencyConditions": ["Failed"]}
        pipeline["activities"][0]["dependsOn"] = [edge]
    _, files = imported(tmp_path, pipelines)
    assert 'add_log(p, "Log 6", run0, after=wait_0.failed)' in files["pipelines.py"]


@pytest.mark.parametrize("seed", range(3))
def test_any_text_comes_through_a_shared_step(seed, tmp_path):
    chance = random.Random(seed)
    marks = chance.sample(["\\", "\n", "\t", "\x1f", "{", "}", "'", '"', "\u2028", "#", "%"], 11)
    words = ["n", "x41", "é", "a b", "1.5", "None", "p", "name"]
    frames = ["".join(marks[:6]) + "W" + "".join(marks[6:]), marks[0] + "W" + marks[1] + "W"]
    events = [frame.replace("W", word) for frame in frames for word in words]
    _, files = imported(tmp_path, logging_pipelines(events))
    assert any("def add_log" in text for text in files.values())


def test_shared_members_and_retries_are_said_once(tmp_path):
    run = {"value": "@pipeline().RunId", "type": "Guid"}
    usual, one = {"Run": run, "Stage": run}, {"value": 1, "type": "Int64"}
    given = [usual, {"A": one} | usual, usual | {"Y": one}, {"B": one} | usual | {"Z": one}]
    policy = {"retry": 3, "retryIntervalInSeconds": 45}
    steps = [call_of(f"Log {n}", arguments, policy=policy) for n, arguments in enumerate(given)]
    _, files = imported(tmp_path, {"job": {"activities": steps}})
    code = files["pipelines.py"]
    assert '{"B": 1, **arguments, "Z": 1}' in code
    assert (code.count('"Stage"'), code.count("**stored_procedure_options")) == (1, 4)


@pytest.mark.parametrize(
    ("owners", "name"),
    [(["tr_orders", "tr_staff"], "SHARED_PATH"), (["tr_raw_orders", "tr_raw_staff"], "RAW_PATH")],
)
def test_a_constant_is_named_after_what_all_its_users_share(owners, name):
    value = tree.Text("raw/in")
    argument = tree.Keyword("path", value)
    uses = [Occurrence(value, (argument, assign(tree.Global(o), argument))) for o in owners]
    uses[1] = uses[1]._replace(parents=(argument,))
    assert constant_names(owners, uses)[0] == name


def test_values_in_the_same_place_are_named_after_the_keys_that_they_read(tmp_path):
    def count(key):
        rows = f"activity('Start').output.{key}.{'nested.' * 9}rows"
        return f"if(greater({rows}, 0), string({rows}), 'none')"

    keys = ("orders", "items", "stores", "prices", "staff", "taxes")
    body = f"@concat({', '.join(count(key) for key in keys * 3)})"
    edge = {"activity": "Start", "dependencyConditions": ["Succeeded"]}
    steps = [web_step("Start", "go"), web_step("Log", body, dependsOn=[edge])]
    _, files = imported(tmp_path, {"job": {"activities": steps}})
    names = re.findall(r"(\w+) = fn\.if_", files["pipelines.py"])
    assert len(names) == len(keys)
    assert [name for name in names if name[-1].isdigit()] == []
    assert "staff_body" in names


def test_a_variable_named_like_an_import_gets_no_number(tmp_path):
    declared = {"date": {"type": "String"}}
    step = web_step("Log", "@concat(pipeline().parameters.date, variables('date'))")
    pipeline = {"parameters": declared, "variables": declared, "activities": [step]}
    _, files = imported(tmp_path, {"job": pipeline})
    assert "fn.concat(date_, date_variable)" in files["pipelines.py"]
