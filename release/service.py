"""`Service`: the REST calls by which commands read, write and start a live factory's resources."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from azure.core.credentials import TokenProvider

from ..generators.deployment import API_VERSION, FACTORY_TYPE
from ..model.diagnostics import fault
from ..model.kinds import SINGLETON_NAME, Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..readers.configuration import read_configuration
from . import connection
from .address import CLOUDS, FactoryAddress, choose_cloud
from .connection import AzureConnection, NotFoundError
from .waiting import Waiter


def service_at(address: str, credential: TokenProvider | None) -> "Service":
    """A client for a factory's address, in the cloud that the working directory configures."""
    cloud = read_configuration(Path.cwd()).release.cloud
    return Service(FactoryAddress.parse(address), cloud, credential)


class Service(AzureConnection):
    def __init__(
        self, address: FactoryAddress, cloud: str | None, credential: TokenProvider | None
    ) -> None:
        """Without a credential, it signs in by azure-identity's default chain."""
        self.address, self.cloud = address, choose_cloud(cloud)
        hosts = CLOUDS[self.cloud]
        self._arm = (os.environ.get("ADFGEN_ARM_ENDPOINT") or hosts.resource_manager).rstrip("/")
        if not self._arm.startswith("https://"):
            raise fault("invalid-address", "ADFGEN_ARM_ENDPOINT must start with https://")
        self.credential = credential or connection.default_credential(hosts)
        subscription, group, name = (quote(part, safe="") for part in address)
        url = f"{self._arm}/subscriptions/{subscription}/resourceGroups/{group}"
        url += f"/providers/{FACTORY_TYPE}/{name}"
        super().__init__(url, API_VERSION, hosts.scope, self.credential, Waiter())
        self.globals_url = f"{url}/globalParameters/{SINGLETON_NAME}"
        self.network = SINGLETON_NAME
        """The name of the managed network, under which the private endpoints are."""

    def url_of(self, kind: Kind, name: str) -> str:
        if kind is Kind.FACTORY:
            return self.url
        return f"{self._collection_url(kind)}/{quote(name, safe='')}"

    def _collection_url(self, kind: Kind) -> str:
        is_nested = kind is Kind.MANAGED_PRIVATE_ENDPOINT
        parent = self.url_of(Kind.MANAGED_VIRTUAL_NETWORK, self.network) if is_nested else self.url
        return f"{parent}/{kind.collection}"

    def find_at(self, what: str, url: str) -> JsonObject:
        """The document at a URL, which is empty if there is none."""
        try:
            return as_object(self.send(what, "GET", url))
        except NotFoundError:
            return {}

    def find(self, kind: Kind, name: str) -> JsonObject:
        if kind is Kind.MANAGED_PRIVATE_ENDPOINT:
            # Asked for one that is missing, the service may answer 400.
            return next((d for d in self.documents(kind) if d["name"].lower() == name.lower()), {})
        return self.find_at(f'read {kind.label} "{name}"', self.url_of(kind, name))

    def documents(self, kind: Kind) -> Iterator[JsonObject]:
        link = self._collection_url(kind)
        while link:
            page = as_object(self.send(f"list the {kind.label}s", "GET", link))
            yield from as_list(page.get("value"))
            link = as_text(page.get("nextLink"))

    def global_parameters(self) -> JsonObject:
        document = self.find_at("read the global parameters", self.globals_url)
        return as_object(document.get("properties"))

    def permissions_on(self, resource_id: str) -> list[JsonObject]:
        """What each role of the signed-in identity allows on another Azure resource."""
        url = f"{self._arm}/{quote(resource_id.strip('/'))}/providers/Microsoft.Authorization"
        answer = self.send("read permissions", "GET", f"{url}/permissions?api-version=2022-04-01")
        return as_list(as_object(answer).get("value"))

    def capture_runs(self, name: str) -> bool:
        url = f"{self.url_of(Kind.CHANGE_DATA_CAPTURE, name)}/status"
        return as_text(self.send(f'read the state of "{name}"', "GET", url)).lower() == "running"

    def put(self, kind: Kind, name: str, body: JsonObject, etag: str | None) -> Any:
        what = f'write {kind.label} "{name}"'
        return self.send(what, "PUT", self.url_of(kind, name), body, etag=etag)

    def act(self, kind: Kind, name: str, action: str) -> JsonObject:
        what = f'{action} {kind.label} "{name}"'
        return as_object(self.send(what, "POST", f"{self.url_of(kind, name)}/{action}"))
