"""Turning JSON files into resources: one to a file as in Studio, or a list from the REST API."""

from typing import Any

from ..model.diagnostics import AdfgenError, Diagnostic, fault, warning
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_object, as_text
from ..model.resource import Resource
from ..model.text_files import FilePath
from . import json_formats
from .envelopes import FACTORY_PROPERTIES, RESOURCE, in_usual_case
from .json_files import Document, JsonOrigin, read_json

# The service adds these to a reply. They belong to the factory that gave it.
_OF_A_REPLY = ("id", "etag", "eTag", "resourceGroup", "systemData")
_ENVELOPE = {"name", "location", "identity", "tags"}
_MAY_BE_EMPTY = (Kind.FACTORY, Kind.MANAGED_VIRTUAL_NETWORK)
_GET_JSON = (
    "get the service's own JSON: az rest --url RESOURCE_ID?api-version=2018-06-01",
    "or read the whole factory, with azure://SUBSCRIPTION/GROUP/NAME as the source",
)


class ResourceFiles:
    """Gathers resources, so that every broken file is reported in one run."""

    def __init__(self) -> None:
        self.resources: list[Resource] = []
        self.warnings: list[Diagnostic] = []
        self.errors: list[Diagnostic] = []

    def add(self, file: FilePath, kind: Kind | None, read: Document | None = None) -> None:
        """Add a file's resources. `kind` is its folder's, and `read` its content, if known."""
        try:
            self._add(*(read or read_json(file)), kind)
        except AdfgenError as error:
            self.errors += error.diagnostics

    def leave_out(self, reason: str, origin: JsonOrigin, *notes: str) -> None:
        message = f"this file is left out: {reason}"
        self.warnings.append(warning("stray-file", message, origin.locate(), *notes))

    def _add(self, document: Any, origin: JsonOrigin, kind: Kind | None) -> None:
        items = json_formats.listed(document)
        if items is None and isinstance(document, dict):
            self._add_one(document, origin, kind)
        elif items is None:
            self.leave_out("it holds no JSON object", origin)
        elif as_object(document).get("nextLink"):
            message = "this reply of the REST API is one page of a longer list"
            note = 'save every page, and take "nextLink" out of each'
            raise fault("unsupported-format", message, origin.locate(("nextLink",)), note)
        else:
            within = origin.within("value") if isinstance(document, dict) else origin
            for index, item in enumerate(items):
                self._add_one(item, within.within(index), json_formats.kind_of(item))

    def _add_one(self, document: JsonObject, origin: JsonOrigin, kind: Kind | None) -> None:
        document = in_usual_case(document, RESOURCE, origin)
        if name := json_formats.lossy_format(document):
            message = f"this is {name}, which flattens and loses properties"
            raise fault("unsupported-format", message, origin.locate(), *_GET_JSON)
        kind = kind or json_formats.kind_of(document)
        if "properties" not in document and (name := json_formats.other_format(document)):
            self.leave_out(f"it is {name}", origin, "to read a template, give it as the source")
        elif kind and _is_meant_as_resource(document, origin, kind):
            self.resources.append(_resource(kind, document, origin))
        else:
            self.leave_out(f"it holds no {kind.label if kind else 'resource'}", origin)


def _is_meant_as_resource(document: JsonObject, origin: JsonOrigin, kind: Kind) -> bool:
    """Whether a file is a resource, even a broken one: left out, a release would delete it."""
    if "properties" in document or json_formats.is_bare_body(document):
        return True
    is_typed = as_text(document.get("type")).lower().startswith("microsoft.")
    is_envelope = document.keys() <= _ENVELOPE and ("name" in document or kind in _MAY_BE_EMPTY)
    return is_typed or is_envelope or document.get("name") == origin.file.stem


def _resource(kind: Kind, document: JsonObject, origin: JsonOrigin) -> Resource:
    name = document.pop("name") if "name" in document else origin.file.stem
    if not isinstance(name, str) or not name:
        message = f"the name of a {kind.label} must be text, and not empty"
        raise fault("invalid-name", message, origin.locate(("name",)))
    if json_formats.is_bare_body(document):
        return Resource(kind, name, document, origin)
    properties = document.pop("properties", {} if kind in _MAY_BE_EMPTY else None)
    if not isinstance(properties, dict):
        message = f'"properties" of {kind.label} "{name}" must be an object'
        raise fault("wrong-type", message, origin.locate(("properties",)))
    if kind is Kind.FACTORY:
        properties = in_usual_case(properties, FACTORY_PROPERTIES, origin.within("properties"))
    envelope = {key: value for key, value in document.items() if key not in _OF_A_REPLY}
    return Resource(kind, name, properties, origin.within("properties"), envelope=envelope)
