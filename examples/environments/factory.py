"""What differs between environments, and a Studio folder that is being moved to Python."""

import adfgen as adf

GROUP = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg/providers"
SHARED = f"{GROUP}/Microsoft.DataFactory/factories/adf-hub/integrationRuntimes/ir-office"

env = adf.Environments("dev", "test", "prod")
studio = adf.include("studio")

# Production borrows the hub's machines. The others have their own.
office = adf.SelfHostedRuntime("ir-office", linked_to={"prod": SHARED})
vault = adf.KeyVault("ls_vault", f"https://kv-{env.name}.vault.azure.net/")
server = env.value("erp_server", "erp-test", prod="erp01")
erp = adf.SqlServer(
    "ls_erp", server, "erp", user="etl", password=vault.secret("erp"), runtime=office
)
lake = adf.DataLake("ls_lake", f"https://lake{env.name}.dfs.core.windows.net")
ds_landed = adf.dataset(lake.parquet("raw", "customers"), name="ds_landed")


@adf.pipeline
def pl_customers(p: adf.Pipeline) -> None:
    p.execute("Prepare", studio.pipeline("pl_prepare"))
    p.copy("Land", studio.dataset("ds_customers"), to=ds_landed)


@adf.pipeline
def pl_reset(p: adf.Pipeline) -> None:
    p.delete("Empty the lake", ds_landed, recursive=True)


factory = adf.Factory(
    f"adf-erp-{env.name}",
    adf.FactoryResource("westeurope", tags={"environment": env.name}),
    studio,
    erp,
    pl_customers,
    pl_reset.only_in("dev", "test"),
    environments=env,
)
