"""The generated pipelines run in the simulator, with their SQL executed against databases."""

import json
from collections import Counter

import pytest

import adfgen as adf
from adfgen import Table
from support.warehouse import Warehouse

vault = adf.KeyVault("ls_vault", "https://kv.vault.azure.net/")
password = vault.secret("password")
control = adf.AzureSql("ls_control", "control.database.windows.net", "etl")
lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net/")
spark = adf.Databricks("ls_spark", "https://adb.net", token=password, cluster="0101")
SOURCES = {
    "tsql": adf.AzureSql("ls_source", "source.database.windows.net", "erp"),
    "postgres": adf.PostgreSql("ls_source", "host", "erp", user="u", password=password),
    "mysql": adf.MySql("ls_source", "host", "erp", user="u", password=password),
    "oracle": adf.Oracle("ls_source", "host/erp", user="u", password=password),
    "snowflake": adf.Snowflake("ls_source", "a", "ERP", warehouse="W", user="u", password=password),
}
SINKS = {
    "lake": adf.LakeSink(lake, "raw", "erp"),
    "tsql": adf.TableSink(adf.AzureSql("ls_mart", "mart.database.windows.net", "mart"), "sink"),
    "databricks": adf.TableSink(
        adf.DeltaLake("ls_delta", "https://adb.net", cluster_id="1", token=password), "sink"
    ),
}
BY_TIME = Table("src", "orders", watermark="changed")
FAILURE = adf.Failure("the network is down")


def factory(tables, source="tsql", sink="lake", **options):
    copy = adf.metadata_copy(
        "pl_land",
        tables,
        source=SOURCES[source],
        sink=SINKS[sink],
        control=control,
        staging=lake,
        **options,
    )
    return adf.Factory("adf-test", copy)


def warehouse(tables, source="tsql", sink="lake", **options):
    house = Warehouse(factory(tables, source, sink, **options), source, sink)
    house.data.execute("CREATE SCHEMA src; CREATE SCHEMA sink")
    house.data.execute("CREATE TABLE src.orders (id bigint, changed timestamp, note text)")
    add(house, 1, 2, 3)
    return house


def add(house, *ids):
    """Rows are a microsecond apart, and ids lie past what a float holds exactly."""
    for id in ids:
        row = [2**60 + id, f"2027-01-01 10:00:00.{id:06}"]
        house.data.execute("INSERT INTO src.orders VALUES (?, ?, 'new')", row)


def landed(house):
    if house.files:
        return Counter(row for rows in house.files.values() for row in rows)
    return Counter(house.data.execute("SELECT id, changed, note FROM sink.orders").fetchall())


def source_rows(house):
    return Counter(house.data.execute("SELECT * FROM src.orders").fetchall())


def succeeds(house, **options):
    run = house.run(**options)
    assert run.succeeded, [a.error for _, a in run.walk() if a.error][-1]
    return run


@pytest.mark.parametrize("sink", SINKS)
@pytest.mark.parametrize("source", SOURCES)
def test_every_pairing_builds_without_a_warning(source, sink):
    notebook = adf.Notebook(spark, "/merge")
    assert adf.check(factory([BY_TIME], source, sink, then=notebook)) == []
    assert adf.check(factory(None, source, sink, then=notebook, for_each_table=True)) == []


@pytest.mark.parametrize(
    "table", [BY_TIME, Table("src", "orders", watermark="id", watermark_type="integer")]
)
@pytest.mark.parametrize("source", SOURCES)
def test_first_load_increment_and_nothing_new(source, table):
    house = warehouse([table], source)
    succeeds(house)
    add(house, 4, 5)
    succeeds(house)
    assert succeeds(house).all("Copy rows") == []
    assert [len(rows) for rows in house.files.values()] == [3, 2]
    assert landed(house) == source_rows(house)


@pytest.mark.parametrize("step", ["Load", "Upper bound", "Copy rows", "Advance"])
@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("sink", "keys"), [("lake", []), ("tsql", []), ("tsql", ["id"]), ("databricks", [])]
)
def test_a_rerun_after_a_failure_loses_and_duplicates_nothing(sink, keys, is_first, step):
    house = warehouse([Table("src", "orders", watermark="changed", keys=keys)], sink=sink)
    if not is_first:
        succeeds(house)
        add(house, 4)
    assert "1 of the tables failed: src.orders" in house.run({step: FAILURE}).error
    add(house, 5)
    succeeds(house)
    assert landed(house) == source_rows(house)


def test_a_retried_procedure_advances_once():
    house = warehouse([BY_TIME])
    answer_is_lost = adf.InTurn(lambda given: house.procedure(given) or FAILURE, house.procedure)
    succeeds(house, mocks={"Advance": answer_is_lost})
    assert house.control.rows("SELECT last_load_number FROM copy_state") == [(1,)]


def test_rows_that_arrive_during_the_copy_wait_for_the_next_run():
    house = warehouse([BY_TIME])
    succeeds(house, mocks={"Copy rows": lambda given: add(house, 4) or house.copy(given)})
    succeeds(house)
    assert [len(rows) for rows in house.files.values()] == [3, 1]


def test_an_empty_table_leaves_the_watermark_alone_and_null_ones_come_first():
    house = warehouse([BY_TIME])
    house.data.execute("DELETE FROM src.orders")
    succeeds(house)
    assert house.control.rows("SELECT watermark, last_load_number FROM copy_state") == [("", 0)]
    house.data.execute("INSERT INTO src.orders VALUES (0, NULL, 'old')")
    for id in (1, 2):
        add(house, id)
        succeeds(house)
    assert landed(house) == source_rows(house)


@pytest.mark.parametrize(
    "table", [Table("src", "orders"), Table("src", "orders", watermark="changed", keys=["id"])]
)
def test_a_changed_row_replaces_its_old_self(table):
    house = warehouse([table], sink="tsql")
    succeeds(house)
    house.data.execute(
        f"UPDATE src.orders SET note = 'x', changed = '2028-01-01' WHERE id = {2**60 + 1}"
    )
    succeeds(house)
    assert landed(house) == source_rows(house)


@pytest.mark.parametrize("source", ["tsql", "oracle"])
def test_columns_filter_and_partitions(source):
    table = Table(
        "src",
        "orders",
        columns=["note", "id"],
        filter="id % 2 = 1 OR 1 = 0 -- odd",
        partition_by="id",
    )
    house = warehouse([table], source)
    assert succeeds(house)["Copy rows"].input["source"]["partitionOption"] == "DynamicRange"
    assert house.files == {"erp/src/orders/full.parquet": [("new", 2**60 + 1), ("new", 2**60 + 3)]}


def test_order_groups_and_one_failing_table():
    tables = [
        Table("src", "orders", order=2, group="sales"),
        Table("src", "missing", order=1, group="sales"),
        Table("src", "off", enabled=False, group="sales"),
        Table("src", "other", group="hr"),
    ]
    house = warehouse(tables)

    def copy(given):
        return FAILURE if "missing" in given["source"]["sqlReaderQuery"] else house.copy(given)

    run = house.run({"Copy rows": copy}, group="sales")
    assert [copy.status for copy in run.all("Copy rows")] == ["Failed", "Succeeded"]
    assert run.error.endswith("1 of the tables failed: src.missing")
    assert (
        "network is down" in house.control.rows("SELECT message FROM copy_load ORDER BY page")[0][0]
    )


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    "name",
    ["Order Lines #1", "a]b[c", 'a"b`c', "it's", "../é.x", "x'; DROP TABLE y --", "$(x)@{y}\\"],
)
def test_names_stay_names(name, source):
    house = warehouse(
        [Table(name, name, watermark=name, watermark_type="integer", columns=[name])], source
    )
    quoted = '"' + name.replace('"', '""') + '"'
    house.data.execute(f"CREATE SCHEMA {quoted}; CREATE TABLE {quoted}.{quoted} ({quoted} int)")
    for value in (1, 2):
        house.data.execute(f"INSERT INTO {quoted}.{quoted} VALUES ({value})")
        succeeds(house)
    assert list(house.files.values()) == [[(1,)], [(2,)]]
    assert all(path.count("/") == 3 and path.count(".") == 1 for path in house.files)


def test_a_watermark_that_was_tampered_with_stays_text():
    house = warehouse([BY_TIME])
    succeeds(house)
    house.control.connection.execute("UPDATE copy_state SET watermark = ?", ["x' OR 1 = 1 --"])
    query = house.run({"Upper bound": FAILURE})["Upper bound"].input["source"]["sqlReaderQuery"]
    assert query.endswith("[changed] > 'x'' OR 1 = 1 --'")


def test_a_release_keeps_watermarks_and_rows_added_by_hand():
    house = warehouse([BY_TIME, Table("src", "gone", enabled=False)])
    succeeds(house)
    house.control.rows(
        "INSERT INTO copy_table (copy_name, source_schema, source_table) "
        "VALUES ('pl_land', 's', 'mine')"
    )
    before = house.control.rows("SELECT * FROM copy_state")
    house.blueprint = adf.load(factory([BY_TIME]))
    house.release()
    assert house.control.rows("SELECT * FROM copy_state") == before
    assert house.control.rows("SELECT source_table FROM copy_table ORDER BY 1") == [
        ("mine",),
        ("orders",),
    ]


@pytest.mark.parametrize("for_each_table", [False, True])
def test_what_a_failed_notebook_missed_is_handed_off_next_time(for_each_table):
    notebook = adf.Notebook(spark, "/merge", {"catalog": "main"})
    house = warehouse([BY_TIME], then=notebook, for_each_table=for_each_table)
    assert not house.run({"Hand off": FAILURE}).succeeded
    add(house, 4)
    run = succeeds(house)
    succeeds(house)
    (passed,) = house.handed_off
    first, second = json.loads(passed["landed"])
    assert (passed["catalog"], passed["run_id"]) == ("main", run.run_id)
    assert (
        first["path"]
        == "abfss://raw@lake.dfs.core.windows.net/erp/src/orders/changed-00000001.parquet"
    )
    assert (first["row_count"], first["window_start"], second["window_start"]) == (
        3,
        "",
        first["window_end"],
    )


@pytest.mark.slow
def test_twelve_thousand_tables():
    names = [f"t{number}" for number in range(12_000)]
    house = warehouse([Table("src", name) for name in names], then=adf.Notebook(spark, "/merge"))
    run = succeeds(house, mocks={"Copy rows": {"rowsCopied": 1}})
    handed_off = [
        load["source_table"] for call in house.handed_off for load in json.loads(call["landed"])
    ]
    assert sorted(handed_off) == sorted(names)
    assert len({copy.sink["location"]["folderPath"] for copy in run.all("Copy rows")}) == 12_000


def test_two_runs_cannot_overlap_and_parallelism_is_bounded():
    resources = {r.name: r for r in adf.load(factory([BY_TIME], concurrency=3)).resources}
    assert resources["pl_land"].properties["concurrency"] == 1
    loops = [
        a.type_properties
        for r in resources.values()
        for a in r.scan.activities
        if a.type == "ForEach"
    ]
    assert [loop.get("isSequential") or loop["batchCount"] for loop in loops] == [True, 3]


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ([BY_TIME, BY_TIME], {}, "is listed twice"),
        ([Table("a", "t"), Table("b", "T")], {"sink": "tsql"}, "would land where a.t does"),
        ([Table("a", "t", partition_by="id")], {"source": "mysql"}, "cannot partition"),
    ],
)
def test_refusals(tables, options, message):
    with pytest.raises(adf.AdfgenError, match=message):
        factory(tables, **options)


@pytest.mark.parametrize("change", ["target", "container", "nothing"])
def test_a_new_destination_gets_the_whole_history(change, monkeypatch):
    house = warehouse([BY_TIME])
    succeeds(house)
    house.files.clear()
    add(house, 4)
    if change == "container":
        monkeypatch.setitem(SINKS, "lake", adf.LakeSink(lake, "bronze", "erp"))
    target = "moved" if change == "target" else BY_TIME.name
    house.blueprint = adf.load(
        factory([Table("src", "orders", watermark="changed", target=target)])
    )
    house.release()
    succeeds(house)
    assert landed(house).total() == (1 if change == "nothing" else 4)
    succeeds(house)
    assert max(landed(house).values()) == 1
