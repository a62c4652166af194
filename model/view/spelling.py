"""Lets the view correct a key or value in a copy of a JSON object, and find the original again."""

from typing import Any

from ..nodes import JsonObject


class Respelt(dict[str, Any]):
    """An object in canonical spelling, where its source spells something another way."""

    __slots__ = ("wire",)
    wire: JsonObject


def respelt(node: JsonObject, old_key: str, key: str, value: object) -> JsonObject:
    """The object with a member renamed or replaced. Wire JSON is copied first, never changed."""
    if old_key == key and node[key] is value:
        return node
    if not isinstance(node, Respelt):
        wire, node = node, Respelt(node)
        node.wire = wire
    if old_key != key:
        del node[old_key]
    node[key] = value
    return node


def wire_of(node: JsonObject) -> JsonObject:
    return node.wire if isinstance(node, Respelt) else node
