"""The factory's managed virtual network, and its private endpoints."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from ...model.kinds import SINGLETON_NAME, Kind
from .. import types
from ..definitions import Definition
from ..expressions import Value
from ..typed_nodes import Raw

if TYPE_CHECKING:
    from ..types import keywords


class PrivateEndpoint(Definition[None]):
    """`group` is the part of the resource to reach, such as "dfs", "sqlServer" or "vault"."""

    kind = Kind.MANAGED_PRIVATE_ENDPOINT

    def __init__(
        self,
        name: str,
        resource_id: Value[str],
        group: Value[str],
        **options: Unpack[keywords.ManagedPrivateEndpoint],
    ) -> None:
        properties = types.ManagedPrivateEndpoint.make(
            options, private_link_resource_id=resource_id, group_id=group
        )
        super().__init__(name, properties)


class ManagedNetwork(Definition["types.ManagedVirtualNetworkReference"]):
    """A factory has at most one. Pass it to `AzureRuntime(network=...)`."""

    kind = Kind.MANAGED_VIRTUAL_NETWORK

    def __init__(self, *endpoints: PrivateEndpoint, raw: Raw = None) -> None:
        super().__init__(SINGLETON_NAME, types.ManagedVirtualNetwork(raw=raw))
        self._endpoints = endpoints

    def companions(self) -> Iterable[object]:
        return self._endpoints
