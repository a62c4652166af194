"""The classes that a data flow's script is parsed into. Equality ignores positions and comments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..digraph import reachable


@dataclass(unsafe_hash=True)
class FlowNode:
    """A node of a script. All have one shape, so that one loop walks, compares or rebuilds any."""

    text: str = ""
    children: "tuple[FlowNode, ...]" = ()
    at: int = field(default=0, compare=False)
    """The number of the node's token. `lexer.line_of` turns that into a line."""

    def walk(self) -> "Iterator[FlowNode]":
        """The node itself and all nodes within it, in the order of the text."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.children[::-1]


class Name(FlowNode):
    """A column. The one child, if any, is the `StreamName` that qualifies it: `orders@id`."""


class StreamName(FlowNode):
    """`orders`, or one output of a step: `bySize@large`."""


class Number(FlowNode):
    """A number as it is spelled, since `1`, `1L` and `1.0` differ in type."""


class Text(FlowNode):
    """The value of a string, without quotes and escapes."""


class Template(FlowNode):
    """`"total {sum}"`: pieces of `Text`, and a `Group` for each pair of braces."""


class Verbatim(FlowNode):
    """Code kept as written: a regular expression, or a string with unknown escapes."""


class Keyword(FlowNode):
    """`true`, `false` or `null`, without brackets."""


class Parameter(FlowNode):
    """`$region`, without the sign."""


class Local(FlowNode):
    """`:net`, without the sign."""


class Bound(FlowNode):
    """What a pattern or a function supplies, with its sign: `$$`, `$0`, `#item`."""


class Call(FlowNode):
    """A function, or a clause of a step such as `groupBy(...)`."""


class CacheCall(FlowNode):
    """`rates#lookup(key)`: the sink's name, and the `Call`."""


class Operation(FlowNode):
    """An operator between two or more operands, from left to right."""


class Prefix(FlowNode):
    """`!`, `-` or `+` before an operand."""


class Member(FlowNode):
    """`address.city`: the member's name, and what holds it."""


class Index(FlowNode):
    """`items[1]`: what holds it, and the index."""


class Conversion(FlowNode):
    """`body ? (id as long)`: the value, and its `Type`."""


class Group(FlowNode):
    """Round brackets. They are kept, since the order of some operators is not documented."""


class Array(FlowNode):
    """`[1, 2]`. With pairs in it, a map."""


class Structure(FlowNode):
    """`@(a = 1)`."""


class Pair(FlowNode):
    """Two sides of `=` (a column), `:=` (a local), `->` (an entry) or `as` (a path's type)."""


class Option(FlowNode):
    """`format: 'table'`: the key, and the value."""


class TypedName(FlowNode):
    """`id as long`: the name, the `Type` and, for a parameter, any default."""


class Type(FlowNode):
    """A type in Studio's spelling, with its format if it has one: `date 'yyyy-MM-dd'`."""


@dataclass
class FlowStep:
    """A statement: `inputs word(arguments) ~> name@(outputs)`."""

    word: str
    name: str
    inputs: tuple[StreamName, ...] = ()
    arguments: tuple[FlowNode, ...] = ()
    outputs: tuple[str, ...] = ()
    at: int = field(default=0, compare=False)
    caches: tuple[str, ...] = field(default=(), compare=False)
    """The cached sinks that its expressions read."""
    comments: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        self.streams = [f"{self.name}@{output}" for output in self.outputs] or [self.name]
        """The names by which later steps read it."""
        self.options: dict[str, FlowNode] = {}
        """The value of each option, by its key."""
        self.clauses: dict[str, FlowNode] = {}
        """The first call of each word, such as `mapColumn(...)`."""
        self.operands: list[FlowNode] = []
        """The arguments other than options and partitioning."""
        for node in self.arguments:
            if type(node) is Option:
                self.options.setdefault(node.text, node.children[0])
                continue
            if type(node) is Call:
                self.clauses.setdefault(node.text, node)
            if type(node) is not Call or node.text != "partitionBy":
                self.operands.append(node)

    def option(self, key: str) -> FlowNode | None:
        return self.options.get(key)

    def clause(self, word: str) -> FlowNode | None:
        return self.clauses.get(word)


@dataclass(slots=True)
class LibraryFunction:
    """A library's function: `twice(integer) as integer = i1 * 2`."""

    name: str
    takes: tuple[FlowNode, ...]
    returns: FlowNode
    body: FlowNode
    at: int = field(default=0, compare=False)


@dataclass
class Script:
    """A flow has parameters and steps, and a library has functions."""

    parameters: tuple[FlowNode, ...] = ()
    steps: tuple[FlowStep, ...] = ()
    functions: tuple[LibraryFunction, ...] = ()

    @property
    def text_parameters(self) -> list[str]:
        return [node.text for node in self.parameters if node.children[0].text == "string"]

    @cached_property
    def needs(self) -> dict[int, list[int]]:
        """For each step's position, the positions of the steps that it reads or uses as caches.

        A script may name a stream before the step that gives it.
        """
        positions = {step.name.lower(): number for number, step in enumerate(self.steps)}
        positions |= {step.name: number for number, step in enumerate(self.steps)}
        needs: dict[int, list[int]] = {}
        for number, step in enumerate(self.steps):
            needs[number] = found = []
            for name in (*[stream.text.partition("@")[0] for stream in step.inputs], *step.caches):
                position = positions.get(name if name in positions else name.lower())
                if position is not None and position not in found:
                    found.append(position)
        return needs

    def steps_before(self, position: int) -> list[FlowStep]:
        """All steps whose rows reach the step at a position, in the order of the script."""
        return [self.steps[n] for n in sorted(reachable([position], self.needs.__getitem__))]
