"""Builds `resource.view`: one walk finds a resource's activities, references and expressions.

The walk also notes oddities, and respells keys and values as the catalogue has them. An object that
needs no change, as is usual, is reused and not copied. Every build walks every object, so for speed
the common cases are tested first, without a function call.
"""

import re
from collections.abc import Iterable
from typing import Any

from ..activity_types import Use
from ..catalogue import Field, Shape, shape
from ..expressions.parser import is_expression
from ..kinds import REFERENCE_KINDS, Kind
from ..nodes import JsonObject, as_object, is_wrapped, member, unwrapped
from ..settings import Choice, DeployTimeValue, JoinedText
from .edges import STATUSES_OF_CONDITION, SUCCEEDED, Edge, usual_edges
from .layouts import MemberLayout, ObjectLayout, layout_of, undescribed
from .oddities import (
    DoubtfulValue,
    MissingProperty,
    Oddity,
    OddWrapper,
    UnevaluatedText,
    UnknownProperty,
    UnknownType,
    WrongStructure,
)
from .parts import Activity, Branch, Members, Place, Reference
from .spelling import respelt, wire_of
from .tagged import EXPRESSION, Tagged, tagged_as, with_usual_tags

# Data Factory does not evaluate these properties of a resource.
_RESOURCE_TEXT = frozenset(
    ("description", "annotations", "folder", "parameters", "variables", "globalParameters")
)
_COLUMN_LISTS = ("schema", "structure")
_GLOBAL_PARAMETERS = Field("", "globalParameters", "GlobalParameterSpecification", ("map",))
_FREE = undescribed("")
_INTEGER = re.compile(r"\s*-?[0-9]{1,18}\s*")
_BOOLEANS = {"true": True, "false": False}


def is_evaluated(kind: Kind, key: str, value: object) -> bool:
    """Whether Data Factory evaluates expressions within this top-level property."""
    if key in _COLUMN_LISTS:
        return isinstance(value, str) or as_object(value).get("type") == "Expression"
    # Data flows have a language of their own.
    return key not in _RESOURCE_TEXT and kind is not Kind.DATA_FLOW


class Reader:
    """Walks a resource's JSON along the catalogue, and collects the parts of its view."""

    def __init__(self, kind: Kind, properties: JsonObject) -> None:
        self.activities: list[Activity] = []
        self.references: list[Reference] = []
        self.expressions: list[Place] = []
        self.deferred: list[Place] = []
        self.oddities: list[Oddity] = []
        self.branch: Branch | None = None
        self._kind = kind
        self._root = properties
        self._activity: Activity | None = None
        self._evaluates = self._has_odd_tags = False
        self.data: JsonObject
        if kind is Kind.FACTORY:
            slots = {key: undescribed(key) for key in properties}
            slots[_GLOBAL_PARAMETERS.name] = MemberLayout(_GLOBAL_PARAMETERS)
            self.data = self._members(properties, ObjectLayout(shape("Pipeline"), slots, ()))
        else:
            self.data = self._object(properties, shape(kind.shape_name))
        if self._has_odd_tags:
            self.data = with_usual_tags(self.data)

    def _object(self, node: JsonObject, expected: Shape) -> JsonObject:
        if expected.tag_key is None:
            return self._members(node, layout_of(expected))
        tag = node.get(expected.tag_key)
        if isinstance(tag, str) and (found := expected.variants.get(tag)):
            return self._members(node, layout_of(found))
        return self._oddly_tagged(node, expected, expected.tag_key)

    def _oddly_tagged(self, node: JsonObject, expected: Shape, tag_key: str) -> JsonObject:
        tag, variants = member(node, tag_key), expected.variants
        if tag is None and expected.tag:
            return self._members(node, layout_of(expected))
        # Old files have "...ReadSetting".
        if isinstance(tag, str) and (found := member(variants, tag) or variants.get(f"{tag}s")):
            return respelt(self._members(node, layout_of(found)), tag_key, tag_key, found.tag)
        if not isinstance(tag, DeployTimeValue):
            self.oddities.append(UnknownType(self._at(node), expected))
        # The type is unknown, so read only what all types share, such as an activity's name.
        known = len(self.oddities)
        canonical = self._members(node, layout_of(expected))
        del self.oddities[known:]
        return canonical

    def _members(self, node: JsonObject, layout: ObjectLayout) -> JsonObject:
        slots, canonical, is_root = layout.slots, node, node is self._root
        for key, value in node.items():
            try:
                slot = slots[key]
            except KeyError:
                slot = self._oddly_named(node, key, layout)
                canonical = respelt(canonical, key, slot.name, value)
            kind = type(value)
            if (
                (slot.takes_any_text and "@" not in value) or value in slot.words
                if kind is str
                else kind in slot.free_types or (kind is int and value in slot.integers)
            ):
                continue
            if is_root:
                self._evaluates = is_evaluated(self._kind, slot.name, value)
            if kind is dict and slot.nested:
                read = self._members(value, slot.nested)
            elif slot.object_shape and isinstance(value, dict):
                read = self._object(value, slot.object_shape)
            elif slot.reference_type and self._is_usual_reference(value, slot):
                continue
            elif slot.is_inert:
                read_inert = self._edges if slot.name == "dependsOn" else self._inert
                read = read_inert(node, key, value, slot)
            else:
                read = self._value(node, key, value, slot)
            if read is not value:
                canonical = respelt(canonical, slot.name, slot.name, read)
        for name in layout.required:
            if canonical.get(name) is None:
                self.oddities.append(MissingProperty(self._at(node), layout, name))
        return canonical

    def _oddly_named(self, node: JsonObject, key: str, layout: ObjectLayout) -> MemberLayout:
        """The layout for a key that is unknown, or in another case, which the service accepts."""
        slot: MemberLayout | None = member(layout.slots, key)
        if slot and slot.name not in node:
            return slot
        self.oddities.append(UnknownProperty(self._at(node, key), layout))
        return undescribed(key)

    def _inert(self, node: JsonObject, key: str, value: object, slot: MemberLayout) -> Any:
        evaluates, self._evaluates = self._evaluates, False
        read = self._value(node, key, value, slot)
        self._evaluates = evaluates
        return read

    def _edges(self, node: JsonObject, key: str, entries: object, slot: MemberLayout) -> Any:
        edges = usual_edges(entries)
        if edges is None:
            entries = self._inert(node, key, entries, slot)
            edges = [_edge(entry) for entry in Members({key: entries}).each(key)]
        if self._activity:
            self._activity.edges = edges
        return entries

    def _is_usual_reference(self, value: Any, slot: MemberLayout) -> bool:
        """Record a reference, or a list of one, if it is written as in Studio. Say if it was."""
        if slot.is_list:
            value = value[0] if type(value) is list and len(value) == 1 else None
        if not isinstance(value, dict) or not slot.refers_to:
            return False
        name, arguments = value.get("referenceName"), value.get("parameters", {})
        if (
            type(name) is not str
            or "@" in name
            or type(arguments) is not dict
            or value.get("type") != slot.reference_type
            or len(value) != 2 + ("parameters" in value)
        ):
            return False
        self.references.append(
            Reference(slot.refers_to, name, value, value, arguments, slot.use, self._activity)
        )
        if arguments:
            self._free(arguments, arguments.items())
        return True

    def _value(
        self, holder: Any, key: Any, value: object, slot: MemberLayout, depth: int = 0
    ) -> Any:
        """Read a value into canonical spelling. `depth` counts the lists and maps entered."""
        if isinstance(value, DeployTimeValue):
            return self._deferred(holder, key, value, slot, depth)
        if slot.takes_any_json:
            self._free(holder, ((key, value),))
            return value
        field = slot.field
        if depth < len(field.wrappers):
            if isinstance(value, list if field.wrappers[depth] == "list" else dict):
                return self._items(holder, value, slot, depth + 1)
        elif slot.nested:
            if isinstance(value, dict):
                return self._members(value, slot.nested)
        elif slot.shape is None:
            return self._scalar(holder, key, value, slot)
        elif isinstance(value, dict):
            if slot.refers_to:
                return self._reference(holder, value, slot, slot.refers_to, slot.shape)
            if not (slot.takes_expression and is_wrapped(value)):
                return self._object(value, slot.shape)
        is_absent = value is None and not depth
        if not is_absent and not (slot.takes_expression and _is_expression(value)):
            wanted = "array" if field.wrappers[depth : depth + 1] == ("list",) else "object"
            place = self._at(holder, key)
            self.oddities.append(WrongStructure(place, field.name, wanted, slot.takes_expression))
        self._free(holder, ((key, value),))
        return value

    def _items(self, holder: Any, items: Any, slot: MemberLayout, depth: int) -> Any:
        field = slot.field
        if field.type == "Activity":
            return self._branch(holder, items, slot.name)
        is_list = isinstance(items, list)
        members: Iterable[tuple[Any, Any]] = enumerate(items) if is_list else items.items()
        is_free = field.type == "any" and depth == len(field.wrappers)
        if is_free or (not is_list and is_wrapped(items)):
            self._free(items, members)
            return items
        canonical = items
        for key, item in members:
            read = self._value(items, key, item, slot, depth)
            if read is item:
                continue
            if is_list:
                canonical = list(items) if canonical is items else canonical
                canonical[key] = read
            else:
                canonical = respelt(canonical, key, key, read)
        return canonical

    def _branch(self, holder: JsonObject, nodes: list[Any], key: str) -> list[Any]:
        container = self._activity
        branch = Branch(nodes, container, key, member(holder, "value") if container else None)
        if container:
            container.inner = [*container.inner, branch]
        else:
            self.branch = branch
        canonical, family = nodes, shape("Activity")
        for index, node in enumerate(nodes):
            if isinstance(node, dict):
                self._activity = activity = Activity(node, branch)
                self.activities.append(activity)
                branch.activities.append(activity)
                read = self._object(node, family)
                activity.settle(with_usual_tags(read) if self._has_odd_tags else read)
                self._activity = container
                if activity.data is not node:
                    canonical = list(nodes) if canonical is nodes else canonical
                    canonical[index] = activity.data
            elif isinstance(node, DeployTimeValue):
                self._deferred(nodes, index, node, _FREE, 0)
            else:
                self.oddities.append(WrongStructure(self._at(nodes, index), key, "object", False))
        return canonical

    def _reference(
        self, holder: Any, node: JsonObject, slot: MemberLayout, kind: Kind, expected: Shape
    ) -> JsonObject:
        tag = member(node, "type", expected.tag)
        stated = member(REFERENCE_KINDS, tag) if isinstance(tag, str) else None
        self._note_reference(stated or kind, member(node, "referenceName"), node, holder, slot.use)
        return self._object(node, expected)

    def _note_reference(
        self, kind: Kind, name: object, node: JsonObject, holder: Any, use: Use
    ) -> None:
        if isinstance(name, str):
            call = holder if kind is Kind.PIPELINE and isinstance(holder, dict) else node
            given = as_object(member(call, "parameters"))
            self.references.append(Reference(kind, name, node, call, given, use, self._activity))
        elif isinstance(name, DeployTimeValue):
            # Record a reference for the name that the setting has in each environment.
            for environment in {e: None for setting in name.settings() for e in setting.values}:
                self._note_reference(kind, name.resolve(environment), node, holder, use)

    def _scalar(self, holder: Any, key: Any, value: object, slot: MemberLayout) -> Any:
        field, literal = slot.field, unwrapped(value)
        if isinstance(literal, str) and not is_expression(literal):
            canonical = _canonical_scalar(literal, field)
            if canonical is not literal:
                self.oddities.append(DoubtfulValue(self._at(holder, key), field))
                return canonical
        self._free(holder, ((key, value),))
        if isinstance(literal, str):
            is_fine = slot.takes_any_expression or literal in field.choices
        else:
            is_fine = field.type == "any" or isinstance(literal, DeployTimeValue | None)
        if not is_fine:
            self.oddities.append(DoubtfulValue(self._at(holder, key), field))
        return value

    def _free(self, container: object, members: Iterable[tuple[Any, Any]]) -> None:
        """Collect expressions, references and settings in JSON that the catalogue leaves open."""
        for key, value in members:
            if isinstance(value, str):
                if "@" in value and is_expression(value):
                    if self._evaluates:
                        self.expressions.append(Place(container, key, self._activity))
                elif "(" in value and ("@" in value or is_wrapped(container)) and self._evaluates:
                    self.oddities.append(UnevaluatedText(self._at(container, key)))
            elif isinstance(value, dict):
                text = value.get("value")
                if type(text) is str and len(value) == 2 and value.get("type") == "Expression":
                    if self._evaluates and text[:1] == "@" != text:
                        self.expressions.append(Place(value, "value", self._activity))
                        continue
                elif tagged := tagged_as(value):
                    self._note_tagged(container, value, tagged)
                self._free(value, value.items())
            elif isinstance(value, list):
                self._free(value, enumerate(value))
            elif isinstance(value, DeployTimeValue):
                self._deferred(container, key, value, _FREE, 0)

    def _note_tagged(self, holder: object, node: JsonObject, tagged: Tagged) -> None:
        if tagged.is_oddly_spelt(node):
            self._has_odd_tags = True
            if tagged.tag == EXPRESSION and self._evaluates:
                self.oddities.append(OddWrapper(self._at(node)))
        if kind := tagged.refers_to:
            use = Use.RUNS if kind is Kind.PIPELINE else Use.NEEDS
            self._note_reference(kind, member(node, "referenceName"), node, holder, use)

    def _deferred(
        self, holder: Any, key: Any, value: DeployTimeValue, slot: MemberLayout, depth: int
    ) -> DeployTimeValue:
        """Record a deferred value, with each environment's references but not its oddities."""
        self.deferred.append(Place(holder, key, self._activity))
        known = len(self.oddities)
        for held in _structures_in(value):
            stand_in = holder | {key: held} if isinstance(holder, dict) else {key: held}
            self._value(stand_in, key, held, slot, depth)
        del self.oddities[known:]
        return value

    def _at(self, container: object, key: str | int | None = None) -> Place:
        return Place(container, key, self._activity)


def _edge(entry: Members) -> Edge:
    conditions = entry.values("dependencyConditions") or [SUCCEEDED]
    allowed = (STATUSES_OF_CONDITION.get(str(name), ()) for name in conditions)
    return Edge(entry.text("activity").lower(), frozenset().union(*allowed), wire_of(entry.data))


def _structures_in(value: DeployTimeValue) -> list[object]:
    if isinstance(value, JoinedText):
        return []
    if isinstance(value, Choice):
        return [option for _, option in value.options]
    structured = (s for s in value.settings() if s.type in ("object", "array"))
    return [held for setting in structured for held in setting.values.values()]


def _is_expression(value: object) -> bool:
    text = unwrapped(value)
    return isinstance(text, DeployTimeValue) or (isinstance(text, str) and is_expression(text))


def _canonical_scalar(text: str, field: Field) -> object:
    if field.type == "boolean":
        return _BOOLEANS.get(text.lower(), text)
    if field.type == "integer" and _INTEGER.fullmatch(text):
        return int(text)
    if text in field.choices:
        return text
    return next((choice for choice in field.choices if choice.lower() == text.lower()), text)
