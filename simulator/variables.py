"""Set Variable, Append Variable and a pipeline's return value."""

from typing import Any

from ..model.declared_types import declared_type, type_of
from ..model.nodes import JsonObject, as_list, as_object, as_text, member
from ..model.resource import Resource
from .evaluation import EvaluationError
from .frames import variable_in
from .inputs import coerce
from .runs import PipelineRun

_EMPTY = {"string": "", "boolean": False, "integer": 0, "array": []}


def initial_variables(pipeline: Resource) -> JsonObject:
    def initial(name: str, specification: object) -> Any:
        default = coerce(as_object(specification).get("defaultValue"), specification, name)
        return _EMPTY.get(declared_type(specification) or "") if default is None else default

    declared = as_object(pipeline.properties.get("variables"))
    return {name: initial(name, specification) for name, specification in declared.items()}


def assign(run: PipelineRun, pipeline: Resource, settings: JsonObject, is_literal: bool) -> Any:
    name, value = as_text(settings.get("variableName")), settings.get("value")
    if settings.get("setSystemVariable"):
        run.returned = _members(value)
        return {"name": name, "value": run.returned}
    name = _declared_name(run, name)
    specification = member(as_object(pipeline.properties.get("variables")), name)
    wanted = declared_type(specification)
    if is_literal:
        value = coerce(value, specification, name)
    if value is not None and type_of(value) != wanted:
        reason = f'the variable "{name}" is of type {wanted}, and cannot take type {type_of(value)}'
        raise EvaluationError(reason)
    run.variables[name] = value
    return {"name": name, "value": value}


def append(run: PipelineRun, settings: JsonObject) -> JsonObject:
    name = _declared_name(run, as_text(settings.get("variableName")))
    if not isinstance(run.variables[name], list):
        raise EvaluationError(f'the variable "{name}" is no array')
    # A new list, since earlier inputs and outputs may hold the old one.
    run.variables[name] = [*run.variables[name], settings.get("value")]
    return {}


def _declared_name(run: PipelineRun, name: str) -> str:
    variable_in(run.variables, name)
    return next(known for known in run.variables if known.lower() == name.lower())


def _members(pairs: object) -> JsonObject:
    return {
        str(pair.get("key")): _content(pair.get("value")) for pair in map(as_object, as_list(pairs))
    }


def _content(typed: object) -> Any:
    kind, content = as_object(typed).get("type"), as_object(typed).get("content")
    if kind == "Array":
        return [_content(item) for item in as_list(content)]
    return _members(content) if kind == "Object" else coerce(content, typed, "a return value")
