"""Rules that an expression's type fits the condition, variable or parameter that takes it."""

from typing import NamedTuple

from ...model.declared_types import type_of
from ...model.expressions.functions import ANY
from ...model.kinds import Kind
from ...model.nodes import unwrapped
from ...model.view import SUCCEEDED, Activity, Members, Place, Reference, is_dynamic
from ..properties.values import fits, is_odd_wrapper
from ..subject import Subject, a
from .scopes import ReadableNames
from .types import STRING, Types, describe

_COLLECTIONS = frozenset(("array", "object"))


class Result(NamedTuple):
    types: Types
    """The types that an expression can have, if each parameter holds what it declares."""
    certain: Types
    """The types that it can have whatever a caller passes."""


_UNKNOWN = Result(ANY, ANY)


class Results:
    def __init__(self, subject: Subject, names: ReadableNames) -> None:
        self._subject = subject
        self._names = names
        self._found: dict[tuple[int, object], tuple[Types, Types]] = {}
        self._with_collections: dict[Activity | None, None] = {}

    def add(self, place: Place, types: Types, certain: Types) -> None:
        container, key, activity = place
        self._found[id(container), key] = types, certain
        if types <= _COLLECTIONS:
            self._with_collections[activity] = None

    def check(self) -> None:
        subject = self._subject
        for activity in subject.activities:
            if activity.description.is_built_in:
                for key, wanted in activity.description.steering.items():
                    self._check_control_value(activity.type_properties.place(key), key, wanted)
                if name := activity.variable:
                    self._check_assignment(activity, name)
        for function in subject.of_type("AzureFunctionActivity"):
            place = function.type_properties.place("body")
            if place.key and self._result_at(place).types == {"array"}:
                message = "the body of a function cannot be a bare array"
                subject.warn("wrong-result-type", message, place, "wrap it in string()")
        for activity in filter(None, self._with_collections):
            if activity.type == "DatabricksNotebook":
                self._check_notebook_parameters(activity.type_properties.within("baseParameters"))
        for reference in subject.view.references if self._found else ():
            if reference.kind is Kind.PIPELINE or reference.activity in self._with_collections:
                self._check_arguments(reference)

    def _result_at(self, place: Place) -> Result:
        literal = unwrapped(value := place.value)
        if is_dynamic(literal):
            container, key = (value, "value") if isinstance(value, dict) else place[:2]
            return Result(*self._found.get((id(container), key), _UNKNOWN))
        if literal is None or is_odd_wrapper(value):
            return _UNKNOWN
        types = frozenset((type_of(literal),))
        return Result(types, types)

    def _check_notebook_parameters(self, parameters: Members) -> None:
        for name in filter(parameters.expression, parameters):
            place = parameters.place(name)
            if (types := self._result_at(place).types) <= _COLLECTIONS:
                message = f'the notebook parameter "{name}" takes text, not {describe(types)}'
                self._subject.warn("wrong-result-type", message, place, "wrap it in string()")

    def _check_control_value(self, place: Place, key: str, wanted: str) -> None:
        result = self._result_at(place) if place.key else _UNKNOWN
        if wanted not in result.types and not fits(unwrapped(place.value), wanted):
            # The service converts between the scalars here, and reads some text as an array.
            is_no_array = wanted == "array" and result.certain.isdisjoint(("string", "array"))
            self._report(is_no_array or result.certain <= _COLLECTIONS, f'"{key}"', wanted, place)

    def _check_assignment(self, activity: Activity, name: str) -> None:
        properties = activity.type_properties
        declared = self._names.variable(name, properties.place("variableName"))
        wanted = declared and declared.type
        if activity.type == "AppendVariable":
            if wanted not in (None, "array"):
                message = f'the variable "{name}" is no array, so nothing can be appended to it'
                self._subject.error("wrong-result-type", message, properties.place("variableName"))
        elif wanted and "value" in properties:
            place, what = properties.place("value"), f'the variable "{name}"'
            result = self._result_at(place)
            if wanted in result.types:
                return
            if properties.expression("value"):
                is_certain = wanted not in result.certain and not _may_fail_on_purpose(activity)
                self._report(is_certain, what, wanted, place)
            elif not fits(properties.value("value"), wanted):
                self._report(False, what, wanted, place)
            elif wanted == "array":
                message = f"{what} takes an array, and this is text that only looks like one"
                self._subject.warn("wrong-result-type", message, place, "wrap it in json()")

    def _report(self, is_certain: bool, what: str, wanted: str, place: Place) -> None:
        types = self._result_at(place).types
        message = f"{what} takes {a(wanted)}, and this gives {describe(types)}"
        notes = _conversion(wanted, types)
        self._subject.suspect("wrong-result-type", message, place, *notes, is_certain=is_certain)

    def _check_arguments(self, reference: Reference) -> None:
        target = self._subject.target(reference) if reference.arguments else None
        for name, value in reference.arguments.items() if target else ():
            declared = target and target.view.parameters.get(name)
            if not declared or not declared.type or not is_dynamic(unwrapped(value)):
                continue
            place, wanted = Place(reference.arguments, name, reference.activity), declared.type
            if wanted in (types := self._result_at(place).types):
                continue
            message = f'"{name}" is declared as {a(wanted)}, and is given {describe(types)}'
            if wanted == "string":
                # A pipeline gets an array or object as JSON text, a usual way to pass one on.
                if types <= _COLLECTIONS and reference.kind is not Kind.PIPELINE:
                    note = "read one of its members, or wrap it in string()"
                    self._subject.warn("wrong-argument-type", message, place, note)
            elif wanted in _COLLECTIONS:
                if types.isdisjoint((wanted, "string", "null")):
                    report = self._subject.warn if wanted == "object" else self._subject.suspect
                    report("wrong-argument-type", message, place)
            elif types <= _COLLECTIONS:
                self._subject.suspect("wrong-argument-type", message, place)


def _may_fail_on_purpose(setter: Activity) -> bool:
    """Whether a wrong value may be meant to fail the run, as was usual before the Fail activity."""
    is_in_branch = setter.parent is not None and not setter.parent.description.is_loop
    return is_in_branch or any(SUCCEEDED not in edge.statuses for edge in setter.edges)


def _conversion(wanted: str, found: Types) -> tuple[str, ...]:
    if wanted == "string":
        return ("wrap it in string()",)
    if found == STRING and wanted in ("array", "boolean", "integer"):
        function = {"array": "json", "boolean": "bool", "integer": "int"}[wanted]
        return (f"wrap it in {function}(), and write it without @{{...}}",)
    if wanted == "array" and found == {"object"}:
        return ("read the member that holds the array, such as output.value",)
    return ()
