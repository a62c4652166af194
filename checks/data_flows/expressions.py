"""Rules for a data flow's expressions: the functions, parameters and locals that they use."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ...model.data_flows import tree
from ...model.data_flows.functions import FUNCTIONS, kind_of_function
from ...model.data_flows.transformations import CLAUSES, MATCHING, PATTERNS, TRANSFORMATIONS
from ...model.data_flows.tree import Call, FlowNode, FlowStep, LibraryFunction, Name, Pair
from ...model.diagnostics import misspelling_of, suggest
from ..expressions.calls import check_time_format, describe_count
from ..subject import PythonNote
from .flow_subject import FlowSubject

# The steps in which each kind of function can stand.
_ALLOWED_STEPS = {"aggregate": ("aggregate", "pivot", "window"), "window": ("window",)}
_TYPES = frozenset(
    """any binary boolean byte date decimal double float integer long short string timestamp
    number integral fractional datetime""".split()
)
_UNDOCUMENTED = frozenset(("values", "keys", "fuzzycompare"))
_CHECKED_LEAVES = frozenset((tree.Parameter, tree.Local, tree.Bound, tree.Type))
_FORMATTING = ("toDate", "toTimestamp", "toString", "isDate", "isTimestamp")
_TYPE_WORD = re.compile(r"'(?:[^'\\]|\\.)*'|\{[^}]*\}|\w* as |([^\W\d]\w*)")
# Parameters and a library's functions stand outside of any step.
_NO_STEP = FlowStep("", "")


def check(flow: FlowSubject) -> None:
    _check_nodes(flow, _NO_STEP, flow.script.parameters, set())
    for step in flow.steps:
        if step.word in TRANSFORMATIONS:
            _check_nodes(flow, step, step.arguments, set())
        if step.word in ("aggregate", "pivot"):
            _check_aggregated(flow, step)
    for function in flow.script.functions:
        _check_nodes(flow, _NO_STEP, (*function.takes, function.returns, function.body), set())
        _check_definition(flow, function)


def _check_nodes(
    flow: FlowSubject, step: FlowStep, nodes: Iterable[FlowNode], within: set[str]
) -> None:
    """Check nodes recursively. `within` has what encloses them: aggregate, lambda, pattern."""
    for node in nodes:
        kind = type(node)
        if kind is Call:
            _check_nodes(flow, step, node.children, _check_call(flow, step, node, within))
        elif kind in _CHECKED_LEAVES:
            _check_leaf(flow, step, node, within)
        elif kind is tree.CacheCall and kind_of_function(node.children[0].text) != "cache":
            _report_unknown(flow, node.children[0])
        elif node.children:
            _check_nodes(flow, step, node.children, within)


def _check_leaf(flow: FlowSubject, step: FlowStep, node: FlowNode, within: set[str]) -> None:
    match node:
        case tree.Type(text):
            for word in _unknown_words(text):
                flow.suspect("unknown-type", f'"{word}" is no type', node, *suggest(word, _TYPES))
        case tree.Parameter(name):
            known = [parameter.text for parameter in flow.script.parameters]
            if name.lower() not in map(str.lower, known):
                message = f'the data flow has no parameter "{name}"'
                flow.error("unknown-parameter", message, node, *suggest(name, known))
        case tree.Local(name):
            nodes = (inner for argument in step.arguments for inner in argument.walk())
            known = [n.children[0].text for n in nodes if type(n) is Pair and n.text == ":="]
            if name not in known:
                message = f'this step has no local "{name}"'
                flow.error("unknown-local", message, node, *suggest(name, known))
        case tree.Bound(sign) if sign[0] == "#" and "lambda" not in within:
            message = f"{sign} means something only within a function such as map() or filter()"
            flow.suspect("out-of-scope", message, node)
        case tree.Bound(sign) if sign[0] == "$" and "pattern" not in within:
            message = f"{sign} means something only within a pattern, such as each()"
            flow.suspect("out-of-scope", message, node)


@lru_cache(maxsize=256)
def _unknown_words(type_text: str) -> list[str]:
    return sorted({*_TYPE_WORD.findall(type_text)} - _TYPES - {""})


def _check_call(flow: FlowSubject, step: FlowStep, call: FlowNode, within: set[str]) -> set[str]:
    """Check a call, and return the `within` for its arguments."""
    if call.text in CLAUSES:
        return within | {"pattern"} if call.text in MATCHING else within
    function = FUNCTIONS.get(call.text.lower()) or flow.library.get(call.text.lower())
    if function is None:
        _report_unknown(flow, call)
        return within | {"lambda", "pattern"}
    if not function.takes(count := len(call.children)):
        most = None if function.repeats else len(function.parameters)
        message = describe_count(function.name, count, function.required, most)
        # Microsoft's pages leave out optional arguments that its own examples use.
        is_certain = count < function.required or function.kind == "library"
        flow.suspect("wrong-arity", message, call, is_certain=is_certain)
    if function.name in _FORMATTING and count > 1 and type(format := call.children[1]) is tree.Text:
        # The formats of flows mark the afternoon with "a", where those of pipelines have "t".
        check_time_format(flow, format.text.replace("a", "t"), format)
    if function.kind not in _ALLOWED_STEPS:
        return within | {"lambda"} if "lambda" in function.parameters else within
    if step.word not in (allowed := _ALLOWED_STEPS[function.kind]):
        message = f"{function.name}() can stand only in a step of {' or '.join(allowed)}"
        flow.error("misplaced-function", message, call)
    elif "aggregate" in within and step.word != "window":
        flow.error("misplaced-function", "one aggregate cannot stand within another", call)
    elif function.kind == "window" and not (step.clause("asc") or step.clause("desc")):
        message = f"{function.name}() needs an order, and this window has none"
        flow.suspect("invalid-transformation", message, call, PythonNote("give order_by="))
    return within | {"aggregate"}


def _report_unknown(flow: FlowSubject, call: FlowNode) -> None:
    if call.text == "ERROR_FUNCTION":
        message = "Studio saved this expression while it was empty or invalid"
        flow.warn("unfinished-expression", message, call)
    elif call.text.lower() not in _UNDOCUMENTED:
        known = [*(f.name for f in (FUNCTIONS | flow.library).values()), *sorted(CLAUSES)]
        # Microsoft's list is not complete, and a library may be deployed from elsewhere.
        report = flow.suspect if misspelling_of(call.text, known) else flow.warn
        message = f'"{call.text}" is no function of data flows that adfgen knows'
        report("unknown-function", message, call, *suggest(call.text, known))


def _check_aggregated(flow: FlowSubject, step: FlowStep) -> None:
    """Report a column that is neither grouped by nor aggregated: its group has no single value."""
    clauses = [clause for word in ("groupBy", "pivotBy") if (clause := step.clause(word))]
    keys = {node.text.lower() for clause in clauses for node in clause.walk()}
    pending: list[FlowNode] = [n for n in step.operands if type(n) is Pair and n.text == "="]
    for node in pending:
        if type(node) is Name and node.text.lower() not in keys and not keys & PATTERNS:
            message = f'"{node.text}" is neither grouped by nor aggregated'
            note = "group by it, or wrap it in a function such as first() or sum()"
            flow.suspect("ungrouped-column", message, node, note)
        elif type(node) is not Call or kind_of_function(node.text) not in (None, "aggregate"):
            is_assignment = type(node) is Pair and node.text == "="
            pending += node.children[1:] if is_assignment else node.children


def _check_definition(flow: FlowSubject, function: LibraryFunction) -> None:
    own = [other.name.lower() for other in flow.script.functions]
    if function.name.lower() in FUNCTIONS or own.count(function.name.lower()) > 1:
        flow.suspect("duplicate-name", f'another function is named "{function.name}"', function)
    arguments = [f"i{number}" for number in range(1, len(function.takes) + 1)]
    nodes = list(function.body.walk())
    members = {id(node.children[0]) for node in nodes if type(node) is Pair and node.text == "="}
    for node in nodes:
        if type(node) is Name and node.text not in arguments and id(node) not in members:
            message = f'{function.name}() has no argument "{node.text}"'
            note = f"it has {', '.join(arguments) or 'none'}"
            flow.error("unknown-parameter", message, node, note)
        elif type(node) is Call and node.text.lower() in set(own) - FUNCTIONS.keys():
            flow.suspect("misplaced-function", "a function of a library cannot call another", node)
