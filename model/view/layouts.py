"""Turns the catalogue into tables of what each JSON key may hold, to build views quickly."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from ..activity_types import ACTIVITY_TYPES, Use
from ..catalogue import Field, Shape, is_shape, shape
from ..kinds import REFERENCE_KINDS, Kind
from ..nodes import FixedNode

_NEVER_MEANT_AS_CODE = ("name", "description", "activity")
_SECRETS = ("SecretBase", "SecureString", "AzureKeyVaultSecretReference")
_STUDIO_TIMEOUTS = ("0.12:00:00", "7.00:00:00")
_LARGEST = 2**31
_USES_IN_FLOWS = {
    "DataFlowSource": Use.READS,
    "PowerQuerySource": Use.READS,
    "DataFlowSink": Use.WRITES,
    "PowerQuerySink": Use.WRITES,
}


# Data Factory does not evaluate these, so a leading "@" in them is only text.
_INERT = {"Activity": ("name", "description", "dependsOn"), "SwitchCase": ("value",)}


class MemberLayout:
    """What the catalogue expects under one key of an object."""

    def __init__(self, field: Field) -> None:
        self.field = field
        self.name = field.name
        self.shape = shape(field.type) if is_shape(field.type) else None
        self.nested: ObjectLayout | None = None
        self.refers_to = kind = _kind_referred_to(field)
        self.use = Use.RUNS if kind in (Kind.PIPELINE, Kind.DATA_FLOW) else Use.NEEDS
        # Studio writes a parameterized secret as a bare expression.
        self.takes_expression = field.expression or field.type in _SECRETS
        self.is_inert = False
        self.is_list = field.wrappers == ("list",)
        # The remaining attributes let the reader accept most values with one quick test.
        single = "" if field.wrappers else field.type
        # A pipeline's arguments lie beside its reference, so that reference has no fast path.
        is_usual = kind is not Kind.PIPELINE and (single or self.is_list)
        self.reference_type = kind.reference_type if kind and is_usual else None
        is_plain_object = single and not kind and not self.takes_expression
        self.object_shape = self.shape if is_plain_object else None
        usual_texts = _STUDIO_TIMEOUTS if single == "timespan" else field.choices
        self.words = frozenset(usual_texts if single else ())
        self.integers = _valid_integers(field) if single == "integer" else range(0)
        self.free_types = (bool,) if single == "boolean" else (FixedNode,)
        self.takes_any_text = single in ("string", "any") and not field.choices
        may_hold_code = field.expression or field.name in _NEVER_MEANT_AS_CODE
        self.takes_any_expression = self.takes_any_text and may_hold_code
        self.takes_any_json = self.takes_any_expression and single == "any"


@lru_cache(maxsize=1024)
def undescribed(name: str) -> MemberLayout:
    """The layout of a member that the catalogue only tolerates, or does not know."""
    return MemberLayout(Field("", name, "any", expression=True))


def _kind_referred_to(field: Field) -> Kind | None:
    # An SSIS runtime has one shape for both kinds, whose `type` may be left out.
    if field.type == "EntityReference":
        return Kind.INTEGRATION_RUNTIME if field.name == "connectVia" else Kind.LINKED_SERVICE
    return REFERENCE_KINDS.get(field.type)


def _valid_integers(field: Field) -> range:
    least = -_LARGEST if field.minimum is None else field.minimum
    return range(least, (field.maximum or _LARGEST) + 1)


@dataclass(frozen=True, slots=True)
class ObjectLayout:
    """The members of one JSON object: a shape's own, or those within its `typeProperties`."""

    shape: Shape
    slots: dict[str, MemberLayout]
    required: tuple[str, ...]


@cache
def layout_of(found: Shape) -> ObjectLayout:
    outer = _layout(found, nested=False)
    for name in found.tolerated:
        outer.slots.setdefault(name, undescribed(name))
    if found.tag_key:
        outer.slots[found.tag_key] = undescribed(found.tag_key)
    inner = _layout(found, nested=True)
    if not inner.slots:
        return outer
    if found.family.name == "LinkedService":
        inner.slots.setdefault("encryptedCredential", undescribed("encryptedCredential"))
    slot = outer.slots["typeProperties"] = MemberLayout(Field("", "typeProperties", "object"))
    slot.nested = inner
    is_required = bool(inner.required) and found.needs_type_properties
    return replace(outer, required=(*outer.required, slot.name)) if is_required else outer


def _layout(found: Shape, nested: bool) -> ObjectLayout:
    fields = [field for field in found.fields.values() if field.nested == nested]
    slots = {field.name: MemberLayout(field) for field in fields}
    for name, slot in slots.items():
        slot.is_inert = not nested and name in _INERT.get(found.family.name, ())
        slot.use = _use(found, name) or slot.use
    return ObjectLayout(found, slots, tuple(f.name for f in fields if f.required or f.needed))


def _use(owner: Shape, name: str) -> Use | None:
    if name in ("dataset", "linkedService") and owner.name in _USES_IN_FLOWS:
        return _USES_IN_FLOWS[owner.name]
    is_activity = owner.family.name == "Activity" and owner.tag in ACTIVITY_TYPES
    return ACTIVITY_TYPES[str(owner.tag)].datasets.get(name) if is_activity else None
