"""Lineage between real tables. What is expected of public factories was read from their JSON."""

import json
from datetime import date

import pytest

import adfgen as adf
from adfgen import Value, fn
from adfgen.api.graph import trace
from adfgen.lineage.graph import Direction
from adfgen.model.kinds import Kind
from support.places import corpus_source, needs_shared
from support.projects import run_cli, write_files
from support.studio_json import dataset, ref, service

sql = adf.AzureSql("ls_sql", "erp.database.windows.net", "erp")
lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net")
table, file = adf.any_table(sql), adf.any_file(lake, "csv")


def blueprint_of(*roots):
    return adf.Factory("adf", *roots).to_blueprint()


def moves(source, **options):
    return {
        (
            *(f"{asset.store}:{asset.name}" for asset in m.reads),
            m.verb,
            *(f"{a.store}:{a.name}" for a in m.writes),
        )
        for m in trace(source, **options).movements
        if m.assets
    }


def columns(movement):
    return {
        name: sources and [f"{a.name}.{c}" for a, c in sources]
        for name, sources in movement.columns
    }


@needs_shared
def test_lichess():
    site, account = "database.lichess.org/standard", "guesstheelostoragedev"
    cosmos = "cosmosdb-guess-the-elo-dev.documents.azure.com/db-guess-the-elo"
    assert moves(**corpus_source("lichess")) == {
        (f"{site}:lichess_db_standard_rated_{{?yyyy-MM}}.pgn.zst", "copies", f"{account}:raw"),
        (f"{account}:gold/Games/{{?yyyy-MM}}/*.parquet", "copies", f"{cosmos}:games"),
        (f"{account}:gold/Keys/Consolidated/*.json", "copies", f"{cosmos}:keys"),
    }
    lineage = trace(**corpus_source("lichess"))
    (keys,) = lineage.writers[lineage.find("keys")[0]]
    assert columns(keys)["id"] == ["gold/Keys/Consolidated/*.json.ID"]
    assert lineage.triggers[keys] == ["tr_main_weekly"]


@needs_shared
def test_mdw_parking():
    landed = "mdwdopsstdev16:datalake/data/lnd/{?time}"
    assert moves(**corpus_source("mdw-parking")) == {
        ("<apiBaseUrl>:sensors", "copies", f"{landed}/ParkingSensorData.json"),
        ("<apiBaseUrl>:locations", "copies", f"{landed}/ParkingLocationData.json"),
        ("Ls_AzureSQLDW_01:dbo.load_dw", "calls"),
    }


@needs_shared
def test_adftools_big():
    folder = "someblob:adfv2/adfdataflowdocs"
    assert moves(**corpus_source("adftools-big")) == {
        (f"{folder}/trip_data_1.csv", f"{folder}/trip_fare_1.csv", "transforms", folder),
        (f"{folder}/trip_fare_1.csv", "transforms", folder),
        (f"{folder}/movies.csv", "transforms", folder),
        (f"{folder}/Currency_USD.txt", f"{folder}/Currency_CAD.txt", "transforms", folder),
        ("sqlplayer/AdventureWorks2014:dbo.uspGetBillOfMaterials", "calls"),
    }
    sinks = {m.variant: columns(m) for m in trace(**corpus_source("adftools-big")).movements}
    assert sinks["Output"]["year"] == ["adfv2/adfdataflowdocs/movies.csv.title"]
    assert sinks["DayStatsSink"]["average_fare"] == [
        "adfv2/adfdataflowdocs/trip_fare_1.csv. total_amount"
    ]
    assert sinks["TotalPaymentByPaymentType"]["*"] is None


def test_the_lakehouse_template(tmp_path):
    adf.init(tmp_path / "lake", template="lakehouse")
    assert moves(tmp_path / "lake", env="prod") == {
        ("erp-prod/erp:sales.Customers", "copies", "lakeprod:raw/erp/sales/Customers"),
        ("erp-prod/erp:sales.Orders", "copies", "lakeprod:raw/erp/sales/Orders"),
        ("erp-prod/erp:sales.Prices", "copies", "lakeprod:export/prices.csv"),
    }


@adf.pipeline
def land(p: adf.Pipeline, name: Value[str], layer: Value[str] = "raw"):
    folder = p.variable("folder", str)
    p.set_variable("Name the folder", folder, f"{layer}/{fn.to_lower(name)}")
    p.copy("Land", table("sales", name), to=file("data", folder=folder, file=f"{fn.utc_now()}.csv"))


@adf.pipeline
def nightly(p: adf.Pipeline, names: Value[list]):
    with p.for_each("Each", names) as name, p.if_("Is wanted", name != "Secrets"):
        p.execute("Land", land(name=name))
    query = "SELECT o.Id, o.Net + t.Tax AS Gross FROM stage.Orders o JOIN Taxes t ON t.Id = o.Id"
    p.copy(
        "Stage",
        file("data", folder="raw/orders"),
        to=table("stage", "Orders"),
        mappings={"amount": "Net"},
    )
    p.copy("Report", table("x", "y"), to=table("mart", "Sales"), query=query)


def chain():
    names = ["Orders", "Secrets", "Items"]
    return blueprint_of(adf.Daily("tr", nightly(names=names), at="02:00", start=date(2027, 1, 1)))


def test_arguments_are_followed_from_a_trigger_through_loops_children_and_variables():
    assert moves(chain()) == {
        ("erp/erp:sales.Orders", "copies", "lake:data/raw/orders/{?time}.csv"),
        ("erp/erp:sales.Items", "copies", "lake:data/raw/items/{?time}.csv"),
        ("lake:data/raw/orders", "copies", "erp/erp:stage.Orders"),
        ("erp/erp:stage.Orders", "erp/erp:dbo.Taxes", "copies", "erp/erp:mart.Sales"),
    }


def test_a_change_reaches_what_is_made_from_it():
    blueprint = chain()
    affected = trace(blueprint).affected_by(blueprint.require(Kind.PIPELINE, "land"))
    assert [asset.name for asset in affected[2:]] == ["stage.Orders", "mart.Sales"]


@pytest.mark.parametrize(
    ("options", "activities"),
    [
        ({"table": "[mart].[sales]", "direction": "up"}, ["Report", "Stage", "Land"]),
        ({"table": "Sales", "direction": "up", "depth": 2}, ["Report", "Stage"]),
        ({"table": "sales.Items", "direction": "down"}, ["Land"]),
        ({"resource": "pipeline/land", "direction": "down", "depth": 1}, ["Land", "Land", "Stage"]),
    ],
)
def test_direction_and_depth(options, activities):
    found = json.loads(adf.graph(chain(), format="json", **options))["movements"]
    assert [movement["activity"] for movement in found] == activities


def test_a_column_is_followed_through_a_query_and_a_mapping():
    text = adf.graph(chain(), table="mart.Sales", column="gross", direction="up", format="text")
    assert {line.partition(" in ")[0] for line in text.splitlines()} == {
        "Net of stage.Orders",
        "Tax of dbo.Taxes",
        "amount of data/raw/orders",
        "amount of sales.Orders",
    }


def test_two_unknown_tables_are_never_taken_for_one():
    @adf.pipeline
    def load(p: adf.Pipeline):
        name = p.lookup("List", table("etl", "list"), first_row=True).first_row["name"]
        p.copy("In", table("a", "Known"), to=table("b", name))
        p.copy("Out", table("b", name), to=table("c", "Other"))

    text = adf.graph(blueprint_of(load), table="a.Known", direction="down", format="text")
    assert text == "a.Known in erp/erp -> b.{?name} in erp/erp  [load: In]\n"


def test_a_variable_that_a_branch_may_set_is_unknown():
    @adf.pipeline
    def load(p: adf.Pipeline, flag: Value[bool] = False):
        name = p.variable("name", str, "Default")
        p.copy("Before", table("a", name), to=file("x"))
        with p.if_("Maybe", flag):
            p.set_variable("Set", name, "Other")
            p.copy("Within", table("b", name), to=file("x"))
        p.copy("After", table("c", name), to=file("x"))

    read = [movement.reads[0].name for movement in trace(blueprint_of(load)).movements]
    assert read == ["a.Default", "b.Other", "c.{?name}"]


def test_a_table_that_is_not_there_is_an_error_with_a_suggestion():
    with pytest.raises(adf.AdfgenError) as caught:
        adf.graph(chain(), table="mart.Sails")
    assert 'did you mean "mart.Sales"?' in caught.value.diagnostics[0].notes


def test_two_subjects_are_wrong_usage():
    assert run_cli("graph", "--table", "a", "--folder", "b").exit_code == 2


def upstream(name, *roots):
    lineage = trace(blueprint_of(*roots))
    movements = lineage.around(lineage.find(name), Direction.UP)
    return {asset.name for m in movements for asset in m.reads if asset.kind == "table"}


@pytest.mark.parametrize(
    ("reading", "expected"),
    [
        ({"recursive": True, "wildcard": "*.csv"}, {"s.Top", "s.Deep", "s.Folder"}),
        ({"recursive": False, "wildcard": "*.csv"}, {"s.Top"}),
        ({"recursive": False}, {"s.Top"}),
        ({"wildcard_folder": "orders/20*", "wildcard": "*.csv"}, {"s.Folder"}),
    ],
)
def test_a_read_depends_on_the_files_that_it_reaches(reading, expected):
    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        p.copy("Top", table("s", "Top"), to=file("raw", "orders", "a.csv"))
        p.copy("Deep", table("s", "Deep"), to=file("raw", "orders/old", "b.csv"))
        p.copy("Folder", table("s", "Folder"), to=file("raw", "orders/2024"))
        p.copy("Load", file("raw", "orders"), to=table("s", "Loaded"), **reading)

    assert upstream("s.Loaded", pl) == expected


def test_each_statement_of_a_script_has_its_own_columns():
    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        p.script("Run", sql, "INSERT t (a) SELECT x FROM s; INSERT t (b) SELECT y FROM s")

    found = [columns(movement) for movement in trace(blueprint_of(pl)).movements]
    assert found == [{"a": ["dbo.s.x"]}, {"b": ["dbo.s.y"]}]


def test_a_flat_read_stays_flat_beside_a_recursive_one():
    @adf.pipeline
    def pl(p: adf.Pipeline, deep: Value[bool] = False) -> None:
        p.copy("Deep", table("s", "Deep"), to=file("raw", "orders/old", "b.csv"))
        p.copy("All", file("raw", "orders"), to=table("s", "All"), recursive=True)
        p.copy("Top", file("raw", "orders"), to=table("s", "Top"), recursive=deep)

    assert (upstream("s.All", pl), upstream("s.Top", pl)) == ({"s.Deep"}, set())
    for column in (None, "Id"):
        options = {"direction": "down", "format": "text", "column": column}
        text = adf.graph(blueprint_of(pl), table="s.Deep", **options)
        assert "s.All" in text
        assert "s.Top" not in text


@pytest.mark.parametrize(("recursive", "expected"), [(True, True), (False, False)])
def test_a_lookup_depends_on_sub_folders_only_if_it_is_recursive(recursive, expected):
    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        p.copy("Deep", table("s", "Deep"), to=file("raw", "orders/old", "b.csv"))
        settings = adf.types.AzureBlobFSReadSettings(recursive=recursive)
        source = adf.types.DelimitedTextSource(store_settings=settings)
        p.add(adf.types.LookupActivity(name="Look", dataset=file("raw", "orders"), source=source))

    lineage = trace(blueprint_of(pl))
    later = lineage.around(lineage.find("s.Deep"), Direction.DOWN)
    assert ("Look" in {movement.activity for movement in later}) is expected


def test_an_activity_passes_arguments_to_the_stores_of_a_flow(tmp_path):
    def parameters(**defaults):
        return {name: {"type": "string", "defaultValue": v} for name, v in defaults.items()}

    server = service("AzureSqlDatabase", server="erp", database="@{linkedService().db}")
    any_table = dataset("AzureSqlTable", "ls", schema="dbo", table="@dataset().name")
    flow = service(
        "MappingDataFlow",
        sources=[{"name": "inline", "linkedService": ref("ls", "LinkedService")}],
        sinks=[{"name": "out", "dataset": ref("ds", "Dataset") | {"parameters": {"name": "Own"}}}],
        script="source(schemaName: 'dbo', tableName: 'Orders') ~> inline\ninline sink() ~> out",
    )
    call = ref("df", "DataFlow") | {
        "linkedServiceParameters": {
            "inline": {"linkedService": {"db": "@pipeline().parameters.a"}}
        },
        "datasetParameters": {"out": {"NAME": "Passed"}},
    }
    step = service("ExecuteDataFlow", dataflow=call) | {"name": "Run"}
    resources = {
        "linkedService/ls": server | {"parameters": parameters(db="usual")},
        "dataset/ds": any_table | {"parameters": parameters(name="Default")},
        "dataflow/df": flow,
        "pipeline/pl": {"activities": [step], "parameters": parameters(a="north")},
    }
    write_files(tmp_path, {f"{path}.json": {"properties": own} for path, own in resources.items()})
    assert moves(tmp_path) == {("erp/north:dbo.Orders", "transforms", "erp/usual:dbo.Passed")}


def tables_read(*roots):
    return [m.reads[0].name for m in trace(blueprint_of(*roots)).movements if m.verb == "copies"]


def test_an_argument_in_text_is_read_as_its_parameters_type():
    @adf.pipeline
    def child(p: adf.Pipeline, full: Value[bool], day: Value[int]) -> None:
        with p.if_("Full", full):
            p.copy("Whole", table("s", "Never"), to=file("x"))
        with p.else_():
            p.copy("Part", table("s", f"Day{fn.add(day, 1)}"), to=file("x"))

    @adf.pipeline
    def parent(p: adf.Pipeline) -> None:
        p.execute("Run", child(full=adf.expr("@string(false)"), day=adf.expr("@string(1)")))

    assert tables_read(parent) == ["s.Day2"]


def test_a_variable_is_unknown_where_its_setter_may_not_have_succeeded():
    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        name = p.variable("name", str, "Default")
        setter = p.set_variable("Set", name, "Set")
        load = p.copy("Load", table("a", name), to=file("x"))
        p.copy("Load failed", table("b", name), to=file("x"), after=load.failed)
        p.copy("Load skipped", table("c", name), to=file("x"), after=load.skipped)
        p.copy("Set failed", table("d", name), to=file("x"), after=setter.failed)

    assert sorted(tables_read(pl)) == ["a.Set", "b.Set", "c.{?name}", "d.{?name}"]


def test_a_filter_that_only_a_run_can_apply_keeps_no_item_for_sure():
    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        some = p.filter("Some", ["A", "B"], lambda name: name == adf.system.trigger_name)
        p.copy("First", table("a", fn.first(some.items)), to=file("x"))
        p.copy("Second", table("b", some.items[1]), to=file("x"))
        with p.for_each("Each", some.items) as name:
            p.copy("Any", table("c", name), to=file("x"))

    assert tables_read(pl) == ["a.{?}", "b.{?item}", "c.A", "c.B"]


def test_a_store_has_one_spelling():
    shouted = adf.AzureSql("ls_other", "ERP.database.windows.net", "ERP")

    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        p.copy("Copy", table("s", "A"), to=adf.dataset(shouted.table("s", "B"), name="ds_b"))

    assert moves(blueprint_of(pl)) == {("erp/erp:s.A", "copies", "erp/erp:s.B")}
