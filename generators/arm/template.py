"""Building a factory's ARM template and its files of parameter values, in Studio's layout."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from ...model.blueprint import DEFAULT_ENVIRONMENT
from ...model.json_text import dump_json
from ...model.kinds import SINGLETON_NAME
from ...model.nodes import JsonObject
from ...model.resource import Resource
from ...model.settings import Setting
from ..deployment import API_VERSION, FACTORY_TYPE, ParameterizedFactory, as_path, id_segments
from ..targets import File
from .language import in_environments, quote, to_template, variables_of

_TEMPLATE_SCHEMA = "http://schema.management.azure.com/schemas/2015-01-01/deploymentTemplate.json#"
_VALUES_SCHEMA = "https://schema.management.azure.com/schemas/2015-01-01/deploymentParameters.json#"
_PARAMETER_TYPES = {"integer": "int", "boolean": "bool", "number": "string"}
_SECURE_TYPES = {"string": "secureString", "object": "secureObject"}


class ArmTemplate:
    """The ARM template of a factory. A subclass sets `host` to write a Synapse workspace's."""

    host, title = "factory", "Data Factory"
    host_type, api_version = FACTORY_TYPE, API_VERSION

    def __init__(self, deployment: ParameterizedFactory) -> None:
        self.deployment = deployment
        self.blueprint = deployment.blueprint
        self._name = f"parameters('{self.host}Name')"
        self._id = f"variables('{self.host}Id')"

    def document(self) -> JsonObject:
        return self.around([*self.entries.values(), *self.factory_entries])

    def around(self, entries: list[JsonObject]) -> JsonObject:
        """A template with all parameters and variables, and with these entries as its resources."""
        return {
            "$schema": _TEMPLATE_SCHEMA,
            "contentVersion": "1.0.0.0",
            "parameters": self.parameters,
            "variables": self.variables,
            "resources": entries,
        }

    def values_files(self, stem: str, environments: Iterable[str]) -> dict[str, File]:
        has_one = self.blueprint.environments == (DEFAULT_ENVIRONMENT,)
        return {
            f"{stem}{'' if has_one else f'.{name}'}.json": File(dump_json(self._values(name)), name)
            for name in environments
        }

    @cached_property
    def parameters(self) -> JsonObject:
        names = set(map(self.blueprint.name_in, self.blueprint.environments))
        own: JsonObject = {"type": "string", "metadata": {"description": f"{self.title} name"}}
        if len(names) == 1 and None not in names:
            own["defaultValue"] = to_template(names.pop())
        declarations = {s.name: self._declare(s) for s in self.deployment.settings}
        return {f"{self.host}Name": own, **declarations}

    @cached_property
    def variables(self) -> JsonObject:
        bodies = [r.properties for r in self.blueprint.resources if r.view.deferred]
        bodies.append(self.deployment.factory_body or self.blueprint.global_parameters)
        own = {f"{self.host}Id": f"[concat('{self.host_type}/', {self._name})]"}
        return own | dict(variables_of(bodies))

    @cached_property
    def entries(self) -> dict[Resource, JsonObject]:
        return {resource: self._entry(resource) for resource in self.blueprint.resources}

    @cached_property
    def factory_entries(self) -> list[JsonObject]:
        """The entry for the factory itself or, if that is not deployed, for global parameters."""
        if body := self.deployment.factory_body:
            identity = {"name": f"[{self._name}]", "type": FACTORY_TYPE, "apiVersion": API_VERSION}
            return [identity | to_template(body) | {"dependsOn": []}]
        constants = to_template(self.blueprint.global_parameters)
        entry = self.child(("globalparameters", SINGLETON_NAME), constants)
        return [entry] if self.deployment.sets_globals else []

    def child(self, segments: tuple[str, ...], properties: object) -> JsonObject:
        """An entry of `resources`. `segments` are as `id_segments` gives them."""
        return {
            # Microsoft's clean-up script cuts the name out by position, and deletes what it misses.
            "name": f"[concat({self._name}, {quote(as_path(segments[1::2]))})]",
            "type": self.host_type + as_path(segments[::2]),
            "apiVersion": self.api_version,
            "properties": properties,
            "dependsOn": [f"[{self._id}]"] if self.blueprint.owns_factory else [],
        }

    def id_of(self, segments: tuple[str, ...]) -> str:
        return f"[concat({self._id}, {quote(as_path(segments))})]"

    def depends_on(self, resources: Iterable[Resource]) -> list[str]:
        return [self.id_of(id_segments(resource)) for resource in resources]

    def _entry(self, resource: Resource) -> JsonObject:
        entry = self.child(id_segments(resource), to_template(resource.properties))
        entry["dependsOn"] += self.depends_on(self.blueprint.graph.dependencies(resource))
        if resource.environments is not None:
            names = self.deployment.environments_of(resource)
            entry["condition"] = f"[{in_environments(names, self.deployment.environment)}]"
        return entry

    def _declare(self, setting: Setting) -> JsonObject:
        kind = _PARAMETER_TYPES.get(setting.type, setting.type)
        declaration: JsonObject = {
            "type": _SECURE_TYPES.get(kind, kind) if setting.secure else kind
        }
        if setting.description:
            declaration["metadata"] = {"description": setting.description}
        if not setting.values and not setting.secure:
            # Tells the reader that the values files lack it on purpose.
            declaration["metadata"] = declaration.get("metadata", {}) | {"suppliedByRelease": True}
        if (default := self.deployment.default_of(setting)) is not None:
            declaration["defaultValue"] = _parameter_value(setting, default)
        return dict(to_template(declaration))

    def _values(self, environment: str) -> JsonObject:
        """One environment's parameter values. ARM takes them literally, so nothing is escaped."""
        name = self.blueprint.name_in(environment)
        values: JsonObject = {f"{self.host}Name": {"value": name}} if name else {}
        for setting in self.deployment.settings:
            if setting.values:
                value = _parameter_value(setting, setting.values[environment])
                values[setting.name] = {"value": value}
            elif secret := setting.in_vault.get(environment):
                reference = {"keyVault": {"id": secret.vault_id}, "secretName": secret.name}
                values[setting.name] = {"reference": reference}
        return {"$schema": _VALUES_SCHEMA, "contentVersion": "1.0.0.0", "parameters": values}


def _parameter_value(setting: Setting, value: object) -> Any:
    return repr(value) if setting.type == "number" else value
