"""Reducing a resource to its normal form: without defaults and what the service ignores.

Two resources mean the same exactly when their normal forms are equal. Values that are data, such
as arguments, defaults and request bodies, are kept as they are.
"""

from functools import cache
from typing import Any

from .catalogue import Field, Shape, is_shape, shape
from .declared_types import DECLARED_AS, read_declared_type
from .expressions.parser import ExpressionSyntaxError, is_expression
from .expressions.spelling import respell, with_declared_names
from .kinds import Kind
from .nodes import JsonObject, as_object, as_text, is_secure_string, unwrapped
from .resource import Resource
from .sql_text import SQL_PROPERTIES, with_plain_line_ends
from .timespans import format_timespan, parse_timespan, read_time
from .view import Activity, View

# In any other property an empty text is a value, such as "no quote character".
_EMPTY_IS_ABSENT = (
    "description",
    "name",
    "folderPath",
    "fileName",
    "secretVersion",
    "tenant",
    "script",
)
_PUBLIC = ("publicNetworkAccess", "Enabled")
_DATA = ("value", "defaultValue", "body")


def meaning_of(resource: Resource) -> JsonObject:
    if resource.kind is Kind.FACTORY:
        constants = as_object(resource.view.data.get("globalParameters"))
        specification = shape("GlobalParameterSpecification")
        constants = {name: normal_form(value, specification) for name, value in constants.items()}
        own = {k: v for k, v in resource.properties.items() if (k, v) != _PUBLIC}
        return _without_blanks(own) | {"globalParameters": constants}
    normal = without_defaults(resource)
    if resource.kind is Kind.DATA_FLOW:
        from .data_flows.normal import normal_properties

        return normal_properties(normal)
    if resource.view.expressions or resource.view.activities:
        _spell_names_as_declared(resource, normal)
    return normal


def without_defaults(resource: Resource) -> JsonObject:
    """The normal form, but with names and a data flow's script and lists as they are written."""
    properties = {k: v for k, v in resource.view.data.items() if k != "lastPublishTime"}
    normal: JsonObject = normal_form(properties, shape(resource.kind.shape_name))
    return normal


def has_same_steps(source: Resource, rebuilt: Resource) -> bool:
    """Whether a rebuilt data flow has kept its steps and their order. True for other kinds."""
    if source.kind is not Kind.DATA_FLOW:
        return True
    from .data_flows.normal import keeps_steps

    return keeps_steps(source.view.data, rebuilt.view.data)


def _spell_names_as_declared(resource: Resource, normal: JsonObject) -> None:
    declared = {
        "parameters": as_object(normal.get("parameters")),
        "variables": as_object(normal.get("variables")),
        "activity": [activity.name for activity in resource.view.activities],
    }
    spellings = {(what, name.lower()): name for what, names in declared.items() for name in names}
    texts = {place.value for place in resource.view.expressions}
    is_respelt = any(with_declared_names(text, spellings) != text for text in texts)
    if is_respelt or any(map(_misspelt_edges, resource.view.activities)):
        view = View(resource.kind, normal)
        for place in view.expressions:
            place.container[place.key] = with_declared_names(place.value, spellings)
        for activity in view.activities:
            for node, name in _misspelt_edges(activity):
                node["activity"] = name


def _misspelt_edges(activity: Activity) -> list[tuple[JsonObject, str]]:
    """Each entry of `dependsOn` that names an activity in another case, with the right name."""
    named = activity.siblings.named
    return [
        (edge.node, named[edge.upstream].name)
        for edge in activity.edges
        if edge.upstream in named and edge.node.get("activity") != named[edge.upstream].name
    ]


def normal_form(node: Any, expected: Shape) -> Any:
    """The normal form of one object, which must be spelt as the view and the DSL spell it."""
    if not isinstance(node, dict):
        return node
    found = variant_of(node, expected)
    normal = _members(node, found, nested=False)
    if found is expected and found.tag_key and found.tag:
        normal.setdefault(found.tag_key, found.tag)
    if found.name.endswith("Specification"):
        return _specification(normal)
    if found.family.name == "Activity":
        return _activity(normal)
    if found.name == "ActivityDependency" and isinstance(normal.get("dependencyConditions"), list):
        normal["dependencyConditions"] = sorted({*map(str, normal["dependencyConditions"])})
    return normal


def variant_of(node: JsonObject, expected: Shape) -> Shape:
    tag = as_text(node.get(expected.tag_key or ""))
    return expected.variants.get(tag, expected) if tag else expected


def _members(node: JsonObject, owner: Shape, nested: bool) -> JsonObject:
    fields, defaults = fields_by_name(owner, nested), owner.defaults
    normal = {}
    for key, value in node.items():
        field = fields.get(key)
        if key == "typeProperties" and isinstance(value, dict) and not nested:
            value = _members(value, owner, nested=True)
        elif field:
            value = _field(value, field, field.wrappers)
            is_script = key == "text" and owner.name == "ScriptActivityScriptBlock"
            if (key in SQL_PROPERTIES or is_script) and isinstance(value, str):
                value = with_plain_line_ends(value)
            # Studio adds to each source and sink the format settings that say nothing.
            if key == "formatSettings" and is_shape(field.type):
                value = None if value == {"type": shape(field.type).tag} else value
        elif key == "policy" and owner.family.name == "Activity":
            value = normal_form(value, shape("ActivityPolicy"))
        elif isinstance(value, dict | list):
            value = _expressions_within(value)
        is_data = key in _DATA and field is not None and value is not None
        is_default = key in defaults and str(value).lower() == str(defaults[key]).lower()
        if is_data or not (
            is_default or _is_blank(value) or (value == "" and key in _EMPTY_IS_ABSENT)
        ):
            normal[key] = value
    return normal


@cache
def fields_by_name(owner: Shape, nested: bool) -> dict[str, Field]:
    return {field.name: field for field in owner.fields.values() if field.nested == nested}


def _field(value: Any, field: Field, wrappers: tuple[str, ...]) -> Any:
    if field.secure and is_secure_string(value) and "value" in value:
        value = value["value"]
    if field.expression or field.type == "Expression":
        value = unwrapped(value)
        # An expression of nothing but text comes back as that text.
        if isinstance(value, str) and is_expression(value):
            value = _expression(value)
            if is_expression(value):
                return value
    if wrappers and isinstance(value, list):
        items = [_field(item, field, wrappers[1:]) for item in value]
        is_set = field.type in ("Activity", "ActivityDependency")
        return sorted(items, key=_sort_key) if is_set else items
    if wrappers and isinstance(value, dict):
        return {key: _field(child, field, wrappers[1:]) for key, child in value.items()}
    if is_shape(field.type):
        return normal_form(value, shape(field.type))
    if field.name == "datasetParameters" and isinstance(value, dict):
        return _without_blanks(_expressions_within(value))
    if not isinstance(value, str):
        return _expressions_within(value) if field.expression else value
    if field.type == "timespan" and (duration := parse_timespan(value)) is not None:
        return format_timespan(duration)
    if field.type == "datetime" and (time := read_time(value)):
        return time.isoformat().replace("+00:00", "Z")
    return value


def _expressions_within(value: Any) -> Any:
    value = unwrapped(value)
    if isinstance(value, dict):
        return {key: _expressions_within(child) for key, child in value.items()}
    if isinstance(value, list):
        return [_expressions_within(child) for child in value]
    return _expression(value) if isinstance(value, str) and is_expression(value) else value


def _expression(text: str) -> str:
    try:
        return respell(text)
    except ExpressionSyntaxError:
        return text


def _sort_key(node: object) -> str:
    return as_text(as_object(node).get("name", as_object(node).get("activity"))).lower()


def _specification(node: JsonObject) -> JsonObject:
    name, is_secure = read_declared_type(node.get("type"))
    declared = "SecureString" if is_secure else DECLARED_AS.get(name or "")
    return node | {"type": declared} if declared else node


def _activity(node: JsonObject) -> JsonObject:
    if node.get("state") == "Inactive":
        return {"onInactiveMarkAs": "Succeeded"} | node
    return {key: value for key, value in node.items() if key != "onInactiveMarkAs"}


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, dict | list) and not value)


def _without_blanks(members: JsonObject) -> JsonObject:
    return {key: value for key, value in members.items() if not _is_blank(value)}
