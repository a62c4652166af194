"""Writing a pipeline as a decorated function of the DSL."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from functools import partial, reduce
from typing import NamedTuple

from ....dsl.pipelines.options import takes_run_policy
from ....dsl.typed_nodes import merged
from ....model.catalogue import shape
from ....model.expressions import is_expression
from ....model.nodes import JsonObject, JsonPath, as_list, as_object, as_text
from ....model.settings import Setting
from ....model.view import Activity, Edge, Members, View
from ..helpers.calls import HelperCall, value_at, with_value
from ..syntax.building import (
    PIPELINE,
    assign,
    call,
    declare,
    method,
    python,
    with_block,
    without_unused_names,
)
from ..syntax.tree import Attribute, Code, InexactError, Local, Operation, Symbol
from ..values import signatures
from ..values.json_values import Values, keywords_by_place
from .activities import take_arguments
from .statement_order import statements_of
from .step_options import step_options

_VARIABLE_TYPES = {"string": "str", "boolean": "bool", "integer": "int", "array": "list"}
_CONDITIONS = ("Succeeded", "Failed", "Skipped", "Completed")


class ActivityForm(IntEnum):
    """The ways to write an activity, from the tidiest to the most literal."""

    HELPER = 0
    OWN_SYNTAX = 1
    """The helper, with expressions in Data Factory's syntax."""
    MENDED = 2
    """The helper, with `raw=` for the properties that it gets wrong."""
    CLASS = 3
    RAW = 4


class Fallback(NamedTuple):
    form: ActivityForm = ActivityForm.HELPER
    paths: frozenset[JsonPath] = frozenset()
    """The properties to mend."""


class PipelineWriter:
    def __init__(self, source: View, values: Values, fallbacks: Mapping[str, Fallback]) -> None:
        self._scope = values.scope
        self._values = values
        self._fallbacks = fallbacks
        # The normal form sorts the activities, which their author had in an order of their own.
        self._positions = {activity.key: index for index, activity in enumerate(source.activities)}

    def write(self, normal: View) -> signatures.DecoratedFunction:
        """`normal` is the view of the pipeline's meaning."""
        parameters, raw = signatures.declare_parameters(normal.data, self._values)
        body = [*self._variables(normal, raw), *self._statements(normal.branch.activities)]
        said = {"activities": list, "parameters": dict, "variables": dict}
        rest = {k: v for k, v in normal.data.items() if not isinstance(v, said.get(k, ()))}
        options = {"name": python(self._scope.owner)}
        options |= self._values.keywords(rest, shape("Pipeline"), raw)
        parameters, body = [declare(PIPELINE), *parameters], without_unused_names(body)
        return signatures.DecoratedFunction("pipeline", parameters, body, options)

    def _variables(self, normal: View, raw: JsonObject) -> Iterator[Code]:
        """What `p.variable` cannot say goes into `raw`."""
        declared, unsaid = signatures.declarations_of(normal.data, "variables")
        raw |= unsaid
        for found in declared:
            if (kind := found.type or "") not in _VARIABLE_TYPES:
                raw.setdefault("variables", {})[found.name] = found.specification
                continue
            default = [self._values.typed(found.default, kind, False)] if found.has_default else []
            name = self._scope.names.claim_words(found.name, "variable")
            plain = signatures.PYTHON_TYPES[kind]
            variable = Local(name, type=kind, annotation=f"adf.Variable[{plain}]")
            self._scope.variables[found.name] = variable
            arguments = (found.name, Symbol(_VARIABLE_TYPES[kind]), *default)
            yield assign(variable, method(PIPELINE, "variable", *arguments))

    def _statements(self, activities: list[Activity]) -> Iterator[Code]:
        activities = sorted(activities, key=lambda activity: self._positions[activity.key])
        for lanes, needs_after in statements_of(activities):
            if len(lanes) == 1:
                yield from self._activity(lanes[0][0], needs_after)
            else:
                statements = [code for lane in lanes for code in self._lane(lane)]
                yield with_block(method(PIPELINE, "parallel"), statements)

    def _inner(self, container: Activity, key: str, case: object = None) -> list[Code]:
        inner = (b.activities for b in container.inner if b.key == key and case in (None, b.case))
        return list(self._statements(next(inner, [])))

    def _lane(self, lane: list[Activity]) -> list[Code]:
        statements = [code for activity in lane for code in self._activity(activity, False)]
        return [with_block(method(PIPELINE, "sequence"), statements)] if lane[1:] else statements

    def _upstream(self, edge: Edge) -> Code:
        name, conditions = edge.node["activity"], edge.node["dependencyConditions"]
        step, _ = self._scope.step(name)
        if conditions == ["Succeeded"]:
            return step if name in self._scope.steps else python(name)
        outcomes: list[Code] = [Attribute(status.lower(), step) for status in conditions]
        return reduce(partial(Operation, "|"), outcomes)

    def _activity(self, activity: Activity, needs_after: bool) -> list[Code]:
        node, after = dict(activity.data), None
        edges = as_list(node.pop("dependsOn", []))
        are_ordinary = sum(map(_is_ordinary, activity.edges)) == len(edges)
        raw: JsonObject = {} if are_ordinary else {"dependsOn": edges}
        if needs_after and not raw:
            upstream = [*map(self._upstream, activity.edges)]
            after = upstream[0] if len(upstream) == 1 else python(upstream)
        form, paths = self._fallbacks.get(activity.name, Fallback())
        if form < ActivityForm.CLASS:
            with suppress(InexactError):
                self._scope.is_literal = form is ActivityForm.OWN_SYNTAX
                step = self._helper_call(node, raw, paths | _settings_with_expressions(activity))
                return self._with_helper(step, activity, after)
        if self._scope.project.timeout and takes_run_policy(activity.type):
            # Null keeps the factory's default away.
            raw |= {} if "timeout" in activity.policy else {"policy": {"timeout": None}}
        others = {"type": None} | {k: v for k, v in merged(node, raw).items() if k != "name"}
        code = call("types.Activity", type="", name=activity.name, raw=self._values.inert(others))
        if form < ActivityForm.RAW and activity.type:
            with suppress(InexactError):
                self._scope.is_literal = form is ActivityForm.CLASS
                code = self._values.node(node, shape("Activity"), raw)
        self._scope.calls[added := method(PIPELINE, "add", code, after=after)] = activity.name
        return [assign(self._scope.bind_step(activity.name), added)]

    def _helper_call(
        self, node: JsonObject, raw: JsonObject, paths: frozenset[JsonPath]
    ) -> HelperCall:
        """The properties at these paths go into `raw`."""
        step, mended = HelperCall(node, raw, "Activity", self._values), JsonObject()
        for path in sorted(paths):
            mended = with_value(mended, path, value_at(node, path))
            keyword = keywords_by_place(step.shape).get(path)
            if keyword and not step.shape.fields[keyword].required:
                step.node = with_value(step.node, path, None)
                step.members.pop(keyword, None)
        step.add_raw(mended)
        step.pass_on("name")
        return step

    def _with_helper(self, step: HelperCall, activity: Activity, after: Code | None) -> list[Code]:
        scope, expression = self._scope, self._values.expression
        if activity.type == "ForEach":
            step.give("items", expression(step.need("items"), "array"))
            step.keywords["sequential"] = step.take("is_sequential")
            head = self._call("for_each", step, activity, after)
            with scope.looping("item", activity.name) as item:
                return [with_block(head, self._inner(activity, "activities"), item)]
        if activity.type == "Until":
            condition, is_literal = step.need("expression"), scope.is_literal
            head, loop = self._call("until", step, activity, after), scope.bind_step(activity.name)
            body = self._inner(activity, "activities")
            scope.is_literal = is_literal
            end = method(loop, "stop_when", expression(condition, "boolean"))
            scope.calls[end] = activity.name
            return [with_block(head, [*body, end], loop)]
        if activity.type == "IfCondition":
            step.give("condition", expression(step.need("expression"), "boolean"))
            head, name = self._call("if_", step, activity, after), scope.bind_step(activity.name)
            block = with_block(head, self._inner(activity, "ifTrueActivities"), name)
            return [block, *self._otherwise("else_", activity, "ifFalseActivities")]
        if activity.type == "Switch":
            step.give("on", expression(step.need("on"), "string"))
            head, name = self._call("switch", step, activity, after), scope.bind_step(activity.name)
            return [with_block(head, self._cases(activity), name)]
        helper, step_class = take_arguments(step, activity)
        code = self._call(helper, step, activity, after)
        variable = scope.bind_step(activity.name, step_class)
        return [assign(variable, code.of_type(annotation=variable.annotation))]

    def _cases(self, switch: Activity) -> Iterator[Code]:
        for value in (case.value("value") for case in switch.type_properties.each("cases")):
            head = method(PIPELINE, "case", self._values.typed(value, "string", evaluated=False))
            yield with_block(head, self._inner(switch, "activities", value))
        yield from self._otherwise("default", switch, "defaultActivities")

    def _otherwise(self, helper: str, container: Activity, key: str) -> list[Code]:
        body = self._inner(container, key)
        return [with_block(method(PIPELINE, helper), body)] if body else []

    def _call(self, helper: str, step: HelperCall, activity: Activity, after: Code | None) -> Code:
        options = step_options(step)
        # A step's options hold only the optional members of `typeProperties`.
        for field in [step.shape.fields[keyword] for keyword in step.members]:
            if field.type in ("Activity", "SwitchCase"):
                del step.members[field.keyword]
            elif field.required:
                raise InexactError
            elif not field.nested:
                step.add_raw({field.name: step.members.pop(field.keyword)})
        code = step.finish(Attribute(helper, PIPELINE), after=after, **options)
        self._scope.calls[code] = activity.name
        return code


def _is_ordinary(edge: Edge) -> bool:
    """Whether `after=` can say this dependency."""
    entry = Members(edge.node)
    conditions = entry.values("dependencyConditions")
    is_whole = len(entry.data) == 2 and entry.text("activity") and conditions
    return bool(is_whole) and all(condition in _CONDITIONS for condition in conditions)


def _settings_with_expressions(activity: Activity) -> set[JsonPath]:
    """Only `raw` takes a setting whose value is an object with expressions in it."""
    properties = (
        (key, v) for key, v in activity.type_properties.data.items() if isinstance(v, Setting)
    )
    return {("typeProperties", k) for k, s in properties if any(map(_has_code, s.values.values()))}


def _has_code(value: object) -> bool:
    children = [*as_object(value).values(), *as_list(value)]
    return any(is_expression(as_text(child)) or _has_code(child) for child in children)
