"""What the ARM and Terraform targets share: which resources a release deploys, and its settings."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic
from ..model.kinds import SINGLETON_NAME, Kind
from ..model.nodes import JsonObject, as_object
from ..model.resource import Resource
from ..model.settings import Setting, environment_setting, settings_in
from .studio_parameters import parameterized

API_VERSION = "2018-06-01"
FACTORY_TYPE = "Microsoft.DataFactory/factories"

_KIND_ORDER = {kind: position for position, kind in enumerate(Kind)}
_SET_BY_AZURE = ("principalId", "tenantId")
_definition_of = attrgetter("name", "type", "secure", "values")


class ParameterizedFactory:
    """A factory for all environments, with the settings that become parameters or variables."""

    def __init__(self, source: Blueprint, further_bodies: Iterable[JsonObject] = ()) -> None:
        """`further_bodies` are deployed beside the resources, and may read settings too."""
        blueprint = parameterized(source)
        self._further_bodies = list(further_bodies)
        self.sets_globals = sets_globals(source)
        self.blueprint = replace(
            blueprint,
            factory=_as_deployed(blueprint),
            resources=sorted(blueprint.resources, key=lambda r: (_KIND_ORDER[r.kind], r.name)),
        )
        self.environment = environment_setting(blueprint.environments)
        """The setting that names the environment, for resources that only some environments get."""

    @cached_property
    def factory_body(self) -> JsonObject | None:
        """The JSON of the factory resource itself, or None if the release does not deploy it."""
        factory = self.blueprint.factory
        if not self.blueprint.owns_factory:
            return None
        if "location" not in factory.envelope:
            message = "to deploy the factory itself, adfgen needs its location"
            note = 'add adf.FactoryResource("region") to the roots, or "location" to its file'
            raise AdfgenError(factory.diagnostic("missing-property", message, None, note))
        identity = as_object(factory.envelope.get("identity")) or {"type": "SystemAssigned"}
        return {
            "location": factory.envelope["location"],
            "identity": {k: v for k, v in identity.items() if k not in _SET_BY_AZURE},
            **{key: value for key, value in factory.envelope.items() if key == "tags" and value},
            "properties": factory.properties,
        }

    @cached_property
    def settings(self) -> list[Setting]:
        """The settings that the resources and global parameters read, in order of name."""
        found: dict[str, Setting] = {}
        for setting, resource in self._setting_uses():
            first = found.setdefault(setting.name.lower(), setting)
            if first is not setting and _definition_of(first) != _definition_of(setting):
                message = f'two different settings are named "{setting.name}"; names ignore case'
                raise AdfgenError(resource.diagnostic("duplicate-name", message))
        return [found[name] for name in sorted(found)]

    def _setting_uses(self) -> Iterator[tuple[Setting, Resource]]:
        blueprint = self.blueprint
        for setting, resource, place in blueprint.setting_uses():
            if place:
                yield setting, resource
        for resource in blueprint.resources:
            if resource.environments is not None:
                yield self.environment, resource
        others = [self.factory_body, *self._further_bodies]
        yield from ((setting, blueprint.factory) for setting in settings_in(others))

    def environments_of(self, resource: Resource) -> list[str]:
        return [name for name in self.blueprint.environments if resource.is_in(name)]

    def default_of(self, setting: Setting) -> Any:
        """The value that all environments share, or None.

        Any other default would let a release that forgot its values file deploy dev's to prod.
        """
        if not setting.values or not setting.allows_default:
            return None
        first, *others = (setting.values[name] for name in self.blueprint.environments)
        # Python takes 1, 1.0 and True for equal.
        return first if all(repr(other) == repr(first) for other in others) else None


def sets_globals(blueprint: Blueprint) -> bool:
    """Whether a release replaces the factory's global parameters, even with none at all."""
    if blueprint.owns_factory:
        return True
    if blueprint.global_parameters or not blueprint.deploys_globals:
        return blueprint.deploys_globals
    return blueprint.declares_globals and not _may_read_unknown_globals(blueprint)


def without_undeployed_globals(blueprint: Blueprint) -> Blueprint:
    """The blueprint without its global parameters, if a release does not deploy them."""
    if blueprint.owns_factory or blueprint.deploys_globals:
        return blueprint
    return replace(blueprint, factory=_as_deployed(blueprint), declares_globals=False)


def artifacts_left_out(blueprint: Blueprint) -> Iterator[Diagnostic]:
    """A warning, if the source is a Synapse workspace with notebooks or other artifacts."""
    if path := next(iter(blueprint.carried), None):
        message = f"a Data Factory cannot hold the artifacts of a Synapse workspace, such as {path}"
        note = "they are left out; build them with --target synapse"
        yield blueprint.factory.warning("workspace-artifacts", message, None, note)


def _may_read_unknown_globals(blueprint: Blueprint) -> bool:
    """Whether pipelines may read global parameters that something else sets."""
    texts = (place.value for resource in blueprint.resources for place in resource.view.expressions)
    is_shared = any(resource.kind is Kind.PIPELINE for resource in blueprint.externals)
    return is_shared or any("globalparameters" in text.lower() for text in texts)


def id_segments(resource: Resource) -> tuple[str, ...]:
    """What follows the factory's id in a resource's id: collections and names, in turn."""
    own = (resource.kind.collection, resource.name)
    is_nested = resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT
    return (Kind.MANAGED_VIRTUAL_NETWORK.collection, SINGLETON_NAME, *own) if is_nested else own


def as_path(segments: Sequence[str]) -> str:
    return "/".join(["", *segments])


def _as_deployed(blueprint: Blueprint) -> Resource:
    """The factory with only those of its own properties that a release sets."""
    factory, constants = blueprint.factory, blueprint.global_parameters
    if blueprint.owns_factory:
        return factory
    is_set = constants and blueprint.deploys_globals
    return replace(factory, properties={"globalParameters": constants} if is_set else {})
