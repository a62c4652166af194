"""Simulated runs: the order, statuses and outputs of activities."""

import json
from datetime import UTC, date, datetime, timedelta

import pytest

import adfgen as adf
from adfgen import Value
from adfgen.simulator import engine
from support.factories import call, simulate
from support.places import ROOT, SHARED, needs_shared
from support.projects import run_cli, write_files

NOW = datetime(2027, 3, 10, 7, 30, tzinfo=UTC)
sql = adf.AzureSql("ls_sql", "example.database.windows.net", "shop")
ds_table = adf.dataset(sql.table("dbo", "T"), name="ds_table")


def try_catch(p):
    call(p, "H", after=call(p, "A").failed)


def do_if_else(p):
    first = call(p, "A")
    call(p, "B")
    call(p, "H", after=first.failed)


def do_if_skip_else(p):
    do_if_else(p)
    call(p, "Dummy", after=p.step("B").skipped)


def one_handler_for_a_chain(p):
    call(p, "A")
    last = call(p, "B")
    call(p, "H", after=last.failed | last.skipped)


def one_handler_then_fail(p):
    one_handler_for_a_chain(p)
    p.fail("Stop", "A or B failed")


@pytest.mark.parametrize(
    ("pattern", "when_a_fails"),
    [
        (try_catch, "Succeeded"),
        (do_if_else, "Failed"),
        (do_if_skip_else, "Succeeded"),
        (one_handler_for_a_chain, "Succeeded"),
        (one_handler_then_fail, "Failed"),
    ],
)
def test_microsofts_table_of_outcomes(pattern, when_a_fails):
    good, bad = simulate(pattern), simulate(pattern, mocks={"A": adf.Failure()})
    assert (good.status, good["H"].status) == ("Succeeded", "Skipped")
    assert (bad.status, bad["H"].status) == (when_a_fails, "Succeeded")


def test_completed_is_not_skipped():
    def body(p):
        call(p, "A")
        call(p, "C", after=call(p, "B").completed)

    assert simulate(body, mocks={"B": adf.Failure()})["C"].status == "Succeeded"
    assert simulate(body, mocks={"A": adf.Failure()})["C"].status == "Skipped"


def test_retries_take_simulated_time():
    def body(p):
        call(p, "Flaky", retries=2, retry_interval=timedelta(minutes=5))

    failure = adf.Failure()
    run = simulate(body, now=NOW, mocks={"Flaky": adf.InTurn(failure, failure, {"ok": 1})})
    assert (run.status, run["Flaky"].attempts, run.end - NOW) == (
        "Succeeded",
        3,
        timedelta(minutes=10),
    )
    assert simulate(body, mocks={"Flaky": failure})["Flaky"].attempts == 3


def test_lookup_cuts_rows_silently_and_fails_on_size():
    def body(p):
        p.lookup("Read", ds_table)

    assert simulate(body, mocks={"Read": [{"n": 1}] * 6000})["Read"].output["count"] == 5000
    assert "4 MB" in simulate(body, mocks={"Read": [{"n": "x" * 1000}] * 5000}).error


def test_a_failing_iteration_fails_the_loop_but_not_the_other_iterations():
    def body(p):
        with p.for_each("Each", [1, 2, 3]) as item:
            p.web("Call", f"https://example.com/{item}")

    run = simulate(body, mocks={"Call": lambda i: adf.Failure() if i["url"][-1] == "2" else None})
    assert [call.status for call in run.all("Call")] == ["Succeeded", "Failed", "Succeeded"]
    assert run.status == "Failed"


def test_until_ends_at_its_timeout():
    def body(p):
        with p.until("Poll", False, timeout=timedelta(hours=1)):
            p.wait("Pause", timedelta(minutes=10))

    run = simulate(body)
    assert (len(run.all("Pause")), run["Poll"].error["errorCode"]) == (6, "TimedOut")


@pytest.mark.parametrize("seconds", [1, 10, 600])
def test_an_until_that_never_ends_is_given_up_long_before_its_timeout(monkeypatch, seconds):
    monkeypatch.setattr(engine, "_MAX_RUNS_IN_UNTIL", 12)

    def polling(timeout):
        def body(p):
            with p.until("Poll", False, timeout=timeout):
                p.wait("Pause", seconds)

        return simulate(body)

    with pytest.raises(adf.AdfgenError, match='the loop "Poll" has not ended after 6 passes'):
        polling(timedelta(days=7))
    run = polling(timedelta(seconds=6 * max(seconds, 5)))
    assert (len(run.all("Pause")), run["Poll"].error["errorCode"]) == (6, "TimedOut")


def test_an_until_that_polls_each_minute_reaches_a_timeout_of_a_week():
    def body(p):
        with p.until("Poll", False, timeout=timedelta(days=7)):
            p.wait("Pause", 60)

    run = simulate(body)
    assert (len(run.all("Pause")), run["Poll"].error["errorCode"]) == (7 * 24 * 60, "TimedOut")


def test_an_until_with_a_long_body_is_given_up_after_fewer_passes(monkeypatch):
    monkeypatch.setattr(engine, "_MAX_RUNS_IN_UNTIL", 30)

    def body(p):
        with p.until("Poll", False, timeout=timedelta(days=7)):
            for number in range(10):
                p.wait(f"Pause {number}", 10)

    with pytest.raises(adf.AdfgenError, match="has not ended after 3 passes"):
        simulate(body)


def test_inactive_activity_picks_its_branch_and_has_no_output():
    def body(p):
        off = call(p, "Off", inactive="Failed")
        p.web("Read", off.output["url"], after=off.failed)

    run = simulate(body)
    assert (run["Off"].status, run["Read"].status) == ("Inactive", "Failed")


def test_a_variable_keeps_its_type():
    def body(p, value: Value[dict]):
        p.set_variable("Set", p.variable("text", str), value["n"])

    assert simulate(body, arguments={"value": {"n": "1"}}).variables == {"text": "1"}
    assert "cannot take type integer" in simulate(body, arguments={"value": {"n": 1}}).error


def test_an_unmocked_output_shows_the_mock_to_write():
    def body(p):
        with p.for_each("Each", p.lookup("Read", ds_table).rows):
            call(p, "Call")

    with pytest.raises(adf.AdfgenError, match=r'"Read": \[\{\}\]'):
        simulate(body)
    with pytest.raises(adf.AdfgenError, match='did you mean "Read"'):
        simulate(body, mocks={"Raed": []})


def test_children_get_typed_arguments_and_return_values():
    mocks = {"Ask": adf.InTurn({"state": "busy", "rows": 0}, {"state": "done", "rows": 7})}
    regions = [{"name": "eu west"}, {"name": "us", "closed": True}]
    source = ROOT / "examples/control_flow.py"
    run = adf.simulate(source, "pl_all_regions", arguments={"regions": regions}, mocks=mocks)
    assert (run.status, run.variables["counts"]) == ("Succeeded", [7])
    assert run["Start"].input["url"].endswith("/eu%20west")
    assert json.loads(run["Start"].input["body"]) == {"region": "eu west", "limit": 500}
    assert [run[name].status for name in ("Alert", "Unlock")] == ["Skipped", "Succeeded"]


def test_a_chain_of_pipelines_may_be_long():
    child = adf.pipeline(name="pl_0")(lambda p: p.fail("Deepest", "found it"))
    for number in range(1, 2000):
        child = adf.pipeline(name=f"pl_{number}")((lambda c: lambda p: p.execute("Next", c))(child))
    run = adf.simulate(adf.Factory("adf-chain", child), child)
    assert len(run.all("Next")) == 1999
    assert run.error.endswith("found it")


@pytest.mark.parametrize(
    ("trigger", "event", "text"),
    [
        ("tr_daily", None, "2027-03-10T07:30:00.0000000Z"),
        ("tr_hourly", None, "2027-03-10T06:00:00.0000000Z to 2027-03-10T07:00:00.0000000Z"),
        ("tr_file", {"folderPath": "inbox/orders", "fileName": "a.csv"}, "inbox/orders/a.csv"),
        ("tr_closed", {"data": {"period": "2027-02"}}, "2027-02"),
    ],
)
def test_a_trigger_supplies_the_arguments(trigger, event, text):
    source = ROOT / "examples/triggers.py"
    run = adf.simulate(source, trigger=trigger, event=event, env="prod", now=NOW)
    assert run.parameters == {"text": text}


def test_a_tumbling_window_has_only_the_units_that_the_service_takes(tmp_path):
    def window_start(frequency):
        reference = {"referenceName": "pl", "type": "PipelineReference"}
        arguments = {"start": "@trigger().outputs.windowStartTime"}
        settings = {"frequency": frequency, "interval": 1, "startTime": "2027-01-01T00:00:00Z"}
        trigger = {
            "type": "TumblingWindowTrigger",
            "pipeline": {"pipelineReference": reference, "parameters": arguments},
            "typeProperties": settings,
        }
        files = {
            "pipeline/pl.json": {"properties": {"parameters": {"start": {"type": "string"}}}},
            "trigger/tr.json": {"properties": trigger},
        }
        run = adf.simulate(write_files(tmp_path / frequency, files), trigger="tr", now=NOW)
        return run.parameters["start"][:16]

    starts = [*map(window_start, ("Minute", "Hour", "Month"))]
    assert starts == ["2027-03-10T07:29", "2027-03-10T06:00", "2027-02-01T00:00"]
    for frequency in ("Day", "Week"):
        with pytest.raises(adf.AdfgenError, match="no valid start, frequency and interval"):
            window_start(frequency)


def test_inputs_resolve_through_datasets_and_linked_services():
    mocks = {
        "List files": {"childItems": [{"name": "a.csv"}]},
        "Load facts": {"rowsCopied": 2},
        "Newest": [{"day": date(2027, 1, 2)}],
    }
    source = ROOT / "examples/connectors.py"
    run = adf.simulate(source, "pl_load", arguments={"database": "acme"}, mocks=mocks)
    copy = run["Upsert prices"]
    assert copy.source["location"]["fileName"] == "a.csv"
    assert (copy.sink["table"], copy.sink["linkedServiceName"]["database"]) == ("Prices", "acme")
    assert run["Publish"].input["storedProcedureParameters"]["day"]["value"] == "2027-01-02"


@needs_shared
def test_command_prints_a_tree_or_json(tmp_path):
    rows = [{"schema_name": "dbo", "table_name": "Orders"}]
    mocks = {"GetTables": {"rows": rows}, "Transform": {"output": {"runOutput": 3}}}
    write_files(tmp_path, {"good.json": mocks, "bad.json": mocks | {"Copy": [{"error": "no"}]}})
    command = ["run", "pl_ingest", SHARED / "examples/reference.py", "--param", "layer=bronze"]
    tree = run_cli(*command, "--mocks", tmp_path / "good.json")
    assert "  Succeeded CopyTable (Copy)\n" in tree.stdout
    assert "to.location.fileName: dbo.Orders.parquet\n" in tree.stdout
    failed = run_cli(*command, "--mocks", tmp_path / "bad.json", "--format", "json")
    statuses = [activity["status"] for activity in json.loads(failed.stdout)["activities"]]
    assert (tree.exit_code, failed.exit_code) == (0, 1)
    assert statuses == ["Succeeded", "Failed", "Failed", "Skipped", "Skipped"]


def test_command_names_the_line_of_a_wrong_mock(tmp_path):
    write_files(tmp_path, {"mocks.json": {"Copy orders": {"rows": 3}}})
    result = run_cli(
        "run", "pl_orders", ROOT / "examples/hello.py", "--mocks", tmp_path / "mocks.json"
    )
    assert "Copy orders.rows must be of type array" in result.stderr
    assert "mocks.json:3" in result.stderr


@pytest.mark.parametrize("form", ["text", "json"])
def test_command_prints_no_secret(form, tmp_path):
    source = """
        import adfgen as adf

        @adf.pipeline
        def pl(p, key: adf.Value[adf.SecureString]):
            p.web("Call", f"https://example.com/{key}", headers={"x-api-key": "opensesame"})

        factory = adf.Factory("adf-test", pl)
    """
    folder = write_files(tmp_path, {"factory.py": source})
    printed = run_cli("run", "pl", folder, "--param", "key=hunter2", "--format", form).stdout
    assert "https://example.com/**********" in printed
    assert "hunter2" not in printed
    assert "opensesame" not in printed


def test_the_mock_to_write_has_the_columns_that_are_read():
    tables = adf.any_table(adf.AzureSql("ls_sql", "server", "db"))

    def body(p):
        p.wait("Pause", p.lookup("Plan", tables(), first_row=True).first_row["pages"])

    with pytest.raises(adf.AdfgenError, match=r'{"pages": 1}'):
        simulate(body)
