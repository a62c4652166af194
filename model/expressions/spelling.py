"""Rewriting an expression in one standard spelling, so that comparing ignores case and spaces."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TypeAlias

from .functions import FUNCTIONS
from .joining import joined
from .parser import parse
from .printer import print_wire
from .reads import ACCESSORS, SYSTEM_VARIABLES, reads_in
from .tree import Access, Call, Expression, Literal, transform

Spellings: TypeAlias = Mapping[tuple[str, str], str]
"""Declared names, by section ("parameters", "variables", "activity") and lower-case name."""

_ACCESSOR_NAMES = {name: name for name in ACCESSORS} | {
    "linkedservice": "linkedService",
    "triggerbody": "triggerBody",
    "triggeroutputs": "triggerOutputs",
}

_MEMBERS = {
    **{
        ("pipeline", name.lower()): name
        for name in (*SYSTEM_VARIABLES, "parameters", "globalParameters")
    },
    **{("activity", name.lower()): name for name in ("output", "Status", "error")},
}


@lru_cache(maxsize=2**15)
def respell(text: str) -> str:
    """The text without needless spaces, with each function's own case, and dots where possible."""
    return print_wire(joined(_normalized(parse(text), {})))


def with_declared_names(text: str, spellings: Spellings) -> str:
    """The expression with parameters, variables and activities spelt as they are declared."""
    for read in reads_in(text):
        section = (read.path[0] or "") if read.path else ""
        is_parameter = read.accessor != "pipeline" or section.lower() == "parameters"
        name = read.name or (read.path[read.accessor == "pipeline" :] or [None])[0]
        what = read.accessor if read.name else "parameters"
        if name and is_parameter and spellings.get((what, name.lower()), name) != name:
            return print_wire(_normalized(parse(text), spellings))
    return text


def _normalized(tree: Expression, spellings: Spellings) -> Expression:
    def respelt(node: Expression) -> Expression:
        if isinstance(node, Call):
            function = FUNCTIONS.get(node.name.lower())
            name = function.name if function else _ACCESSOR_NAMES.get(node.name.lower(), node.name)
            return Call(name, tuple(_name(each, name, spellings) for each in node.arguments))
        if not isinstance(node, Access):
            return node
        owner = node.target.name if isinstance(node.target, Call) else ""
        if owner in ("dataset", "linkedService") or _is_parameters(node.target):
            return Access(node.target, _name(node.key, "parameters", spellings), node.optional)
        return Access(node.target, _name(node.key, owner, _MEMBERS), node.optional)

    return transform(tree, respelt)


def _is_parameters(tree: Expression) -> bool:
    if not isinstance(tree, Access):
        return False
    return tree.target == Call("pipeline", ()) and tree.name == "parameters"


def _name(tree: Expression, owner: str, spellings: Spellings) -> Expression:
    if spellings and isinstance(tree, Literal) and isinstance(tree.value, str):
        return Literal(spellings.get((owner, tree.value.lower()), tree.value))
    return tree
