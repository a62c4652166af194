"""`adf.Http`, `adf.Rest` and `adf.Salesforce`: helpers for linked services reached over HTTP."""

from __future__ import annotations

from typing import Unpack

from .. import keywords, types
from ..expressions import Value
from .linked_services import LinkedService, Password
from .storage import FileStore


class Http(FileStore):
    """Files to download: `site.csv(file="exports/rates.csv")`."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        user: Value[str] | None = None,
        password: Password | None = None,
        **options: Unpack[keywords.HttpLinkedService],
    ) -> None:
        properties = types.HttpLinkedService.make(
            options,
            url=url,
            enable_server_certificate_validation=True,
            authentication_type="Anonymous" if user is None else "Basic",
            user_name=user,
            password=password,
        )
        super().__init__(name, properties)


class Rest(LinkedService):
    """A JSON API. With `audience`, the factory's identity signs in to it.

    With `token_endpoint`, `client_id` and `client_secret`, it signs in by OAuth 2.0.
    """

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        audience: Value[str] | None = None,
        user: Value[str] | None = None,
        password: Password | None = None,
        **options: Unpack[keywords.RestServiceLinkedService],
    ) -> None:
        otherwise = "Anonymous" if user is None else "Basic"
        if options.get("token_endpoint") is not None:
            otherwise = "OAuth2ClientCredential"
        properties = types.RestServiceLinkedService.make(
            options,
            url=url,
            enable_server_certificate_validation=True,
            authentication_type=otherwise if audience is None else "ManagedServiceIdentity",
            aad_resource_id=audience,
            user_name=user,
            password=password,
        )
        super().__init__(name, properties)

    def resource(
        self, path: Value[str] | None = None, **options: Unpack[keywords.RestResourceDataset]
    ) -> types.RestResourceDataset:
        return types.RestResourceDataset.make(options, linked_service_name=self, relative_url=path)


class Salesforce(LinkedService):
    """A Salesforce org, such as `https://shop.my.salesforce.com`, through a connected app."""

    def __init__(
        self,
        name: str,
        url: Value[str],
        *,
        client_id: Value[str],
        client_secret: Password,
        api_version: Value[str],
        **options: Unpack[keywords.SalesforceV2LinkedService],
    ) -> None:
        properties = types.SalesforceV2LinkedService.make(
            options,
            environment_url=url,
            authentication_type="OAuth2ClientCredentials",
            client_id=client_id,
            client_secret=client_secret,
            api_version=api_version,
        )
        super().__init__(name, properties)

    def object(
        self,
        api_name: Value[str] | None = None,
        **options: Unpack[keywords.SalesforceV2ObjectDataset],
    ) -> types.SalesforceV2ObjectDataset:
        """An object such as "Account". The name of a custom one ends in `__c`."""
        return types.SalesforceV2ObjectDataset.make(
            options, linked_service_name=self, object_api_name=api_name
        )
