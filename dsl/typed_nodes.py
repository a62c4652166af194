"""`TypedNode`, the base of the classes in `adf.types`, which turns keywords into wire JSON."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from ..model.catalogue import Field, shape
from ..model.nodes import JsonObject, Node
from .call_sites import direct_call_site, misuse, unknown_keyword
from .expressions import Expr
from .markers import fixed_text
from .references import Ref, ReferringNode, as_reference
from .secrets import Secret
from .settings import Varying
from .spellings import agreed, check_agreement
from .wire import to_expression, to_secure, to_wire, varied

Raw: TypeAlias = Mapping[str, object] | None
"""JSON that is merged into a node as it stands, for what the catalogue lacks."""

N = TypeVar("N", bound="TypedNode")

_Converter: TypeAlias = Callable[[Any], Any]
_NAME_FIELDS = ("name", "referenceName", "variableName", "activity")


class TypedNode(ReferringNode):
    """A JSON object of Data Factory. It is a `dict` in wire format."""

    __slots__ = ()

    def _fill(self, shape_name: str, arguments: dict[str, Any]) -> None:
        """Fill the node from the `locals()` of a generated `__init__`."""
        del arguments["self"]
        self.origin = direct_call_site(2)
        self._write(shape_name, arguments)

    @classmethod
    def make(cls, options: Mapping[str, object], /, **derived: object) -> Self:
        """Build a node from a helper's `derived` keywords, overridden by the user's `options`."""
        return cls.made_of(options, derived)

    @classmethod
    def made_of(cls, options: Mapping[str, object], derived: dict[str, object]) -> Self:
        """As `make`, but `derived` is passed as a dict, which this may change."""
        node = dict.__new__(cls)
        node.origin = None
        if options:
            for keyword in options.keys() & derived.keys():
                check_agreement(keyword, options[keyword], derived[keyword])
            if "runtime" in options:  # Set here, so that `connectVia` precedes the other options.
                derived["runtime"] = agreed(options, "connect_via", "runtime", options["runtime"])
            derived.update(options)
        node._write(cls.__name__, derived)
        return node

    def _write(self, shape_name: str, arguments: dict[str, Any]) -> None:
        self.uses = ()
        first_keys, fields, has_dependencies, needs_type_properties = _layout(shape_name)
        raw = arguments.pop("raw", None)
        self.update(first_keys)
        if has_dependencies:
            self["dependsOn"] = []
        inner: JsonObject | None = None
        for keyword, value in arguments.items():
            if value is None:
                continue
            try:
                name, nested, convert = fields[keyword]
            except KeyError:
                raise unknown_keyword(keyword, fields) from None
            wire = value if isinstance(value, Node) else convert(value)
            if not nested:
                self[name] = wire
            elif inner is None:
                inner = self["typeProperties"] = {name: wire}
            else:
                inner[name] = wire
        if needs_type_properties and inner is None:
            self["typeProperties"] = {}
        if raw:
            self.update(merged(self, to_wire(raw, evaluated=False)))

    def copy(self) -> Self:
        """A shallow copy of the same class, which keeps its origin."""
        node = self.of(self, self.uses)
        node.origin, node.is_partial = self.origin, getattr(self, "is_partial", False)
        return node

    def __repr__(self) -> str:
        return f"<adfgen {type(self).__name__} {super().__repr__()}>"


def split_call(value: Ref[N], taker: str) -> tuple[N, JsonObject]:
    """Split a pipeline call into its reference and arguments. Errors name the caller, `taker`."""
    reference = as_reference(value)
    if not isinstance(reference, TypedNode):
        note = "to vary it, define two of one name, each with .only_in()"
        message = f"{taker} takes a resource, or a call of one"
        raise misuse("unsupported-value", message, *([note] if isinstance(value, Varying) else []))
    copy = reference.copy()
    copy.is_call = bool(copy.uses) and not copy.is_partial
    return copy, copy.pop("parameters", {})


def merged(base: JsonObject, changes: JsonObject) -> JsonObject:
    """`base` with `changes` laid over it, object within object. Neither is changed."""
    result = base.copy() if isinstance(base, TypedNode) else dict(base)
    for key, change in changes.items():
        old = result.get(key)
        is_patch = (
            isinstance(old, dict) and isinstance(change, dict) and not isinstance(change, Node)
        )
        result[key] = merged(old, change) if is_patch and old else change
    return result


class _Layout(NamedTuple):
    first_keys: JsonObject
    """Written before the others, as in Studio's files."""
    fields: dict[str, tuple[str, bool, _Converter]]
    has_dependencies: bool
    needs_type_properties: bool


@cache
def _layout(shape_name: str) -> _Layout:
    found = shape(shape_name)
    fields = {k: (field.name, field.nested, _converter(field)) for k, field in found.fields.items()}
    names = (f for f in found.fields.values() if f.name in _NAME_FIELDS and not f.nested)
    first_keys: JsonObject = {field.name: None for field in names if field.required}
    if shape_name == "Expression":
        first_keys["value"] = None
    if found.family.name == "LinkedService":
        fields["runtime"] = fields["connect_via"]
    if found.tag_key:
        first_keys[found.tag_key] = found.tag
        if found.is_abstract:
            fields["type"] = (found.tag_key, False, partial(fixed_text, what="a type"))
    return _Layout(first_keys, fields, found.family.name == "Activity", found.needs_type_properties)


def _converter(field: Field) -> _Converter:
    if field.type == "Expression":
        return to_expression
    if field.type in ("SecretBase", "SecureString"):
        return to_secure
    if field.secure:
        return _text_or_secure
    if field.type.endswith("Folder"):
        return _folder
    if field.name in _NAME_FIELDS and field.type == "string" and not field.expression:
        what = f'the property "{field.name}"'
        return lambda value: fixed_text(value, what)
    return to_wire if field.expression else _unevaluated


def _unevaluated(value: object) -> Any:
    if type(value) is list and len(value) == 1 and isinstance(value[0], Node):
        # A fast path for a copy's `inputs` and `outputs`.
        return value.copy()
    return to_wire(value, False)


def _text_or_secure(value: object) -> Any:
    if isinstance(value, Varying):
        return varied(value, _text_or_secure)
    return to_secure(value) if isinstance(value, Secret) else to_wire(value)


def _folder(value: object) -> Any:
    if isinstance(value, Varying):
        return varied(value, _folder)
    return _unevaluated({"name": value} if isinstance(value, str | Expr) else value)
