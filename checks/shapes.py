"""Each JSON object against the catalogue: its properties, their types and their ranges."""

from collections.abc import Container
from functools import cache
from typing import Any, NamedTuple

from ..model.catalogue import Field, Shape, is_shape, shape
from ..model.declared_types import type_of
from ..model.diagnostics import misspelling_of, suggest
from ..model.kinds import Kind
from ..model.nodes import JsonObject, member
from ..model.scan import Activity, Place
from .subject import Subject, a
from .values import check_scalar, expression_text

# Studio writes these, and the API's own description lacks them.
_UNLISTED = {
    "Activity": ("policy", "linkedServiceName", "typeProperties", "sqlPool"),
    "ActivityPolicy": ("retryConditions",),
    "Credential": ("typeProperties",),
    "DataFlowReference": ("linkedServiceParameters",),
    "Transformation": ("script", "typeProperties"),
    "Dataset": ("typeProperties", "sqlPool"),
    "ExecutePipelineActivityPolicy": ("timeout", "retry", "retryIntervalInSeconds", "secureOutput"),
    "IntegrationRuntime": ("typeProperties", "state"),
    "LinkedService": ("typeProperties",),
    "ManagedPrivateEndpoint": ("provisioningState", "isReserved", "ipAddress", "resourceId"),
    "ManagedVirtualNetwork": ("preventDataExfiltration", "vNetId", "alias"),
    "Pipeline": ("lastPublishTime",),
    "PipelinePolicy": ("cancelAfter",),
    "SecureInputOutputPolicy": ("timeout", "retry", "retryIntervalInSeconds"),
}
_NEVER_MEANT_AS_CODE = ("name", "description", "activity")
_OF_SYNAPSE = ("SqlPoolStoredProcedure", "SqlPoolTable", "SqlPoolSource", "SqlPoolSink")
# The API leaves these optional, yet nothing runs without them.
_ALSO_REQUIRED = {
    "AppendVariableActivity": ("variable_name",),
    "CopyActivity": ("inputs", "outputs"),
    "ScheduleTriggerRecurrence": ("frequency", "interval", "start_time"),
    "ScriptActivity": ("scripts",),
    "SetVariableActivity": ("variable_name",),
}


class _Layout(NamedTuple):
    """The members of one JSON object: a shape's own, or those within its `typeProperties`."""

    shape: Shape
    members: "dict[str, _Member | None]"
    """None for those that are not checked here."""
    required: tuple[str, ...]
    nested: "_Layout | None"


class _Member(NamedTuple):
    field: Field
    shape: Shape | None
    # These two tell at a glance what to do with most values.
    free_types: Container[type]
    """Python types of which every value will do."""
    plain_shape: Shape | None
    """Its shape, where an object in this place can be nothing else."""


def check(subject: Subject) -> None:
    resource, checker = subject.resource, _Checker(subject)
    if resource.kind is Kind.FACTORY:
        if "globalParameters" in resource.properties:
            field = Field("", "globalParameters", "GlobalParameterSpecification", ("map",))
            checker.value(resource.properties, field.name, _member(field), field.wrappers)
        return
    checker.node(resource.properties, shape(resource.kind.shape_name))
    for checker.activity in subject.activities:
        if checker.activity.is_active:
            checker.node(checker.activity.node, shape("Activity"))


class _Checker:
    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.activity: Activity | None = None

    def node(self, node: JsonObject, expected: Shape) -> None:
        found: Shape | None = expected
        if expected.tag_key:
            tag = node.get(expected.tag_key)
            found = expected.variants.get(tag) if isinstance(tag, str) else None
            found = found or self._variant(node, expected)
        if found:
            layout = _layout(found)
            self._members(node, layout)
            if layout.nested:
                self._type_properties(node, layout.nested)

    def value(self, container: Any, key: Any, entry: _Member, wrappers: tuple[str, ...]) -> None:
        value, field = container[key], entry.field
        if wrappers and isinstance(value, list if wrappers[0] == "list" else dict):
            if value and (field.type != "any" or len(wrappers) > 1):
                self._items(value, entry, wrappers[1:])
        elif not wrappers and not entry.shape:
            check_scalar(self.subject, Place(container, key, self.activity), field)
        elif not wrappers and entry.shape and isinstance(value, dict):
            if field.type != "Activity" and not (field.expression and expression_text(value)):
                self.node(value, entry.shape)
        elif value is not None and not (field.expression and expression_text(value)):
            wanted = "an array" if wrappers[:1] == ("list",) else "an object"
            message = f'"{field.name}" takes {wanted} here, not {a(type_of(value))}'
            self.subject.error("wrong-type", message, self._at(container, key))

    def _items(self, items: Any, entry: _Member, wrappers: tuple[str, ...]) -> None:
        is_list = isinstance(items, list)
        if not is_list and "type" in items and expression_text(items):
            return
        for key, item in enumerate(items) if is_list else items.items():
            if entry.plain_shape and not wrappers and isinstance(item, dict):
                self.node(item, entry.plain_shape)
            elif item is None and entry.shape:
                message = f'"{entry.field.name}" holds null in place of an object'
                self.subject.error("wrong-type", message, self._at(items, key))
            elif wrappers or item not in entry.field.choices:
                self.value(items, key, entry, wrappers)

    def _type_properties(self, node: JsonObject, layout: _Layout) -> None:
        inner = node.get("typeProperties")
        if isinstance(inner, dict):
            self._members(inner, layout)
        elif inner is not None:
            message = f'"typeProperties" takes an object, not {a(type_of(inner))}'
            self.subject.error("wrong-type", message, self._at(node, "typeProperties"))
        elif layout.required and layout.shape.needs_type_properties:
            self._missing(node, "typeProperties", layout)

    def _members(self, node: JsonObject, layout: _Layout) -> None:
        members = layout.members
        for key, value in node.items():
            entry = members[key] if key in members else self._unknown(node, key, layout)
            if entry is None or type(value) in entry.free_types:
                continue
            wrappers = entry.field.wrappers
            if entry.plain_shape and not wrappers and isinstance(value, dict):
                self.node(value, entry.plain_shape)
            elif wrappers or value not in entry.field.choices:
                self.value(node, key, entry, wrappers)
        for name in layout.required:
            if node.get(name) is None and member(node, name) is None:
                self._missing(node, name, layout)

    def _missing(self, node: JsonObject, name: str, layout: _Layout) -> None:
        # A misspelling of it has its own error.
        if not any(misspelling_of(key, [name]) for key in node if key not in layout.members):
            message = f'{a(layout.shape.name)} needs "{name}"'
            self.subject.error("missing-property", message, self._at(node))

    def _unknown(self, node: JsonObject, key: str, layout: _Layout) -> _Member | None:
        # The service ignores the case of keys.
        if (known := member(layout.members, key, False)) is not False:
            return known  # type: ignore[no-any-return]
        absent = [name for name in layout.members if name not in node]
        message, place = f'{a(layout.shape.name)} has no property "{key}"', self._at(node, key)
        if meant := misspelling_of(key, absent):
            self.subject.error("unknown-property", message, place, f'did you mean "{meant}"?')
        elif layout.nested and key in layout.nested.members:
            self.subject.warn("unknown-property", message, place, 'move it into "typeProperties"')
        elif node[key] not in (None, "", [], {}):
            notes = suggest(key, absent) or ("it may be newer than adfgen, and is passed through",)
            self.subject.warn("unknown-property", message, place, *notes)
        return None

    def _variant(self, node: JsonObject, expected: Shape) -> Shape | None:
        key = expected.tag_key or ""
        tag = member(node, key)
        if not isinstance(tag, str):
            slip = next((other for other in node if misspelling_of(other, [key])), None)
            if expected.tag and tag is None and not slip:
                return expected
            message = f'{a(expected.name)} needs "{key}", as text'
            self.subject.error("missing-property", message, self._at(node, slip))
            return None
        # Old files have "...ReadSetting".
        if found := member(expected.variants, tag) or member(expected.variants, f"{tag}s"):
            return found  # type: ignore[no-any-return]
        if tag in _OF_SYNAPSE:
            return None
        meant = misspelling_of(tag, expected.variants)
        is_version = bool(meant) and tag.rstrip("V0123456789") == str(meant).rstrip("V0123456789")
        is_certain = bool(meant and not is_version) or expected.name.endswith("Reference")
        notes = suggest(tag, expected.variants) if is_certain else ("it may be newer than adfgen",)
        message = f'"{tag}" is no known type of {expected.name}'
        self.subject.report(is_certain, "unknown-type", message, self._at(node, key), *notes)
        return None

    def _at(self, container: object, key: Any = None) -> Place:
        return Place(container, key, self.activity)


@cache
def _layout(found: Shape) -> _Layout:
    def layout(nested: bool, extras: tuple[str | None, ...], inner: _Layout | None) -> _Layout:
        fields = [field for field in found.fields.values() if field.nested == nested]
        also = _ALSO_REQUIRED.get(found.name, ())
        required = tuple(field.name for field in fields if field.required or field.keyword in also)
        members: dict[str, _Member | None] = dict.fromkeys(filter(None, extras))
        return _Layout(found, members | {f.name: _member(f) for f in fields}, required, inner)

    has_nested = any(field.nested for field in found.fields.values())
    extras = (found.tag_key, *_UNLISTED.get(found.family.name, ()))
    inner = layout(True, (), None) if has_nested else None
    return layout(False, (*extras, "typeProperties" if has_nested else None), inner)


def _member(field: Field) -> _Member:
    inner = shape(field.type) if is_shape(field.type) else None
    is_plain = not field.expression and field.type != "Activity"
    return _Member(field, inner, _free_types(field), inner if is_plain else None)


def _free_types(field: Field) -> Container[type]:
    if field.wrappers or field.choices or field.minimum is not None:
        return ()
    if field.type in ("string", "any"):
        is_text = field.expression or field.name in _NEVER_MEANT_AS_CODE
        return (str,) if is_text else ()
    return {"boolean": (bool,), "integer": (int,)}.get(field.type, ())
