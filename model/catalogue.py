"""Reads `catalogue.json`, to look up the fields and defaults of Data Factory's JSON objects."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import orjson


class Field(NamedTuple):
    keyword: str
    """The property's keyword in the generated class."""
    name: str
    """The property's name in JSON."""
    type: str
    """A shape, or string, integer, number, boolean, datetime, timespan, array, object, any."""
    wrappers: tuple[str, ...] = ()
    """The "list" and "map" levels around `type`, outermost first."""
    nested: bool = False
    """Whether the property stands inside `typeProperties`."""
    required: bool = False
    needed: bool = False
    """Whether nothing runs without the property, although the API leaves it optional."""
    expression: bool = False
    """Whether Data Factory evaluates an expression in the property."""
    secure: bool = False
    """Whether the property takes a SecureString or a Key Vault reference, besides `type`."""
    studio_only: bool = False
    """Whether Studio writes the property although the API's description lacks it."""
    choices: tuple[str, ...] = ()
    minimum: int | None = None
    maximum: int | None = None


class Shape:
    """A kind of JSON object. Its name is that of its class in the Azure SDK and in `adf.types`."""

    def __init__(self, name: str, entry: dict[str, Any]) -> None:
        self.name = name
        self._entry = entry
        self.base = shape(entry["base"]) if "base" in entry else None
        self.tag: str | None = entry.get("tag")
        """The value of `tag_key`, such as "Copy". None if abstract or in no hierarchy."""
        self.tag_key: str | None = entry.get("tagKey") or (self.base.tag_key if self.base else None)
        self.needs_type_properties: bool = entry.get("needsTypeProperties", False)
        inherited = self.base.tolerated if self.base else ()
        self.tolerated: tuple[str, ...] = (*inherited, *entry.get("tolerated", ()))
        """Properties that Studio writes and that the DSL does not offer."""
        self.defaults: dict[str, Any] = self.base.defaults if self.base else {}
        """What the service assumes where a property is absent, by the property's name."""
        self.defaults = self.defaults | entry.get("defaults", {})

    @cached_property
    def fields(self) -> dict[str, Field]:
        """The shape's own and inherited fields, by keyword."""
        inherited = self.base.fields if self.base else {}
        own = (_field(keyword, entry) for keyword, entry in self._entry["fields"].items())
        return inherited | {field.keyword: field for field in own}

    @cached_property
    def variants(self) -> "dict[str, Shape]":
        """The shape itself and its descendants, by tag. Abstract shapes are left out."""
        found = {self.tag: self} if self.tag else {}
        for child in _children().get(self.name, ()):
            found |= shape(child).variants
        return found

    @property
    def is_abstract(self) -> bool:
        return self.tag_key is not None and self.tag is None

    @property
    def family(self) -> "Shape":
        """The shape's oldest ancestor, such as Activity."""
        return self.base.family if self.base else self

    def __repr__(self) -> str:
        return f"shape({self.name!r})"


@cache
def shape(name: str) -> Shape:
    return Shape(name, _entries()[name])


def is_shape(name: str) -> bool:
    return name in _entries()


def all_shapes() -> list[Shape]:
    return [shape(name) for name in _entries()]


def _field(keyword: str, entry: dict[str, Any]) -> Field:
    frozen: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in entry.items()}
    return Field(keyword, **frozen)


@cache
def _entries() -> dict[str, dict[str, Any]]:
    entries: dict[str, Any] = orjson.loads(Path(__file__).with_suffix(".json").read_bytes())
    return entries


@cache
def _children() -> dict[str, list[str]]:
    children: dict[str, list[str]] = {}
    for name, entry in _entries().items():
        if "base" in entry:
            children.setdefault(entry["base"], []).append(name)
    return children
