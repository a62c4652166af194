"""Lineage through code that declares its tables, and the calls that lineage tells apart."""

from datetime import date

import adfgen as adf
from adfgen import Value
from adfgen.lineage.collector import MovementCollector
from adfgen.lineage.sql_values import without_values
from adfgen.model.kinds import Kind

sql = adf.AzureSql("ls_sql", "erp.database.windows.net", "erp")
lake = adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net")
spark = adf.Databricks(
    "ls_spark",
    "https://adb-1.1.azuredatabricks.net",
    token=adf.KeyVault("ls_vault", "https://kv.vault.azure.net/").secret("token"),
    cluster="0101-abc",
)
table, file = adf.any_table(sql), adf.any_file(lake)


def test_lineage_goes_on_past_a_notebook_and_a_procedure():
    @adf.pipeline
    def pl_refine(p, name: Value[str] = "Orders"):
        p.copy("Land", table("sales", name), to=file("bronze", name))
        adf.Notebook(
            spark, "/Shared/refine", reads={lake: "bronze"}, writes={lake: f"silver/{name}"}
        ).run(p, "Refine")
        p.copy("Stage", file("silver", name), to=table("stage", name))
        p.stored_procedure("Merge", sql, "etl.merge", reads=f"stage.{name}", writes=["mart.Sales"])

    lineage = adf.trace(adf.Factory("adf", pl_refine).to_blueprint())
    assert [asset.name for asset in lineage.made_from(lineage.find("sales.Orders"))] == [
        "bronze/Orders",
        "silver/Orders",
        "stage.Orders",
        "mart.Sales",
    ]
    assert all(movement.assets for movement in lineage.movements)


def test_a_pipeline_is_followed_once_for_each_table_and_not_for_each_message():
    @adf.pipeline
    def pl_log(p, message: Value[str], log: Value[str]):
        text = p.variable("text", str, "")
        p.set_variable("Keep", text, f"at {message}")
        p.script("Log", sql, f"INSERT INTO audit.{log} VALUES ('{text}')", returns_rows=False)

    triggers = [
        adf.Daily(f"tr_{n}", pl_log(f"job {n}", f"t{n % 2}"), at="01:00", start=date(2027, 1, 1))
        for n in range(10)
    ]
    blueprint = adf.Factory("adf", *triggers).to_blueprint().resolve("default")
    found = MovementCollector(blueprint)
    calls = found.beneath[blueprint.require(Kind.PIPELINE, "pl_log")]
    assert [[m.writes[0].name for m in found.beneath[call]] for call in calls] == [
        ["audit.t0"],
        ["audit.t1"],
    ]


def test_only_what_stands_between_quotes_is_left_out_of_sql():
    assert without_values("-- don't\nSELECT 'it''s @{item().a}' FROM @{item().b}") == (
        "-- don't\nSELECT 'it''s ' FROM @{item().b}"
    )
    for kept in ("EXEC sp_rename '@{item().a}', 'b'", "SELECT 'a@{item().quote} FROM @{item().b}"):
        assert without_values(kept) == kept


def test_servers_of_one_shape_are_one_box():
    servers = [adf.AzureSql(f"ls_{n}", f"shop{n}.database.windows.net", "shop") for n in range(12)]

    @adf.pipeline
    def pl_gather(p):
        for number, server in enumerate(servers):
            p.copy(f"Shop {number}", adf.any_table(server)("dbo", "Sales"), to=table("dbo", "All"))

    blueprint = adf.Factory("adf", pl_gather).to_blueprint()
    picture = adf.graph(blueprint)
    assert picture.count("dbo.Sales") == 1
    assert "12 stores" in picture
    assert adf.graph(blueprint, full=True).count("dbo.Sales") == 12


def test_a_column_is_followed_into_all_that_a_notebook_writes_however_it_is_named():
    gold = "abfss://gold@lake.dfs.core.windows.net/sums"

    @adf.pipeline
    def pl(p):
        p.copy("Land", table(), query="SELECT Id FROM sales.Orders", to=file("bronze", "orders"))
        p.notebook("Sum", spark, "/sum", reads={lake: "bronze"}, writes={lake: ["silver/a", gold]})
        p.copy("Load", file("gold", "sums"), to=table("mart", "Sums"))
        p.notebook("Report", spark, "/report", reads={sql: "mart.Sums"})

    factory = adf.Factory("adf", pl)
    assert "of mart.Sums" in adf.graph(factory, table="sales.Orders", column="Id", format="text")
    assert "runs /report, which reads mart.Sums in erp/erp" in adf.graph(factory, format="text")
