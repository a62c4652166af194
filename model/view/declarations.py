"""For the view: the type and default of each declared parameter, variable and global parameter."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..declared_types import read_declared_type
from ..nodes import JsonObject, as_object
from .parts import Members, Place
from .spelling import wire_of


class Declaration(NamedTuple):
    name: str
    type: str | None
    """As the expression language names it. None where it is not known."""
    is_secure: bool
    has_default: bool
    default: Any
    """For a global parameter, its value."""
    specification: JsonObject

    @property
    def default_place(self) -> Place:
        key = "defaultValue" if "defaultValue" in self.specification else "value"
        return Members(self.specification).place(key)


class Declarations:
    """Declarations in the order written. Names ignore case; of duplicates the first counts."""

    __slots__ = ("_by_key", "_node", "names")

    def __init__(self, node: object, default_key: str = "defaultValue") -> None:
        self._node = as_object(node)
        self.names = self._node.keys()
        self._by_key: dict[str, Declaration] = {}
        for name, written in self._node.items():
            specification = as_object(written)
            kind, is_secure = read_declared_type(specification.get("type"))
            has_default, default = default_key in specification, specification.get(default_key)
            declaration = Declaration(name, kind, is_secure, has_default, default, specification)
            self._by_key.setdefault(name.lower(), declaration)

    def __iter__(self) -> Iterator[Declaration]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)

    def __getitem__(self, name: str) -> Declaration:
        return self._by_key[name.lower()]

    def get(self, name: str) -> Declaration | None:
        return self._by_key.get(name.lower())

    def place(self, name: str) -> Place:
        return Place(wire_of(self._node), name)


_NONE = Declarations({})


def declarations_in(properties: JsonObject, key: str) -> Declarations:
    if key not in properties:
        return _NONE
    return Declarations(properties[key], "value" if key == "globalParameters" else "defaultValue")
