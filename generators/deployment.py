"""What ARM and Terraform both deploy: resources, global parameters, and the settings they read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError
from ..model.kinds import SINGLETON_NAME, Kind
from ..model.nodes import JsonObject
from ..model.resource import Resource
from ..model.settings import Setting, setting_type

API_VERSION = "2018-06-01"
FACTORY_TYPE = "Microsoft.DataFactory/factories"

_KIND_ORDER = {kind: position for position, kind in enumerate(Kind)}


class Deployment:
    """One description for all environments."""

    def __init__(self, blueprint: Blueprint) -> None:
        resources = sorted(blueprint.resources, key=lambda r: (_KIND_ORDER[r.kind], r.name))
        self.blueprint = replace(
            blueprint,
            factory=_with_wired_global_parameters(blueprint),
            resources=[_without_encrypted_credential(resource) for resource in resources],
        )
        names = blueprint.environments
        self.environment = Setting("environment", "string", {name: name for name in names})
        """The setting that decides which of the resources for some environments are deployed."""

    @cached_property
    def settings(self) -> list[Setting]:
        """Those that the resources and global parameters read, by name."""
        found: dict[str, Setting] = {}
        for setting, resource in self._setting_uses():
            first = found.setdefault(setting.name.lower(), setting)
            if first is not setting and _definition(first) != _definition(setting):
                message = f'two different settings are named "{setting.name}"; names ignore case'
                raise AdfgenError(resource.diagnostic("duplicate-name", message))
        return [found[name] for name in sorted(found)]

    def _setting_uses(self) -> Iterator[tuple[Setting, Resource]]:
        for setting, resource, place in self.blueprint.setting_uses():
            if place:
                yield setting, resource
        for resource in self.blueprint.resources:
            if resource.environments is not None:
                yield self.environment, resource

    def environments_of(self, resource: Resource) -> list[str]:
        return [name for name in self.blueprint.environments if resource.is_in(name)]

    def default_of(self, setting: Setting) -> Any:
        """The value that all environments share, or None.

        Any other default would let a release that forgot its values file deploy dev's to prod.
        """
        if setting.secret:
            return None
        first, *others = (setting.values[name] for name in self.blueprint.environments)
        # Python takes 1, 1.0 and True for equal.
        return first if all(repr(other) == repr(first) for other in others) else None

    def values_in(self, environment: str) -> Iterator[tuple[Setting, Any]]:
        return ((s, s.values[environment]) for s in self.settings if not s.secret)


def resource_type(kind: Kind) -> str:
    """Azure's name for a kind: "Microsoft.DataFactory/factories/pipelines"."""
    is_nested = kind is Kind.MANAGED_PRIVATE_ENDPOINT
    parent = f"{Kind.MANAGED_VIRTUAL_NETWORK.collection}/" if is_nested else ""
    return f"{FACTORY_TYPE}/{parent}{kind.collection}"


def parent_path(kind: Kind) -> str:
    """What stands between the factory's id and a kind's collection."""
    is_nested = kind is Kind.MANAGED_PRIVATE_ENDPOINT
    return f"/{Kind.MANAGED_VIRTUAL_NETWORK.collection}/{SINGLETON_NAME}" if is_nested else ""


def _definition(setting: Setting) -> object:
    return setting.name, setting.type, setting.secret, setting.values


def _without_encrypted_credential(resource: Resource) -> Resource:
    """Only the factory that encrypted a credential can read it."""
    if "encryptedCredential" not in resource.type_properties:
        return resource
    kept = {k: v for k, v in resource.type_properties.items() if k != "encryptedCredential"}
    return replace(resource, properties={**resource.properties, "typeProperties": kept})


def _with_wired_global_parameters(blueprint: Blueprint) -> Resource:
    """A constant becomes a setting under Studio's name for it, for a release to override."""
    factory = blueprint.factory
    wired: JsonObject = {}
    for name, specification in blueprint.global_parameters.items():
        wired[name] = specification
        value = specification.get("value") if isinstance(specification, dict) else None
        if value is not None and not replace(factory, properties={"value": value}).scan.deferred:
            values = dict.fromkeys(blueprint.environments, value)
            setting = Setting(
                f"{SINGLETON_NAME}_properties_{name}_value", setting_type(value), values
            )
            wired[name] = {**specification, "value": setting}
    return replace(factory, properties={"globalParameters": wired} if wired else {})
