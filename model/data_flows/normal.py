"""Rewriting a data flow in one standard form, so that `diff` and `import` can compare two."""

from dataclasses import replace
from functools import lru_cache

from ..nodes import JsonObject, as_text
from . import tree
from .flow import LISTS, ParsedFlow
from .functions import FUNCTIONS
from .operators import joined, needs_brackets
from .printer import print_script
from .transformations import CLAUSES
from .tree import Call, FlowNode, FlowStep, Group, Operation, Option, Script

# Like options, these mean the same wherever they stand among the arguments.
_UNORDERED = frozenset(("output", "input", "mapColumn", "partitionBy"))
_NO_VALUES = (tree.Pair, Option, tree.TypedName)
_EMPTY_KEYS = (Call("groupBy"), Call("ungroupBy"), Call("over"))
_TIGHT = (tree.Prefix, tree.Member, tree.Index, tree.Conversion)


def normal_properties(properties: JsonObject) -> JsonObject:
    """A flow with one `script`, in one spelling, and with its steps in the order of their names."""
    flow = ParsedFlow(properties)
    members = dict(flow.type_properties)
    lists = {key: flow.entries(key) for key in LISTS if isinstance(members.get(key), list)}
    if flow.text is not None and flow.pieces:
        if isinstance(flow.pieces[0][0], list):
            del members["scriptLines"]
        elif flow.pieces[0][0] is not flow.type_properties:
            for entries in lists.values():
                entries[:] = [{k: v for k, v in e.items() if k != "script"} for e in entries]
        members["script"] = _normal_text(flow.type, flow.text)
    if flow.script:
        # Studio does not always list every transformation, and a bare name says nothing new.
        own = {step.name for step in flow.script.steps}
        lists["transformations"] = [
            entry
            for entry in lists.get("transformations", [])
            if entry.keys() != {"name"} or as_text(entry["name"]) not in own
        ]
    for key, entries in lists.items():
        members[key] = sorted(entries, key=lambda entry: as_text(entry.get("name")))
    members = {key: value for key, value in members.items() if value != []}
    return properties | {"typeProperties": members} if members else properties


def keeps_steps(source: JsonObject, rebuilt: JsonObject) -> bool:
    """Whether `rebuilt` lists all steps of `source`, in order. The normal form ignores this."""

    def order(flow: ParsedFlow) -> list[str]:
        script = flow.script or Script()
        return [step.name for step in script.steps] + [f.name for f in script.functions]

    flows = ParsedFlow(source), ParsedFlow(rebuilt)
    before, after = ({as_text(entry.get("name")) for entry in flow.entries()} for flow in flows)
    return before <= after and order(flows[0]) == order(flows[1])


@lru_cache(maxsize=1024)
def _normal_text(kind: str, text: str) -> str:
    script = ParsedFlow({"type": kind, "typeProperties": {"script": text}}).script
    return print_script(normal_script(script)) if script else text.strip("\n")


def normal_script(script: Script) -> Script:
    functions = (replace(f, body=normal_node(f.body)) for f in script.functions)
    return Script(
        tuple(sorted(map(normal_node, script.parameters), key=lambda node: node.text)),
        tuple(sorted(map(normal_step, script.steps), key=lambda step: step.name)),
        tuple(sorted(functions, key=lambda function: function.name)),
    )


def normal_step(step: FlowStep) -> FlowStep:
    def sort_key(node: FlowNode) -> str:
        is_unordered = type(node) is Option or (type(node) is Call and node.text in _UNORDERED)
        is_local = type(node) is tree.Pair and node.text == ":="
        return node.text if is_unordered or is_local else ""

    arguments = (normal_node(n) for n in step.arguments if n.children or n not in _EMPTY_KEYS)
    return replace(step, arguments=tuple(sorted(arguments, key=sort_key)))


def normal_node(node: FlowNode) -> FlowNode:
    """A node without needless brackets, and with function names in their standard letter case."""
    kind, text = type(node), node.text
    if kind is Call and text not in CLAUSES and (function := FUNCTIONS.get(text.lower())):
        text = function.name
    if kind is Option or kind is tree.Template:
        return kind(text, tuple(map(_with_brackets, node.children)), node.at)
    children = list(map(normal_node, node.children))
    if kind is Group and len(children) == 1:
        return Group("", tuple(children)) if type(children[0]) in _NO_VALUES else children[0]
    operands = children if kind is Operation else children[:1] if kind in _TIGHT else []
    for number, operand in enumerate(operands):
        was_bracketed = type(node.children[number]) is Group and type(operand) is not Group
        operator = text if kind is Operation else None
        if was_bracketed and needs_brackets(operand, operator, not number):
            children[number] = Group("", (operand,))
    if kind is Operation:
        first = joined(text, children[0], children[1])
        return Operation(text, (*first.children, *children[2:]), node.at)
    if kind is tree.Pair and type(node.children[0]) is Group and type(children[0]) is not Group:
        # `(name) = ...` computes a name, where `name = ...` is one.
        children[0] = Group("", (children[0],))
    return kind(text, tuple(children), node.at)


def _with_brackets(node: FlowNode) -> FlowNode:
    """As `normal_node`, but keeps outer brackets: in an option they mark a computed value."""
    if type(node) is Group:
        return Group("", tuple(map(normal_node, node.children)))
    if type(node) in (tree.Array, tree.Pair):
        return type(node)(node.text, tuple(map(_with_brackets, node.children)))
    return normal_node(node)
