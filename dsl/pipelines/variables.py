"""`Pipeline`'s methods that declare and set variables, and set a pipeline's return value."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, Unpack, get_origin, overload

from ...model.expressions.printer import print_literal
from ...model.nodes import JsonObject, Node
from ...model.settings import choice_of
from .. import keywords, types
from ..call_sites import call_site, misuse
from ..expressions import Expr, Value, ValueType, as_expr, value_type
from ..markers import fixed_text
from ..references import ReferringNode
from ..scopes import running_pipeline
from ..settings import SettingExpr, Varying
from ..wire import as_one_expression, to_wire
from .ordering import Ordering
from .steps import Step

T = TypeVar("T")

_VARIABLE_TYPES = {"string": "String", "boolean": "Boolean", "integer": "Integer", "array": "Array"}
_RETURN_TYPES = {"string": "String", "boolean": "Boolean", "integer": "Int", "float": "Float"}


class Variable(Expr[T]):
    """A variable of a pipeline. Read it as any expression, and change it with `p.set_variable`."""

    __slots__ = ("name",)

    def __init__(self, name: str, type: ValueType) -> None:
        super().__init__(f"variables({print_literal(name)})", type, running_pipeline.get())
        self.name = name


class Variables(Ordering):
    def variable(self, name: str, type: type[T], default: Value[T] | None = None) -> Variable[T]:
        """Declare a variable of type str, bool, int or list. It belongs to the whole run."""
        kind = value_type(get_origin(type) or type)
        if kind not in _VARIABLE_TYPES:
            message = "the second argument is the variable's type: str, bool, int or list"
            raise misuse("unsupported-value", message, 'such as p.variable("name", str, "default")')
        specification = Node(type=_VARIABLE_TYPES[kind])
        specification.origin = call_site(2)
        if default is not None:
            specification["defaultValue"] = to_wire(default, evaluated=False)
        name = fixed_text(name, "a variable's name")
        if self._variables.setdefault(name, specification) != specification:
            raise misuse("duplicate-name", f'the variable "{name}" is declared twice, differently')
        return Variable(name, kind)

    @overload
    def set_variable(
        self,
        name: str,
        variable: Variable[T],
        value: Expr[T],
        **options: Unpack[keywords.SetVariableActivity],
    ) -> Step: ...
    @overload
    def set_variable(
        self,
        name: str,
        variable: Variable[T],
        value: T,
        **options: Unpack[keywords.SetVariableActivity],
    ) -> Step: ...
    def set_variable(
        self,
        name: str,
        variable: Variable[Any],
        value: object,
        **options: Unpack[keywords.SetVariableActivity],
    ) -> Step:
        kind = types.SetVariableActivity
        value = as_one_expression(value)
        return self._add(kind, name, options, variable_name=variable.name, value=value)

    def append_variable(
        self,
        name: str,
        variable: Variable[list[Any]],
        value: object,
        **options: Unpack[keywords.AppendVariableActivity],
    ) -> Step:
        kind = types.AppendVariableActivity
        value = as_one_expression(value)
        return self._add(kind, name, options, variable_name=variable.name, value=value)

    def return_(
        self,
        name: str,
        values: Mapping[str, object],
        **options: Unpack[keywords.SetVariableActivity],
    ) -> Step:
        """Hand values to the parent pipeline, which reads them from `step.returned`."""
        self._add(
            types.SetVariableActivity,
            name,
            options,
            variable_name="pipelineReturnValue",
            set_system_variable=True,
        )
        self._last["value"] = _members(values)
        return Step(name)


def _members(values: Mapping[str, object]) -> list[JsonObject]:
    return [{"key": fixed_text(key, "a key"), "value": _returned(v)} for key, v in values.items()]


def _returned(value: object) -> object:
    if value is None:
        return {"type": "Null"}
    if isinstance(value, SettingExpr | Varying) and (given := value.given):
        if isinstance(value, Varying) or value.type not in _RETURN_TYPES:
            return choice_of({name: _returned(own) for name, own in given.items()}, tuple(given))
    if isinstance(value, Mapping):
        return {"type": "Object", "content": _members(value)}
    if isinstance(value, list | tuple):
        return {"type": "Array", "content": [_returned(item) for item in value]}
    wire = to_wire(value)
    if isinstance(wire, ReferringNode):
        return ReferringNode.of({"type": "Expression", "content": wire["value"]}, wire.uses)
    return {"type": _RETURN_TYPES.get(as_expr(value).type, "String"), "content": wire}
