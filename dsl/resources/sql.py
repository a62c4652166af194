"""SQL databases."""

from __future__ import annotations

from .. import types
from ..definitions import Ref
from ..expressions import Value
from ..typed_nodes import Raw
from .linked_services import LinkedService


class AzureSql(LinkedService):
    """Azure SQL Database. Without `user`, the factory signs in with its managed identity."""

    def __init__(
        self,
        name: str,
        server: Value[str],
        database: Value[str],
        *,
        user: Value[str] | None = None,
        password: types.AzureKeyVaultSecretReference | None = None,
        runtime: Ref[types.IntegrationRuntimeReference] | None = None,
        raw: Raw = None,
    ) -> None:
        uses_identity = user is None and password is None
        properties = types.AzureSqlDatabaseLinkedService(
            server=server,
            database=database,
            encrypt="mandatory",
            trust_server_certificate=False,
            authentication_type="SystemAssignedManagedIdentity" if uses_identity else "SQL",
            user_name=user,
            password=password,
            connect_via=runtime,
            raw=raw,
        )
        super().__init__(name, properties)

    def table(self, schema: Value[str], table: Value[str]) -> types.AzureSqlTableDataset:
        return types.AzureSqlTableDataset(linked_service_name=self, schema=schema, table=table)
