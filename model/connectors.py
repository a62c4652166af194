"""Which datasets, linked services, copy sources and sinks belong together, by their `type`.

No schema says so. Most follow a naming rule; the tables list those that do not. In each tuple,
the first entry is the one to write and the rest are accepted.
"""

from functools import cache
from typing import NamedTuple

from .catalogue import shape
from .file_formats import FORMATS


class Connector(NamedTuple):
    linked_services: tuple[str, ...]
    """Empty for a file format, where the dataset's location decides."""
    sources: tuple[str, ...]
    sinks: tuple[str, ...]


class LocationFit(NamedTuple):
    linked_services: tuple[str, ...]
    read_settings: str
    write_settings: str | None


_LEGACY_DATASETS = ("DocumentDbCollection", "RelationalTable")
_DATASET_SUFFIXES = ("Table", "Object", "Resource", "Entity", "Collection", "Dataset", "File", "")
# A dataset's linked services, and the stems of its sources and sinks.
_IRREGULAR = {
    "AmazonRdsForSqlServerTable": ("AmazonRdsForSqlServer", "AmazonRdsForSqlServer Sql"),
    "AmazonRedshiftTable": ("AmazonRedshift", "AmazonRedshift Relational"),
    "AmazonS3Object": ("AmazonS3", "FileSystem"),
    "AzureBlob": ("AzureBlobStorage AzureStorage", "Blob"),
    "AzureMariaDBTable": ("AzureMariaDB MariaDB", "AzureMariaDB"),
    "AzureSearchIndex": ("AzureSearch", "AzureSearchIndex"),
    "AzureSqlDWTable": ("AzureSqlDW", "SqlDW"),
    "AzureSqlMITable": ("AzureSqlMI", "SqlMI Sql"),
    "AzureSqlTable": ("AzureSqlDatabase", "AzureSql Sql"),
    "AzureTable": ("AzureTableStorage AzureStorage", "AzureTable"),
    "CosmosDbSqlApiCollection": ("CosmosDb", "CosmosDbSqlApi"),
    "CustomDataset": ("CustomDataSource", ""),
    "Db2Table": ("Db2", "Db2 Relational"),
    "DocumentDbCollection": ("CosmosDb", "DocumentDbCollection"),
    "FileShare": ("FileServer AzureFileStorage FtpServer Sftp Hdfs", "FileSystem Hdfs"),
    "HttpFile": ("HttpServer", "Http"),
    "LakehouseTable": ("Lakehouse", "LakeHouseTable"),
    "MySqlTable": ("MySql", "MySql Relational"),
    "ODataResource": ("OData", "OData Relational"),
    "OdbcTable": ("Odbc", "Odbc Relational"),
    "PostgreSqlTable": ("PostgreSql", "PostgreSql Relational"),
    "RelationalTable": (
        "Odbc AmazonRedshift Db2 Informix MicrosoftAccess MySql PostgreSql Salesforce SapBW "
        "SapHana Sybase Teradata",
        "Relational Odbc",
    ),
    "RestResource": ("RestService", "Rest"),
    "SapBwCube": ("SapBW", "SapBw Relational"),
    "SapHanaTable": ("SapHana", "SapHana Relational"),
    "SqlServerTable": ("SqlServer", "SqlServer Sql"),
    "SybaseTable": ("Sybase", "Sybase Relational"),
    "TeradataTable": ("Teradata", "Teradata Relational"),
}
# A location's linked services, and the stem of its read and write settings.
_IRREGULAR_STORES = {
    "AzureBlobStorageLocation": ("AzureBlobStorage AzureStorage", "AzureBlobStorage"),
    "FtpServerLocation": ("FtpServer", "Ftp"),
    "HttpServerLocation": ("HttpServer", "Http"),
    "LakeHouseLocation": ("Lakehouse", "LakeHouse"),
}


@cache
def connector(dataset_type: str) -> Connector | None:
    """The linked services, sources and sinks that fit a type of dataset. None if unknown."""
    if dataset_type not in shape("Dataset").variants:
        return None
    suffix = next(suffix for suffix in _DATASET_SUFFIXES if dataset_type.endswith(suffix))
    stem = dataset_type.removesuffix(suffix)
    services, stems = _IRREGULAR.get(dataset_type, (stem, stem))
    return Connector(
        linked_services=() if dataset_type in FORMATS else tuple(services.split()),
        sources=_catalogued_types("CopySource", stems, "Source"),
        sinks=_catalogued_types("CopySink", stems, "Sink"),
    )


@cache
def store(location_type: str) -> LocationFit | None:
    """The linked services and settings that fit a type of file location. None if unknown."""
    if location_type not in shape("DatasetLocation").variants:
        return None
    stem = location_type.removesuffix("Location")
    services, stem = _IRREGULAR_STORES.get(location_type, (stem, stem))
    write_settings = _catalogued_types("StoreWriteSettings", stem, "WriteSettings")
    return LocationFit(
        tuple(services.split()), f"{stem}ReadSettings", next(iter(write_settings), None)
    )


def _catalogued_types(family: str, stems: str, suffix: str) -> tuple[str, ...]:
    tags = (stem + suffix for stem in stems.split())
    return tuple(tag for tag in tags if tag in shape(family).variants)


@cache
def table_type(linked_service_type: str) -> str | None:
    """The type of dataset for a table of this linked service."""
    tags = [tag for tag in shape("Dataset").variants if tag not in _LEGACY_DATASETS]
    fits = (tag for tag in tags if linked_service_type in _services(connector(tag))[:1])
    return next(fits, None)


@cache
def location_type(linked_service_type: str) -> str | None:
    """The type of location for a file in this linked service."""
    tags = shape("DatasetLocation").variants
    return next((tag for tag in tags if linked_service_type in _services(store(tag))), None)


def _services(found: Connector | LocationFit | None) -> tuple[str, ...]:
    return found.linked_services if found else ()
