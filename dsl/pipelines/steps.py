"""A step is an activity in its pipeline: something to wait for, and to read from."""

from typing import Any, NamedTuple, TypeAlias

from ...model.expressions import print_literal
from ...model.nodes import JsonObject
from ..expressions import Expr, ValueType


class Dependency(NamedTuple):
    activity: str
    conditions: tuple[str, ...] = ("Succeeded",)

    def to_wire(self) -> JsonObject:
        return {"activity": self.activity, "dependencyConditions": list(self.conditions)}


class Step:
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def output(self) -> Expr[Any]:
        return self._read("output")

    @property
    def failed(self) -> Dependency:
        return Dependency(self.name, ("Failed",))

    def _read(self, path: str, type: ValueType = "any") -> Expr[Any]:
        return Expr(f"activity({print_literal(self.name)}).{path}", type)


class LookupStep(Step):
    __slots__ = ()

    @property
    def rows(self) -> Expr[list[dict[str, Any]]]:
        return self._read("output.value", "array")


class NotebookStep(Step):
    __slots__ = ()

    @property
    def run_output(self) -> Expr[Any]:
        """What the notebook passed to `dbutils.notebook.exit`."""
        return self._read("output.runOutput")


Upstream: TypeAlias = Step | Dependency | str
After: TypeAlias = Upstream | list[Upstream] | tuple[Upstream, ...]


def dependencies_of(after: After) -> list[Dependency]:
    upstream = [after] if isinstance(after, Upstream) else after
    return [
        item
        if isinstance(item, Dependency)
        else Dependency(item if isinstance(item, str) else item.name)
        for item in upstream
    ]
