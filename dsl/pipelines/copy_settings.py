"""Builds the `source` or `sink` JSON of `p.copy` and `p.lookup` from a dataset and options."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Literal, cast

from ...model.catalogue import shape
from ...model.connectors import connector, store
from ...model.kinds import Kind
from ...model.nodes import FixedNode, JsonObject, Node, as_object, as_text
from ...model.settings import is_same
from ...model.view import View
from ..call_sites import misuse
from ..definitions import Definition
from ..references import ReferringNode
from ..settings import Varying
from ..spellings import contradiction
from ..typed_nodes import merged
from ..variation import combined_members, for_each_environment
from ..wire import to_wire

Role = Literal["source", "sink"]

_MAY_BE_OVERRIDDEN = frozenset(("useTempDB",))
_FAMILIES = {"source": "CopySource", "sink": "CopySink"}
# The settings that Studio always writes, and the sources and sinks that also get their format's.
_ALWAYS_WRITTEN = ("export_settings", "import_settings")
_WITH_FORMAT = "DelimitedTextSource DelimitedTextSink JsonSource JsonSink XmlSource BinarySource"
# Connectors name the same thing differently.
_SPELLINGS = {
    "query": ("sql_reader_query", "oracle_reader_query", "query"),
    "procedure": ("sql_reader_stored_procedure_name",),
    "arguments": ("stored_procedure_parameters",),
    "pre_copy": ("pre_copy_script",),
    "create_table": ("table_option",),
    "partition_by": ("partition_settings",),
    "upsert": ("upsert_settings",),
    "paging": ("pagination_rules",),
}
_STORE_OPTIONS = {
    "wildcard": "wildcardFileName",
    "wildcard_folder": "wildcardFolderPath",
    "recursive": "recursive",
}


def derive(
    role: Role,
    name: str,
    dataset: JsonObject,
    given: JsonObject | None,
    short: Mapping[str, object],
) -> Node:
    """Build a source or sink: the dataset's default, overridden by `given`, then by `short`."""
    if Varying in map(type, short.values()):
        own = for_each_environment(lambda **its: derive(role, name, dataset, given, its), (), short)
        return cast(Node, combined_members(own, tuple(own)))
    node = fitting(role, dataset)
    if given is not None:
        needed = {k: v for k, v in node.items() if k not in given and k != "formatSettings"}
        node = merged(given, needed if given.get("type") == node.get("type") else {})
    elif not node:
        message = f'adfgen knows no {role} for the dataset "{name}"'
        raise misuse("mismatched-connector", message, f"pass one from adf.types as {role}=")
    for option, value in short.items():
        if value is not None:
            changes = _short_option(role, node, option, to_wire(value))
            _check_agreement(given or {}, changes, role, option)
            node = merged(node, changes)
    return node if isinstance(node, Node) else ReferringNode.of(node, ())


def _check_agreement(given: JsonObject, changes: JsonObject, role: Role, option: str) -> None:
    for key in (given.keys() & changes.keys()) - _MAY_BE_OVERRIDDEN:
        if isinstance(given[key], dict) and type(changes[key]) is dict:
            _check_agreement(given[key], changes[key], role, option)
        elif not is_same(given[key], changes[key]):
            raise contradiction(option, role)


def fitting(role: Role, dataset: JsonObject) -> JsonObject:
    """The plainest source or sink for a dataset's properties. Empty where there is none."""
    found = _fitting(role, *_types_of(dataset))
    return {key: dict(value) if isinstance(value, dict) else value for key, value in found.items()}


@lru_cache(maxsize=256)
def without_options(role: Role, dataset: Definition[object]) -> Node:
    """A dataset's default source or sink. It is cached, since most steps give no options."""
    kind = FixedNode if _is_complete(role, *_types_of(dataset.properties)) else Node
    node = kind(fitting(role, dataset.properties))
    node.origin = None
    return node


def _types_of(dataset: JsonObject) -> tuple[str, str]:
    location = as_object(as_object(dataset.get("typeProperties")).get("location"))
    return as_text(dataset.get("type")), as_text(location.get("type"))


@cache
def _is_complete(role: Role, dataset_type: str, location_type: str) -> bool:
    """Whether the default source or sink has all its required fields. Some need a query."""
    sides = {"source": FixedNode(), "sink": FixedNode()}
    properties = sides | {role: _fitting(role, dataset_type, location_type)}
    copy = {"name": "Copy", "type": "Copy", "typeProperties": properties}
    oddities = View(Kind.PIPELINE, {"activities": [copy]}).oddities
    return all(oddity.place.container is copy for oddity in oddities)


@cache
def _fitting(role: Role, dataset_type: str, location_type: str) -> JsonObject:
    found = connector(dataset_type)
    choices = found and (found.sources if role == "source" else found.sinks)
    if not choices:
        return {}
    node: JsonObject = {"type": choices[0]}
    if files := store(location_type):
        settings = files.read_settings if role == "source" else files.write_settings
        if not settings:
            return {}
        node["storeSettings"] = {"type": settings}
    fields = shape(_FAMILIES[role]).variants[choices[0]].fields
    of_format = ("format_settings",) if choices[0] in _WITH_FORMAT.split() else ()
    for field in filter(None, map(fields.get, (*of_format, *_ALWAYS_WRITTEN))):
        node[field.name] = {"type": shape(field.type).tag}
    if choices[0] == "DelimitedTextSink":
        node["formatSettings"] |= {"quoteAllText": True, "fileExtension": ".csv"}
    return node


def _short_option(role: Role, node: JsonObject, option: str, value: object) -> JsonObject:
    if option in _STORE_OPTIONS and "storeSettings" in node:
        return {"storeSettings": {_STORE_OPTIONS[option]: value}}
    found = shape(_FAMILIES[role]).variants.get(node["type"])
    fields = found.fields if found else {}
    field = next(filter(None, map(fields.get, _SPELLINGS.get(option, ()))), None)
    if field is None:
        raise misuse("unknown-property", f'a {node["type"]} takes no "{option}"')
    if option == "partition_by":
        if "partition_column_name" not in shape(field.type).fields or "Sap" in field.type:
            raise misuse("unknown-property", f"a {node['type']} has no dynamic range partitions")
        return {"partitionOption": "DynamicRange", field.name: {"partitionColumnName": value}}
    if option == "upsert":
        if "write_method" in fields:
            return {"writeMethod": "Upsert", field.name: {"keys": value}}
        interim = {"useTempDB": True} if "use_temp_db" in shape(field.type).fields else {}
        return {"writeBehavior": "upsert", field.name: {**interim, "keys": value}}
    return {field.name: value}
