"""The syntax tree of a pipeline expression. Trees are cached and shared: never change one.

A `position` is the offset of the node in the text that was parsed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias


@dataclass(slots=True)
class Literal:
    value: str | int | float | bool | None
    position: int = field(default=0, compare=False)


@dataclass(slots=True)
class Call:
    name: str
    arguments: "tuple[Expression, ...]"
    position: int = field(default=0, compare=False)


@dataclass(slots=True)
class Access:
    """`target.key` or `target[key]`. `optional` is the `?` that gives null for a missing key."""

    target: "Expression"
    key: "Expression"
    optional: bool = False
    position: int = field(default=0, compare=False)

    @property
    def name(self) -> str | None:
        """The property that it reads, where that is fixed."""
        key = self.key
        return key.value if isinstance(key, Literal) and isinstance(key.value, str) else None


@dataclass(slots=True)
class Interpolation:
    """`text @{expression} text`, whose result is always a string."""

    parts: "tuple[str | Expression, ...]"
    position: int = field(default=0, compare=False)


@dataclass(slots=True)
class Doubtful:
    """Syntax that Microsoft's documentation shows but its engine refuses, and its meaning."""

    meaning: "Expression"
    reason: str
    position: int = field(default=0, compare=False)


Expression: TypeAlias = Literal | Call | Access | Interpolation | Doubtful


def walk(expression: Expression) -> Iterator[Expression]:
    """Every node of a tree, parents first."""
    stack = [expression]
    while stack:
        node = stack.pop()
        yield node
        if isinstance(node, Call):
            stack += reversed(node.arguments)
        elif isinstance(node, Access):
            stack += (node.key, node.target)
        elif isinstance(node, Interpolation):
            stack += (part for part in reversed(node.parts) if not isinstance(part, str))
        elif isinstance(node, Doubtful):
            stack.append(node.meaning)


def transform(tree: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """A copy of a tree in which `change` has replaced each node, children first.

    A `Doubtful` node is replaced by its meaning.
    """
    match tree:
        case Doubtful(meaning):
            return transform(meaning, change)
        case Call(name, arguments):
            tree = Call(name, tuple(transform(argument, change) for argument in arguments))
        case Access(target, key, optional):
            tree = Access(transform(target, change), transform(key, change), optional)
        case Interpolation(parts):
            inner = (part if isinstance(part, str) else transform(part, change) for part in parts)
            tree = Interpolation(tuple(inner))
    return change(tree)
