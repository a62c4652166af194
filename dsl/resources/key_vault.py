"""Azure Key Vault."""

from __future__ import annotations

from .. import types
from ..expressions import Value
from ..typed_nodes import Raw
from .linked_services import LinkedService


class KeyVault(LinkedService):
    def __init__(self, name: str, url: Value[str], *, raw: Raw = None) -> None:
        super().__init__(name, types.AzureKeyVaultLinkedService(base_url=url, raw=raw))

    def secret(
        self, name: Value[str], version: Value[str] | None = None
    ) -> types.AzureKeyVaultSecretReference:
        """A secret that the service fetches when it connects."""
        return types.AzureKeyVaultSecretReference(
            store=self, secret_name=name, secret_version=version
        )
