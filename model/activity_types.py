"""A table of activity types: each one's helper, output, branches, services and use of datasets.

It holds what the catalogue does not say. The view, checks, simulator and importer all read it.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from .value_types import (
    BOOLEAN,
    INTEGER,
    NUMBER,
    OBJECT,
    TEXT,
    UNKNOWN,
    ValueType,
    array_of,
    exactly,
    including,
    usually,
)


class Use(Enum):
    """What a resource does with one that it refers to."""

    READS = "reads"
    WRITES = "writes"
    RUNS = "runs"
    NEEDS = "needs"
    """Anything else, such as a dataset's linked service. A script may both read and write."""


class ActivityType(NamedTuple):
    helper: str | None = None
    """The method of `adf.Pipeline` that adds an activity of this type."""
    output: ValueType = OBJECT
    """Every member that its output can have. `Activity.output` narrows this down."""
    services: tuple[str, ...] | None = None
    """The types of linked service that it runs on. Empty for any, None if it needs none."""
    datasets: Mapping[str, Use] = {}
    """What the activity does with the datasets in each of its properties."""
    branches: tuple[str, ...] = ()
    """The properties that hold inner activities. A Switch has further ones in its cases."""
    steering: Mapping[str, str] = {}
    """The properties that control it, such as a loop's `items`, with each one's type."""
    is_loop: bool = False
    is_built_in: bool = False
    """Whether the factory does its work itself, without reaching outside."""
    successor: str | None = None
    """For a retired type, what to use now."""


# The user properties in which an activity tells lineage what its code reads and writes.
DECLARED_READS, DECLARED_WRITES = "adfgen_reads", "adfgen_writes"

ROWS = array_of(OBJECT)
# The service adds these to the output of whatever runs on a runtime.
OF_EVERY_RUN = including(
    effectiveIntegrationRuntime=TEXT,
    executionDuration=UNKNOWN,
    durationInQueue=OBJECT,
    billingReference=OBJECT,
)

_NOTHING = exactly()
_NAMES_AND_TYPES = array_of(usually(name=TEXT, type=TEXT))
_DATABRICKS = ("AzureDatabricks",)
_HDINSIGHT = ("HDInsight", "HDInsightOnDemand")
_SQL_SERVERS = (
    *("AzureSqlDatabase", "AzureSqlMI", "AzureSqlDW", "SqlServer"),
    *("AmazonRdsForSqlServer", "Warehouse"),
)
_DATABRICKS_TASK = usually(runPageUrl=TEXT, runError=UNKNOWN)
_DATABRICKS_RUN = usually(runOutput=UNKNOWN, **_DATABRICKS_TASK.members)
_VARIABLE = exactly(name=TEXT, value=UNKNOWN)
_COPY_COUNTS = (
    "dataRead dataWritten filesRead filesWritten filesSkipped rowsRead rowsCopied rowsSkipped "
    "copyDuration usedDataIntegrationUnits usedParallelCopies sourcePeakConnections "
    "sinkPeakConnections"
).split()
_READS_DATASET = {"dataset": Use.READS}
BRANCH_NAMES = {
    "ifTrueActivities": "true",
    "ifFalseActivities": "false",
    "defaultActivities": "default",
}

ACTIVITY_TYPES: Mapping[str, ActivityType] = {
    # Control flow
    "ForEach": ActivityType(
        "for_each",
        _NOTHING,
        branches=("activities",),
        steering={"items": "array"},
        is_loop=True,
        is_built_in=True,
    ),
    "Until": ActivityType(
        "until",
        _NOTHING,
        branches=("activities",),
        steering={"expression": "boolean"},
        is_loop=True,
        is_built_in=True,
    ),
    "IfCondition": ActivityType(
        "if_",
        usually(),
        branches=("ifTrueActivities", "ifFalseActivities"),
        steering={"expression": "boolean"},
        is_built_in=True,
    ),
    "Switch": ActivityType(
        "switch",
        usually(),
        branches=("defaultActivities",),
        steering={"on": "string"},
        is_built_in=True,
    ),
    "Filter": ActivityType(
        "filter",
        exactly(Value=array_of(UNKNOWN), ItemsCount=INTEGER, FilteredItemsCount=INTEGER),
        steering={"items": "array", "condition": "boolean"},
        is_built_in=True,
    ),
    "SetVariable": ActivityType("set_variable", _VARIABLE, is_built_in=True),
    "AppendVariable": ActivityType(
        "append_variable", usually(**_VARIABLE.members), is_built_in=True
    ),
    "Wait": ActivityType("wait", _NOTHING, is_built_in=True),
    "Fail": ActivityType("fail", usually(message=TEXT, errorCode=TEXT), is_built_in=True),
    "ExecutePipeline": ActivityType(
        "execute", exactly(pipelineName=TEXT, pipelineRunId=TEXT, pipelineReturnValue=OBJECT)
    ),
    # Data
    "Copy": ActivityType(
        "copy",
        usually(
            **dict.fromkeys(_COPY_COUNTS, INTEGER),
            throughput=NUMBER,
            errors=ROWS,
            executionDetails=ROWS,
            dataConsistencyVerification=OBJECT,
            logFilePath=TEXT,
        ),
        datasets={"inputs": Use.READS, "outputs": Use.WRITES},
    ),
    "Lookup": ActivityType(
        "lookup", exactly(firstRow=OBJECT, value=ROWS, count=INTEGER), datasets=_READS_DATASET
    ),
    "GetMetadata": ActivityType(
        "metadata",
        exactly(
            itemName=TEXT,
            itemType=TEXT,
            size=INTEGER,
            created=TEXT,
            lastModified=TEXT,
            childItems=array_of(exactly(name=TEXT, type=TEXT)),
            contentMD5=TEXT,
            structure=_NAMES_AND_TYPES,
            columnCount=INTEGER,
            exists=BOOLEAN,
        ),
        datasets=_READS_DATASET,
    ),
    "Validation": ActivityType(
        "validation",
        usually(exists=BOOLEAN, itemName=TEXT, size=INTEGER, childItems=_NAMES_AND_TYPES),
        datasets=_READS_DATASET,
    ),
    "Delete": ActivityType(
        "delete",
        usually(datasetName=TEXT, filesDeleted=INTEGER, logPath=TEXT, folderPath=TEXT),
        datasets={"dataset": Use.WRITES},
    ),
    "ExecuteDataFlow": ActivityType("data_flow", usually(runStatus=OBJECT)),
    "Script": ActivityType(
        "script",
        usually(
            resultSetCount=INTEGER,
            resultSets=array_of(exactly(rowCount=INTEGER, rows=ROWS)),
            recordsAffected=INTEGER,
            outputParameters=OBJECT,
            outputLogs=UNKNOWN,
            outputLogsLocation=TEXT,
            outputTruncated=BOOLEAN,
        ),
        services=(),
    ),
    "SqlServerStoredProcedure": ActivityType(
        "stored_procedure", usually(returnCode=INTEGER), _SQL_SERVERS
    ),
    "AzureDataExplorerCommand": ActivityType(
        None, usually(count=INTEGER, value=ROWS), ("AzureDataExplorer",)
    ),
    # The web
    "WebActivity": ActivityType(
        "web", including(Response=UNKNOWN, ADFWebActivityResponseHeaders=OBJECT)
    ),
    "WebHook": ActivityType("webhook"),
    "AzureFunctionActivity": ActivityType("azure_function", services=("AzureFunction",)),
    # Compute
    "DatabricksNotebook": ActivityType("notebook", _DATABRICKS_RUN, _DATABRICKS),
    "DatabricksSparkJar": ActivityType("databricks_jar", _DATABRICKS_TASK, _DATABRICKS),
    "DatabricksSparkPython": ActivityType("databricks_python", _DATABRICKS_TASK, _DATABRICKS),
    "DatabricksJob": ActivityType("databricks_job", _DATABRICKS_RUN, _DATABRICKS),
    "HDInsightHive": ActivityType("hive", usually(), _HDINSIGHT),
    "HDInsightPig": ActivityType("pig", usually(), _HDINSIGHT),
    "HDInsightSpark": ActivityType("spark", usually(), _HDINSIGHT),
    "HDInsightMapReduce": ActivityType("map_reduce", usually(), _HDINSIGHT),
    "HDInsightStreaming": ActivityType("hadoop_streaming", usually(), _HDINSIGHT),
    "Custom": ActivityType(
        "batch",
        usually(exitcode=INTEGER, outputs=array_of(TEXT), customOutput=UNKNOWN),
        ("AzureBatch",),
    ),
    "AzureMLExecutePipeline": ActivityType(
        "ml_pipeline", usually(MlPipelineRunId=TEXT), ("AzureMLService",)
    ),
    "SynapseNotebook": ActivityType("synapse_notebook", usually(status=OBJECT)),
    "SparkJob": ActivityType("synapse_spark_job"),
    "AzureMLBatchExecution": ActivityType(successor="Azure Machine Learning"),
    "AzureMLUpdateResource": ActivityType(successor="Azure Machine Learning"),
    "DataLakeAnalyticsU-SQL": ActivityType(successor="Synapse Analytics or Databricks"),
}
# The entry for any type that the table lacks.
UNDESCRIBED = ActivityType()
