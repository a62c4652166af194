"""Working out the server, account or site that a linked service points to, as an `Address`."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..resource import Resource
from ..service_types import service_type
from ..values.knowledge import Knowledge
from ..values.unknowns import has_unknown, without_origins
from ..view import Members, Reference
from .connection_strings import connection_parts

STORAGE_TYPES = ("AzureBlobFS", "AzureBlobStorage", "AzureStorage")

_HOSTS = (
    *("server", "url", "serviceEndpoint", "host", "baseUrl", "domain", "endpoint", "serviceUri"),
    *("accountEndpoint", "accountIdentifier", "dataLakeStoreUri", "environmentUrl", "siteUrl"),
    *("functionAppUrl", "batchUri", "clusterUri", "serviceUrl", "sasUri", "containerUri"),
)
_DATABASES = ("database", "fileShare", "catalog")
# Only these keys of a connection string are read, so no secret can come from one.
_HOST_KEYS = (
    *("accountname", "data source", "server", "host", "addr", "address"),
    *("accountendpoint", "blobendpoint", "dsn"),
)
_DATABASE_KEYS = ("initial catalog", "database", "sid", "servicename", "service name")
# Types of linked service that can reach one and the same store.
_ALIKE = dict.fromkeys(STORAGE_TYPES, "storage") | {"AzureDatabricksDeltaLake": "AzureDatabricks"}
_USUAL_PORTS = ("", "21", "22", "443", "1433", "1521", "3306", "5432")
_THIS_MACHINE = re.compile(
    r"(?i)(localhost|127\.0\.0\.1|\.|\(local\)|\(localdb\)|[a-z]:)(?![\w.-])"
)


class Address(NamedTuple):
    """Where a linked service points, without any secret. Parts may hold `unknowns` marks."""

    service: str
    """The name of the linked service."""
    type: str
    host: str = ""
    """The host without scheme, sign-in, usual port and query. Empty where a secret holds it."""
    database: str = ""
    runtime: str = ""
    """The self-hosted runtime, where the host is that runtime's own machine."""
    secret: str = ""
    """The secret's "vault/name", where Key Vault holds the connection string."""

    @property
    def is_known(self) -> bool:
        return bool(self.host) and not has_unknown([self.host, self.database])

    @property
    def title(self) -> str:
        """The address as "server/database", or the linked service where the host is unknown."""
        if not self.is_known:
            return _joined(self.service, "" if has_unknown(self.database) else self.database)
        return _joined(self._short_host, self.database) + (self.runtime and f" on {self.runtime}")

    @property
    def key(self) -> str:
        """A value that is equal for two addresses that are sure to be one store."""
        family = _ALIKE.get(self.type) or service_type(self.type).family or self.type
        if self.is_known:
            return f"{family}:{self.title}".lower()
        is_shared = self.secret and not has_unknown([self.secret, self.database])
        holder = f"{family}:secret {self.secret}" if is_shared else self.service
        return without_origins(f"{holder}:{_joined(self.host, self.database)}").lower()

    @property
    def _short_host(self) -> str:
        is_storage = self.type in STORAGE_TYPES
        ending = r"\.(dfs|blob)\.core\..*" if is_storage else r"\.database\.windows\.net$"
        return re.sub(ending, "", self.host, flags=re.IGNORECASE)


def address_of(
    service: Resource, known: Knowledge, find: Callable[[Reference | None], Resource | None]
) -> Address:
    """A linked service's address. `known` has its parameters; `find` is `Blueprint.target`."""
    properties = service.view.type_properties
    parts = connection_parts(plain_text(properties, "connectionString", known))
    hosts = (plain_text(properties, key, known) for key in _HOSTS if key in properties)
    host = _bare_host(next(filter(None, (*hosts, *map(parts.get, _HOST_KEYS))), ""))
    port = known.text(properties, "port") or parts.get("port", "")
    if host and port not in _USUAL_PORTS:
        host += f":{port}"
    databases = (known.text(properties, *_DATABASES), *map(parts.get, _DATABASE_KEYS))
    runtime = service.view.members.reference("connectVia")
    return Address(
        service.name,
        service.view.type,
        host,
        next(filter(None, databases), ""),
        runtime.name if runtime and _THIS_MACHINE.match(host) else "",
        "" if host else _vault_secret_name(properties.within("connectionString"), known, find),
    )


def plain_text(properties: Members, key: str, known: Knowledge) -> str:
    """A property's text, also where it stands within a SecureString."""
    inner = properties.within(key)
    return known.text(inner, "value") if inner else known.text(properties, key)


def _vault_secret_name(
    secret: Members, known: Knowledge, find: Callable[[Reference | None], Resource | None]
) -> str:
    store = secret.reference("store")
    if not store:
        return ""
    vault, host = find(store), ""
    if vault and vault.view.type == "AzureKeyVault":
        own = known.within(vault, store.arguments)
        host = _bare_host(own.text(vault.view.type_properties, "baseUrl"))
    name, version = known.text(secret, "secretName"), known.text(secret, "secretVersion")
    return _joined(host or store.name, name, version)


def _bare_host(host: str) -> str:
    bare = re.sub(r"(?i)^(?:tcp:|[a-z][\w+.-]*://(?:[^/]*@)?)", "", host.strip())
    return re.sub(r"(?:, ?1433|:443)(?=/|$)|[?#].*", "", bare).rstrip("/\\")


def _joined(*parts: str) -> str:
    return "/".join(filter(None, parts))
