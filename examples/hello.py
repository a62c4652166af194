"""The smallest useful factory: copy one table to the lake every night."""

from datetime import date

import adfgen as adf

sql = adf.AzureSql("ls_sql", "sql-hello.database.windows.net", "shop")
lake = adf.DataLake("ls_lake", "https://lakehello.dfs.core.windows.net")


@adf.dataset
def ds_orders() -> adf.Dataset:
    return sql.table("dbo", "Orders")


@adf.dataset
def ds_orders_file() -> adf.Dataset:
    return lake.parquet("lake", "raw", "orders.parquet")


@adf.pipeline
def pl_orders(p: adf.Pipeline) -> None:
    p.copy("Copy orders", ds_orders, to=ds_orders_file)


nightly = adf.Daily("tr_nightly", pl_orders, at="02:00", start=date(2027, 1, 1))
factory = adf.Factory("adf-hello", nightly)
