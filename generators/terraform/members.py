"""Listing what a Terraform module deploys, and what it must stop managing without destroying."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...model.kinds import SINGLETON_NAME, Kind
from ...model.nodes import JsonObject, as_object
from ...model.resource import Resource
from ...model.settings import DeployTimeValue
from ..deployment import FACTORY_TYPE, ParameterizedFactory, as_path, id_segments
from .hcl import Hcl, escape, print_value, quote, when
from .names import FACTORY, GLOBAL_PARAMETERS, label_of


@dataclass(frozen=True, eq=False)
class ModuleMember:
    """Something in Azure: a resource, the factory itself, or its global parameters."""

    label: str
    type: str
    path: str
    """What follows the factory's id in the member's id."""
    body: JsonObject
    resource: Resource
    needs: tuple[str, ...] = ()
    """The labels of the members that are created before this one, and deleted after it."""
    conditions: tuple[str, ...] = ()
    """HCL that holds in the environments that get the member. It is empty where all do."""
    external_in: tuple[str, ...] = ()
    holds_network: bool = False
    """Whether a factory is deployed together with its managed network."""

    @property
    def kind(self) -> Kind:
        return self.resource.kind

    @property
    def file(self) -> str:
        return f"{self.label}.tf" if self.kind is Kind.FACTORY else f"{self.kind.name.lower()}s.tf"

    @property
    def properties(self) -> JsonObject:
        return as_object(self.body["properties"])

    @property
    def is_endpoint(self) -> bool:
        return self.kind is Kind.MANAGED_PRIVATE_ENDPOINT

    @property
    def id(self) -> Hcl:
        return under_factory(self.path)

    @property
    def start_conditions(self) -> tuple[str, ...] | None:
        """The further conditions under which a trigger is started, or None if it never is."""
        state = self.properties.get("runtimeState") if self.kind is Kind.TRIGGER else None
        if isinstance(state, DeployTimeValue):
            return (f'{print_value(state, "  ")} == "Started"',)
        return () if self.kind is Kind.TRIGGER and self.resource.view.is_started else None


def count(*conditions: str) -> Hcl | None:
    return when(conditions, "1", "0") if conditions else None


def under_factory(path: str, factory: str = "local.factory_id") -> Hcl:
    return Hcl(f'"${{{factory}}}{escape(path)}"' if path else factory)


def in_environments(names: Iterable[str], deployment: ParameterizedFactory) -> str:
    return f"contains([{', '.join(map(quote, names))}], {print_value(deployment.environment)})"


def members_of(deployment: ParameterizedFactory) -> list[ModuleMember]:
    blueprint = deployment.blueprint
    own = _factory_or_globals(deployment)
    externals = {resource.key: resource for resource in blueprint.externals}
    members = [own] if own else []
    for resource in blueprint.resources:
        needs = [label_of(r.kind, r.name) for r in blueprint.graph.dependencies(resource)]
        if own and (own.label == FACTORY or _reads_global_parameters(resource)):
            needs.append(own.label)
        deployed_in = deployment.environments_of(resource)
        is_partial, external = resource.environments is not None, externals.get(resource.key)
        # The service sets the time of publishing, so sending one would show as drift for ever.
        properties = {k: v for k, v in resource.properties.items() if k != "lastPublishTime"}
        member = ModuleMember(
            label=label_of(resource.kind, resource.name),
            type=FACTORY_TYPE + as_path(id_segments(resource)[::2]),
            path=as_path(id_segments(resource)),
            body={"properties": properties},
            resource=resource,
            needs=tuple(needs),
            conditions=(in_environments(deployed_in, deployment),) if is_partial else (),
            external_in=tuple(deployment.environments_of(external)) if external else (),
        )
        members.append(member)
    return members


def released_by(deployment: ParameterizedFactory) -> dict[str, Kind]:
    """The label and kind of each thing that a state must forget, not destroy, such as externals."""
    blueprint = deployment.blueprint
    # The API cannot delete a network.
    network = (Kind.MANAGED_VIRTUAL_NETWORK, SINGLETON_NAME)
    named = [network, *((resource.kind, resource.name) for resource in blueprint.externals)]
    released = {
        label_of(kind, name): kind for kind, name in named if not blueprint.find(kind, name)
    }
    if not deployment.factory_body:
        released[FACTORY] = Kind.FACTORY
    if deployment.factory_body or not deployment.sets_globals:
        released[GLOBAL_PARAMETERS] = Kind.FACTORY
    return released


def _factory_or_globals(deployment: ParameterizedFactory) -> ModuleMember | None:
    factory, constants = deployment.blueprint.factory, deployment.blueprint.global_parameters
    if body := deployment.factory_body:
        return ModuleMember(FACTORY, FACTORY_TYPE, "", body, factory)
    type_, path = f"{FACTORY_TYPE}/globalParameters", f"/globalParameters/{SINGLETON_NAME}"
    body = {"properties": constants}
    return ModuleMember(GLOBAL_PARAMETERS, type_, path, body, factory) if constants else None


def _reads_global_parameters(resource: Resource) -> bool:
    """Whether any expression or deferred text may read one. A needless dependency costs nothing."""
    places = (*resource.view.expressions, *resource.view.deferred)
    return any("globalparameters" in str(place.value).lower() for place in places)
