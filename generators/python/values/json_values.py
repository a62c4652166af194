"""For `import`: writing JSON as literals, references and `adf.types` calls that type-check."""

from contextlib import suppress
from functools import partial, reduce
from typing import Any

from ....dsl.typed_nodes import merged
from ....model.catalogue import Field, Shape, is_shape, shape
from ....model.expressions.parser import is_expression
from ....model.kinds import REFERENCE_KINDS, key_of
from ....model.meaning import fields_by_name, variant_of
from ....model.nodes import JsonObject, as_object, as_text, is_secure_string
from ....model.settings import CaseChange, Choice, DeployTimeValue, JoinedText, Replacement, Setting
from ....model.timespans import parse_timespan
from ....model.view import Members
from ..syntax.building import call, method, python, untyped
from ..syntax.tree import Code, InexactError, Operation, Slot, f_string
from .expressions import expression_code
from .scope import ResourceScope, WrittenResource

_ACCEPTED: dict[str, tuple[str, ...]] = dict.fromkeys(("number", "float"), ("float", "integer"))
_ACCEPTED |= dict.fromkeys(("datetime", "timespan"), ("string",))
# The type to ask for where the property does not allow the value, so that the value is cast.
_MISFIT = "misfit"


class Values:
    """Writes JSON as Python. In a value that is `evaluated`, "@..." is an expression."""

    def __init__(self, scope: ResourceScope) -> None:
        self.scope = scope

    def code(self, value: Any, evaluated: bool = True) -> Code:
        if evaluated and is_expression(as_text(value)):
            return expression_code(value, self.scope)
        if isinstance(value, DeployTimeValue):
            resolved = map(value.resolve, self.scope.project.blueprint.environments)
            is_evaluated = evaluated and any(is_expression(as_text(each)) for each in resolved)
            return call("adf.expr", self._setting(value)) if is_evaluated else self._setting(value)
        if isinstance(value, dict):
            return python({key: self.code(item, evaluated) for key, item in value.items()})
        if isinstance(value, list):
            return python([self.code(item, evaluated) for item in value])
        return python(value)

    def inert(self, value: Any) -> Code | None:
        """The code of a value in which "@" is only text. None if empty, to omit its keyword."""
        return self.code(value, evaluated=False) if value else None

    def typed(self, value: Any, wanted: str = "any", evaluated: bool = True) -> Code:
        if wanted == "timespan" and isinstance(value, str):
            if (length := parse_timespan(value)) is not None:
                return python(length)
        code = self.code(value, evaluated)
        if "any" in (wanted, code.type) or code.type in _ACCEPTED.get(wanted, (wanted,)):
            return code
        is_evaluated = evaluated and is_expression(as_text(value))
        return call("adf.expr", value) if is_evaluated else untyped(code)

    def expression(self, value: Any, wanted: str) -> Code:
        """The value of a field that takes only an expression."""
        if isinstance(value, DeployTimeValue):
            return self.typed(value, wanted)
        if not isinstance(value, str):
            raise InexactError
        code = expression_code(value, self.scope, needs_expression=True)
        return code if code.type in ("any", wanted) else call("adf.expr", value)

    def node(self, node: Any, family: str, raw: JsonObject | None = None) -> Code:
        """An object as a reference, or as a call of the class in `adf.types` for its `type`."""
        if not isinstance(node, dict):
            return self.typed(node, _MISFIT)
        if node.get("type") == shape(family).tag and (target := self.target(node)):
            return self.called(target, node.get("parameters", {}), may_omit=True)
        if node.keys() == {"type", "store", "secretName"} and node["type"] == "AzureKeyVaultSecret":
            store, vault = self.target(node["store"]), self.service(node["store"])
            if store and vault and hasattr(store.service_class, "secret"):
                return method(vault, "secret", self.typed(node["secretName"], "string"))
        found = variant_of(node, shape(family))
        tag = node.get(found.tag_key or "")
        if found.tag_key and (not isinstance(tag, str) or found.tag not in (tag, None)):
            return self.typed(node, _MISFIT)
        own = {"type": str(tag)} if found.is_abstract else {}
        return call(f"types.{found.name}", **own | self.keywords(node, found.name, raw))

    def keywords(self, node: JsonObject, name: str, raw: JsonObject | None = None) -> JsonObject:
        """For the class of this name: an argument for each member, and `raw` for unknown ones."""
        members, unknown = fields_of(node, found := shape(name))
        keywords = {key: self.field(value, found.fields[key]) for key, value in members.items()}
        for key, field in found.fields.items():
            if field.required and key not in members:
                keywords[key] = python([]) if field.wrappers == ("list",) else untyped(None)
        return keywords | {"raw": self.inert(merged(unknown, raw or {}))}

    def field(self, value: Any, field: Field, depth: int = 0) -> Code:
        wrappers = field.wrappers[depth:]
        if wrappers[:1] == ("list",) and isinstance(value, list):
            return python([self.field(item, field, depth + 1) for item in value])
        if wrappers[:1] == ("map",) and isinstance(value, dict):
            return python({key: self.field(item, field, depth + 1) for key, item in value.items()})
        if wrappers:
            return self.typed(value, _MISFIT, field.expression)
        if field.type == "Expression":
            is_text = isinstance(value, str) and value
            return call("adf.expr", value) if is_text else self.typed(value, _MISFIT)
        if secret := self._secret(value, field):
            return secret
        if field.type.endswith("Folder") and list(as_object(value)) == ["name"]:
            return self.typed(value["name"], "string", evaluated=False)
        if is_shape(field.type):
            return self.node(value, field.type)
        is_unlisted = field.choices and isinstance(value, str) and value not in field.choices
        return self.typed(value, _MISFIT if is_unlisted else field.type, field.expression)

    def target(self, reference: object) -> WrittenResource | None:
        """The resource behind a reference that names it exactly."""
        node = Members(as_object(reference))
        kind, name = REFERENCE_KINDS.get(node.type), node.text("referenceName")
        found = self.scope.project.resources.get(key_of(kind, name)) if kind else None
        is_plain = {*node} <= {"type", "referenceName", "parameters"}
        return found if found and found.resource.name == name and is_plain else None

    def called(self, target: WrittenResource, arguments: Any, may_omit: bool = False) -> Code:
        if not isinstance(arguments, dict):
            raise InexactError
        declared = target.parameters
        required = {name for name, (_, found) in declared.items() if not found.has_default}
        if not arguments and (may_omit or not required):
            return target.variable
        if not required <= arguments.keys() <= declared.keys():
            return method(target.variable, "passing", self.code(arguments))
        given = ((*declared[name], value) for name, value in arguments.items())
        return call(target.variable, **{k: self.typed(v, d.type or "any") for k, d, v in given})

    def service(self, reference: JsonObject) -> Code | None:
        """A linked service as the object that has the methods of its helper."""
        target = self.target(reference)
        if target is None or target.service_class is None:
            return None
        code = self.called(target, reference.get("parameters", {}))
        if code is target.variable:
            return call(code) if target.parameters else code
        return code if code.children[0] is target.variable else None

    def _secret(self, value: Any, field: Field) -> Code | None:
        is_secure_field = field.secure or field.type in ("SecretBase", "SecureString")
        node = as_object(value)
        inner = node.get("value") if is_secure_string(node) else value if field.secure else None
        if is_secure_field and isinstance(inner, Setting) and inner.secret:
            return self.scope.project.settings[inner.name]
        if node.get("type") == "AzureKeyVaultSecret" and not is_shape(field.type):
            code = self.node(node, "SecretBase")
            return code if field.secure or field.type == "any" else untyped(code)
        if is_secure_string(node) and is_shape(field.type) and node.keys() == {"type", "value"}:
            secure = call("types.SecureString", value=self.typed(inner, "string", evaluated=False))
            return secure if is_secure_field else untyped(secure)
        return None

    def _setting(self, value: DeployTimeValue | str) -> Code:
        match value:
            case str():
                return python(value)
            case Setting():
                code = self.scope.project.settings[value.name]
                return method(code, "exposed") if value.secret else code
            case JoinedText(parts):
                with suppress(InexactError):
                    slots = (p if isinstance(p, str) else Slot("", self._setting(p)) for p in parts)
                    return f_string(slots)
                return self._joined(value).of_type("string")
            case Choice(options) if all(isinstance(text, str) for _, text in options):
                return self.scope.project.setting_for(value, self.scope.owner)
            case CaseChange(text, to):
                return method(self._joined(text), to).of_type("string")
            case Replacement(text, old, new):
                return method(self._joined(text), "replace", old, new).of_type("string")
        raise InexactError

    def _joined(self, text: DeployTimeValue) -> Code:
        """The parts joined with `+`, which gives a setting. An f-string would give a str."""
        parts = text.parts if isinstance(text, JoinedText) else (text,)
        return reduce(partial(Operation, "+"), map(self._setting, parts))


def fields_of(node: JsonObject, kind: Shape, nested: bool = False) -> tuple[JsonObject, JsonObject]:
    """The members by keyword, and those for which the class has none."""
    fields = fields_by_name(kind, nested)
    members: JsonObject = {}
    raw: JsonObject = {}
    for key, value in node.items():
        if key == "typeProperties" and isinstance(value, dict) and not nested:
            known, unknown = fields_of(value, kind, nested=True)
            members |= known
            raw |= {key: unknown} if unknown else {}
        elif key in fields:
            members[fields[key].keyword] = value
        elif nested or key != kind.tag_key:
            raw[key] = value
    return members, raw
