"""A data flow on a warm cluster in a managed network."""

from datetime import timedelta
from pathlib import Path

import adfgen as adf
from adfgen import Value, fn

ACCOUNT = (
    "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg"
    "/providers/Microsoft.Storage/storageAccounts/example"
)

network = adf.ManagedNetwork(adf.PrivateEndpoint("pe_lake", ACCOUNT, "dfs"))
runtime = adf.AzureRuntime("ir-flows", time_to_live=timedelta(minutes=15), network=network)
lake = adf.DataLake("ls_lake", "https://example.dfs.core.windows.net", runtime=runtime)


@adf.dataset
def ds_folder(folder: Value[str]) -> adf.Dataset:
    return lake.parquet("lake", folder)


recent_orders = adf.DataFlowScript(
    "df_recent_orders",
    Path("recent_orders.dfs"),
    sources={"orders": ds_folder},
    sinks={"result": ds_folder},
)


@adf.pipeline
def pl_recent(p: adf.Pipeline, region: Value[str]) -> None:
    p.data_flow(
        "Filter",
        recent_orders(region=region, since=fn.add_days(adf.system.trigger_time, -7), minimum=100),
        datasets={"orders": ds_folder("raw/orders"), "result": ds_folder(f"recent/{region}")},
        runtime=runtime,
    )


factory = adf.Factory("adf-data-flow", pl_recent)
