"""Identities, other than the factory's own, for a linked service's `credential=`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from ...model.kinds import Kind
from .. import types
from ..definitions import Definition
from ..expressions import Value

if TYPE_CHECKING:
    from ..types import keywords


class Credential(Definition["types.CredentialReference"]):
    """A credential of any type."""

    kind = Kind.CREDENTIAL

    def __init__(self, name: str, properties: types.Credential) -> None:
        super().__init__(name, properties)


class UserIdentity(Credential):
    """A user-assigned managed identity that is attached to the factory."""

    def __init__(
        self,
        name: str,
        resource_id: Value[str],
        **options: Unpack[keywords.ManagedIdentityCredential],
    ) -> None:
        super().__init__(
            name, types.ManagedIdentityCredential.make(options, resource_id=resource_id)
        )


class ServicePrincipal(Credential):
    def __init__(
        self,
        name: str,
        client_id: Value[str],
        *,
        tenant: Value[str],
        key: types.AzureKeyVaultSecretReference,
        **options: Unpack[keywords.ServicePrincipalCredential],
    ) -> None:
        properties = types.ServicePrincipalCredential.make(
            options, service_principal_id=client_id, service_principal_key=key, tenant=tenant
        )
        super().__init__(name, properties)
