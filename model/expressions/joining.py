"""Rewriting `concat()` and `@{}` to one form, so that two ways to join a text compare equal."""

from collections.abc import Iterable

from .tree import Call, Expression, Interpolation, Literal, transform


def joined(tree: Expression) -> Expression:
    """The expression with nested joins flattened, and an outer `concat` of text as `@{}`."""
    tree = transform(tree, _flattened)
    if not isinstance(tree, Interpolation) and not _joins_text(tree):
        return tree
    parts = _parts([tree])
    if all(isinstance(part, str) for part in parts):
        return Literal("".join(map(str, parts)))
    return Interpolation(tuple(parts))


def _flattened(tree: Expression) -> Expression:
    """A `concat` of text, with each nested `concat` or `@{}` replaced by its parts."""
    flat = _parts([tree]) if _joins_text(tree) else []
    if not any(isinstance(part, str) for part in flat):
        return tree
    operands = tuple(Literal(part) if isinstance(part, str) else part for part in flat)
    return Call("concat", operands) if operands[1:] else operands[0]


def _joins_text(tree: Expression) -> bool:
    """Whether this is a `concat` with a text literal. Without one, it may join arrays."""
    return isinstance(tree, Call) and tree.name == "concat" and any(map(_is_text, tree.arguments))


def _is_text(tree: Expression) -> bool:
    return isinstance(tree, Literal) and isinstance(tree.value, str)


def _parts(pieces: Iterable[str | Expression]) -> list[str | Expression]:
    """The pieces with joins flattened, adjacent texts merged and empty texts dropped."""
    parts: list[str | Expression] = []
    for piece in pieces:
        found: list[str | Expression] = [piece]
        if isinstance(piece, Interpolation):
            found = _parts(piece.parts)
        elif isinstance(piece, Call) and _joins_text(piece):
            found = _parts(piece.arguments)
        elif isinstance(piece, Literal) and isinstance(piece.value, str):
            found = [piece.value]
        for part in found:
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            elif part != "":
                parts.append(part)
    return parts
