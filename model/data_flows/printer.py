"""Printing a data flow's tree as a script, laid out as Studio lays it out."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from . import tree
from .tree import Call, FlowNode, FlowStep, Operation, Option, Pair, Script

KEYWORDS = frozenset(("true", "false", "null"))
# The backslash must go first.
ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}

_IN_SINGLE = str.maketrans(ESCAPES)
_IN_DOUBLE = str.maketrans(ESCAPES | {"'": "'", '"': '\\"', "{": "\\{"})
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_INDENT = " " * 5
_NEXT, _DEEPER = f"\n{_INDENT}", f"\n{_INDENT * 2}"
_COMBINING = frozenset(("join", "exists", "lookup", "union"))
_BLOCKS = frozenset(("output", "input", "mapColumn"))
_LISTS = frozenset(("groupBy", "ungroupBy", "over"))
_TIGHT_OPTIONS = frozenset(
    """deletable insertable updateable upsertable keys joinType matchType negate wildcardPaths
    partitionFileNames filePattern preSQLs postSQLs recreate skipKeyWrites overwrite""".split()
)


def print_script(script: Script) -> str:
    parts = [print_parameters(script.parameters)] if script.parameters else []
    parts += map(print_step, script.steps)
    if script.functions:
        parts.append(",\n".join(map(print_definition, script.functions)))
    return "\n".join(parts)


def print_parameters(parameters: Iterable[FlowNode]) -> str:
    return f"parameters{{{_NEXT}{f',{_NEXT}'.join(map(print_declaration, parameters))}\n}}"


def print_definition(function: tree.LibraryFunction) -> str:
    signature = f"{function.name}({_listed(function.takes)}) as {function.returns.text}"
    return f"{signature} = {print_node(function.body)}"


def print_step(step: FlowStep) -> str:
    inputs = ", ".join(stream.text for stream in step.inputs)
    arguments, previous = [], None
    for node in step.arguments:
        kind = type(node)
        is_column = kind is Pair or (kind is Call and node.text == "each")
        if previous is not None:
            arguments.append(f",{_DEEPER if is_column and previous else _NEXT}")
        arguments.append(_option(node) if kind is Option else _argument(node, step.word))
        previous = is_column
    arrow = "~>" if step.word in _COMBINING else " ~>"
    outputs = f"@({', '.join(step.outputs)})" if step.outputs else ""
    return f"{inputs} {step.word}({''.join(arguments)}){arrow} {step.name}{outputs}".lstrip()


def _argument(node: FlowNode, word: str) -> str:
    if type(node) is Operation and node.text == "&&" and word in _COMBINING:
        return f"{_NEXT}&& ".join(map(print_node, node.children))
    if type(node) is not Call or not node.children:
        return print_node(node)
    is_inline = word in ("keyGenerate", "rank")
    items = _listed(node.children, f",{_DEEPER}")
    if node.text in _BLOCKS and not is_inline:
        return f"{node.text}({_DEEPER}{items}{_NEXT})"
    if node.text == "partitionBy" and len(node.children) > 2:
        return f"{node.text}({items}{_NEXT})"
    return f"{node.text}({items})" if node.text in _LISTS else print_node(node)


def print_node(node: FlowNode) -> str:
    form = _FORMS.get(type(node))
    return form(node) if form else node.text


@lru_cache(maxsize=4096)
def print_name(name: str) -> str:
    is_plain = _PLAIN_NAME.fullmatch(name) and name not in KEYWORDS
    return name if is_plain else f"{{{name}}}"


@lru_cache(maxsize=4096)
def print_text(text: str) -> str:
    return f"'{text.translate(_IN_SINGLE)}'"


def print_declaration(node: FlowNode) -> str:
    kind, *default = node.children
    declared = f"{print_name(node.text)} as {kind.text}"
    return f"{declared} ({_listed(default)})" if default else declared


def _listed(nodes: Iterable[FlowNode], separator: str = ", ") -> str:
    return separator.join(map(print_node, nodes))


def _word(text: str) -> str:
    return text if text.isidentifier() else f"{{{text}}}"


def _column(node: FlowNode) -> str:
    if not node.children:
        return print_name(node.text)
    return "@".join(map(print_name, (*node.children[0].text.split("@"), node.text)))


def _template(node: FlowNode) -> str:
    pieces = [
        piece.text.translate(_IN_DOUBLE)
        if type(piece) is tree.Text
        else f"{{{_listed(piece.children)}}}"
        for piece in node.children
    ]
    return f'"{"".join(pieces)}"'


def _option(node: FlowNode) -> str:
    (value,) = node.children
    if node.text not in _TIGHT_OPTIONS:
        return f"{print_name(node.text)}: {print_node(value)}"
    is_array = type(value) is tree.Array
    text = f"[{_listed(value.children, ',')}]" if is_array else print_node(value)
    return f"{node.text}:{text}"


def _member(node: FlowNode) -> str:
    # A dot straight after a number would be read as part of it.
    gap = " " if type(node.children[0]) is tree.Number else ""
    return f"{_listed(node.children)}{gap}.{print_name(node.text)}"


_FORMS: dict[type[FlowNode], Callable[[FlowNode], str]] = {
    tree.Name: _column,
    tree.Text: lambda node: print_text(node.text),
    tree.Template: _template,
    tree.Parameter: lambda node: f"${_word(node.text)}",
    tree.Local: lambda node: f":{print_name(node.text)}",
    Call: lambda node: f"{node.text}({_listed(node.children)})",
    tree.CacheCall: lambda node: f"{node.text}#{_listed(node.children)}",
    Operation: lambda node: _listed(node.children, f" {node.text} "),
    Pair: lambda node: _listed(node.children, f" {node.text} "),
    tree.Prefix: lambda node: node.text + _listed(node.children),
    tree.Member: _member,
    tree.Index: lambda node: f"{_listed(node.children, '[')}]",
    tree.Conversion: lambda node: _listed(node.children, " ? "),
    tree.Group: lambda node: f"({_listed(node.children)})",
    tree.Array: lambda node: f"[{_listed(node.children)}]",
    tree.Structure: lambda node: f"@({_listed(node.children)})",
    Option: _option,
    tree.TypedName: print_declaration,
}
"""How to print each type of node. Any other type is printed as its text."""
