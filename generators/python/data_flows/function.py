"""For `import`: writing a data flow's `@adf.data_flow` function, its parameters and its body."""

import textwrap
from collections.abc import Iterator
from dataclasses import replace

from ....dsl.data_flows.parameters import TYPES
from ....model.data_flows.flow import LISTS, ParsedFlow, list_of, step_entries
from ....model.data_flows.normal import normal_node
from ....model.data_flows.tree import FlowNode, FlowStep, Script
from ....model.digraph import needs_first
from ....model.nodes import JsonObject
from ....model.resource import Resource
from ..syntax.building import assign, declare, method, python, without_unused_names
from ..syntax.tree import Code, FString, InexactError, Local, Parameter, Prose
from ..values.json_values import Values
from ..values.signatures import DecoratedFunction, parameter
from .expressions import FlowExpressions, as_column
from .steps import FLOW, StepWriter

_DECORATORS = {"MappingDataFlow": "data_flow", "Flowlet": "flowlet"}
_ANNOTATIONS = {name: getattr(kind, "__name__", "") for kind, name in TYPES.items()}
_NEAREST = {"long": "int", "short": "int", "byte": "int", "float": "float"}
_DEFAULT_TYPES = {"str": "string", "int": "integer", "float": "integer float", "bool": "boolean"}


def flow_function(resource: Resource, meaning: JsonObject, values: Values) -> DecoratedFunction:
    """A data flow as a function. Raises InexactError where the DSL has no form for it."""
    script, decorator = ParsedFlow(resource.view.data).script, _DECORATORS.get(resource.type)
    if script is None or decorator is None:
        raise InexactError
    keywords = values.keywords(meaning, resource.type)
    options = {k: v for k, v in keywords.items() if k not in (*LISTS, "script", "script_lines")}
    code = FlowExpressions(script)
    # The defaults are written first, since they cannot read the parameters.
    parameters = {p.text: _parameter(normal_node(p), code, values) for p in script.parameters}
    code.parameters = {name: declared.children[0] for name, declared in parameters.items()}
    body = without_unused_names([*_statements(replace(resource, properties=meaning), code, values)])
    options = {"name": python(resource.name)} | options
    return DecoratedFunction(decorator, [declare(FLOW), *parameters.values()], body, options)


def _parameter(node: FlowNode, code: FlowExpressions, values: Values) -> Code:
    kind, *defaults = node.children
    element = kind.text.removesuffix("[]")
    plain = _ANNOTATIONS.get(element) or _NEAREST.get(element, "Any")
    plain = plain if element == kind.text else f"list[{plain}]"
    keyword = values.scope.names.claim_parameter(node.text)
    variable = Parameter(keyword, annotation=f"adf.FlowValue[{plain}]")
    default = code.value(defaults[0]) if defaults else None
    fitting = _DEFAULT_TYPES.get(plain, "") if element == kind.text else "array object"
    if default and (default.type not in fitting.split() or isinstance(default, FString)):
        default = as_column(default)
    notes = [] if element in _ANNOTATIONS else [kind.text]
    return parameter(variable, node.text, default, values, *notes)


def _statements(flow: Resource, code: FlowExpressions, values: Values) -> Iterator[Code]:
    """A statement for each step, in the script's order, but before any step that reads it."""
    script, entries = code.script, step_entries(flow)
    ordered = [script.steps[number] for number in needs_first(script.needs, script.needs)]
    for step in ordered:
        normal = replace(step, arguments=tuple(map(normal_node, step.arguments)))
        value = StepWriter(normal, entries[step.name], code, values).write()
        code.inputs_written += step.word == "input"
        titles = step.outputs or [step.name]
        variables = tuple(Local(values.scope.names.claim_words(t, "stream")) for t in titles)
        code.streams.update(zip(step.streams, variables, strict=True))
        yield from _comments(step)
        yield assign(python(variables) if step.outputs else variables[0], value)
    yield from _arrangement(script, ordered)


def _arrangement(script: Script, ordered: list[FlowStep]) -> Iterator[Code]:
    """An `arrange` call, if needed to restore the order of steps, which sets Studio's layout."""
    built = sorted(ordered, key=lambda step: LISTS.index(list_of(step)))
    moved = [was.name for was, now in zip(script.steps, built, strict=True) if was is not now]
    if lines := textwrap.wrap(" ".join(moved), 96, break_long_words=False):
        texts = [*(f"{line} " for line in lines[:-1]), lines[-1]]
        yield method(FLOW, "arrange", Code("\n".join(map(repr, texts))))


def _comments(step: FlowStep) -> Iterator[Code]:
    for line in (line for comment in step.comments for line in comment.splitlines()):
        if text := "".join(c if c.isprintable() else " " for c in line).strip():
            yield Prose(f"# {text}")
