"""Services and connector versions that Microsoft has ended."""

from ..model.kinds import Kind
from ..model.nodes import as_text
from ..model.scan import Place
from .subject import Subject, at

_ML = "use Azure Machine Learning"
_ANALYTICS = "use Synapse Analytics or Databricks"
_ACTIVITIES = {
    "AzureMLBatchExecution": _ML,
    "AzureMLUpdateResource": _ML,
    "DataLakeAnalyticsU-SQL": _ANALYTICS,
}
_REPLACED = "GoogleBigQuery PostgreSql Salesforce SalesforceServiceCloud ServiceNow Snowflake"
_REMOVED = (
    "AmazonMWS Concur Couchbase Drill Eloqua HBase Magento Marketo OracleServiceCloud Paypal "
    "Phoenix Responsys SalesforceMarketingCloud Zoho"
)
_SERVICES = {
    "AzureML": _ML,
    "AzureDataLakeAnalytics": _ANALYTICS,
    "AzureDataLakeStore": "use AzureBlobFS, for Data Lake Storage Gen2",
    "AzureMariaDB": "use AzureMySql or MariaDB",
    **{name: f"use {name}V2" for name in _REPLACED.split()},
    **dict.fromkeys(_REMOVED.split(), "use the ODBC or the REST connector"),
}
_NEEDS_VERSION_2 = frozenset(
    "AmazonRdsForOracle AmazonRedshift Cassandra Greenplum Hive Hubspot Impala Jira Netezza Oracle "
    "Presto QuickBooks Shopify Spark Square Teradata Vertica Xero".split()
)


def check(subject: Subject) -> None:
    resource = subject.resource
    for activity in subject.activities:
        if successor := _ACTIVITIES.get(activity.type):
            subject.warn(
                "retired", f"the {activity.type} activity is retired", at(activity), successor
            )
    if resource.kind is not Kind.LINKED_SERVICE:
        return
    kind, place = resource.type, Place(resource.properties, "type")
    properties = resource.type_properties
    if kind in _SERVICES:
        subject.warn("retired", f"the {kind} connector is retired", place, _SERVICES[kind])
    elif kind in _NEEDS_VERSION_2 and as_text(resource.properties.get("version"))[:1] in ("", "1"):
        subject.warn(
            "retired",
            f"version 1.0 of the {kind} connector is retired",
            place,
            'set "version" to "2.0"',
        )
    elif kind in ("MySql", "MariaDB") and as_text(properties.get("driverVersion")).lower() in (
        "",
        "v1",
    ):
        subject.warn(
            "retired", f"the first {kind} driver is retired", place, 'set "driverVersion" to "v2"'
        )
    elif kind == "HDInsightOnDemand" and as_text(properties.get("version")) in (
        "3.6",
        "4.0",
        "5.0",
    ):
        subject.warn("retired", f"HDInsight {properties['version']} is retired", place, "use 5.1")
