"""The kinds of unexpected JSON that a view records, such as an unknown key, for checks to judge."""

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
    """A single value that may not fit its field, so that the checks must look closer."""

    place: Place
    field: Field


class UnevaluatedText(NamedTuple):
    """Text that looks like an expression, but that the service will not evaluate."""

    place: Place


class OddWrapper(NamedTuple):
    """An expression's `{"type": "Expression", "value": ...}` in unusual letter case."""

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
