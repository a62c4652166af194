"""Paging, secrets read at run time, SQL files, and options that have two spellings."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
import sqlglot

import adfgen as adf
from adfgen import fn
from support.factories import activities_of, call, factory_of, simulate

erp = adf.AzureSql("ls_erp", "erp.example.com", "erp")
tables = adf.any_table(erp)
files = adf.any_file(adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net"), "json")
api = adf.Rest("ls_api", "https://example.com")
HOSTILE = ["O'Neil", "\\'; DROP TABLE t; --", "a\\", ']`"', "@{item()}", "é\n--"]


def refusal(body):
    with pytest.raises(adf.AdfgenError) as raised:
        activities_of(body)
    return raised.value.diagnostics[0].code


@pytest.mark.parametrize(
    "body",
    [
        lambda p: p.lookup("A", tables(), first_row=True, first_row_only=False),
        lambda p: p.lookup("A", tables(), first_row=False, first_row_only=True),
        lambda p: p.for_each("A", [1], sequential=True, is_sequential=False),
        lambda p: p.execute("A", adf.existing.pipeline("b"), wait=True, wait_on_completion=False),
        lambda p: p.wait("A", timedelta(minutes=1), wait_time_in_seconds=5),
        lambda p: p.fail("A", "no", "One", error_code="Other"),
        lambda p: call(p, "A", retries=1, policy=adf.types.ActivityPolicy(retry=2)),
        lambda p: call(p, "A", inactive=True, state="Active"),
        lambda p: p.lookup(
            "A", tables(), query="a", source=adf.types.AzureSqlSource(sql_reader_query="b")
        ),
        lambda _: adf.AzureSql("ls", "server", "db", user="a", user_name="b"),
        lambda _: adf.Blob("ls", runtime=adf.AzureRuntime("a"), connect_via=adf.AzureRuntime("b")),
        lambda _: adf.Blob("ls", "https://a").csv(delimiter=";", column_delimiter="|"),
    ],
)
def test_two_spellings_must_agree(body):
    assert refusal(body) == "contradicting-options"


@pytest.mark.parametrize(
    ("helper", "kind", "sign_in"),
    [
        (adf.AzureSql, "AzureSqlDatabase", "SystemAssignedManagedIdentity"),
        (adf.SqlManagedInstance, "AzureSqlMI", "SystemAssignedManagedIdentity"),
        (adf.SynapseSql, "AzureSqlDW", "SystemAssignedManagedIdentity"),
        (adf.SqlServer, "SqlServer", "SQL"),
    ],
)
def test_each_kind_of_sql_server_has_its_type_and_takes_a_runtime(helper, kind, sign_in):
    made = helper("ls", "server", "db", runtime=adf.SelfHostedRuntime("ir")).properties
    assert (made["type"], made["typeProperties"]["authenticationType"]) == (kind, sign_in)
    assert made["connectVia"]["referenceName"] == "ir"
    with pytest.raises(adf.AdfgenError, match=rf'(?s){helper.__name__}\(\) takes no.*"runtime"'):
        helper("ls", "server", "db", runtme="ir")


def test_staging_can_be_turned_off_beside_an_unrelated_option_that_is_true():
    options = {"staging": adf.Blob("ls_stage"), "enable_staging": False, "type_conversion": True}
    copy = activities_of(lambda p: p.copy("A", tables(), to=tables(), **options))["A"]
    assert copy["typeProperties"]["enableStaging"] is False


def test_oauth_has_the_name_that_each_connector_gives_it():
    secret = adf.KeyVault("ls_vault", "https://shop.vault.azure.net/").secret("app")
    app = {"client_id": "app", "client_secret": secret}
    rest = adf.Rest("ls", "https://example.com", token_endpoint="https://example.com/token", **app)
    org = adf.Salesforce("ls", "https://example.com", api_version="60.0", **app)
    ways = [each.properties["typeProperties"]["authenticationType"] for each in (api, rest, org)]
    assert ways == ["Anonymous", "OAuth2ClientCredential", "OAuth2ClientCredentials"]


def test_a_keyword_of_the_class_may_replace_a_default():
    def body(p):
        row = p.lookup("A", tables(), first_row_only=True).first_row
        policy = adf.types.ActivityPolicy(timeout="01:00:00")
        call(p, "B", body=row, retries=1, policy=policy)

    step = activities_of(body)["B"]
    assert step["typeProperties"]["body"]["value"] == "@activity('A').output.firstRow"
    assert step["policy"] == {"retry": 1, "timeout": "01:00:00"}


def test_defaults_serve_only_the_steps_that_leave_it_to_them():
    def body(p):
        p.copy("Default", tables(), to=files("raw"), mappings={"a": "b"})
        p.copy("Own", tables(), to=files("raw"), type_conversion=False, timeout=False)

    defaults = adf.Policy(timeout=timedelta(hours=1), retries=2, type_conversion=True)
    first, second = adf.load(factory_of(body, defaults=defaults)).resources[0].view.activities
    translator = first.node["typeProperties"]["translator"]
    assert (translator["typeConversion"], len(translator["mappings"])) == (True, 1)
    assert first.node["policy"] == {"timeout": "01:00:00", "retry": 2}
    assert ("translator" in second.type_properties, second.node["policy"]) == (False, {"retry": 2})


@pytest.mark.parametrize(
    ("paging", "rules"),
    [
        (adf.Paging.next_link("$.paging.next"), {"AbsoluteUrl": "$.paging.next"}),
        (adf.Paging.link_header(), {"supportRFC5988": "true"}),
        (adf.Paging.cursor("after", "$.token"), {"QueryParameters['after']": "$.token"}),
        (
            adf.Paging.counting("offset", step=1000, until_empty="$.data"),
            {"AbsoluteUrl.{offset}": "RANGE:0::1000", "EndCondition:$.data": "Empty"},
        ),
    ],
)
def test_paging_writes_the_connectors_rules(paging, rules):
    items = adf.dataset(api.resource("items?offset={offset}"), name="ds_items")
    factory = factory_of(lambda p: p.copy("Land", items, to=files("raw"), paging=paging))
    source = adf.load(factory).resources[0].view.activities[0].node["typeProperties"]["source"]
    assert source == {"type": "RestSource", "paginationRules": rules}
    assert adf.check(factory) == []


def test_counting_pages_needs_its_slot_in_the_address():
    items = adf.dataset(api.resource("items"), name="ds_items")
    paging = adf.Paging.counting("page", start=1, until_empty="$.data")
    assert refusal(lambda p: p.copy("A", items, to=files("a"), paging=paging)) == "missing-property"


@pytest.mark.parametrize("address", ["https://kv.vault.azure.net", "https://kv.vault.azure.net/"])
def test_a_secret_is_hidden_where_it_is_read_and_where_it_is_used(address):
    env = adf.Environments("dev")

    def body(p):
        token = p.secret("Token", adf.KeyVault("ls_vault", env.value("url", address)), "api")
        with p.if_("Ready", fn.equals(1, 1)):
            call(p, "Use", headers={"Authorization": f"Bearer {token}"})
        call(p, "Other")

    factory = factory_of(body, environments=env)
    steps = adf.load(factory).resolve("dev").resources[0].view.activity_named
    hidden = {name: (step.hides_input, step.hides_output) for name, step in steps.items()}
    assert hidden == {
        "token": (False, True),
        "ready": (False, False),
        "use": (True, False),
        "other": (False, False),
    }
    url = steps["token"].type_properties.text("url")
    assert url == "https://kv.vault.azure.net/secrets/api?api-version=7.4"
    assert adf.check(factory) == []


@pytest.mark.parametrize(
    "use",
    [
        lambda p, token: p.set_variable("Keep", p.variable("token", str), token),
        lambda p, token: p.fail("Stop", f"bad {token.upper()}"),
        lambda p, token: call(p, "Use", user_properties={"token": token}),
        lambda p, token: call(p, "Use", body=token, secure_input=False),
    ],
)
def test_a_secret_goes_nowhere_that_shows_it(use):
    assert refusal(lambda p: use(p, p.secret("Token", "https://kv", "api"))) == "misplaced-secret"


def sql_sent(file, database, value, is_known):
    def body(p, text: str, count: int):
        given = {"text": adf.literal(value), "count": -3} if is_known else locals()
        sql = adf.sql_file(file, database, text=given["text"], count=given["count"])
        p.return_("Return", {"sql": sql})

    return simulate(body, arguments={"text": value, "count": -3}).returned["sql"]


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize("value", HOSTILE)
def test_a_value_in_a_sql_file_stays_a_value(value, is_known, tmp_path):
    file = tmp_path / "query.sql"
    text = "-- it's for {{text}}\r\nSELECT {{text}} AS {{ text:name }}, 1-{{count}}, '{{x}}'\r\n"
    file.write_bytes(text.encode("utf-8-sig"))
    postgresql = adf.PostgreSql("ls", "host", "db", user="etl", password=None)
    with closing(sqlite3.connect(":memory:")) as database:
        rows = database.execute(sql_sent(file, postgresql, value, is_known))
        assert (rows.description[0][0], rows.fetchall()) == (value, [(value, 4, "{{x}}")])
    others = {
        "tsql": erp,
        "mysql": adf.MySql("ls", "host", "db", user="etl", password=None),
        "databricks": adf.DeltaLake("ls", "https://a", cluster_id="a", workspace_id="a"),
    }
    for dialect, service in others.items():
        (statement,) = sqlglot.parse(sql_sent(file, service, value, is_known), dialect)
        assert (statement.selects[0].this.this, statement.selects[0].alias) == (value, value)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("SELECT '{{day}}'", "unsupported-value"),
        ("SELECT {{dya}}", "missing-argument"),
        ("SELECT 1", "unknown-argument"),
    ],
)
def test_a_sql_file_and_its_values_must_fit(text, code, tmp_path):
    (tmp_path / "query.sql").write_text(text)
    assert refusal(lambda _: adf.sql_file(tmp_path / "query.sql", erp, day="a")) == code


def test_a_slot_in_a_comment_is_left_alone(tmp_path):
    (tmp_path / "query.sql").write_text("# it's {{day}}\nSELECT {{day}} /* {{day}} */")
    mysql = adf.MySql("ls", "host", "db", user="etl", password=None)
    sql = adf.sql_file(tmp_path / "query.sql", mysql, day="a\nb")
    assert sql == "# it's {{day}}\nSELECT 'a\nb' /* {{day}} */"
