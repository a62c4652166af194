"""Made-up mocks let a pipeline run to its end without editing."""

import json
from collections import Counter
from datetime import timedelta

import pytest

import adfgen as adf
from adfgen import Value, fn
from adfgen.model.kinds import Kind
from support.factories import call, factory_of
from support.places import corpus_names, corpus_source, needs_shared
from support.projects import run_cli, write_files

tables = adf.any_table(adf.AzureSql("ls_sql", "example.database.windows.net", "shop"))


@pytest.fixture
def with_a_copy():
    erp, etl = (adf.AzureSql(f"ls_{n}", f"{n}.database.windows.net", n) for n in ("erp", "etl"))
    raw = adf.LakeSink(adf.DataLake("ls_lake", "https://shop.dfs.core.windows.net"), "raw")
    listed = [adf.Table("sales", "Orders", watermark="ModifiedAt")]
    copy = adf.metadata_copy("pl_land", listed, source=erp, sink=raw, control=etl)
    return adf.Factory("adf-shop", copy).to_blueprint()


def test_an_inner_pipeline_of_a_copy_runs_by_itself_on_made_up_mocks(with_a_copy, tmp_path):
    file = tmp_path / "mocks.json"
    assert "Bounds queries" in adf.write_mocks(with_a_copy, "pl_land_probe", file)
    assert adf.simulate(with_a_copy, "pl_land_probe", mocks=file).succeeded


@pytest.mark.parametrize("part", ["run", "page", "probe", "copy", "append"])
def test_copy_mocks_refuse_an_inner_pipeline_that_runs_by_itself(with_a_copy, tmp_path, part):
    name, file = f"pl_land_{part}", tmp_path / "mocks.json"
    adf.write_mocks(with_a_copy, name, file)
    arguments = json.loads(file.read_text())["$arguments"]
    with pytest.raises(adf.AdfgenError, match="only the loads that the copy's own pipeline has"):
        adf.simulate(with_a_copy, name, arguments=arguments, mocks=adf.copy_mocks(with_a_copy))


@pytest.fixture
def written(tmp_path):
    def write_and_run(function):
        factory, file = factory_of(function), tmp_path / "mocks.json"
        adf.write_mocks(factory, "pl", file)
        run = adf.simulate(factory, "pl", mocks=file)
        assert run.succeeded, run.error
        return json.loads(file.read_text("utf-8"))

    return write_and_run


def test_a_field_gets_the_type_that_its_use_asks_for(written):
    def body(p):
        row = p.lookup("Plan", tables(), first_row=True).first_row
        p.wait("Pause", row["seconds"])
        call(p, "Day", body=fn.add_days(row["since"], 1))
        call(p, "Part", body=fn.split(row["path"], "/")[2])
        call(p, "Option", body=fn.json(row["options"])["depth"] + 1)

    assert written(body) == {
        "Plan": {
            "rows": [
                {
                    "seconds": 1,
                    "since": "2027-01-01T00:00:00Z",
                    "path": "path/1/1",
                    "options": '{"depth":1}',
                }
            ]
        }
    }


def test_uses_are_followed_through_loops_variables_and_children(written):
    @adf.pipeline
    def pl_child(p, table: Value[dict]):
        answer = call(p, "Count", body=table["schema"])
        p.return_("Return", {"rows": answer.output["rows"]})

    def body(p):
        listed = p.variable("listed", list)
        p.set_variable("Keep", listed, p.lookup("List", tables()).rows)
        with p.for_each("Each", listed) as row:
            p.wait("Pause", p.execute("Load", pl_child(row)).returned["rows"])

    assert written(body) == {
        "List": {"rows": [{"schema": "schema"}]},
        "Count": {"output": {"rows": 1}},
    }


def test_a_loop_ends_and_a_fail_is_avoided(written):
    def body(p):
        state = p.variable("state", str)
        with p.until("Poll", state != "running", timeout=timedelta(minutes=1)):
            p.set_variable("Keep", state, call(p, "Ask").output["state"])
        with p.if_("Went wrong", state != "done"):
            p.fail("Stop", "it went wrong")

    assert written(body) == {"Ask": {"output": {"state": "done"}}}


def test_a_loop_ends_by_the_branch_that_sets_its_flag(written):
    def body(p):
        done = p.variable("done", bool)
        with p.until("Poll", done, timeout=timedelta(minutes=1)):
            left = call(p, "Ask").output["left"]
            with p.if_("Ready", left < 1):
                p.set_variable("Finish", done, True)

    assert written(body) == {"Ask": {"output": {"left": 0}}}


def test_arguments_are_made_up_where_no_default_serves(written):
    def body(p, day: Value[str], options: Value[str] = "{}", layer: Value[str] = "raw"):
        call(p, "Send", body=[fn.start_of_day(day), fn.json(options)["id"], layer])

    assert written(body) == {
        "$arguments": {"day": "2027-01-01T00:00:00Z", "options": '{"id":"id"}'}
    }


def two_reads(p):
    call(p, "Send", body=[call(p, "First").output["a"], call(p, "Second").output["b"]])


def test_every_missing_mock_is_reported_at_once():
    with pytest.raises(adf.AdfgenError) as caught:
        adf.simulate(factory_of(two_reads), "pl")
    assert caught.value.diagnostics[0].notes[-2:] == ('"First": {"a": "a"}', '"Second": {"b": "b"}')


def test_writing_again_keeps_what_was_edited(tmp_path):
    file = write_files(tmp_path, {"mocks.json": {"first": {"output": {"a": 7}}}}) / "mocks.json"
    assert adf.write_mocks(factory_of(two_reads), "pl", file) == ["Second"]
    assert adf.write_mocks(factory_of(two_reads), "pl", file) == []
    assert json.loads(file.read_text("utf-8"))["first"] == {"output": {"a": 7}}


def test_the_command_writes_the_file_and_runs_with_it(tmp_path):
    source = """
        import adfgen as adf

        @adf.pipeline
        def pl(p, host: adf.Value[str]):
            p.wait("Pause", p.web("Ask", f"https://{host}").output["seconds"])

        factory = adf.Factory("adf-test", pl)
    """
    folder, file = write_files(tmp_path, {"factory.py": source}), tmp_path / "mocks.json"
    assert "--write-mocks" in run_cli("run", "pl", folder).stderr
    assert run_cli("run", "pl", folder, "--write-mocks", file).exit_code == 0
    assert (
        "https://shop"
        in run_cli("run", "pl", folder, "--mocks", file, "--param", "HOST=shop").stdout
    )


@pytest.mark.slow
@needs_shared
def test_nine_in_ten_real_pipelines_run_to_their_end(tmp_path):
    outcomes = Counter()
    for name in corpus_names() + corpus_names(synapse=True):
        factory = adf.load(**corpus_source(name))
        faulty = {factory.find(d.kind, d.name) for d in adf.check(factory) if d.is_error}
        for number, pipeline in enumerate(factory.of_kind(Kind.PIPELINE)):
            if faulty.isdisjoint([pipeline, *factory.graph.all_dependencies([pipeline])]):
                file = tmp_path / f"{name}-{number}.json"
                adf.write_mocks(factory, pipeline.name, file)
                run = adf.simulate(factory, pipeline.name, mocks=file)
                codes = {step.error["errorCode"] for _, step in run.walk() if step.error}
                outcomes["ran"] += 1
                outcomes["to the end"] += codes.isdisjoint(("InvalidTemplate", "TimedOut"))
                outcomes["succeeded"] += run.succeeded
    print(outcomes)
    assert outcomes["ran"] > 500
    assert min(outcomes["to the end"], outcomes["succeeded"]) >= 0.9 * outcomes["ran"]
