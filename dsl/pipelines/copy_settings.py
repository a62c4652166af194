"""The source and sink that fit a dataset."""

from __future__ import annotations

from typing import Any

from ...model.connectors import connector, store
from ...model.nodes import JsonObject, as_object
from .. import types
from ..call_sites import misuse
from ..definitions import definition_of


def source_for(dataset: types.DatasetReference) -> Any:
    return _derive(dataset, "source")


def sink_for(dataset: types.DatasetReference) -> Any:
    return _derive(dataset, "sink")


def _derive(dataset: types.DatasetReference, role: str) -> JsonObject:
    definition = definition_of(dataset)
    properties = definition.properties if definition else {}
    found = connector(properties.get("type", ""))
    choices = found and (found.sources if role == "source" else found.sinks)
    if not choices:
        message = f'adfgen knows no {role} for the dataset "{dataset["referenceName"]}"'
        raise misuse("mismatched-connector", message, f"pass {role}= yourself")
    node: JsonObject = {"type": choices[0]}
    location = as_object(as_object(properties.get("typeProperties")).get("location"))
    if files := store(location.get("type", "")):
        settings = files.read_settings if role == "source" else files.write_settings
        node["storeSettings"] = {"type": settings}
    return node
