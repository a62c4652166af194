"""Deciding where a data flow expression needs brackets, for the DSL, `import` and `diff`."""

from .tree import FlowNode, Group, Operation, Pair, Prefix

_LEVELS = ("||", "&&", "|", "^", "&", "== != === <=>", "< <= > >=", "+ -", "* / %")
BINDING = {sign: level for level, signs in enumerate(_LEVELS, 1) for sign in signs.split()}

_PRODUCTS = frozenset("*/%")
_ARITHMETIC = _PRODUCTS | {"+", "-"}
_COMPARISONS = frozenset("== != === <=> < <= > >=".split())
_LOGICAL = frozenset(("&&", "||"))


def needs_brackets(operand: FlowNode, operator: str | None, is_first: bool = False) -> bool:
    """Whether an operand needs brackets. `operator` is None for a prefix, member or index.

    Microsoft publishes no order of operators, so this relies only on what real scripts do.
    """
    if type(operand) is Prefix:
        return operator is None or (operand.text == "!" and operator not in _LOGICAL)
    if type(operand) is not Operation:
        return type(operand) is Pair
    inner = operand.text
    if operator is None:
        return True
    if BINDING[inner] == BINDING[operator]:
        return not (is_first and inner in _ARITHMETIC | _LOGICAL)
    if operator in _LOGICAL:
        return inner not in _COMPARISONS
    if operator in _COMPARISONS:
        return inner not in _ARITHMETIC
    return not (operator in _ARITHMETIC and inner in _PRODUCTS)


def is_logical(node: FlowNode) -> bool:
    """Whether a node joins or negates conditions."""
    if type(node) is Group:
        return is_logical(node.children[0])
    return type(node) in (Operation, Prefix) and node.text in ("&&", "||", "!")


def joined(operator: str, left: FlowNode, right: FlowNode) -> Operation:
    """`left operator right`. A chain of one operator is one node, so the tree stays shallow."""
    is_run = type(left) is Operation and left.text == operator
    return Operation(operator, (*left.children, right) if is_run else (left, right), left.at)
