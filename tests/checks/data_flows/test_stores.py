"""Sources and sinks against their stores, and against the activity that runs the flow."""

import pytest

import adfgen as adf
from adfgen import FlowValue, Value, cf, col
from adfgen.model.catalogue import shape
from adfgen.model.data_flows.stores import FLOW_STORES
from support.flows import flow_diagnostics, studio_folder
from support.studio_json import checked, ref, service, step

VAULT = adf.KeyVault("ls_vault", "https://vault.example.com/")
LOGIN = {"user": "etl", "password": VAULT.secret("etl")}
SQL = adf.AzureSql("ls_sql", "example.com", "shop")
LAKE = adf.DataLake("ls_lake", "https://lake.example.com")
TABLE = adf.dataset(SQL.table("dbo", "T"), name="ds_table")
POOL = adf.dataset(adf.SynapseSql("ls_dw", "dw.example.com", "dw").table("dbo", "T"), name="ds_dw")
POSTGRES = adf.PostgreSql("ls_pg", "pg.example.com", "shop", **LOGIN)
FOLDER = adf.dataset(LAKE.csv("out", "daily"), name="ds_folder")
FILE = adf.dataset(LAKE.csv("out", "daily", "orders.csv"), name="ds_file")
BYTES = adf.dataset(LAKE.binary("out", "daily"), name="ds_bytes")
STAGING = adf.types.DataFlowStagingInfo


@adf.dataset
def ds_any(file: Value[str] = ""):
    return LAKE.csv("out", "daily", file)


def codes_of(body, **activity):
    flow = adf.data_flow(name="df")(lambda f: body(f, f.source("rows", TABLE)))
    pipeline = adf.pipeline(name="pl")(lambda p: p.data_flow("Run", flow, **activity))
    return [d.code for d in adf.check(adf.Factory("adf-test", pipeline))]


def reading(store, **options):
    return lambda f, rows: rows.union(f.source("more", store, **options)).sink("out", TABLE)


def writing(store, partitions=None, **options):
    def body(f, rows):
        sink = rows.sink("out", store, **options)
        if partitions:
            sink.partition_by("hash", partitions)

    return body


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (reading(POSTGRES, format="table"), "unsupported-store"),
        (reading(adf.dataset(POSTGRES.table("a", "b"), name="ds_pg")), "unsupported-store"),
        (reading(BYTES), "unsupported-store"),
        (reading(LAKE, format="csv"), "unsupported-store"),
        (reading(LAKE, format="excel"), None),
        (writing(LAKE, format="excel"), "unsupported-store"),
        (writing(LAKE, format="xml"), "unsupported-store"),
        (reading(FOLDER, query="SELECT 1"), "ignored-option"),
        (reading(TABLE, query="SELECT 1", format="table"), "ignored-option"),
        (reading(adf.existing.dataset("ds_old"), query="SELECT 1"), "ignored-option"),
        (reading(adf.existing.dataset("ds_old"), query="SELECT 1", format="query"), None),
        (reading(TABLE, query="SELECT 1"), None),
        (reading(TABLE, wildcard_paths="*.csv"), "ignored-option"),
        (writing(FOLDER, pre_sqls="DELETE T"), "ignored-option"),
        (writing(TABLE, query="SELECT 1"), "ignored-option"),
        (writing(FILE), "ignored-file-name"),
        (writing(FILE, file_pattern="orders[n].csv"), None),
        (writing(ds_any(file="a.csv")), "ignored-file-name"),
        (writing(ds_any()), None),
        (writing(FOLDER, partition_file_names="a.csv"), "partition-count"),
        (writing(FOLDER, 4, partition_file_names="a.csv"), "partition-count"),
        (writing(FOLDER, 2, partition_file_names=["a.csv", "b.csv"]), None),
        (
            lambda f, rows: rows.partition_by("hash", 1).sink("o", FILE, partition_file_names="a"),
            None,
        ),
    ],
)
def test_a_step_fits_its_store(body, code):
    assert codes_of(body) == ([code] if code else [])


def test_a_file_name_that_the_activity_gives_is_ignored_too():
    datasets = {"out": {"file": "a.csv"}}
    assert codes_of(writing(ds_any()), datasets=datasets) == ["ignored-file-name"]


@pytest.mark.parametrize(
    ("own", "passed", "codes"),
    [
        ({}, {"db": "shop"}, []),
        ({"db": "shop"}, {}, []),
        ({}, {}, ["missing-argument"]),
        ({"db": "shop"}, {"bd": "shop"}, ["unknown-argument"]),
        ({}, {"db": ["shop"]}, ["wrong-argument-type"]),
    ],
)
def test_an_inline_source_needs_the_arguments_of_its_linked_service(own, passed, codes, tmp_path):
    server = service("AzureSqlDatabase", server="example.com", database="@{linkedService().db}")
    flow = service(
        "MappingDataFlow",
        sources=[{"name": "a", "linkedService": ref("ls", "LinkedService") | {"parameters": own}}],
        sinks=[{"name": "b"}],
        script="source(format: 'table') ~> a\na sink(store: 'cache') ~> b",
    )
    call = ref("df", "DataFlow") | {"linkedServiceParameters": {"a": {"linkedService": passed}}}
    resources = {
        "linkedService/ls": server | {"parameters": {"db": {"type": "String"}}},
        "dataflow/df": flow,
        **step("ExecuteDataFlow", dataflow=call),
    }
    assert [d.code for d in checked(tmp_path, resources)] == codes


@adf.flowlet
def fl_load(f):
    f.input("given").sink("loaded", POOL, staged=True)


@pytest.mark.parametrize(
    "body",
    [reading(POOL, staged=True), writing(POOL, staged=True), lambda f, rows: rows.compose(fl_load)],
)
def test_synapse_needs_staging_on_the_activity(body):
    assert codes_of(body, staging=STAGING(linked_service=LAKE, folder_path="stage")) == []
    assert codes_of(body) == ["missing-staging"]
    for staging in (STAGING(linked_service=LAKE), STAGING(linked_service=SQL, folder_path="a")):
        assert codes_of(body, staging=staging) == ["missing-staging"]


def test_every_store_is_a_type_of_linked_service():
    assert FLOW_STORES.keys() <= shape("LinkedService").variants.keys()


def test_a_script_that_pastes_text_into_sql_gets_a_warning(tmp_path):
    def script(value):
        source = f"""source(format: 'query', query: ("SELECT '{{{value}}}'")) ~> a"""
        return f"parameters{{ city as string, n as integer }}\n{source}\na sink() ~> b"

    doubled = r"replace($city, '\'', '\'\'')"
    flows = {"df": script("$city"), "df_n": script("$n"), "df_safe": script(doubled)}
    found = flow_diagnostics(studio_folder(tmp_path, flows))
    assert [(d.name, d.code, d.is_error) for d in found] == [("df", "unescaped-parameter", False)]


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE USER loader WITH PASSWORD = '{}'",
        "ALTER LOGIN loader\nWITH\nPASSWORD=N'{}'",
        "CREATE ROLE loader LOGIN PASSWORD '{}'",
        "EXEC('ALTER LOGIN loader WITH PASSWORD = ''{}''')",
        "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'x', SECRET = '{}'",
    ],
)
@pytest.mark.parametrize("is_interpolated", [False, True])
def test_a_password_in_sql_is_found(sql, is_interpolated):
    tail = f" -- {cf.lit(1)}" if is_interpolated else ""
    assert codes_of(writing(TABLE, post_sqls=sql.format("Fak3Secr4tXy9") + tail)) == [
        "plaintext-secret"
    ]


def test_a_password_that_is_a_parameter_or_a_column_is_no_secret():
    @adf.data_flow
    def df(f, password: FlowValue[str]):
        rows = f.source("rows", TABLE).filter(col.password == "it's")
        rows.sink("out", TABLE, pre_sqls=f"ALTER USER loader WITH PASSWORD = '{password}'")

    assert [d.code for d in adf.check(adf.Factory("adf-test", df)) if d.is_error] == []
