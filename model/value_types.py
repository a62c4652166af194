"""`ValueType`: the type and members of a run's value, for checking reads and making up mocks."""

from collections.abc import Mapping
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple

from .nodes import member


class Membership(Enum):
    """How much is known of an object's members."""

    EXACT = "exact"
    """The object has the listed members, and no other."""
    USUAL = "usual"
    """The object may have more, depending on the connector."""
    FREE = "free"
    """The object may have any members: something outside the factory decides them."""


class ValueType(NamedTuple):
    name: str
    """As the expression language names it, or "any"."""
    members: "Mapping[str, ValueType]" = MappingProxyType({})
    membership: Membership = Membership.FREE
    item: "ValueType | None" = None

    def member(self, name: str) -> "ValueType | None":
        found: ValueType | None = member(self.members, name)
        return found


UNKNOWN = ValueType("any")
TEXT = ValueType("string")
INTEGER = ValueType("integer")
NUMBER = ValueType("float")
BOOLEAN = ValueType("boolean")
OBJECT = ValueType("object")


def exactly(**members: ValueType) -> ValueType:
    return ValueType("object", members, Membership.EXACT)


def usually(**members: ValueType) -> ValueType:
    return ValueType("object", members, Membership.USUAL)


def including(**members: ValueType) -> ValueType:
    return ValueType("object", members)


def array_of(item: ValueType) -> ValueType:
    return ValueType("array", item=item)
