"""DSL classes that define integration runtimes, the managed network and its private endpoints."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import Unpack

from ...model.kinds import SINGLETON_NAME, Kind
from ...model.resource import Resource
from ...model.settings import Setting, resolve
from .. import keywords, types
from ..definitions import Definition, FactoryContext
from ..durations import whole
from ..expressions import Value
from ..references import Ref
from ..typed_nodes import Raw, merged


class IntegrationRuntime(Definition["types.IntegrationRuntimeReference"]):
    """A runtime of any type."""

    kind = Kind.INTEGRATION_RUNTIME

    def __init__(self, name: str, properties: types.IntegrationRuntime) -> None:
        super().__init__(name, properties)


class AzureRuntime(IntegrationRuntime):
    """A runtime in Azure. A data flow's cluster stays warm for `time_to_live`."""

    def __init__(
        self,
        name: str,
        *,
        location: Value[str] = "AutoResolve",
        cores: Value[int] = 8,
        time_to_live: Value[timedelta] | None = None,
        network: Ref[types.ManagedVirtualNetworkReference] | None = None,
        **options: Unpack[keywords.ManagedIntegrationRuntime],
    ) -> None:
        data_flow = types.IntegrationRuntimeDataFlowProperties(
            compute_type="General",
            core_count=cores,
            time_to_live=whole("Minute", time_to_live),
            cleanup=None if time_to_live is None else False,
        )
        compute = types.IntegrationRuntimeComputeProperties(
            location=location, data_flow_properties=data_flow
        )
        properties = types.ManagedIntegrationRuntime.make(
            options, compute_properties=compute, managed_virtual_network=network
        )
        super().__init__(name, properties)


class SelfHostedRuntime(IntegrationRuntime):
    """A runtime on your own machines, which the factory owns unless `linked_to` says otherwise.

    `linked_to` is the resource id of another factory's shared runtime, or such an id for each
    environment that links. For an environment where something else deploys it, use `.external()`.
    """

    def __init__(
        self,
        name: str,
        *,
        linked_to: Value[str] | Mapping[str, Value[str]] | None = None,
        **options: Unpack[keywords.SelfHostedIntegrationRuntime],
    ) -> None:
        self._links = {}
        if isinstance(linked_to, Mapping):
            self._links = {environment: _link(id) for environment, id in linked_to.items()}
            linked_to = None
        link = None if linked_to is None else _link(linked_to)
        super().__init__(name, types.SelfHostedIntegrationRuntime.make(options, linked_info=link))

    def to_resource(self, factory: FactoryContext) -> Resource:
        resource = super().to_resource(factory)
        if not self._links:
            return resource
        factory.require(self._links, resource)
        links = {name: {"linkedInfo": link} for name, link in self._links.items()}
        values = {
            name: resolve(resource.type_properties | links.get(name, {}), name)
            for name in factory.environments
        }
        setting = Setting(f"{self.name}_typeProperties", "object", values)
        return replace(resource, properties=merged(self.properties, {"typeProperties": setting}))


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


def _link(resource_id: Value[str]) -> types.LinkedIntegrationRuntimeRbacAuthorization:
    return types.LinkedIntegrationRuntimeRbacAuthorization(resource_id=resource_id)
