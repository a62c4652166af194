"""Azure Batch, Machine Learning, Functions and Synapse artifacts."""

import adfgen as adf
from adfgen import Value

vault = adf.KeyVault("ls_vault", "https://kv-example.vault.azure.net/")
storage = adf.Blob("ls_storage", connection_string=vault.secret("storage"))
pool = adf.Batch(
    "ls_batch",
    "https://example.westeurope.batch.azure.com",
    account="example",
    pool="render",
    storage=storage,
    access_key=vault.secret("batch"),
)
learning = adf.MachineLearning(
    "ls_ml", "ml-example", subscription="00000000-0000-0000-0000-000000000000", resource_group="rg"
)
app = adf.FunctionApp("ls_app", "https://example.azurewebsites.net", key=vault.secret("app"))
synapse = adf.SynapseWorkspace("ls_synapse", "https://example.dev.azuresynapse.net")


@adf.pipeline
def pl_score(p: adf.Pipeline, model: Value[str], top: Value[int] = 10) -> None:
    p.batch("Extract", pool, "python3 extract.py", storage=storage, folder="programs/extract")
    p.synapse_spark_job("Join", synapse, "join_features", pool="small")
    p.synapse_notebook("Sample", synapse, "sample", pool="small", parameters={"top": top})
    scored = p.ml_pipeline("Score", learning, endpoint="scoring", parameters={"model": model})
    p.azure_function("Notify", app, "scored", body={"run": scored.output["mlPipelineRunId"]})


factory = adf.Factory("adf-compute", pl_score)
