"""Choosing which values of a Studio folder become ARM parameters or Terraform variables.

It follows the rules of arm-template-parameters-definition.json, and gives the names that Studio's
own export would. A secret always becomes a parameter, which the release must supply.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..model.blueprint import Blueprint
from ..model.expressions.parser import is_expression
from ..model.json_text import dump_json
from ..model.kinds import SINGLETON_NAME
from ..model.nodes import (
    JsonObject,
    JsonPath,
    as_object,
    as_text,
    is_secure_string,
    is_wrapped,
    member,
    unwrapped,
)
from ..model.resource import Resource
from ..model.secret_fields import DRIVER_GROUP
from ..model.secrets import masked, secrets_of
from ..model.settings import MASK, DeployTimeValue, Setting, SettingType, setting_type
from ..model.workspace import collection_at
from .encrypted_credentials import ENCRYPTED, lacks_secret, with_secret_restored
from .spelling import usually_spelt

# Studio counts a connection string as secure where the definition does not mention it.
_CONNECTION_STRING = {
    "properties": {"typeProperties": {"connectionString": "|:-connectionString:secureString"}}
}
# The results of `parameterized`, which ARM and Terraform both ask for.
_made: WeakKeyDictionary[Blueprint, Blueprint] = WeakKeyDictionary()


class ParameterNames:
    def __init__(self, environments: tuple[str, ...], taken: Iterable[str] = ()) -> None:
        self.environments = environments
        self._taken = {name.lower() for name in taken}

    def claim(self, wanted: str) -> str:
        """Reserve and return a name. A taken one gets a number, so no value is overwritten."""
        names = (f"{wanted}_{number}" if number else wanted for number in count())
        name = next(name for name in names if name.lower() not in self._taken)
        self._taken.add(name.lower())
        return name


def parameterized(blueprint: Blueprint) -> Blueprint:
    """The blueprint with a setting for each value of JSON that Studio exports as a parameter."""
    if blueprint not in _made:
        names = ParameterNames(blueprint.environments)
        resources = [_resource(resource, blueprint, names) for resource in blueprint.resources]
        factory = replace(_factory(blueprint, names), parameter_rules=None)
        _made[blueprint] = replace(blueprint, factory=factory, resources=resources)
    return _made[blueprint]


def parameterized_carried(blueprint: Blueprint) -> dict[str, JsonObject]:
    """As `parameterized`, for the notebooks and other artifacts of a Synapse workspace."""
    definition = blueprint.factory.parameter_rules or {}
    names = ParameterNames(blueprint.environments)
    documents = {}
    for path, document in blueprint.carried.items():
        rules = [definition.get(collection_at(path).lower())]
        maker = _ParameterMaker(document["name"], names, None)
        documents[path] = document | {"properties": maker.properties(document["properties"], rules)}
    return documents


def _factory(blueprint: Blueprint, names: ParameterNames) -> Resource:
    factory = blueprint.factory
    definition = factory.parameter_rules or {}
    if blueprint.owns_factory and "factories" in definition:
        maker = _ParameterMaker("dataFactory", names, _secret_paths(factory, blueprint))
        whole = {"properties": factory.properties, **factory.envelope}
        envelope = maker.visit(whole, [definition["factories"]], (), ())
        return replace(factory, properties=envelope.pop("properties"), envelope=envelope)
    if definition and blueprint.deploys_globals and blueprint.global_parameters:
        # Studio exports the global parameters as the properties of a resource of their own.
        paths = [("properties", *path[2:]) for path in _secret_paths(factory, blueprint)]
        constants = _ParameterMaker(SINGLETON_NAME, names, paths).properties(
            blueprint.global_parameters, [definition.get("globalparameters")]
        )
        return replace(factory, properties=factory.properties | {"globalParameters": constants})
    return factory


def _resource(source: Resource, blueprint: Blueprint, names: ParameterNames) -> Resource:
    resource, is_incomplete = usually_spelt(source), lacks_secret(source)
    if resource.parameter_rules is None and not is_incomplete:
        return resource
    properties = with_secret_restored(resource) if is_incomplete else resource.properties
    rules = as_object((resource.parameter_rules or {}).get(resource.kind.collection.lower()))
    # Linked services and datasets have one more level: a connector, or "*".
    direct = {"properties": rules["properties"]} if "properties" in rules else None
    maker = _ParameterMaker(resource.name, names, _secret_paths(source, blueprint))
    changed = maker.properties(
        properties, [member(rules, source.view.type), rules.get("*"), direct]
    )
    connection_string = as_object(changed.get("typeProperties")).get("connectionString")
    if resource.parameter_rules is not None and isinstance(connection_string, str):
        changed = maker.properties(changed, [_CONNECTION_STRING])
    if is_incomplete or b'"SecureString"' in dump_json(properties, compact=True):
        changed = maker.hide_secure_strings(changed, "")
    if changed is resource.properties:
        return resource
    return replace(resource, properties=changed, parameter_rules=None)


def _secret_paths(resource: Resource, blueprint: Blueprint) -> list[JsonPath]:
    return [("properties", *secret.path) for secret in secrets_of(blueprint).within(resource)]


class _ParameterMaker(NamedTuple):
    """Makes one resource's values into parameters, whose names begin with `owner`."""

    owner: str
    names: ParameterNames
    secret_paths: list[JsonPath] | None
    """Where the resource has secrets, or None if nothing has searched it."""

    def properties(self, properties: JsonObject, rules: list[Any]) -> Any:
        return self.visit({"properties": properties}, rules, (), ())["properties"]

    def visit(self, value: Any, rules: list[Any], words: tuple[str, ...], path: JsonPath) -> Any:
        """Replace what `rules` match (most specific first) by settings, named from `words`."""
        rules = [rule for rule in rules if rule]
        if not rules or value is None or isinstance(value, DeployTimeValue):
            return value
        if isinstance(rules[0], str):
            is_whole_resource = path in ((), ("properties",))
            return value if is_whole_resource else self._apply_rule(value, rules[0], words, path)
        if isinstance(rules[0], list) and isinstance(value, list):
            rule, label = rules[0][0], as_text(rules[0][-1])
            return [
                self.visit(item, [rule], (*words[:-1], _label(item, label) or str(n)), (*path, n))
                for n, item in enumerate(value)
            ]
        if not isinstance(value, dict):
            return value
        objects = [rule for rule in rules if isinstance(rule, dict)]
        members = {
            key: self.visit(
                child, [member(r, key, r.get("*")) for r in objects], (*words, key), (*path, key)
            )
            for key, child in value.items()
        }
        return members if any(members[key] is not value[key] for key in value) else value

    def hide_secure_strings(self, node: Any, key: str) -> Any:
        if isinstance(node, list):
            return [self.hide_secure_strings(item, key) for item in node]
        if node is ENCRYPTED:
            return self._secret(f"{self.owner}_{key}")
        if not isinstance(node, dict):
            return node
        value = node.get("value")
        if is_secure_string(node) and isinstance(value, str) and not is_expression(value):
            return node | {"value": self._secret(f"{self.owner}_{key}")}
        prefix = f"{key}_" if key == DRIVER_GROUP else ""
        return {
            name: self.hide_secure_strings(child, prefix + name) for name, child in node.items()
        }

    def _apply_rule(self, value: Any, rule: str, words: tuple[str, ...], path: JsonPath) -> Any:
        action, name, declared = (*rule.split(":"), "", "")[:3]
        node = as_object(value)
        if action == "|" and node.get("type") == "AzureKeyVaultSecret":
            return self.visit(node, [{"secretName": "="}], words, path)
        if is_wrapped(node) or (is_secure_string(node) and "value" in node):
            return node | {"value": self.visit(node["value"], [rule], words, (*path, "value"))}
        if name.startswith("-"):
            words = (name[1:] or words[-1],)
        elif name or rule.count(":") > 1:
            words = (*words[:-1], name) if name else words[:-1]
        full_name, is_secure = "_".join((self.owner, *words)), declared.lower().startswith("secure")
        if self._holds_secret(value, path) or (is_secure and action == "-"):
            return self._secret(full_name, value)
        values = dict.fromkeys(self.names.environments, value)
        kind, unique = setting_type(value), self.names.claim(full_name)
        return Setting(unique, kind, values, is_secure, allows_default=action != "-")

    def _holds_secret(self, value: object, path: JsonPath) -> bool:
        if MASK in str(value):
            return True
        if self.secret_paths is None:
            holder = {str(path[-1]): value}
            return masked(holder) is not holder
        here = str(path).lower()
        return any(str(secret[: len(path)]).lower() == here for secret in self.secret_paths)

    def _secret(self, name: str, value: object = "") -> Setting:
        kind: SettingType = "object" if isinstance(value, dict) else "string"
        return Setting(self.names.claim(name), kind, {}, secure=True)


def _label(item: object, path: str) -> str:
    for key in path.split("."):
        item = as_object(item).get(key)
    return as_text(unwrapped(item))
