"""References to resources. Each remembers its definition, so that a factory can collect it."""

from abc import abstractmethod
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast

from ..model.nodes import JsonObject, Node
from .shared import Shared

R = TypeVar("R")
R_co = TypeVar("R_co", covariant=True)


class ReferringNode(Node):
    """A node that keeps hold of the definitions that it names, so that a factory reaches them."""

    __slots__ = ("is_call", "is_partial", "uses")
    uses: tuple[Any, ...]
    is_partial: bool
    """Set on a reference whose author means to leave arguments out."""
    is_call: bool
    """Set where a helper runs a pipeline's function, which needs its arguments as in Python."""

    @classmethod
    def of(cls, members: JsonObject, uses: tuple[Any, ...]) -> Self:
        node = cls.__new__(cls)
        node.update(members)
        node.origin = None
        node.uses = uses
        return node


class Referent(Shared, Generic[R_co]):
    """What becomes a reference wherever it is given as a value."""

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
