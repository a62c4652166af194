"""For lineage: finds each linked service's store, SQL dialect and the identity that signs in."""

from collections import defaultdict
from typing import NamedTuple

from ..model.addresses import STORAGE_TYPES, Address, address_of, connection_parts
from ..model.addresses.services import plain_text
from ..model.blueprint import Blueprint
from ..model.resource import Resource
from ..model.service_types import service_type
from ..model.values.knowledge import Knowledge
from ..model.values.unknowns import has_unknown
from .assets import Asset, Store
from .movements import Operation

OWN_IDENTITY = ""
"""The factory's system-assigned identity."""

_SIGNS_IN_OTHERWISE = (
    *("accountKey", "sasUri", "sasToken", "servicePrincipalId", "password", "accessToken"),
    *("encryptedCredential", "functionKey", "userName", "accessKey"),
)
_SIGN_IN_KEYS = ("user id", "uid", "password", "accountkey", "accountname")
_MANAGED_BY_DEFAULT = (
    *STORAGE_TYPES,
    *("AzureSqlDatabase", "AzureSqlMI", "AzureSqlDW", "AzureKeyVault", "AzureMLService"),
    *("AzureDataExplorer", "CosmosDb", "AzureDataLakeStore"),
)
_MANAGED = ("msi", "managedserviceidentity", "systemassignedmanagedidentity")
# By a part of the linked service's type.
_DIALECTS = {
    "Oracle": "oracle",
    "PostgreSql": "postgres",
    "Greenplum": "postgres",
    "MySql": "mysql",
    "MariaDB": "mysql",
    "Snowflake": "snowflake",
    "BigQuery": "bigquery",
    "Redshift": "redshift",
    "Teradata": "teradata",
    "DeltaLake": "databricks",
    "Spark": "spark",
    "Hive": "hive",
    "Presto": "presto",
    "Warehouse": "tsql",
}


class StoreAccess(NamedTuple):
    asset: Asset | None
    """None stands for the store as a whole."""
    operation: Operation


class StoreConnection(NamedTuple):
    """A linked service with one set of arguments."""

    service: str
    store: Store
    host: str = ""
    """Empty where it is not known."""
    identity: str | None = None
    """The credential that signs in, or `OWN_IDENTITY`. None for a key or a password."""
    resource_id: str = ""

    @property
    def is_sql_server(self) -> bool:
        return service_type(self.store.type).family == "SQL Server"

    @property
    def dialect(self) -> str:
        """The store's SQL, as sqlglot names it."""
        named = (dialect for stem, dialect in _DIALECTS.items() if stem in self.store.type)
        return "tsql" if self.is_sql_server else next(named, "")

    @property
    def default_schema(self) -> str:
        return "dbo" if self.is_sql_server else "public" if "PostgreSql" in self.store.type else ""


class Connections:
    """All connections of a resolved blueprint, and what its activities do through them."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.accesses: dict[StoreConnection, dict[StoreAccess, None]] = defaultdict(dict)
        self.declared_columns: dict[Asset, set[str]] = defaultdict(set)
        self._known: dict[tuple[Resource, str], StoreConnection] = {}
        self._titles: dict[str, str] = {}

    def of(self, service: Resource, known: Knowledge) -> StoreConnection:
        """The connection of a service with these arguments. Cached, so a store has one spelling."""
        key = service, repr(known.parameters)
        if key not in self._known:
            address = address_of(service, known, self.blueprint.target)
            title = self._titles.setdefault(address.key, address.title)
            self._known[key] = StoreConnection(
                service.name,
                Store(address.key, title, address.type, address.database),
                "" if has_unknown(address.host) else address.host,
                _identity(service, known, address),
                known.text(service.view.type_properties, "workspaceResourceId"),
            )
        return self._known[key]


def undefined_connection(name: str) -> StoreConnection:
    """The connection of a linked service that the source does not define."""
    return StoreConnection(name, Store(Address(name, "").key, name, ""))


def _identity(service: Resource, known: Knowledge, address: Address) -> str | None:
    properties = service.view.type_properties
    if credential := properties.reference("credential"):
        return credential.name
    if stated := properties.text("authenticationType") or properties.text("authentication"):
        return OWN_IDENTITY if stated.lower() in _MANAGED else None
    parts = connection_parts(plain_text(properties, "connectionString", known))
    uses_key = (
        any(key in properties for key in _SIGNS_IN_OTHERWISE)
        or any(key in parts for key in _SIGN_IN_KEYS)
        or ("connectionString" in properties and not address.host)
    )
    return OWN_IDENTITY if address.type in _MANAGED_BY_DEFAULT and not uses_key else None
