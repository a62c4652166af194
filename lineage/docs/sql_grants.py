"""For `adfgen docs`: writes the T-SQL that grants the factory what it needs in a database."""

from collections import defaultdict
from collections.abc import Iterator

from ...model.values.unknowns import has_unknown
from ..assets import Asset
from ..connections import StoreAccess
from ..movements import Operation

_ON_OBJECT: dict[Operation, tuple[str, ...]] = {
    "read": ("SELECT",),
    "insert": ("SELECT", "INSERT"),
    "update": ("SELECT", "UPDATE"),
    "delete": ("SELECT", "DELETE"),
    "merge": ("SELECT", "INSERT", "UPDATE", "DELETE"),
    "truncate": ("ALTER",),
    "alter": ("ALTER",),
    "drop": ("ALTER",),
    "create": ("ALTER",),
    "create view": ("ALTER",),
    "execute": ("EXECUTE",),
    "track changes": ("VIEW CHANGE TRACKING",),
    "use type": ("EXECUTE",),
}
_ON_DATABASE: dict[Operation, str] = {
    "create": "CREATE TABLE",
    "create view": "CREATE VIEW",
    "bulk load": "ADMINISTER DATABASE BULK OPERATIONS",
    "load by PolyBase": "CONTROL",
}
# System schemas need no grant: each user sees there what it has rights to. A grant can even fail.
_CATALOGS = ("sys", "information_schema")


def permissions_for(accesses: list[StoreAccess]) -> list[str]:
    return [p for a in accesses for p in _ON_OBJECT.get(a.operation, ())] + _on_database(accesses)


def grant_statements(user: str, accesses: list[StoreAccess]) -> Iterator[str]:
    # A grant on a table needs the table, and goes when the table is dropped.
    recreated = {a.asset for a in accesses if a.operation in ("create", "create view", "drop")}
    grants: dict[str, dict[str, None]] = defaultdict(dict)
    unclear: dict[str, None] = {}
    for asset, operation in accesses:
        if asset and asset.parts[0].lower() in _CATALOGS:
            continue
        permissions = dict.fromkeys(_ON_OBJECT.get(operation, ()))
        if not asset or not _has_known_schema(asset):
            is_unreadable = operation in ("unknown", "connect")
            unclear |= {"whatever its SQL needs": None} if is_unreadable else permissions
        elif asset in recreated or not asset.is_known:
            grants[f"SCHEMA::{_bracketed(asset.parts[0])}"] |= permissions
        else:
            name = ".".join(map(_bracketed, asset.parts))
            grants[f"TYPE::{name}" if operation == "use type" else name] |= permissions
    literal, grantee = user.replace("'", "''"), _bracketed(user)
    yield f"IF NOT EXISTS (SELECT 1 FROM sys.database_principals WHERE name = N'{literal}')"
    yield f"    CREATE USER {grantee} FROM EXTERNAL PROVIDER;"
    for permission in _on_database(accesses):
        yield f"GRANT {permission} TO {grantee};"
    for target, permissions in sorted(grants.items()):
        if permissions:
            yield f"GRANT {', '.join(permissions)} ON {target} TO {grantee};"
    if unclear:
        yield f"-- On tables that are unknown, or in another database: {', '.join(unclear)}."


def _on_database(accesses: list[StoreAccess]) -> list[str]:
    operations = {access.operation for access in accesses}
    return [permission for operation, permission in _ON_DATABASE.items() if operation in operations]


def _has_known_schema(asset: Asset) -> bool:
    return len(asset.parts) == 2 and not has_unknown(asset.parts[0]) and asset.name.isprintable()


def _bracketed(name: str) -> str:
    return f"[{name.replace(']', ']]')}]"
