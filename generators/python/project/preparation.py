"""For `import` and `pull`: turning Studio's ARM parameters and plain secrets into settings."""

from dataclasses import replace

from ....model.blueprint import Blueprint
from ....model.expressions.parser import is_expression, try_parse
from ....model.expressions.tree import Interpolation, Literal
from ....model.nodes import transform_json
from ....model.resource import Resource
from ....model.settings import Setting, settings_in
from ...studio_parameters import parameterized
from .secrets import LiftedSecrets


class PreparedFactory:
    """A source's blueprint as its Python will hold it, and the secrets that were taken out."""

    def __init__(self, source: Blueprint) -> None:
        released = parameterized(source)
        resources = [*map(_keeping_credential, source.resources, released.resources)]
        self.secrets = LiftedSecrets(source, replace(released, resources=resources))
        factory, *resources = map(_without_forwarding, self.secrets.resources)
        self.blueprint = replace(source, factory=factory, resources=resources)


def _keeping_credential(source: Resource, released: Resource) -> Resource:
    """Undo the secret that stands for an `encryptedCredential`. The build adds it where needed."""
    if not source.view.type_properties.value("encryptedCredential"):
        return released
    given, changed = source.view.type_properties.data, released.view.type_properties.data
    secret = [key for key, value in changed.items() if any(s.secret for s in settings_in(value))]
    settings = given | {key: changed[key] for key in given if key in changed and key not in secret}
    return replace(released, properties=released.view.data | {"typeProperties": settings})


def _without_forwarding(resource: Resource) -> Resource:
    if not resource.view.deferred:
        return resource
    properties = transform_json(resource.properties, _inlined)
    return replace(resource, properties=properties, parameter_rules=None)


def _inlined(value: object) -> object:
    """A setting that is only an expression, such as `@linkedService().host`, as that text."""
    if not (isinstance(value, Setting) and value.type == "string"):
        return value
    texts = {*map(str, value.values.values())}
    if len(texts) == 1 and is_expression(text := texts.pop()) and "'" not in text:
        if tree := try_parse(text):
            has_text = isinstance(tree, Interpolation) and len(tree.parts) > 1
            return value if has_text or isinstance(tree, Literal) else text
    return value
