"""An activity's settings as the service would resolve them, down to the linked service."""

from dataclasses import replace
from typing import Any

from ..model.blueprint import Blueprint
from ..model.declared_types import declared_type, type_of
from ..model.expressions import is_expression
from ..model.kinds import REFERENCE_KINDS, Kind
from ..model.nodes import JsonObject, as_object, as_text, member, unwrapped
from ..model.resource import Resource
from .evaluation import Context, EvaluationError, evaluate_text
from .evaluation.lenient_json import read_json

_ACCESSORS = {Kind.DATASET: "dataset", Kind.LINKED_SERVICE: "linkedservice"}


class Resolver:
    def __init__(self, factory: Blueprint) -> None:
        self._factory = factory
        self._open: list[Resource] = []

    def resolve(self, value: Any, context: Context) -> Any:
        if isinstance(value, str):
            return evaluate_text(value, context) if "@" in value and is_expression(value) else value
        if isinstance(value, list):
            return [self.resolve(item, context) for item in value]
        if not isinstance(value, dict):
            return value
        if (text := unwrapped(value)) is not value:
            return self.resolve(text, context)
        resolved = {key: self.resolve(child, context) for key, child in value.items()}
        return self._expand(resolved, context) if "referenceName" in value else resolved

    def _expand(self, reference: JsonObject, context: Context) -> JsonObject:
        kind = REFERENCE_KINDS.get(as_text(reference.get("type")))
        if kind not in _ACCESSORS:
            return reference
        target = self._factory.find_anywhere(kind, as_text(reference["referenceName"]))
        if target is None or target in self._open:
            return reference
        parameters = bind(target, as_object(reference.get("parameters")))
        inner = replace(context, accessors={_ACCESSORS[kind]: lambda: parameters})
        service = {k: v for k, v in target.properties.items() if k == "linkedServiceName"}
        self._open.append(target)
        try:
            settings = self.resolve(target.type_properties | service, inner)
        except EvaluationError as error:
            raise EvaluationError(f"in {target}: {error.reason}") from None
        finally:
            self._open.pop()
        identity = {"referenceName": target.name, "type": target.type, "parameters": parameters}
        return identity | dict(settings)


def bind(target: Resource, arguments: JsonObject) -> JsonObject:
    """A value for each parameter. Only a pipeline does without one, and reads it as null."""
    for name in arguments:
        if member(target.parameters, name) is None and target.properties.keys() - {"type"}:
            raise EvaluationError(f'{target} has no parameter "{name}"')
    values = {}
    for name, specification in target.parameters.items():
        value = member(arguments, name, as_object(specification).get("defaultValue", ...))
        if value is ... and target.kind is not Kind.PIPELINE:
            raise EvaluationError(f'{target} needs an argument for "{name}"')
        is_pipeline = target.kind is Kind.PIPELINE
        values[name] = None if value is ... else coerce(value, specification, name, is_pipeline)
    return values


def coerce(value: Any, specification: object, name: str, strictly: bool = False) -> Any:
    """Text is read as the declared type, as it is when a trigger or a person passes it."""
    wanted = declared_type(specification)
    if not isinstance(value, str) or wanted in (None, "string"):
        return value
    try:
        read = read_json(value.lower() if wanted == "boolean" else value)
    except ValueError:
        read = value
    if read is None or type_of(read) == wanted or (wanted, type_of(read)) == ("float", "integer"):
        return read
    if strictly and wanted != "object":
        raise EvaluationError(f'the value of "{name}" cannot be read as type {wanted}')
    return value


def whole_number(value: object, what: str) -> int:
    if not str(value).isdecimal() or len(str(value)) > 9:
        raise EvaluationError(f"{what} must be a whole number")
    return int(str(value))
