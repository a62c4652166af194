"""The first step of `import`: Studio's ARM parameters and written-out secrets become settings."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from ....model.blueprint import Blueprint
from ....model.expressions import Interpolation, Literal, is_expression, parse
from ....model.expressions.parser import ExpressionSyntaxError
from ....model.nodes import transform_json
from ....model.resource import Resource
from ....model.settings import Setting, settings_in
from ...studio_parameters import parameterized
from .secrets import LiftedSecrets


class PreparedFactory(NamedTuple):
    blueprint: Blueprint
    secrets: LiftedSecrets


def prepare(source: Blueprint) -> PreparedFactory:
    released = parameterized(source)
    pairs = zip(source.resources, released.resources, strict=True)
    kept = replace(released, resources=[_keeping_credential(*pair) for pair in pairs])
    secrets = LiftedSecrets(source, kept)
    factory, *resources = (_without_forwarding(resource) for resource in secrets.resources)
    return PreparedFactory(replace(source, factory=factory, resources=resources), secrets)


def _keeping_credential(source: Resource, released: Resource) -> Resource:
    """Undo the secret that stands for an `encryptedCredential`. The build adds it where needed."""
    if not source.view.type_properties.value("encryptedCredential"):
        return released
    given, changed = source.view.type_properties.data, released.view.type_properties.data
    settings = {key: changed.get(key) for key in given}
    for key, value in settings.items():
        if value is None or any(setting.secret for setting in settings_in(value)):
            settings[key] = given[key]
    return replace(released, properties=released.view.data | {"typeProperties": settings})


def _without_forwarding(resource: Resource) -> Resource:
    if not resource.view.deferred:
        return resource
    properties = transform_json(resource.properties, _inlined)
    return replace(resource, properties=properties, parameter_rules=None)


def _inlined(value: object) -> object:
    """A setting that only passes an argument on, such as `@linkedService().host`, is plain code."""
    if not (isinstance(value, Setting) and value.type == "string"):
        return value
    texts = {*map(str, value.values.values())}
    if len(texts) == 1 and is_expression(text := texts.pop()) and "'" not in text:
        with suppress(ExpressionSyntaxError):
            tree = parse(text)
            has_text = isinstance(tree, Interpolation) and len(tree.parts) > 1
            return value if has_text or isinstance(tree, Literal) else text
    return value
