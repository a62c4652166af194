"""`adf.FactoryResource`: the factory's own Azure resource, with its location and identities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...model.kinds import Kind
from ...model.resource import Resource
from ...model.settings import NullIfEmpty, Setting, resolve
from ..definitions import Definition, FactoryContext
from ..expressions import Value
from ..typed_nodes import Raw
from ..wire import to_wire


class FactoryResource(Definition[None]):
    """As a root, it makes a release create or overwrite the factory, not only fill it.

    `identities` are resource ids of user-assigned identities, beside the factory's own. `git` is a
    `repoConfiguration` for each environment that is linked to a repository. `adfgen deploy` leaves
    what is not given as it is, and a new factory allows public access.
    """

    kind = Kind.FACTORY

    def __init__(
        self,
        location: Value[str],
        *,
        public_network: bool | None = None,
        identities: Sequence[Value[str]] = (),
        git: Mapping[str, Mapping[str, object]] | None = None,
        tags: Mapping[str, Value[str]] | None = None,
        raw: Raw = None,
    ) -> None:
        access = "Enabled" if public_network else "Disabled"
        stated = {} if public_network is None else {"publicNetworkAccess": access}
        super().__init__("factory", to_wire({**stated, **(raw or {})}, False))
        self._identities = to_wire(() if identities is None else identities, evaluated=False)
        self._git = to_wire(git or {}, evaluated=False)
        envelope = {"location": location, "tags": {} if tags is None else tags}
        self._envelope = to_wire(envelope, evaluated=False)

    def to_resource(self, factory: FactoryContext) -> Resource:
        resource = super().to_resource(factory)
        factory.require(self._git, resource)
        identity: dict[str, object] = {"type": "SystemAssigned"}
        if self._identities:
            # The ids are keys, where no setting can stand, so the whole map is one.
            maps: dict[str, object] = {
                name: {id: {} for id in resolve(self._identities, name)}
                for name in factory.environments
            }
            identity = {
                "type": "SystemAssigned,UserAssigned",
                "userAssignedIdentities": Setting("dataFactory_identities", "object", maps),
            }
        properties = dict(self.properties)
        if self._git:
            links = {name: resolve(self._git.get(name, {}), name) for name in factory.environments}
            properties["repoConfiguration"] = NullIfEmpty(
                Setting("dataFactory_git", "object", links)
            )
        return replace(
            resource, properties=properties, envelope=self._envelope | {"identity": identity}
        )
