"""For `import`: writes one pipeline as an `@adf.pipeline` function, with its steps and blocks."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial, reduce

from ....dsl.pipelines.options import takes_run_policy
from ....dsl.typed_nodes import merged
from ....model.kinds import Kind
from ....model.nodes import JsonObject, JsonPath, as_list
from ....model.settings import Setting
from ....model.view import Activity, Edge, Members, View
from ....model.view.edges import STATUSES_OF_CONDITION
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
from ..values.json_values import Values
from ..values.trial import Fallback, Literalness
from .activities import ActivityCall
from .statement_order import statements_of

_VARIABLE_TYPES = {"string": "str", "boolean": "bool", "integer": "int", "array": "list"}


class PipelineWriter:
    def __init__(self, source: View, values: Values, fallbacks: Mapping[str, Fallback]) -> None:
        self._scope, self._values, self._fallbacks = values.scope, values, fallbacks
        # The normal form sorts the activities, so remember the order that their author chose.
        self._positions = {activity.key: index for index, activity in enumerate(source.activities)}

    def write(self, meaning: JsonObject) -> signatures.DecoratedFunction:
        parameters, rest, raw = signatures.declare_parameters(meaning, self._values)
        activities = View(Kind.PIPELINE, meaning).branch.activities
        body = without_unused_names([*self._variables(rest, raw), *self._statements(activities)])
        if isinstance(rest.get("activities"), list):
            del rest["activities"]
        options = {"name": python(self._scope.owner)}
        options |= self._values.keywords(rest, "Pipeline", raw)
        parameters = [declare(PIPELINE), *parameters]
        return signatures.DecoratedFunction("pipeline", parameters, body, options)

    def _variables(self, properties: JsonObject, raw: JsonObject) -> Iterator[Code]:
        """A `p.variable` statement for each variable. What that cannot express goes into `raw`."""
        for found in signatures.take_declarations(properties, "variables", raw):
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
        level, paths = self._fallbacks[activity.name]
        if level < Literalness.CLASS:
            with suppress(InexactError):
                self._scope.is_literal = level is Literalness.OWN_SYNTAX
                step = ActivityCall(activity, raw, self._values)
                if level is Literalness.MENDED:
                    step.keep_raw(paths | _object_settings(activity))
                return self._with_helper(step, after)
        if self._scope.project.timeout and takes_run_policy(activity.type):
            # An explicit null stops the factory's default timeout from being added.
            raw |= {} if "timeout" in activity.policy else {"policy": {"timeout": None}}
        others = {"type": None} | {k: v for k, v in merged(node, raw).items() if k != "name"}
        code = call("types.Activity", type="", name=activity.name, raw=self._values.inert(others))
        if level < Literalness.RAW and activity.type:
            with suppress(InexactError):
                self._scope.is_literal = level is Literalness.CLASS
                code = self._values.node(node, "Activity", raw)
        self._scope.calls[added := method(PIPELINE, "add", code, after=after)] = activity.name
        return [assign(self._scope.bind_step(activity.name), added)]

    def _with_helper(self, step: ActivityCall, after: Code | None) -> list[Code]:
        scope, activity, is_literal = self._scope, step.activity, self._scope.is_literal
        head, step_class = step.write(after)
        scope.calls[head] = activity.name
        if activity.type == "ForEach":
            with scope.looping("item", activity.name) as item:
                return [with_block(head, self._inner(activity, "activities"), item)]
        variable = scope.bind_step(activity.name, step_class)
        if activity.type == "Until":
            body, scope.is_literal = self._inner(activity, "activities"), is_literal
            condition = self._values.expression(step.properties.value("expression"), "boolean")
            scope.calls[end := method(variable, "stop_when", condition)] = activity.name
            return [with_block(head, [*body, end], variable)]
        if activity.type == "IfCondition":
            block = with_block(head, self._inner(activity, "ifTrueActivities"), variable)
            return [block, *self._otherwise("else_", activity, "ifFalseActivities")]
        if activity.type == "Switch":
            return [with_block(head, self._cases(activity), variable)]
        return [assign(variable, head.of_type(annotation=variable.annotation))]

    def _cases(self, switch: Activity) -> Iterator[Code]:
        for value in (case.value("value") for case in switch.type_properties.each("cases")):
            head = method(PIPELINE, "case", self._values.typed(value, "string", evaluated=False))
            yield with_block(head, self._inner(switch, "activities", value))
        yield from self._otherwise("default", switch, "defaultActivities")

    def _otherwise(self, helper: str, container: Activity, key: str) -> list[Code]:
        body = self._inner(container, key)
        return [with_block(method(PIPELINE, helper), body)] if body else []


def _is_ordinary(edge: Edge) -> bool:
    """Whether `after=` can say this dependency."""
    entry = Members(edge.node)
    conditions = entry.values("dependencyConditions")
    is_whole = len(entry.data) == 2 and entry.text("activity") and conditions
    return bool(is_whole) and {*map(str, conditions)} <= STATUSES_OF_CONDITION.keys()


def _object_settings(activity: Activity) -> set[JsonPath]:
    """The paths of the activity's object and list settings, which only `raw=` takes."""
    settings = {k: v for k, v in activity.type_properties.data.items() if isinstance(v, Setting)}
    return {("typeProperties", k) for k, v in settings.items() if v.type in ("object", "array")}
