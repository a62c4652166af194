"""The `p` of a pipeline function, and the decorator that runs such a function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar, overload

from ...model.expressions import print_literal
from ...model.kinds import Kind
from ...model.nodes import JsonObject
from .. import types
from ..call_sites import misuse
from ..definitions import Ref, as_reference
from ..expressions import Expr, Value, as_text, value_type
from ..signatures import Parameterized, Signature
from .copy_settings import sink_for, source_for
from .ordering import Block, Ordering
from .steps import After, LookupStep, NotebookStep, Step

P = ParamSpec("P")
T = TypeVar("T")

_VARIABLE_TYPES = {"string": "String", "boolean": "Boolean", "integer": "Integer", "array": "Array"}


class Variable(Expr[T]):
    __slots__ = ("name",)

    def __init__(self, name: str, python_type: type[T]) -> None:
        super().__init__(f"variables({print_literal(name)})", value_type(python_type))
        self.name = name


class Pipeline(Ordering):
    """Adds activities to a pipeline, in statement order."""

    def __init__(self) -> None:
        super().__init__()
        self.variables: JsonObject = {}

    def variable(self, name: str, type: type[T]) -> Variable[T]:
        variable = Variable(name, type)
        if variable.type not in _VARIABLE_TYPES:
            raise misuse("unsupported-value", "a variable is a str, bool, int or list")
        self.variables[name] = {"type": _VARIABLE_TYPES[variable.type]}
        return variable

    def set_variable(
        self, name: str, variable: Variable[T], value: Value[T], *, after: After | None = None
    ) -> Step:
        activity = types.SetVariableActivity(name=name, variable_name=variable.name, value=value)
        return Step(self._place(activity, after))

    @contextmanager
    def for_each(
        self, name: str, items: object, *, after: After | None = None
    ) -> Iterator[Expr[Any]]:
        activity = types.ForEachActivity(name=name, items=items, activities=[])  # type: ignore[arg-type]
        self._place(activity, after)
        with self._within(Block(activity["typeProperties"]["activities"], [], parallel=False)):
            yield Expr("item()")

    def lookup(
        self, name: str, dataset: Ref[types.DatasetReference], *, after: After | None = None
    ) -> LookupStep:
        reference = as_reference(dataset)
        activity = types.LookupActivity(
            name=name, dataset=reference, source=source_for(reference), first_row_only=False
        )
        return LookupStep(self._place(activity, after))

    def copy(
        self,
        name: str,
        dataset: Ref[types.DatasetReference],
        *,
        to: Ref[types.DatasetReference],
        after: After | None = None,
    ) -> Step:
        reads, writes = as_reference(dataset), as_reference(to)
        activity = types.CopyActivity(
            name=name,
            inputs=[reads],
            outputs=[writes],
            source=source_for(reads),
            sink=sink_for(writes),
        )
        return Step(self._place(activity, after))

    def notebook(
        self,
        name: str,
        workspace: Ref[types.LinkedServiceReference],
        path: Value[str],
        *,
        parameters: Mapping[str, object] | None = None,
        after: After | None = None,
    ) -> NotebookStep:
        activity = types.DatabricksNotebookActivity(
            name=name,
            linked_service_name=workspace,
            notebook_path=path,
            base_parameters={key: as_text(value) for key, value in (parameters or {}).items()},
        )
        return NotebookStep(self._place(activity, after))


class PipelineDefinition(Parameterized[P, "types.PipelineReference"]):
    kind = Kind.PIPELINE


@overload
def pipeline(function: Callable[Concatenate[Pipeline, P], None], /) -> PipelineDefinition[P]: ...
@overload
def pipeline(
    *, name: str | None = None
) -> Callable[[Callable[Concatenate[Pipeline, P], None]], PipelineDefinition[P]]: ...
def pipeline(function: Callable[..., None] | None = None, /, *, name: str | None = None) -> Any:
    """Make a pipeline from a function, which runs at once. Its parameters follow `p`."""

    def define(function: Callable[..., None]) -> PipelineDefinition[...]:
        signature = Signature(function, "pipeline().parameters", skip=1)
        p = Pipeline()
        signature.run(p)
        p._finish()
        properties = {
            "activities": p.activities,
            "parameters": signature.specifications,
            "variables": p.variables,
        }
        properties = {k: v for k, v in properties.items() if v or k == "activities"}
        return PipelineDefinition(name or function.__name__, properties, signature)

    return define(function) if function else define
