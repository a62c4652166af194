"""`adf.GlobalParameter`: a constant of the whole factory, which any pipeline can read."""

from dataclasses import dataclass
from typing import TypeVar, overload

from ..model.declared_types import DECLARED_AS
from ..model.expressions.printer import print_member
from ..model.nodes import Node
from .call_sites import call_site, misuse
from .expressions import Expr, Value, value_type
from .guards.refusals import FOR_SETTINGS
from .markers import fixed_text
from .wire import to_wire

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class GlobalDeclaration:
    name: str
    specification: Node


class GlobalParameter(Expr[T]):
    """A global parameter. Its value may be a setting, or text that holds one."""

    __slots__ = ("declaration",)

    @overload
    def __init__(self, name: str, value: Expr[T], *, type: str | None = None) -> None: ...
    @overload
    def __init__(self, name: str, value: T, *, type: str | None = None) -> None: ...
    def __init__(self, name: str, value: Value[T], *, type: str | None = None) -> None:
        """`type` is the type to declare, such as "Float", where it is not that of the value."""
        wire = to_wire(value, evaluated=False)
        kind = value.type if isinstance(value, Expr) else value_type(value.__class__)
        if isinstance(wire, str):
            kind = "string"
        if kind == "any" or isinstance(wire, Node):
            message = f'the global parameter "{name}" needs a constant or a setting as its value'
            raise misuse("unsupported-value", message, FOR_SETTINGS[0])
        specification = Node(type=type or DECLARED_AS[kind], value=wire)
        specification.origin = call_site()
        self.declaration = GlobalDeclaration(fixed_text(name, "a parameter's name"), specification)
        super().__init__(
            f"pipeline().globalParameters{print_member(name)}", kind, (self.declaration,)
        )
