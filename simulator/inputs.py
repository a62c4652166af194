"""For `adfgen run`: evaluates an activity's properties and datasets, and types the arguments."""

from dataclasses import replace
from functools import partial
from typing import Any

from ..model.blueprint import Blueprint
from ..model.evaluation import Context, EvaluationError, Unavailable, evaluate_text
from ..model.expressions.parser import is_expression
from ..model.kinds import REFERENCE_KINDS, Kind
from ..model.nodes import JsonObject, as_object, as_text, transform_json, unwrapped
from ..model.resource import Resource
from ..model.values.arguments import bind, read_as
from ..model.view import Declaration

_ACCESSORS = {Kind.DATASET: "dataset", Kind.LINKED_SERVICE: "linkedservice"}


def resolve(
    value: Any, context: Context, factory: Blueprint, within: tuple[Resource, ...] = ()
) -> Any:
    """JSON with expressions evaluated and datasets expanded. `within` guards against cycles."""

    def resolved(node: Any) -> Any:
        if isinstance(node, str):
            return evaluate_text(node, context) if "@" in node and is_expression(node) else node
        if isinstance(node, dict) and "referenceName" in node:
            return _expand(node, context, factory, within)
        return unwrapped(node)

    return transform_json(value, resolved)


def _expand(
    reference: JsonObject, context: Context, factory: Blueprint, within: tuple[Resource, ...]
) -> JsonObject:
    kind = REFERENCE_KINDS.get(as_text(reference.get("type")))
    name = as_text(reference["referenceName"])
    target = factory.find_anywhere(kind, name) if kind in _ACCESSORS else None
    if target is None or target in within:
        return reference
    view, arguments = target.view, as_object(reference.get("parameters"))
    parameters = bind(view.parameters, arguments, missing=_without_argument)
    # A dataset is evaluated within the run, so it can read what its activity can.
    inner = replace(context, accessors={**context.accessors, _ACCESSORS[target.kind]: parameters})
    service = {key: value for key, value in view.data.items() if key == "linkedServiceName"}
    try:
        properties = resolve(view.type_properties.data | service, inner, factory, (*within, target))
    except EvaluationError as error:
        raise EvaluationError(f"in {target}: {error.reason}") from None
    given = {k: v for k, v in parameters.items() if not isinstance(v, Unavailable)}
    return {"referenceName": target.name, "type": view.type, "parameters": given, **properties}


def _without_argument(parameter: Declaration) -> Unavailable:
    """A value that fails when read. Only a pipeline reads a missing argument as null."""
    return Unavailable(partial(EvaluationError, f'it needs an argument for "{parameter.name}"'))


def typed_arguments(pipeline: Resource, arguments: JsonObject) -> JsonObject:
    """The arguments that the user gave, converted to the types of their parameters."""
    typed = {}
    for name, value in arguments.items():
        if (declared := pipeline.view.parameters.get(name)) is None:
            raise EvaluationError(f'{pipeline} has no parameter "{name}"')
        typed[declared.name] = read = read_as(value, declared.type)
        if isinstance(read, str) and declared.type not in (None, "string", "object"):
            reason = f'the value of "{declared.name}" cannot be read as type {declared.type}'
            raise EvaluationError(reason)
    return typed
