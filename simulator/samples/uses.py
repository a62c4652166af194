"""For `run --write-mocks`: finds what each expression must give, so that the mocks can fit it."""

from collections.abc import Iterator

from ...model.blueprint import Blueprint
from ...model.expressions.functions import FUNCTIONS, NUMBER, FunctionParameter
from ...model.expressions.parser import is_expression, try_parse
from ...model.expressions.tree import Access, Call, Expression, Literal, walk
from ...model.nodes import member, unwrapped
from ...model.resource import Resource
from ...model.values.origins import WrittenValue
from ...model.view import Activity, Branch
from .needs import AVOIDS_FAILURE, ENDS_LOOP, Want

_KIND_OF_ARGUMENT = {"time": "time", "zone": "zone", "source": "zone", "target": "zone"}
_KIND_OF_ARGUMENT |= {"unit": "unit", "format": "format"}
_KIND_OF_OPERAND = {
    **dict.fromkeys(("int", "float"), "numeral"),
    **dict.fromkeys(("base64tostring", "decodebase64", "base64tobinary"), "base64"),
    "bool": "truth",
    "xml": "xml",
}
_NULL = Literal(None)
_NUMBERS = ("waitTimeInSeconds", "retry", "retryIntervalInSeconds")


def wants_in(resource: Resource, factory: Blueprint) -> Iterator[tuple[WrittenValue, Want]]:
    """Each value, or part of an expression, with what is asked of it."""
    for place in resource.view.expressions:
        nodes = list(walk(tree_of(place.value)))
        # A want for `a.b` already implies one for `a`, so `a` needs none of its own.
        implied = {id(node.target) for node in nodes if isinstance(node, Access)}
        for node in nodes:
            if isinstance(node, Access | Call) and id(node) not in implied:
                yield WrittenValue(node, resource, place.activity), Want()
            if isinstance(node, Call) and (function := FUNCTIONS.get(node.name.lower())):
                for index, argument in enumerate(node.arguments):
                    want = _of_argument(node, function.parameter_at(index))
                    yield WrittenValue(argument, resource, place.activity), want
    for activity in resource.view.activities:
        for key, want in _of_activity(activity, resource):
            text = activity.type_properties.text(key) or activity.policy.text(key)
            yield WrittenValue(text, resource, activity), want
    for call in resource.view.references:
        for parameter in callee.view.parameters if (callee := factory.target(call)) else ():
            if parameter.type not in (None, "string"):
                given = member(call.arguments, parameter.name)
                yield WrittenValue(given, resource, call.activity), Want(parameter.type)


def tree_of(value: object) -> Expression:
    """A value's parsed expression. A null literal if it is none, or does not parse."""
    if isinstance(value, Expression):
        return value
    if isinstance(text := unwrapped(value), str) and is_expression(text):
        return try_parse(text) or _NULL
    return _NULL


def _of_argument(call: Call, parameter: FunctionParameter) -> Want:
    name, types = call.name.lower(), parameter.types
    fixed = [argument.value for argument in call.arguments if isinstance(argument, Literal)]
    if name == "substring" and parameter.name == "text":
        return Want("string", length=sum(n for n in fixed if isinstance(n, int)) or 24)
    if kind := _KIND_OF_OPERAND.get(name) or _KIND_OF_ARGUMENT.get(parameter.name):
        return Want(kind)
    if name.startswith(("greater", "less")):
        return Want("string" if any(isinstance(value, str) for value in fixed) else "integer")
    if name in ("union", "intersection"):
        return Want("array")
    return Want("integer" if types == NUMBER else min(types) if len(types) == 1 else "any")


def _of_activity(activity: Activity, pipeline: Resource) -> Iterator[tuple[str, Want]]:
    """Wants by property: its type, or a value that ends a loop, keeps an item or avoids a Fail."""
    yield from ((key, Want(kind)) for key, kind in activity.description.steering.items())
    yield from ((key, Want("integer")) for key in _NUMBERS)
    variable = pipeline.view.variables.get(activity.variable or "")
    if variable and variable.type and activity.type == "SetVariable":
        yield "value", Want(variable.type)
    elif activity.type == "Until":
        yield "expression", Want("boolean", True, ENDS_LOOP)
    elif activity.type == "Filter":
        yield "condition", Want("boolean", True, AVOIDS_FAILURE)
    elif activity.type == "IfCondition":
        for branch in filter(_fails, activity.inner):
            yield "expression", Want("boolean", branch.key != "ifTrueActivities", AVOIDS_FAILURE)
    elif activity.type == "Switch":
        cases = (b.case for b in activity.inner if isinstance(b.case, str) and not _fails(b))
        yield from (("on", Want("string", case, AVOIDS_FAILURE)) for case in cases)


def _fails(branch: Branch) -> bool:
    """Whether a branch fails when all else in it succeeds."""
    return any(
        step.type == "Fail" and all("Succeeded" in edge.statuses for edge in step.edges)
        for step in branch.activities
    )
