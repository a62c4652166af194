"""What compute services ask of the activities and the storage that they are used with."""

from datetime import timedelta

from ..model.catalogue import shape
from ..model.nodes import JsonObject, as_list, as_object, as_text, unwrapped
from ..model.resource import Resource
from ..model.scan import Activity, Place
from ..model.timespans import parse_timespan
from .connectors import location_of
from .subject import Subject, a, at
from .values import expression_text

_BLOB = ("AzureBlobStorage", "AzureStorage")
_HDINSIGHT = ("HDInsight", "HDInsightOnDemand")
_SERVICES_OF_ACTIVITY = {
    "AzureFunctionActivity": ("AzureFunction",),
    "AzureMLExecutePipeline": ("AzureMLService",),
    "Custom": ("AzureBatch",),
    "Script": (),
    "SqlServerStoredProcedure": (
        *("AzureSqlDatabase", "AzureSqlMI", "AzureSqlDW", "SqlServer"),
        *("AmazonRdsForSqlServer", "Warehouse"),
    ),
    **{
        f"Databricks{job}": ("AzureDatabricks",)
        for job in ("Notebook", "SparkJar", "SparkPython", "Job")
    },
    **{f"HDInsight{job}": _HDINSIGHT for job in ("Hive", "Pig", "Spark", "MapReduce", "Streaming")},
}
_CLUSTER_KEYS = ("existingClusterId", "instancePoolId", "newClusterVersion", "encryptedCredential")
# The formats that Delta Lake reads and writes without staging: the codec's key, and its values.
_DIRECT_FORMATS = {
    "Parquet": ("compressionCodec", ("none", "snappy", "gzip")),
    "DelimitedText": ("compressionCodec", ("none", "bzip2", "gzip")),
    "Avro": ("avroCompressionCodec", ("none", "deflate", "snappy")),
}
_NOT_IN_DIRECT_LOAD = (
    *("wildcardFolderPath", "prefix", "modifiedDatetimeStart", "modifiedDatetimeEnd"),
    "enablePartitionDiscovery",
)


def check(subject: Subject) -> None:
    if subject.resource.type in _HDINSIGHT:
        _check_hdinsight(subject)
    for activity in subject.activities:
        if activity.type == "Copy":
            _check_staging(subject, activity)
        elif activity.type in _SERVICES_OF_ACTIVITY:
            _check_service(subject, activity)


def _check_service(subject: Subject, activity: Activity) -> None:
    reference, wanted = activity.node.get("linkedServiceName"), _SERVICES_OF_ACTIVITY[activity.type]
    service, place = subject.target(reference), at(activity, "linkedServiceName")
    if reference is None:
        subject.error("missing-property", f'{a(activity.type)} needs "linkedServiceName"', place)
    elif service and wanted and service.type not in wanted:
        if service.type in shape("LinkedService").variants:
            message = f"{a(activity.type)} cannot run on {service}, of type {service.type}"
            subject.error("mismatched-connector", message, place, f"it needs {a(wanted[0])}")
    elif service and wanted == ("AzureDatabricks",) and activity.type != "DatabricksJob":
        if service.type_properties and not service.type_properties.keys() & _CLUSTER_KEYS:
            subject.error("missing-property", f"{service} names no cluster to run this on", place)
    if activity.type == "DatabricksNotebook":
        _check_notebook(subject, activity)


def _check_notebook(subject: Subject, activity: Activity) -> None:
    parameters = as_object(activity.type_properties.get("baseParameters"))
    for name, value in parameters.items():
        if value is None:
            message = f'the notebook parameter "{name}" is null, and must be text'
            subject.error("wrong-type", message, Place(parameters, name, activity))
    path = activity.type_properties.get("notebookPath")
    if isinstance(path, str) and not path.startswith(("/", "@")):
        message = 'a notebook\'s path starts with "/"'
        subject.warn("invalid-path", message, at(activity, "notebookPath"))


def _check_hdinsight(subject: Subject) -> None:
    resource, properties = subject.resource, subject.resource.type_properties
    is_on_demand = resource.type == "HDInsightOnDemand"

    def refuse(key: str, message: str, holder: JsonObject = properties) -> None:
        subject.error("hdinsight-rule", message, Place(holder, key))

    for key, what, types in (
        ("hcatalogLinkedServiceName", "an HCatalog store", ("AzureSqlDatabase",)),
        ("additionalLinkedServiceNames", "extra storage", _BLOB),
    ):
        references = as_list(properties.get(key)) or [properties.get(key)]
        if properties.get(key) and not is_on_demand:
            refuse(key, f"only an on-demand cluster takes {what}")
        elif any(s.type not in ("", *types) for s in map(subject.target, references) if s):
            refuse(key, f"{what} must be a linked service of type {types[0]}")
    time_to_live = parse_timespan(as_text(properties.get("timeToLive")))
    if time_to_live and time_to_live < timedelta(minutes=5):
        refuse("timeToLive", "the time to live must be 0, or at least 5 minutes")
    runtime = subject.target(resource.properties.get("connectVia"))
    if is_on_demand and runtime and runtime.type == "SelfHosted":
        refuse("connectVia", "an on-demand cluster needs an Azure runtime", resource.properties)


def _check_staging(subject: Subject, activity: Activity) -> None:
    properties = activity.type_properties
    if properties.get("enableStaging"):
        if "stagingSettings" not in properties:
            message = 'a staged copy needs "stagingSettings"'
            subject.error("missing-property", message, at(activity, "enableStaging"))
        return
    for role, other in (("source", "outputs"), ("sink", "inputs")):
        if as_object(properties.get(role)).get("type") == f"AzureDatabricksDeltaLake{role.title()}":
            dataset = subject.target(next(iter(as_list(activity.node.get(other))), None))
            if dataset and dataset.type and (reason := _why_not_direct(dataset, properties)):
                message = f"this copy with Delta Lake needs staging, since {reason}"
                subject.error("staging-required", message, at(activity), "pass staging=")


def _why_not_direct(files: Resource, copy: JsonObject) -> str | None:
    in_azure = location_of(files) in ("AzureBlobStorageLocation", "AzureBlobFSLocation")
    if files.type not in _DIRECT_FORMATS or not in_azure:
        return "the other side is not Parquet, delimited text or Avro in Blob or Data Lake storage"
    key, codecs = _DIRECT_FORMATS[files.type]
    codec = files.type_properties.get(key) or "none"
    if not expression_text(codec) and as_text(unwrapped(codec)).lower() not in codecs:
        return f"the files' compression is none of: {', '.join(codecs)}"
    source = as_object(copy.get("source"))
    settings = as_object(source.get("storeSettings"))
    used = [key for key in _NOT_IN_DIRECT_LOAD if settings.get(key)]
    used += ["additionalColumns"] * bool(source.get("additionalColumns"))
    used += ["typeConversion"] * bool(as_object(copy.get("translator")).get("typeConversion"))
    used += ['"?" in a file name'] * ("?" in as_text(settings.get("wildcardFileName")))
    return f"it uses {used[0]}" if used else None
