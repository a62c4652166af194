"""An odd resource keeps its meaning, and only its odd part becomes raw JSON."""

import copy
import json
import random

import pytest

import adfgen as adf
from adfgen.api.pull import resource_as_python
from adfgen.model.kinds import Kind
from support.flows import studio_folder
from support.importing import STORES, call_of, copy_of, errors_of, imported, web_step
from support.places import corpus_source, needs_shared
from support.projects import run_cli, write_files

pytestmark = pytest.mark.usefixtures("first_attempt_suffices")


def test_a_line_end_within_a_quoted_value_stays(tmp_path):
    query = "SELECT a,\r\n b,\r\n 'one\r\ntwo'\r\nFROM t"
    imported(tmp_path, {"pl": {"activities": [copy_of("T", query)]}})
    (pipeline,) = adf.load(tmp_path / "project").of_kind(Kind.PIPELINE)
    assert "'one\r\ntwo'" in pipeline.view.activities[0].type_properties.within("source").text(
        "sqlReaderQuery"
    )


def objects_in(node):
    if isinstance(node, dict):
        yield node
    for child in (
        node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
    ):
        yield from objects_in(child)


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_an_unknown_key_makes_only_itself_raw(seed, tmp_path):
    rng, source = random.Random(seed), corpus_source("procfwk")["source"]
    files = {
        file.relative_to(source).as_posix(): json.loads(file.read_bytes())
        for file in sorted(source.glob("*/*.json"))
        if file.parent.name != "factory"
    }
    for path, document in files.items():
        candidates = [
            o for o in objects_in(document["properties"]) if "type" in o or "activity" in o
        ]
        candidates = [o for o in candidates if o.get("type") != "Expression"]
        for node in rng.sample(candidates, min(3, len(candidates))) if "pipeline" in path else ():
            node["stray"] = 1
    result = adf.to_python(write_files(tmp_path, files))
    assert result.raw
    assert all(found.path for found in result.raw)
    python = b"".join(result.files.values())
    assert b"RawResource" not in python
    assert b"types.Activity(" not in python


def test_the_summary_names_what_stays_raw(tmp_path):
    step = copy.deepcopy(copy_of("T"))
    step["typeProperties"]["novelty"] = 1
    pipeline = {"activities": [step], "parameters": {"day": {"type": "string", "identity": "x"}}}
    studio = write_files(tmp_path / "studio", STORES | {"pipeline/pl.json": pipeline})
    lines = run_cli("import", studio, "--out", tmp_path / "project").stdout.splitlines()
    assert '  pipeline "pl": parameters.day.identity' in lines
    assert '  pipeline "pl", activity "Copy T": typeProperties.novelty' in lines


def test_a_setting_that_holds_expressions_makes_only_itself_raw(tmp_path):
    headers = {"Run": {"value": "@pipeline().RunId", "type": "Expression"}}
    call = {"url": "https://example.com", "method": "GET", "headers": headers}
    activity = {"name": "Call", "type": "WebActivity", "typeProperties": call}
    rule = {"properties": {"activities": [{"typeProperties": {"headers": "=::object"}}]}}
    studio = write_files(tmp_path / "studio", {"pipeline/pl.json": {"activities": [activity]}})
    (studio / "arm-template-parameters-definition.json").write_text(
        json.dumps({"Microsoft.DataFactory/factories/pipelines": rule}), encoding="utf-8"
    )
    result = adf.to_python(studio)
    assert b"p.web(" in result.files["pipelines.py"]
    assert len(result.raw) == 1


def test_a_wrong_type_of_format_settings_is_kept(tmp_path):
    step = copy_of("T")
    step["typeProperties"]["sink"]["formatSettings"]["type"] = "JsonWriteSettings"
    _, files = imported(tmp_path, {"pl": {"activities": [step]}})
    assert "JsonWriteSettings" in files["pipelines.py"]


def test_one_resource_alone(tmp_path):
    blueprint = adf.load(
        write_files(tmp_path, STORES | {"pipeline/pl.json": {"activities": [copy_of("T")]}})
    )
    code = resource_as_python(blueprint, blueprint.require(Kind.PIPELINE, "pl"))
    assert code.startswith('@adf.pipeline(name="pl")\ndef pl_main(p: adf.Pipeline) -> None:\n')
    assert 'to=ds_file(name="t.csv")' in code


def test_a_negated_equality_is_written_with_its_operator(tmp_path):
    step = web_step("Log", "@string(not(equals(pipeline().RunId, 'a')))")
    _, files = imported(tmp_path, {"job": {"activities": [step]}})
    assert 'fn.string(adf.system.run_id != "a")' in files["pipelines.py"]


def test_a_wrapper_in_another_case_is_imported_as_an_expression(tmp_path):
    body = {"at": {"Value": "@utcNow()", "Type": "Expression"}}
    imported(tmp_path, {"job": {"activities": [web_step("Log", body)]}})
    (activity,) = adf.load(tmp_path / "project").require(Kind.PIPELINE, "job").view.activities
    assert activity.node["typeProperties"]["body"] == {"at": "@utcNow()"}


def test_a_null_argument_without_a_type_stays_null(tmp_path):
    arguments = {"day": {"value": None}}
    imported(tmp_path, {"job": {"activities": [call_of("Call", arguments)]}})
    (activity,) = adf.load(tmp_path / "project").require(Kind.PIPELINE, "job").view.activities
    assert activity.node["typeProperties"]["storedProcedureParameters"] == arguments


@pytest.mark.parametrize(
    ("further", "written"), [({}, "months=1"), ({"newOption": 1}, "types.TumblingWindowTrigger(")]
)
def test_an_unread_argument_that_a_trigger_leaves_out_is_no_error(tmp_path, further, written):
    window = {
        "frequency": "Month",
        "interval": 1,
        "startTime": "2024-01-02T05:00:00Z",
        "maxConcurrency": 1,
        "retryPolicy": {"count": 2, "intervalInSeconds": 600},
    }
    reference = {"referenceName": "Load", "type": "PipelineReference"}
    wait = {"name": "Wait", "type": "Wait", "typeProperties": {"waitTimeInSeconds": 1}}
    files = {
        "pipeline/Load.json": {"parameters": {"day": {"type": "string"}}, "activities": [wait]},
        "trigger/monthly.json": {
            "type": "TumblingWindowTrigger",
            "pipeline": {"pipelineReference": reference},
            "typeProperties": window | further,
        },
    }
    result = adf.to_python(write_files(tmp_path / "studio", files), tmp_path / "project")
    assert written in result.files["triggers.py"].decode()
    assert errors_of(tmp_path / "project") == []


def test_one_flow_alone_shows_its_script(tmp_path):
    script = "source() ~> a\na brandNew(b: 1) ~> b\nb sink() ~> c"
    blueprint = adf.load(studio_folder(tmp_path, {"df": script}))
    assert "brandNew(b: 1)" in resource_as_python(
        blueprint, blueprint.require(Kind.DATA_FLOW, "df")
    )


def test_a_trigger_without_a_required_property_gives_its_helper_no_none(tmp_path):
    trigger = {"type": "CustomEventsTrigger", "typeProperties": {"events": ["landed"]}}
    code = adf.to_python(write_files(tmp_path, {"trigger/t.json": trigger})).files["triggers.py"]
    assert b'types.CustomEventsTrigger(events=["landed"], scope=cast(Any, None))' in code
