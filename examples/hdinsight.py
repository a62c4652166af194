"""HDInsight, on demand and on a cluster of your own, with its five activities."""

from datetime import timedelta

import adfgen as adf
from adfgen import Value, types

GUID = "00000000-0000-0000-0000-000000000000"
FILES = "wasb://data@example.blob.core.windows.net"

vault = adf.KeyVault("ls_vault", "https://kv-example.vault.azure.net/")
storage = adf.Blob("ls_storage", connection_string=vault.secret("storage"))
archive = adf.Blob("ls_archive", connection_string=vault.secret("archive"))
metastore = adf.AzureSql("ls_metastore", connection_string=vault.secret("metastore"))

on_demand = adf.HDInsightOnDemand(
    "ls_on_demand",
    storage=storage,
    subscription=GUID,
    resource_group="rg-clusters",
    tenant=GUID,
    client_id=GUID,
    client_secret=vault.secret("cluster-maker"),
    size=4,
    time_to_live=timedelta(minutes=30),
    head_node_size="Standard_E8_v3",
    data_node_size="Standard_E8_v3",
    extra_storage=[archive],
    hcatalog=metastore,
    hive_configuration={"hive.exec.parallel": "true"},
    script_actions=[
        types.ScriptAction(name="setup", uri="https://example.com/setup.sh", roles="workernode")
    ],
)
own = adf.HDInsight(
    "ls_own",
    "https://example.azurehdinsight.net",
    storage=storage,
    user="admin",
    password=vault.secret("cluster"),
)


@adf.pipeline
def pl_hadoop(p: adf.Pipeline, day: Value[str]) -> None:
    p.hive("Hive", on_demand, "scripts/sessions.hql", storage=storage, defines={"day": day})
    p.pig("Pig", on_demand, "scripts/clean.pig", storage=storage, get_debug_info="Failure")
    p.map_reduce("Count", on_demand, "jars/words.jar", "wordcount", storage=storage)
    p.hadoop_streaming(
        "Stream",
        on_demand,
        mapper="map.py",
        reducer="reduce.py",
        input=f"{FILES}/in/{day}",
        output=f"{FILES}/out/{day}",
        files=["programs/map.py", "programs/reduce.py"],
        storage=storage,
    )
    p.spark("Spark", own, "jobs/score", "main.py", storage=storage, arguments=[day])


factory = adf.Factory("adf-hdinsight", pl_hadoop)
