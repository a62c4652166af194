"""For `run`: simulating a pipeline's variables and return value, as its activities set them."""

from typing import Any

from ..model.declared_types import read_declared_type, type_of
from ..model.evaluation import EvaluationError
from ..model.nodes import JsonObject, member
from ..model.resource import Resource
from ..model.values.arguments import read_as
from ..model.view import Activity, Members
from .runs import PipelineRun

_EMPTY = {"string": "", "boolean": False, "integer": 0, "array": []}


def initial_variables(pipeline: Resource) -> JsonObject:
    return {
        declared.name: _EMPTY.get(declared.type or "")
        if declared.default is None
        else read_as(declared.default, declared.type)
        for declared in pipeline.view.variables
    }


def variable_in(variables: JsonObject, name: Any) -> Any:
    value = member(variables, str(name), ...)
    if value is ...:
        raise EvaluationError(f'there is no variable "{name}"')
    return value


def change(run: PipelineRun, pipeline: Resource, activity: Activity, value: Any) -> JsonObject:
    """Carry out a Set Variable or an Append Variable, and give its output."""
    name = activity.type_properties.text("variableName")
    if activity.sets_return_value:
        run.returned = _members(Members({"content": value}))
        return {"name": name, "value": run.returned}
    held, declared = variable_in(run.variables, name), pipeline.view.variables[name]
    name = declared.name
    if activity.type == "AppendVariable":
        if not isinstance(held, list):
            raise EvaluationError(f'the variable "{name}" is no array')
        # A new list, since earlier inputs and outputs may hold the old one.
        run.variables[name] = [*held, value]
        return {"name": name, "value": value}
    if not activity.type_properties.expression("value"):
        value = read_as(value, declared.type)
    if value is not None and type_of(value) != declared.type:
        reason = f"is of type {declared.type}, and cannot take type {type_of(value)}"
        raise EvaluationError(f'the variable "{name}" {reason}')
    run.variables[name] = value
    return {"name": name, "value": value}


def _members(typed: Members) -> JsonObject:
    return {
        str(pair.value("key")): _content(pair.within("value")) for pair in typed.each("content")
    }


def _content(typed: Members) -> Any:
    if typed.type == "Array":
        return list(map(_content, typed.each("content")))
    if typed.type == "Object":
        return _members(typed)
    return read_as(typed.data.get("content"), read_declared_type(typed.type)[0])
