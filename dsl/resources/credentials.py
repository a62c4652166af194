"""Helpers for signing in: credentials (managed identity, service principal) and `adf.KeyVault`."""

from __future__ import annotations

import sys
from typing import Any, Unpack

from ...model.kinds import Kind
from .. import keywords, types
from ..call_sites import misuse
from ..definitions import Definition
from ..expressions import Value
from ..scopes import running_pipeline
from .linked_services import LinkedService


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


class AzureKeyVaultSecretReference(types.AzureKeyVaultSecretReference):
    """Refuses `json.dumps` in a pipeline, which would write the reference and not the secret."""

    __slots__ = ()

    def items(self) -> Any:
        is_dumped = sys._getframe(1).f_globals.get("__name__") == "json.encoder"
        if is_dumped and running_pipeline.get():
            message = "json.dumps() would write where this secret is kept, and not the secret"
            raise misuse("object-in-text", message, "for the secret as text, use p.secret()")
        return super().items()


class KeyVault(LinkedService):
    """A vault that holds the secrets of linked services, and those that `p.secret` reads."""

    def __init__(
        self, name: str, url: Value[str], **options: Unpack[keywords.AzureKeyVaultLinkedService]
    ) -> None:
        super().__init__(name, types.AzureKeyVaultLinkedService.make(options, base_url=url))
        self.url = url

    def secret(
        self, name: Value[str], version: Value[str] | None = None
    ) -> types.AzureKeyVaultSecretReference:
        """A secret that the service fetches when it connects."""
        return AzureKeyVaultSecretReference(store=self, secret_name=name, secret_version=version)
