"""For the DSL and the checks: the stores that a data flow can read or write, and their options.

`file_formats` says which files a flow reads and writes.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from ..connectors import connector

FILE_OPTIONS = frozenset(
    """fileList filePattern moveFiles partitionFileNames partitionRootPath purgeFiles
    wildcardPaths""".split()
)
DATABASE_OPTIONS = frozenset(("query", "preSQLs", "postSQLs", "procedureName", "recreate"))
INLINE_FILE_FORMATS = "avro cdm delimited delta excel iceberg json orc parquet xml".split()


class FlowStore(NamedTuple):
    can_write: bool = True
    name: str | None = None
    """The value of the option `store` in a source or sink without a dataset."""
    formats: Mapping[str, str] = {}
    """The value of `format`, by the option that requires it. The default is under ""."""
    foreign_options: frozenset[str] = frozenset()
    """The options that only other stores have."""
    has_isolation_levels: bool = False
    escapes: Mapping[str, str] = {}
    """How each special character is escaped within a string in its queries."""


_BY_QUERY = {"query": "query", "": "table"}
_DOUBLED_QUOTE = {"'": "''"}
_BACKSLASHES = {"\\": "\\\\", "'": "\\'"}
_FILES = FlowStore(foreign_options=DATABASE_OPTIONS)
_DATABASE = FlowStore(formats=_BY_QUERY, foreign_options=FILE_OPTIONS, escapes=_BACKSLASHES)
_SQL = _DATABASE._replace(has_isolation_levels=True, escapes=_DOUBLED_QUOTE)
_SQL_SERVER = _SQL._replace(name="sqlserver", formats={"procedureName": "procedure", **_BY_QUERY})
_READ_ONLY = """AppFigures Asana Dataworld GoogleSheets Hive Office365 Quickbase SapOdp Smartsheet
    TeamDesk Twilio Zendesk"""
_OTHERS = """AzureDatabricksDeltaLake CommonDataServiceForApps Dynamics DynamicsCrm Lakehouse
    RestService Warehouse"""

FLOW_STORES: Mapping[str, FlowStore] = {
    **dict.fromkeys("AmazonS3 AzureBlobFS AzureBlobStorage AzureStorage".split(), _FILES),
    **dict.fromkeys(("AzureDataLakeStore", "Sftp"), _FILES),
    "GoogleCloudStorage": _FILES._replace(can_write=False),
    **dict.fromkeys(("AzureSqlDatabase", "AzureSqlMI", "SqlServer"), _SQL_SERVER),
    "AzureSqlDW": _SQL_SERVER._replace(name="synapseanalytics"),
    "AzurePostgreSql": _SQL._replace(name="postgres"),
    "AzureMySql": _SQL._replace(name="mysql", escapes={"\\": "\\\\", **_DOUBLED_QUOTE}),
    **dict.fromkeys(("Snowflake", "SnowflakeV2"), _DATABASE._replace(name="snowflake")),
    "AzureDataExplorer": _DATABASE._replace(name="azuredataexplorer"),
    "CosmosDb": _DATABASE._replace(
        name="cosmosDB", formats={"query": "documentQuery", "": "document"}
    ),
    **dict.fromkeys(_READ_ONLY.split(), FlowStore(can_write=False)),
    **dict.fromkeys(_OTHERS.split(), FlowStore()),
}
"""The stores by the type of their linked service. A flow cannot reach any other."""
UNKNOWN_STORE = FlowStore(escapes=_DOUBLED_QUOTE)


@cache
def flow_store(store_type: str) -> FlowStore:
    """A step's store, by the type of its dataset, or else of its linked service."""
    services = found.linked_services if (found := connector(store_type)) else ()
    return FLOW_STORES.get(services[0] if services else store_type, UNKNOWN_STORE)
