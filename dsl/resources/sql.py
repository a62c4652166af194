"""Helpers for the linked services of databases, such as `adf.AzureSql`, and for their tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Unpack, cast

from ...model.catalogue import Shape, shape
from ...model.connectors import table_type
from .. import keywords, types
from ..call_sites import misuse
from ..expressions import Value
from ..typed_nodes import Raw
from .linked_services import LinkedService, Password

# Both drivers' highest mode: encrypt, and verify the certificate and the host name.
_POSTGRESQL_VERIFY_FULL = 5
_MYSQL_VERIFY_IDENTITY = 4


class Database(LinkedService):
    """A database of any type: `Database("ls_db2", types.Db2LinkedService(...))`."""

    @property
    def has_schemas(self) -> bool:
        return bool(self._dataset and self._dataset.fields.keys() & {"dataset_schema", "database"})

    @cached_property
    def _dataset(self) -> Shape | None:
        found = shape("Dataset").variants.get(table_type(self.properties["type"]) or "")
        return found if found and found.fields.keys() & {"table", "table_name"} else None

    def table(
        self,
        schema: Value[str] | None = None,
        table: Value[str] | None = None,
        *,
        columns: Sequence[Mapping[str, object]] | None = None,
        raw: Raw = None,
    ) -> types.Dataset:
        """A table. With no name, the dataset serves activities that bring their own query."""
        found, service_type = self._dataset, self.properties["type"]
        if not found:
            message = f"adfgen knows no table for a linked service of type {service_type}"
            raise misuse("mismatched-connector", message, "use its dataset from adf.types")
        derived: dict[str, object] = {"schema": columns}
        if "dataset_schema" in found.fields:
            # Here `schema` is the database's own, so the columns have another keyword.
            derived = {"dataset_schema": columns, "schema": schema, "table": table}
        elif "database" in found.fields:
            derived |= {"database": schema, "table": table}
        elif schema is None:
            derived["table" if "table" in found.fields else "table_name"] = table
        else:
            message = f"a {found.tag} has no schema; write .table(table=...)"
            raise misuse("unknown-property", message)
        kind: type[types.Dataset] = getattr(types, found.name)
        return kind.make({}, linked_service_name=self, raw=raw, **derived)


class _SqlServerFamily(Database):
    """SQL Server and its kinds in Azure, which all connect and sign in alike."""

    _types_class_name: ClassVar[str]
    _default_sign_in: ClassVar[str] = "SystemAssignedManagedIdentity"

    def __init__(
        self,
        name: str,
        server: Value[str] | None = None,
        database: Value[str] | None = None,
        *,
        user: Value[str] | None = None,
        password: Password | None = None,
        **options: Unpack[keywords.AzureSqlDatabaseLinkedService],
    ) -> None:
        derived: dict[str, object] = {"server": server, "database": database}
        # A connection string says all of this by itself.
        if options.get("connection_string") is None:
            derived |= {"encrypt": "mandatory", "trust_server_certificate": False}
            has_login = user is not None or password is not None
            derived["authentication_type"] = "SQL" if has_login else self._identity_type(options)
        kind = getattr(types, self._types_class_name)
        super().__init__(name, kind.make(options, **derived, user_name=user, password=password))

    def _identity_type(self, options: Mapping[str, object]) -> str:
        if options.get("service_principal_id") is not None:
            return "ServicePrincipal"
        if options.get("credential") is not None:
            return "UserAssignedManagedIdentity"
        return self._default_sign_in


class AzureSql(_SqlServerFamily):
    """Azure SQL Database. Without `user`, the factory signs in with its managed identity."""

    _types_class_name = "AzureSqlDatabaseLinkedService"


class SqlManagedInstance(_SqlServerFamily):
    """Azure SQL Managed Instance. It signs in as `AzureSql` does."""

    _types_class_name = "AzureSqlMILinkedService"


class SynapseSql(_SqlServerFamily):
    """A SQL pool of Azure Synapse Analytics. It signs in as `AzureSql` does."""

    _types_class_name = "AzureSqlDWLinkedService"

    def __init__(
        self,
        name: str,
        server: Value[str] | None = None,
        database: Value[str] | None = None,
        *,
        user: Value[str] | None = None,
        password: Password | None = None,
        **options: Unpack[keywords.AzureSqlDWLinkedService],
    ) -> None:
        super().__init__(name, server, database, user=user, password=password, **options)


class SqlServer(_SqlServerFamily):
    """SQL Server. For a Windows account, pass `authentication_type="Windows"`."""

    _types_class_name, _default_sign_in = "SqlServerLinkedService", "SQL"

    def __init__(
        self,
        name: str,
        server: Value[str] | None = None,
        database: Value[str] | None = None,
        *,
        user: Value[str] | None = None,
        password: Password | None = None,
        **options: Unpack[keywords.SqlServerLinkedService],
    ) -> None:
        super().__init__(name, server, database, user=user, password=password, **cast(Any, options))


class PostgreSql(Database):
    def __init__(
        self,
        name: str,
        server: Value[str],
        database: Value[str],
        *,
        user: Value[str],
        password: Password,
        **options: Unpack[keywords.PostgreSqlV2LinkedService],
    ) -> None:
        properties = types.PostgreSqlV2LinkedService.make(
            options,
            server=server,
            port=5432,
            database=database,
            authentication_type="Basic",
            username=user,
            password=password,
            ssl_mode=_POSTGRESQL_VERIFY_FULL,
        )
        super().__init__(name, properties)


class MySql(Database):
    def __init__(
        self,
        name: str,
        server: Value[str],
        database: Value[str],
        *,
        user: Value[str],
        password: Password,
        **options: Unpack[keywords.MySqlLinkedService],
    ) -> None:
        properties = types.MySqlLinkedService.make(
            options,
            driver_version="v2",
            server=server,
            port=3306,
            database=database,
            username=user,
            password=password,
            ssl_mode=_MYSQL_VERIFY_IDENTITY,
            use_system_trust_store=1,
        )
        super().__init__(name, properties)


class Oracle(Database):
    """`server` is `host:port/service`, a connect descriptor or a TNS alias."""

    def __init__(
        self,
        name: str,
        server: Value[str],
        *,
        user: Value[str],
        password: Password,
        **options: Unpack[keywords.OracleLinkedService],
    ) -> None:
        properties = types.OracleLinkedService.make(
            options,
            version="2.0",
            server=server,
            authentication_type="Basic",
            username=user,
            password=password,
        )
        super().__init__(name, properties)


class Snowflake(Database):
    """Signs in with `private_key`, or else with `password`."""

    def __init__(
        self,
        name: str,
        account: Value[str],
        database: Value[str],
        *,
        warehouse: Value[str],
        user: Value[str],
        **options: Unpack[keywords.SnowflakeV2LinkedService],
    ) -> None:
        properties = types.SnowflakeV2LinkedService.make(
            options,
            account_identifier=account,
            database=database,
            warehouse=warehouse,
            authentication_type="KeyPair" if options.get("private_key") else "Basic",
            user=user,
            version="1.1",  # 1.0 binds no parameters of a script
        )
        super().__init__(name, properties)
