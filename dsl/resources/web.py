"""Data behind HTTP."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from .. import types
from ..expressions import Value
from .linked_services import LinkedService, Password, Runtime
from .storage import FileStore

if TYPE_CHECKING:
    from ..types import keywords


class Http(FileStore):
    """Files to download: `site.csv(file="exports/rates.csv")`."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        user: Value[str] | None = None,
        password: Password | None = None,
        runtime: Runtime | None = None,
        **options: Unpack[keywords.HttpLinkedService],
    ) -> None:
        properties = types.HttpLinkedService.make(
            options,
            url=url,
            enable_server_certificate_validation=True,
            authentication_type="Anonymous" if user is None else "Basic",
            user_name=user,
            password=password,
            connect_via=runtime,
        )
        super().__init__(name, properties)


class Rest(LinkedService):
    """A JSON API. With `audience`, the factory's identity signs in to it."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        audience: Value[str] | None = None,
        user: Value[str] | None = None,
        password: Password | None = None,
        runtime: Runtime | None = None,
        **options: Unpack[keywords.RestServiceLinkedService],
    ) -> None:
        otherwise = "Anonymous" if user is None else "Basic"
        properties = types.RestServiceLinkedService.make(
            options,
            url=url,
            enable_server_certificate_validation=True,
            authentication_type=otherwise if audience is None else "ManagedServiceIdentity",
            aad_resource_id=audience,
            user_name=user,
            password=password,
            connect_via=runtime,
        )
        super().__init__(name, properties)

    def resource(
        self, path: Value[str] | None = None, **options: Unpack[keywords.RestResourceDataset]
    ) -> types.RestResourceDataset:
        return types.RestResourceDataset.make(options, linked_service_name=self, relative_url=path)
