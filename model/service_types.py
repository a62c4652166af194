"""A table of what each type of linked service can do in a pipeline, from the connectors' pages.

`connectors` says which datasets fit it, `secret_fields` which of its fields are secrets, and
`data_flows/stores` what a data flow can do with it.
"""

from collections.abc import Mapping
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple


class Staging(Enum):
    """The stores that load from files, so that other data must be staged as files first."""

    DELTA_LAKE = "Delta Lake"
    SNOWFLAKE = "Snowflake"
    SYNAPSE = "Synapse"


_SELECTING = ("prefix", "modifiedDatetimeStart", "modifiedDatetimeEnd", "enablePartitionDiscovery")
# The options of a file source that keep each store from loading the files directly.
NEED_STAGING: Mapping[Staging, tuple[str, ...]] = {
    Staging.DELTA_LAKE: ("wildcardFolderPath", *_SELECTING),
    Staging.SNOWFLAKE: _SELECTING,
    Staging.SYNAPSE: ("wildcardFolderPath", *_SELECTING),
}


class ServiceType(NamedTuple):
    family: str | None = None
    """The types of one family share a driver, and take each other's datasets, sources and sinks."""
    needs_self_hosted: bool = False
    metadata: frozenset[str] | None = None
    """The fields that Get Metadata gives. None where it cannot read the store at all."""
    staging: Staging | None = None
    can_stage: bool = False
    """Whether a copy can keep its interim files here."""
    verifies_copies: bool = True
    """Whether a copy to or from it can verify that the data is consistent."""
    hooks: Mapping[str, str] = MappingProxyType({})
    """For each way of reading in partitions, the placeholder that a query must hold."""
    successor: str | None = None
    """For a retired type, what to use now."""
    needs_version_2: bool = False


_OF_TABLES = frozenset(("structure", "columnCount", "exists"))
_OF_FTP = _OF_TABLES | {"itemName", "itemType", "size", "childItems"}
_OF_FILES = _OF_FTP | {"lastModified"}
_FILES = ServiceType(metadata=_OF_FILES)
_AZURE_FILES = ServiceType(metadata=_OF_FILES | {"contentMD5"}, can_stage=True)
_SHARE = ServiceType(metadata=_OF_FILES | {"created"})
_SQL_SERVER = ServiceType(
    "SQL Server", metadata=_OF_TABLES, hooks={"DynamicRange": "?AdfDynamicRangePartitionCondition"}
)
_BY_RANGE = {"DynamicRange": "?AdfRangePartitionColumnName"}
_ORACLE = ServiceType(
    hooks=_BY_RANGE | {"PhysicalPartitionsOfTable": "?AdfTabularPartitionName"},
    needs_version_2=True,
)
_SNOWFLAKE = ServiceType(staging=Staging.SNOWFLAKE, verifies_copies=False)
_REMOVED = (
    "AmazonMWS Concur Couchbase Drill Eloqua HBase Magento Marketo OracleServiceCloud Paypal "
    "Phoenix Responsys SalesforceMarketingCloud Zoho"
)
_REPLACED = "GoogleBigQuery PostgreSql Salesforce SalesforceServiceCloud ServiceNow"
_AT_VERSION_2 = (
    "AmazonRedshift Cassandra Greenplum Hive Hubspot Impala Jira Presto QuickBooks Shopify Spark "
    "Square Vertica Xero"
)
_ON_PREMISES = "Informix MicrosoftAccess Odbc SapBW SapOdp SapOpenHub SapTable Sybase Web"

SERVICE_TYPES: Mapping[str, ServiceType] = {
    # Files
    "AzureBlobStorage": _AZURE_FILES._replace(family="Blob"),
    "AzureStorage": _AZURE_FILES._replace(family="Blob"),
    "AzureBlobFS": _AZURE_FILES,
    "AzureDataLakeStore": _FILES._replace(successor="AzureBlobFS, for Data Lake Storage Gen2"),
    "AzureFileStorage": _SHARE,
    "FileServer": _SHARE,
    "AmazonS3": _FILES,
    "AmazonS3Compatible": _FILES,
    "GoogleCloudStorage": _FILES,
    "OracleCloudStorage": _FILES,
    "Lakehouse": ServiceType(metadata=_OF_FILES | {"contentMD5"}),
    "Sftp": _FILES._replace(verifies_copies=False),
    "FtpServer": ServiceType(metadata=_OF_FTP, verifies_copies=False),
    "HttpServer": ServiceType(verifies_copies=False),
    "Office365": ServiceType(verifies_copies=False),
    # Databases
    "AzureSqlDatabase": _SQL_SERVER,
    "AzureSqlMI": _SQL_SERVER,
    "SqlServer": _SQL_SERVER,
    "AmazonRdsForSqlServer": _SQL_SERVER,
    "AzureSqlDW": _SQL_SERVER._replace(staging=Staging.SYNAPSE),
    "Warehouse": ServiceType(metadata=_OF_TABLES),
    "Oracle": _ORACLE,
    "AmazonRdsForOracle": _ORACLE,
    "AzurePostgreSql": ServiceType(hooks=_BY_RANGE),
    "Teradata": ServiceType(
        hooks=_BY_RANGE | {"Hash": "?AdfHashPartitionCondition"}, needs_version_2=True
    ),
    "Netezza": ServiceType(
        hooks=_BY_RANGE | {"DataSlice": "?AdfDataSliceCondition"}, needs_version_2=True
    ),
    "SapHana": ServiceType(
        needs_self_hosted=True,
        hooks={"SapHanaDynamicRange": "?AdfHanaDynamicRangePartitionCondition"},
    ),
    "AzureDatabricksDeltaLake": ServiceType(staging=Staging.DELTA_LAKE, verifies_copies=False),
    "Snowflake": _SNOWFLAKE._replace(successor="SnowflakeV2"),
    "SnowflakeV2": _SNOWFLAKE,
    **dict.fromkeys(_ON_PREMISES.split(), ServiceType(needs_self_hosted=True)),
    **dict.fromkeys(_AT_VERSION_2.split(), ServiceType(needs_version_2=True)),
    # Retired
    "AzureML": ServiceType(successor="Azure Machine Learning"),
    "AzureDataLakeAnalytics": ServiceType(successor="Synapse Analytics or Databricks"),
    "AzureMariaDB": ServiceType(successor="AzureMySql or MariaDB"),
    **{name: ServiceType(successor=f"{name}V2") for name in _REPLACED.split()},
    **dict.fromkeys(_REMOVED.split(), ServiceType(successor="the ODBC or the REST connector")),
}
_UNDESCRIBED = ServiceType()


def service_type(name: str) -> ServiceType:
    return SERVICE_TYPES.get(name, _UNDESCRIBED)
