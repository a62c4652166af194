"""The template and its values files, laid out as Studio lays them out."""

from functools import cached_property
from typing import Any

from ...model.kinds import SINGLETON_NAME, Kind
from ...model.nodes import JsonObject
from ...model.resource import Resource
from ...model.settings import Setting, resolve
from ..deployment import API_VERSION, FACTORY_TYPE, Deployment, parent_path, resource_type
from .language import expression, properties_of, quote, to_template

_TEMPLATE_SCHEMA = "http://schema.management.azure.com/schemas/2015-01-01/deploymentTemplate.json#"
_VALUES_SCHEMA = "https://schema.management.azure.com/schemas/2015-01-01/deploymentParameters.json#"
_PARAMETER_TYPES = {"integer": "int", "boolean": "bool", "number": "string"}


class Template:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._blueprint = deployment.blueprint

    def document(self) -> JsonObject:
        return self._around(list(self._entries.values()))

    def for_deployment_script(self, environment: str) -> JsonObject:
        """The template with one environment's resources, and its trigger states as literals.

        Microsoft's pre- and post-deployment script reads both without evaluating the template.
        """
        entries = []
        for resource, entry in self._entries.items():
            if resource.is_in(environment):
                if resource.kind is Kind.TRIGGER and "runtimeState" in resource.properties:
                    state = resolve(resource.properties["runtimeState"], environment)
                    entry = entry | {"properties": entry["properties"] | {"runtimeState": state}}
                depends_on = [
                    _resource_id(dependency)
                    for dependency in self._blueprint.graph.dependencies(resource)
                    if dependency.is_in(environment)
                ]
                entries.append({k: v for k, v in entry.items() if k != "condition"})
                entries[-1]["dependsOn"] = depends_on
        return self._around(entries)

    def values(self, environment: str) -> JsonObject:
        """ARM takes supplied values literally, so nothing in them is escaped."""
        name = self._blueprint.name_in(environment)
        values: JsonObject = {"factoryName": {"value": name}} if name else {}
        for setting, value in self._deployment.values_in(environment):
            values[setting.name] = {"value": _parameter_value(setting, value)}
        return {"$schema": _VALUES_SCHEMA, "contentVersion": "1.0.0.0", "parameters": values}

    def _around(self, entries: list[JsonObject]) -> JsonObject:
        return {
            "$schema": _TEMPLATE_SCHEMA,
            "contentVersion": "1.0.0.0",
            "parameters": self._parameters,
            "variables": {"factoryId": f"[concat('{FACTORY_TYPE}/', parameters('factoryName'))]"},
            "resources": entries + self._global_parameters(),
        }

    @cached_property
    def _parameters(self) -> JsonObject:
        names = {
            self._blueprint.name_in(environment) for environment in self._blueprint.environments
        }
        factory_name: JsonObject = {
            "type": "string",
            "metadata": {"description": "Data Factory name"},
        }
        if len(names) == 1 and None not in names:
            factory_name["defaultValue"] = to_template(names.pop())
        declarations = {
            setting.name: self._declare(setting) for setting in self._deployment.settings
        }
        return {"factoryName": factory_name, **declarations}

    def _declare(self, setting: Setting) -> JsonObject:
        kind = (
            "secureString" if setting.secret else _PARAMETER_TYPES.get(setting.type, setting.type)
        )
        declaration: JsonObject = {"type": kind}
        if setting.description:
            declaration["metadata"] = {"description": setting.description}
        if (default := self._deployment.default_of(setting)) is not None:
            declaration["defaultValue"] = _parameter_value(setting, default)
        return dict(to_template(declaration))

    @cached_property
    def _entries(self) -> dict[Resource, JsonObject]:
        return {resource: self._entry(resource) for resource in self._blueprint.resources}

    def _entry(self, resource: Resource) -> JsonObject:
        is_nested = resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT
        entry: JsonObject = {
            "name": _child_name(
                f"{SINGLETON_NAME}/{resource.name}" if is_nested else resource.name
            ),
            "type": resource_type(resource.kind),
            "apiVersion": API_VERSION,
            "properties": properties_of(resource),
            "dependsOn": list(map(_resource_id, self._blueprint.graph.dependencies(resource))),
        }
        if resource.environments is not None:
            names = ", ".join(map(quote, self._deployment.environments_of(resource)))
            current = expression(self._deployment.environment)
            entry["condition"] = f"[contains(createArray({names}), {current})]"
        return entry

    def _global_parameters(self) -> list[JsonObject]:
        if not self._blueprint.global_parameters:
            return []
        entry = {
            "name": _child_name(SINGLETON_NAME),
            "type": f"{FACTORY_TYPE}/globalparameters",
            "apiVersion": API_VERSION,
            "properties": to_template(self._blueprint.global_parameters),
            "dependsOn": [],
        }
        return [entry]


def _child_name(name: str) -> str:
    # Microsoft's clean-up script cuts the name out by position, and deletes whatever it misses.
    return f"[concat(parameters('factoryName'), {quote(f'/{name}')})]"


def _resource_id(resource: Resource) -> str:
    path = f"{parent_path(resource.kind)}/{resource.kind.collection}/{resource.name}"
    return f"[concat(variables('factoryId'), {quote(path)})]"


def _parameter_value(setting: Setting, value: object) -> Any:
    return repr(value) if setting.type == "number" else value
