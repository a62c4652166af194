"""Recognising what a JSON file in a source holds: a resource, a template, or a tool's output."""

from typing import Any

from ..model.catalogue import shape
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_object, as_text, member

USUAL_TEMPLATES = {
    "armtemplateforfactory.json": "ARMTemplateParametersForFactory",
    "templateforworkspace.json": "TemplateParametersForWorkspace",
    "arm_template.json": "arm_template_parameters",
    "armtemplate_master.json": "ArmTemplateParameters_master",
}
"""The names that Studio gives its templates, in lower case, with the stem of their values files."""
COLLECTION_KINDS = {kind.collection.lower(): kind for kind in Kind}
_KINDS_BY_KEY = {
    "activities": Kind.PIPELINE,
    "linkedServiceName": Kind.DATASET,
    "globalParameters": Kind.FACTORY,
    "privateLinkResourceId": Kind.MANAGED_PRIVATE_ENDPOINT,
}
_BODY_KEYS = frozenset(("typeproperties", "activities"))
_FROM_THE_SERVICE = frozenset(("id", "etag", "resourceGroup"))


def is_template(document: object) -> bool:
    members = as_object(document)
    has_resources = isinstance(member(members, "resources"), list)
    return has_resources or "deploymenttemplate" in _schema(members)


def is_bare_body(document: JsonObject) -> bool:
    """Whether the file holds only a resource's properties, as the Azure CLI takes them."""
    return "properties" not in document and not _BODY_KEYS.isdisjoint(map(str.lower, document))


def listed(document: object) -> list[Any] | None:
    """The resources in the reply to a list request, or in an array cut out of one."""
    members = as_object(document)
    items = members.get("value") if members.keys() <= {"value", "nextLink"} else None
    items = document if isinstance(document, list) else items
    if not isinstance(items, list):
        return None
    is_list = all(kind_of(as_object(item)) or lossy_format(as_object(item)) for item in items)
    return items if is_list and (items or members) else None


def kind_of(document: JsonObject) -> Kind | None:
    """The kind that a resource's own JSON shows."""
    provider, _, rest = as_text(member(document, "type")).lower().partition("/")
    if provider in ("microsoft.datafactory", "microsoft.synapse"):
        return COLLECTION_KINDS.get(rest.rpartition("/")[2])
    body = document if is_bare_body(document) else as_object(member(document, "properties"))
    keys, tag = {*map(str.lower, body)}, as_text(member(body, "type"))
    by_key = (kind for key, kind in _KINDS_BY_KEY.items() if key.lower() in keys)
    children = (kind for kind in Kind if kind is not Kind.FACTORY)
    by_type = (kind for kind in children if member(shape(kind.shape_name).variants, tag))
    return next(by_key, None) or next(by_type, None)


def lossy_format(document: JsonObject) -> str | None:
    """The name of a tool's own rendering of a resource, which cannot be turned back safely."""
    if "DataFactoryName" in document and "ResourceGroupName" in document:
        return "the output of PowerShell's Get-AzDataFactoryV2 commands"
    if _FROM_THE_SERVICE & document.keys() and _is_flattened(document):
        return "the output of the Azure CLI (az datafactory ... show or list), or of an Azure SDK"
    return None


def other_format(document: object) -> str | None:
    """The name of a document that belongs to a factory, but is no resource."""
    members = as_object(document)
    if is_template(members):
        return "an ARM template"
    if "deploymentparameters" in _schema(members):
        return "the values file of an ARM template"
    if "requires" in members and "name" in members:
        return "the manifest of a pipeline template"
    return None


def _schema(document: JsonObject) -> str:
    return as_text(document.get("$schema")).lower()


def _is_flattened(document: JsonObject) -> bool:
    kind, body = kind_of(document), as_object(document.get("properties"))
    if kind is Kind.PIPELINE:
        return "properties" not in document
    if kind is Kind.FACTORY:
        return "globalParameters" in document or "global_parameters" in document
    if kind is None or "typeProperties" in body:
        return False
    found = shape(kind.shape_name).variants.get(as_text(body.get("type")))
    fields = found.fields.values() if found else ()
    nested = {name for field in fields if field.nested for name in (field.name, field.keyword)}
    return bool(body.keys() & nested - {field.name for field in fields if not field.nested})
