"""Estimating how many lines a piece of the importer's Python takes once ruff has formatted it."""

from collections.abc import Iterable

from .tree import Attribute, Call, Code, CompoundStatement, FString, Items, Operation, Statements

LINE_LENGTH = 120
_INDENT = 4


def indent_within(parents: Iterable[Code]) -> int:
    return _INDENT * sum(isinstance(parent, CompoundStatement | Call | Items) for parent in parents)


def height(code: Code, indent: int = 0, beside: int = 0) -> int:
    """A close estimate of the code's lines. `beside` counts other characters on its line."""
    source, children = code.source, code.children
    is_line = "\n" not in source
    if is_line and indent + beside + len(source) <= LINE_LENGTH:
        return 1
    if not children or isinstance(code, FString):
        return 1 + source.count("\n")
    inner = indent + _INDENT
    if isinstance(code, CompoundStatement):
        head = height(children[0], indent, len(code.text))
        return head + sum(height(child, inner) for child in children[1:])
    if isinstance(code, Statements):
        return sum(height(child, indent) for child in children)
    if isinstance(code, Call):
        function, *arguments = children
        fit_together = is_line and inner + len(source) - len(function.source) <= LINE_LENGTH + 2
        lines = 1 if fit_together else sum(height(argument, inner, 1) for argument in arguments)
        return height(function, indent) + lines + 1
    if isinstance(code, Items) or (isinstance(code, Operation) and code.text != "->"):
        return 2 + sum(height(child, inner, 1) for child in children)
    widest = max(children, key=lambda child: len(child.source))
    is_chained = isinstance(code, Attribute)
    return height(widest, indent, beside + len(source) - len(widest.source)) + is_chained
