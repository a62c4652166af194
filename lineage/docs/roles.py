"""For the access page of `adfgen docs`: the Azure roles needed, and `az` commands to grant them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

from ...model.addresses import STORAGE_TYPES
from ...model.blueprint import Blueprint
from ...model.kinds import Kind
from ...model.values.unknowns import has_unknown
from ..connections import OWN_IDENTITY, StoreAccess, StoreConnection

_FUNCTIONS = """\
export MSYS_NO_PATHCONV=1  # Or Git Bash turns each id into a Windows path.
id_of() {
  az resource list --resource-type "$1" --name "$2" --query "[0].id" --output tsv
}
grant() {
  az role assignment create --role "$1" --scope "${2:?not found}${3:-}" \\
    --assignee-object-id "$principal" --assignee-principal-type ServicePrincipal
}"""


class Role(NamedTuple):
    name: str
    resource_type: str
    resource: str
    """A name, or a whole id."""
    within: str = ""


def roles_for(connection: StoreConnection, accesses: list[StoreAccess]) -> Iterator[Role]:
    """The roles that a connection needs, each on the smallest known scope, such as a container."""
    kind, name = connection.store.type, re.split(r"[./]", connection.host)[0]
    if connection.identity is None:
        return
    if kind == "AzureKeyVault":
        yield Role("Key Vault Secrets User", "Microsoft.KeyVault/vaults", name)
    elif kind.startswith("AzureDatabricks"):
        workspace = "" if has_unknown(connection.resource_id) else connection.resource_id
        yield Role("Contributor", "Microsoft.Databricks/workspaces", workspace)
    elif kind in STORAGE_TYPES:
        writes: dict[str, bool] = defaultdict(bool)
        for asset, operation in accesses:
            container = asset.parts[0] if asset and asset.parts else ""
            if has_unknown(container) or "*" in container:
                container = ""
            writes[container] |= operation != "read"
        for container, is_written in sorted(writes.items()):
            is_covered = container and "" in writes and (writes[""] or not is_written)
            if not is_covered:
                role = f"Storage Blob Data {'Contributor' if is_written else 'Reader'}"
                within = f"/blobServices/default/containers/{container}" if container else ""
                yield Role(role, "Microsoft.Storage/storageAccounts", name, within)


def role_commands(
    blueprint: Blueprint, accesses: dict[StoreConnection, list[StoreAccess]]
) -> Iterator[str]:
    by_identity: dict[str, dict[Role, StoreConnection]] = defaultdict(dict)
    for connection, found in accesses.items():
        for role in roles_for(connection, found):
            by_identity[connection.identity or OWN_IDENTITY][role] = connection
    if by_identity:
        yield _FUNCTIONS
    for identity, roles in by_identity.items():
        yield f"\nprincipal=$({_principal_command(blueprint, identity)})"
        yield from (_grant_command(role, connection) for role, connection in roles.items())


def _grant_command(role: Role, connection: StoreConnection) -> str:
    if not role.resource:
        service = " ".join(connection.service.split())
        return f"# Also {role.name} on what {service} connects to, which is not named here."
    scope = quote(role.resource)
    if not role.resource.startswith("/"):
        scope = f'"$(id_of {role.resource_type} {scope})"'
    command = f"grant {quote(role.name)} {scope}"
    return f"{command} {quote(role.within)}" if role.within else command


def _principal_command(blueprint: Blueprint, identity: str) -> str:
    if identity != OWN_IDENTITY:
        assigned = quote(_identity_id(blueprint, identity))
        return f"az identity show --ids {assigned} --query principalId --output tsv"
    # Only a Synapse workspace has notebooks and the like.
    kind = (
        "Microsoft.Synapse/workspaces" if blueprint.carried else "Microsoft.DataFactory/factories"
    )
    owner = f'"$(id_of {kind} {quote(identity_name(blueprint, identity))})"'
    return f"az resource show --ids {owner} --query identity.principalId --output tsv"


def _identity_id(blueprint: Blueprint, identity: str) -> str:
    credential = blueprint.find_anywhere(Kind.CREDENTIAL, identity)
    return (credential and credential.view.type_properties.text("resourceId")) or "IDENTITY_ID"


def identity_name(blueprint: Blueprint, identity: str) -> str:
    if identity == OWN_IDENTITY:
        return str(blueprint.name or "FACTORY_NAME")
    return _identity_id(blueprint, identity).rpartition("/")[2]
