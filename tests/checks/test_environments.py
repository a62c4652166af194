"""Checking all environments at once finds what checking each by itself finds."""

import random
from dataclasses import replace

import pytest

import adfgen as adf
from adfgen.checks.rules import RULES
from adfgen.checks.text_settings import has_only_text_settings
from adfgen.model.kinds import Kind
from support.factories import factory_of

ENVIRONMENTS = ("dev", "test", "prod")


def random_factory(rng):
    env = adf.Environments(*ENVIRONMENTS)

    def setting(name, right, wrong):
        values = {each: wrong if rng.random() < 0.12 else right for each in ENVIRONMENTS}
        return env.value(name, **values)

    spark = adf.Databricks("ls_spark", "https://example.com", workspace_id="/s/1", cluster="1")
    sql = adf.AzureSql("ls_sql", setting("host", "a.example.com", "b.example.com"), "shop")
    tables = adf.any_table(sql)
    if rng.random() < 0.15:
        tables.only_in("dev", "test")
    path, method = setting("path", "/Shared/a", "Shared/a"), setting("method", "POST", "GET")
    first, hidden = setting("first", True, False), setting("hidden", False, True)

    def numbered(number):
        @adf.pipeline(name=f"pl_{number}")
        def body(p):
            p.notebook(f"Clean {number}", spark, path)
            raw = {"typeProperties": {"firstRowOnly": first}, "policy": {"secureOutput": hidden}}
            read = p.lookup("Read", tables("dbo", "t"), raw=raw if rng.random() < 0.5 else None)
            row = read.output["firstRow" if rng.random() < 0.5 else "count"]
            sent = {"typeProperties": {"method": method}}
            p.web("Send", "https://example.com", body=row if number else "text", raw=sent)

        return body

    return adf.load(adf.Factory("adf-test", *map(numbered, range(3)), environments=env))


def assert_same_together_and_apart(blueprint):
    together = {
        (replace(found, environments=()), environment)
        for found in adf.check(blueprint, unused=False)
        for environment in found.environments or ENVIRONMENTS
    }
    apart = {
        (found, environment)
        for environment in ENVIRONMENTS
        for found in adf.check(blueprint.resolve(environment), unused=False)
    }
    assert together == apart


def near_copies(rng):
    """Datasets and copies of which many are equal, and others differ in one thing that matters."""
    env = adf.Environments(*ENVIRONMENTS)
    runtimes = [None, adf.SelfHostedRuntime("ir-one"), adf.SelfHostedRuntime("ir-two")]
    servers = [
        adf.AzureSql(f"ls_sql{number}", "a.example.com", "shop", runtime=runtime)
        for number, runtime in enumerate(runtimes)
    ]
    lake = adf.DataLake("ls_lake", "https://lake.example.com")
    hooks = [
        env.value(f"query{number}", dev="SELECT 1 WHERE ?AdfDynamicRangePartitionCondition", **rest)
        for number, rest in enumerate(
            dict.fromkeys(("test", "prod"), text)
            for text in ("SELECT 2 WHERE ?AdfDynamicRangePartitionCondition", "SELECT 2")
        )
    ]

    def dataset(number):
        file = rng.choice([lake.parquet, lake.binary])(rng.choice(["raw", "Raw_"]), "in", "a")
        body = rng.choice([file, rng.choice(servers).table("dbo", "t")])
        return adf.dataset(body, name=rng.choice([f"ds_{number}"] * 5 + [f"ds.{number}"]))

    datasets = [dataset(number) for number in range(8)]

    def numbered(number):
        @adf.pipeline(name=f"pl_{number}")
        def body(p):
            for step in range(3):
                source, sink = rng.choice(datasets), rng.choice(datasets)
                query = {"query": rng.choice(hooks), "partition_by": "id"}
                is_table = source.properties["type"] == "AzureSqlTable"
                options = query if is_table and rng.random() < 0.3 else {}
                p.copy(f"Copy {step}", source, to=sink, inactive=rng.random() < 0.2, **options)

        return body

    return adf.load(adf.Factory("adf-test", *map(numbered, range(8)), environments=env))


def text_settings(rng):
    """Settings that are plain text, in free and in typed properties, or only seem to be."""
    env = adf.Environments(*ENVIRONMENTS)
    spark = adf.Databricks("ls_spark", "https://example.com", workspace_id="/s/1", cluster="1")
    sql = adf.AzureSql("ls_sql", "a.example.com", "shop")
    tables = adf.any_table(sql)

    def numbered(number):
        def text(name, *choices):
            if rng.random() < 0.6:
                return choices[0]
            return env.value(f"{name}{number}", **{e: rng.choice(choices) for e in ENVIRONMENTS})

        @adf.pipeline(name=f"pl_{number}")
        def body(p):
            p.notebook("Clean", spark, text("path", "/a", "a"))
            method = {"method": text("method", "POST", "get", "GTE")}
            p.web("Send", text("url", "https://a", "a"), body="x", raw={"typeProperties": method})
            with p.for_each("Each", ["a"]):
                source, script = tables("dbo", text("table", "t", "")), "TRUNCATE TABLE dbo."
                emptying = text("script", f"{script}u", f"{script}t")
                p.copy("Copy", source, to=tables("dbo", "u"), pre_copy=emptying)

        return body

    return adf.load(adf.Factory("adf-test", *map(numbered, range(6)), environments=env))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("make", [random_factory, near_copies, text_settings])
def test_each_environment_is_judged_as_if_it_were_the_only_one(make, seed):
    assert_same_together_and_apart(make(random.Random(seed)))


@pytest.mark.parametrize(
    "read",
    [
        lambda subject: subject.activities[0].type_properties.text("notebookPath"),
        lambda subject: subject.activities[0].place("notebookPath").value,
        lambda subject: [*subject.view.data["activities"][0]["typeProperties"].values()],
        lambda subject: dict(subject.activities[0].node["typeProperties"].items()),
    ],
)
def test_a_new_rule_sees_every_resource_in_every_environment(read, monkeypatch):
    def rule(subject):
        if "/old" in str(read(subject)):
            subject.warn("retired", "an old notebook", None)

    monkeypatch.setitem(RULES, Kind.PIPELINE, [rule])
    env = adf.Environments(*ENVIRONMENTS)
    spark = adf.Databricks("ls_spark", "https://example.com", workspace_id="/s/1", cluster="1")
    path = env.value("path", dev="/new", test="/new", prod="/old")
    twins = [adf.pipeline(name=name)(lambda p: p.notebook("Run", spark, path)) for name in "ab"]
    found = adf.check(adf.Factory("adf-test", *twins, environments=env))
    assert [(d.name, d.environments) for d in found] == [("a", ("prod",)), ("b", ("prod",))]


def test_text_settings_share_one_view_and_leave_the_factory_as_it_was():
    env = adf.Environments(*ENVIRONMENTS)
    url = env.value("url", dev="https://a", test="https://b", prod="c")
    blueprint = adf.load(factory_of(lambda p: p.web("Send", url), environments=env))
    (pipeline,) = blueprint.resources
    before = repr(pipeline.properties)
    assert has_only_text_settings(pipeline.view, ENVIRONMENTS)
    assert [d.environments for d in adf.check(blueprint)] == [("prod",)]
    assert repr(pipeline.properties) == before


def test_steps_that_differ_only_in_their_setting_are_each_checked():
    env = adf.Environments(*ENVIRONMENTS)
    spark = adf.Databricks("ls_spark", "https://example.com", workspace_id="/s/1", cluster="1")

    def running(name, in_prod):
        path = env.value(name, dev="/a", test="/a", prod=in_prod)
        return adf.pipeline(name=name)(lambda p: p.notebook("Clean", spark, path))

    factory = adf.Factory("adf-test", running("one", "/a"), running("two", "a"), environments=env)
    found = [(d.code, d.name, d.environments) for d in adf.check(factory)]
    assert found == [("invalid-path", "two", ("prod",))]


@pytest.mark.parametrize("passes_a_setting", [False, True])
def test_a_missing_argument_is_an_error_beside_a_setting(passes_a_setting):
    own = adf.Environments("dev", "prod")
    seconds = own.value("seconds", dev=1, prod=2)

    @adf.pipeline
    def pl_child(p: adf.Pipeline, day: adf.Value[str], rest: adf.Value[int]) -> None:
        p.wait("Rest", rest)
        p.web("Send", "https://example.com", body=day)

    @adf.pipeline
    def pl_parent(p: adf.Pipeline) -> None:
        p.execute("Run", pl_child(rest=seconds if passes_a_setting else 1))
        p.wait("Rest", seconds)

    found = adf.check(adf.Factory("adf-demo", pl_parent, environments=own))
    assert [each.code for each in found if each.is_error] == ["missing-argument"]


@pytest.mark.parametrize("is_raw", [False, True])
def test_a_trigger_from_raw_types_may_leave_an_argument_out_as_json_may(is_raw):
    own = adf.Environments("dev", "prod")
    every = own.value("every", dev=1, prod=2)

    @adf.pipeline
    def pl_load(p: adf.Pipeline, day: adf.Value[str]) -> None:
        p.web("Send", "https://example.com", body=day)

    start = "2027-01-01T00:00:00Z"
    raw = adf.types.ScheduleTrigger(
        pipelines=[adf.types.TriggerPipelineReference(pipeline_reference=pl_load)],
        recurrence=adf.types.ScheduleTriggerRecurrence(
            frequency="Day", interval=every, start_time=start, time_zone="UTC"
        ),
    )
    helper = adf.StorageEvent("tr_load", pl_load, "/subscriptions/a", "inbox")
    trigger = adf.Trigger("tr_load", raw) if is_raw else helper
    found = adf.check(adf.Factory("adf-demo", trigger, environments=own))
    assert [each.is_error for each in found if each.code == "missing-argument"] == [not is_raw]
