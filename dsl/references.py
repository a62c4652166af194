"""Base types by which a reference remembers its resource, so that a factory can collect it."""

from abc import abstractmethod
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast

from ..model.nodes import JsonObject, Node
from .shared import Shared

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class ReferringNode(Node):
    """A node that keeps the definitions that it names, so that a factory collects them."""

    __slots__ = ("is_call", "is_partial", "uses")
    uses: tuple[Any, ...]
    is_partial: bool
    """Set on a reference whose author means to leave arguments out."""
    is_call: bool
    """Set on a call of a pipeline's function, where a missing argument is an error."""

    @classmethod
    def of(cls, members: JsonObject, uses: tuple[Any, ...]) -> Self:
        node = cls.__new__(cls)
        node.update(members)
        node.origin = None
        node.uses = uses
        return node


class Referent(Shared, Generic[R_co]):
    """An object, such as a definition, that is written as a reference when given as a value."""

    @abstractmethod
    def reference(self) -> R_co: ...


Ref: TypeAlias = R | Referent[R]
"""A reference, or a resource that needs no arguments."""


def as_reference(value: Ref[R]) -> R:
    return cast(R, value.reference() if isinstance(value, Referent) else value)


def definition_of(reference: object) -> Any:
    """The resource behind a reference. None if the reference was made from a bare name."""
    uses = getattr(reference, "uses", None)
    return uses[0] if uses else None
