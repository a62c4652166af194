"""Oddities: JSON in a resource that the catalogue does not foresee. The checks report them."""

from typing import NamedTuple, TypeAlias

from ..catalogue import Field, Shape
from .layouts import ObjectLayout
from .parts import Place


class UnknownProperty(NamedTuple):
    place: Place
    layout: ObjectLayout


class MissingProperty(NamedTuple):
    place: Place
    layout: ObjectLayout
    name: str


class UnknownType(NamedTuple):
    """The object's `type` is absent, or names none of the shapes that can stand here."""

    place: Place
    expected: Shape


class WrongStructure(NamedTuple):
    place: Place
    name: str
    wanted: str
    """"array" or "object"."""
    is_evaluated: bool
    """Whether the API leaves the property untyped, for an expression to stand in."""


class DoubtfulValue(NamedTuple):
    """A single value that does not fit its field at a glance."""

    place: Place
    field: Field


class UnevaluatedText(NamedTuple):
    """Plain text that has the looks of an expression."""

    place: Place


class OddWrapper(NamedTuple):
    """An expression's wrapper in other letters."""

    place: Place


Oddity: TypeAlias = (
    UnknownProperty
    | MissingProperty
    | UnknownType
    | WrongStructure
    | DoubtfulValue
    | UnevaluatedText
    | OddWrapper
)
