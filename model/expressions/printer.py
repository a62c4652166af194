"""Printing an expression's tree as text.

Here "source" is the code after the "@", and "wire text" the whole string in Data Factory's JSON.
"""

from collections.abc import Sequence

from .parser import is_expression
from .tree import Access, Call, Doubtful, Expression, Interpolation, Literal


def escape(text: str) -> str:
    """The wire text that Data Factory reads as exactly `text`."""
    if not is_expression(text):
        return text
    # Nothing is interpolated after a leading "@@".
    return f"@{text}" if text[0] == "@" else text.replace("@{", "@@{")


def print_literal(value: str | int | float | bool | None) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "null" if value is None else repr(value).lower()


def print_member(name: str, optional: bool = False) -> str:
    """`.name`, or `['name']` for a name that cannot follow a dot."""
    access = f".{name}" if name.isascii() and name.isidentifier() else f"[{print_literal(name)}]"
    return f"?{access}" if optional else access


def print_source(tree: Expression) -> str:
    match tree:
        case Literal(value):
            return print_literal(value)
        case Call(name, arguments):
            return f"{name}({', '.join(map(print_source, arguments))})"
        case Access(target, key, optional):
            if tree.name is not None:
                return print_source(target) + print_member(tree.name, optional)
            return f"{print_source(target)}{'?' if optional else ''}[{print_source(key)}]"
        case Interpolation(parts):
            operands = tuple(Literal(part) if isinstance(part, str) else part for part in parts)
            return print_source(Call("concat" if len(parts) > 1 else "string", operands))
        case Doubtful(meaning):
            return print_source(meaning)


def print_wire(tree: Expression) -> str:
    if isinstance(tree, Literal) and isinstance(tree.value, str):
        return escape(tree.value)
    if isinstance(tree, Interpolation):
        texts, sources = [""], []
        for part in tree.parts:
            if isinstance(part, str):
                texts[-1] += part
            else:
                sources.append(print_source(part))
                texts.append("")
        if text := interpolate(texts, sources):
            return text
    return f"@{print_source(tree)}"


def interpolate(texts: Sequence[str], sources: Sequence[str]) -> str | None:
    """Wire text with a source between each two texts, or None where it would be misread."""
    if texts[0].startswith("@"):
        return None
    wire = texts[0].replace("@{", "@@{")
    for source, text in zip(sources, texts[1:], strict=True):
        if wire.endswith("@"):
            return None
        wire += f"@{{{source}}}" + text.replace("@{", "@@{")
    return wire
