"""Risks that no single property names."""

from datetime import UTC, datetime, timedelta

import pytest

import adfgen as adf
from adfgen.diff.live import is_deployed
from adfgen.diff.tables import table_risks
from adfgen.model.kinds import Kind
from adfgen.model.nodes import PythonOrigin
from adfgen.model.resource import Resource
from support.copies import Shop, orders, regional
from support.projects import write_files

NOW = datetime(2027, 1, 11, tzinfo=UTC)


def service(connector="AzureSqlDatabase", parameters=None, **settings):
    declared = {
        name: {"type": "string", "defaultValue": v} for name, v in (parameters or {}).items()
    }
    return "linkedService", {"type": connector, "parameters": declared, "typeProperties": settings}


def by_parameters(a="1", b="1", c="1"):
    user = {"value": "@linkedService().B", "type": "Expression"}
    return service(
        parameters={"a": a, "b": b, "c": c}, server="@{linkedService().a}", userName=user
    )


def in_database(db="1", table="1"):
    """A dataset that passes one of its parameters on to its linked service."""
    _, properties = service("AzureSqlTable", {"db": db, "table": table}, table="@dataset().table")
    store = {"referenceName": "ls", "type": "LinkedServiceReference"}
    store["parameters"] = {"db": {"value": "@dataset().db", "type": "Expression"}}
    return "dataset", properties | {"linkedServiceName": store}


def trigger(kind, settings, pipelines="p", state="Started"):
    calls = [
        {"pipelineReference": {"referenceName": n, "type": "PipelineReference"}} for n in pipelines
    ]
    runs = {"pipeline": calls[0]} if kind == "TumblingWindow" else {"pipelines": calls}
    return "trigger", {
        "type": f"{kind}Trigger",
        "runtimeState": state,
        "typeProperties": settings,
        **runs,
    }


def daily(pipelines="p", state="Started", **period):
    recurrence = {"frequency": "Day", "interval": 1, "startTime": "2020-01-01T00:00:00Z", **period}
    return trigger("Schedule", {"recurrence": recurrence}, pipelines, state)


def windows(state):
    settings = {"frequency": "Hour", "interval": 24, "startTime": "2027-01-01T00:00:00Z"}
    return trigger("TumblingWindow", settings, state=state)


def web(policy=None, **settings):
    settings = {"method": "GET", "url": "https://example.com", **settings}
    step = {"name": "W", "type": "WebActivity", "policy": policy, "typeProperties": settings}
    return "pipeline", {"activities": [step]}


def via(runtime):
    kind, properties = service()
    reference = {"referenceName": runtime, "type": "IntegrationRuntimeReference"}
    return kind, properties | {"connectVia": reference}


PAST, FUTURE = "2021-01-01T00:00:00Z", "2030-01-01T00:00:00Z"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (by_parameters(), by_parameters(a="2"), ["endpoint"]),
        (by_parameters(), by_parameters(b="2"), ["authentication"]),
        (by_parameters(), by_parameters(c="2"), []),
        (in_database(), in_database(db="2"), ["endpoint"]),
        (in_database(), in_database(table="2"), []),
        (*(service("GoogleBigQueryV2", projectId=name) for name in "ab"), ["endpoint"]),
        (*(service("AzureFileStorage", fileShare=name) for name in "ab"), ["endpoint"]),
        (*(trigger("BlobEvents", {"scope": name}) for name in "ab"), ["endpoint"]),
        (via("ir-a"), via("ir-b"), ["endpoint"]),
        (via("ir-a"), via("IR-A"), []),
        (daily(), daily(endTime=PAST), ["trigger-state"]),
        (daily(), daily(startTime=FUTURE), ["trigger-state"]),
        (daily(endTime=PAST), daily(), ["trigger-state"]),
        (daily(), daily(endTime=FUTURE), []),
        (daily(state="Stopped"), daily(state="Stopped", endTime=PAST), []),
        (daily("pq"), daily("p"), ["trigger-state"]),
        (daily("p"), daily("pq"), []),
        (windows("Stopped"), windows("Started"), ["replay", "trigger-state"]),
        (web({"secureOutput": True}), web(), ["exposure"]),
        (web(), web({"secureOutput": True}), []),
        (web(authentication={"type": "MSI", "resource": "a"}), web(), ["authentication"]),
    ],
)
def test_what_is_a_risk(old, new, expected, tmp_path):
    sides = (
        write_files(tmp_path / side, {f"{kind}/x.json": {"properties": properties}})
        for side, (kind, properties) in (("old", old), ("new", new))
    )
    comparison = adf.compare(*sides, now=NOW)
    assert comparison.changes
    assert [risk.code for risk in comparison.risks] == expected


def test_a_global_parameter_in_another_case_is_not_removed():
    sides = (adf.Factory("adf-test", adf.GlobalParameter(name, 1)) for name in ("zone", "Zone"))
    assert adf.compare(*sides).risks == []


def test_a_change_to_the_release_names_the_factory_of_the_chosen_environment():
    def version(secret):
        env = adf.Environments("dev", "prod")
        shop = adf.MySql("ls", "s", "d", user="u", password=env.secret(secret))
        return adf.Factory(f"adf-{env.name}", shop, environments=env)

    changes = adf.compare(version("a"), version("b"), env="prod").changes
    assert [change.name for change in changes if change.kind is Kind.FACTORY] == ["adf-prod"]


def resource(kind, **properties):
    return Resource(kind, "x", properties, PythonOrigin(None))


def test_a_hidden_secret_is_no_difference_however_the_source_spells_its_keys():
    password = {"Type": "securestring", "Value": "given"}
    wanted = resource(
        Kind.LINKED_SERVICE, type="sftp", TypeProperties={"Host": "h", "Password": password}
    )
    for host, expected in (("h", True), ("other", False)):
        settings = {"host": host, "encryptedCredential": "ew0K"}
        live = resource(Kind.LINKED_SERVICE, type="Sftp", typeProperties=settings)
        assert is_deployed(wanted, live) is expected


def test_an_endpoints_target_is_read_in_any_spelling():
    endpoint = resource(Kind.MANAGED_PRIVATE_ENDPOINT, PrivateLinkResourceID="/A/", groupid="dfs")
    assert endpoint.view.endpoint_target == ("/a", "dfs")


@pytest.mark.parametrize("renamed", ["north", "south"])
def test_a_table_stops_when_one_of_its_sources_is_renamed(renamed):
    def version(suffix):
        sources = {n + (suffix if n == renamed else ""): regional(n) for n in ("north", "south")}
        return Shop([orders()], sources).blueprint.resolve("default")

    (risk,) = table_risks(version(""), version("2"))
    assert (risk.code, risk.message.split(" in ")[0]) == (
        "table-stops",
        f"src.orders of {renamed}2",
    )


def messages_between(old_roots, new_roots):
    old, new = (adf.Factory("adf", *roots).to_blueprint() for roots in (old_roots, new_roots))
    return [risk.message for risk in adf.compare(old, new, now=NOW).risks]


def test_an_owned_factory_that_opens_up_and_loses_an_identity():
    closed = adf.FactoryResource("westeurope", public_network=False, identities=["/ids/etl"])
    assert messages_between([closed], [adf.FactoryResource("westeurope")])[::2] == [
        "the factory is opened to the public network",
        'the factory loses the identity "etl", and its access',
    ]


def test_a_window_replays_with_the_one_that_it_waits_for():
    def windows(minutes):
        pl, day = adf.pipeline(name="pl")(lambda p: p.wait("Wait", 1)), timedelta(days=1)
        when = {"start": NOW - 10 * day, "started": True}
        often = adf.TumblingWindow("tr_often", pl, timedelta(minutes=minutes), **when)
        return [adf.TumblingWindow("tr_daily", pl, day, after=[often.window(size=day)], **when)]

    assert messages_between(windows(60), windows(30))[-1] == (
        'trigger "tr_daily" must be recreated with the one that it waits for, '
        "and will run 10 past windows"
    )


def test_another_spelling_of_one_server_is_no_risk():
    old, new = (
        [adf.AzureSql("ls", host, "erp")] for host in ("sql.example", "tcp:SQL.example,1433")
    )
    assert messages_between(old, new) == []
