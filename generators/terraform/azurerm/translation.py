"""Reads a resource's JSON as arguments for Terraform's azurerm, and raises if any is lost."""

import re
from collections.abc import Callable, Container
from typing import Any, NoReturn

from ....model.declared_types import is_plain_string
from ....model.nodes import JsonObject, as_list, as_object, unwrapped
from ....model.settings import Choice, DeployTimeValue, NullIfEmpty, Setting, resolve, settings_in
from ..hcl import Blocks, Hcl

_WITHOUT_MEANING = ("type", "lastPublishTime")


class UnfaithfulError(Exception):
    """The provider would change, drop or refuse something. The message says what."""


class ObjectParts:
    """Reads one JSON object of a resource, and notes what was read, so `finish` finds the rest."""

    def __init__(self, node: object, code: str) -> None:
        self.node = as_object(node)
        self._code = code
        """HCL for the same object."""
        self._taken: set[str] = set(_WITHOUT_MEANING)
        self._children: list[ObjectParts] = []

    def take(self, key: str) -> Any:
        self._taken.add(key)
        return unvarying(key, self.node.get(key))

    def valid(self, key: str, is_valid: Callable[[Any], object], required: bool = False) -> Any:
        """A value that passes the provider's own validation, in every environment."""
        self._taken.add(key)
        value = self.node.get(key)
        if value is None and not required:
            return None
        settings = list(settings_in(value))
        # A value that only the release has cannot be judged here.
        if all(setting.values for setting in settings):
            environments = {name for setting in settings for name in setting.values}
            if not all(map(is_valid, [resolve(value, name) for name in environments] or [value])):
                refuse(key, "refuses or changes this value")
            return value
        return unvarying(key, value)

    def json(self, key: str) -> Hcl | None:
        """The property as JSON text, by reference, so that the module holds it once."""
        return Hcl(f"jsonencode({self._code}.{key})") if self.take(key) else None

    def code(self, key: str) -> Hcl | None:
        return Hcl(f"{self._code}.{key}") if self.take(key) else None

    def child(self, key: str) -> "ObjectParts":
        value = self.take(key)
        if value is not None and not isinstance(value, dict):
            refuse(key, "needs an object here")
        return self._adopt(value, f"{self._code}.{key}")

    def children(self, key: str) -> "list[ObjectParts]":
        items = self.take(key) or []
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            refuse(key, "needs a list of objects here")
        return [self._adopt(item, f"{self._code}.{key}[{n}]") for n, item in enumerate(items)]

    def text(self, key: str) -> Any:
        """The property as text, without an expression's wrapper. Any other JSON is refused."""
        value = unwrapped(self.take(key))
        if value is not None and not _is_text(value):
            refuse(key, "would send this as text")
        return value

    def texts(self, key: str) -> JsonObject | None:
        members = self.child(key)
        if None in members.node.values():
            refuse(key, "would drop a null")
        return {name: members.text(name) for name in members.node} or None

    def labels(self, *, folder: bool = False) -> dict[str, object]:
        annotations = self.take("annotations") or None
        if annotations and not all(item and _is_text(item) for item in as_list(annotations) or [0]):
            refuse("annotations", "takes only text here")
        found = {"description": self.text("description") or None, "annotations": annotations}
        return found | {"folder": self.child("folder").text("name") or None} if folder else found

    def declarations(self, key: str) -> JsonObject | None:
        """The defaults of parameters or variables. azurerm knows only strings with a default."""
        members, defaults = self.child(key), {}
        for name in members.node:
            specification = members.child(name)
            if not is_plain_string(specification.node):
                refuse(name, "would declare this as a String")
            defaults[name] = specification.text("defaultValue")
            if defaults[name] is None:
                refuse(name, "would give this an empty default")
        return defaults or None

    def reference(self, key: str, required: bool = False) -> Blocks:
        target = self.child(key)
        if not target.node and not required:
            return Blocks()
        name = target.valid("referenceName", is_filled, required=True)
        return Blocks([{"name": name, "parameters": target.texts("parameters")}])

    def finish(self) -> None:
        """Refuse any member, here or below, that no argument has taken."""
        for key, value in self.node.items():
            if key not in self._taken and not _is_empty(value):
                refuse(key, "would drop this")
        for child in self._children:
            child.finish()

    def _adopt(self, node: object, code: str) -> "ObjectParts":
        self._children.append(ObjectParts(node, code))
        return self._children[-1]


def refuse(key: object, problem: str) -> NoReturn:
    raise UnfaithfulError(f"{key}: azurerm {problem}")


def matches(pattern: str) -> Callable[[object], object]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL)


is_filled = matches(".+")


def one_of(values: Container[object]) -> Callable[[object], bool]:
    return lambda value: type(value) in (int, str) and value in values


def each(is_valid: Callable[[object], object]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, list) and all(map(is_valid, value))


def resource_id(azure_type: str) -> Callable[[object], object]:
    """A test for the id of an Azure resource. The provider minds the case of its fixed parts."""
    return matches(f"/subscriptions/[^/]+/resourceGroups/[^/]+/providers/{azure_type}/[^/]+")


def is_flag(value: object) -> bool:
    return isinstance(value, bool)


def unvarying(key: str, value: Any) -> Any:
    if _varies_in_structure(value):
        refuse(key, "cannot vary its structure by environment")
    return value


def _varies_in_structure(value: object) -> bool:
    if isinstance(value, Setting):
        return value.type in ("object", "array")
    return isinstance(value, Choice | NullIfEmpty)


def _is_empty(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_empty, value.values()))
    return value is None or value in ("", [])


def _is_text(value: object) -> bool:
    if isinstance(value, Setting):
        return value.type == "string"
    return isinstance(value, str | DeployTimeValue) and not _varies_in_structure(value)
