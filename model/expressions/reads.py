"""Finding what an expression reads, such as a parameter, a variable or an activity's output."""

import re
from functools import lru_cache
from typing import NamedTuple

from .parser import try_parse
from .tree import Access, Call, Doubtful, Expression, Interpolation, Literal

# The functions that give access to a run, by lower-case name, with their number of arguments.
ACCESSORS = {
    "pipeline": 0,
    "dataset": 0,
    "linkedservice": 0,
    "item": 0,
    "trigger": 0,
    "triggerbody": 0,
    "triggeroutputs": 0,
    "activity": 1,
    "variables": 1,
}
SYSTEM_VARIABLES = (
    "DataFactory GroupId Pipeline RunId TriggerId TriggerName TriggerTime TriggerType "
    "TriggeredByPipelineName TriggeredByPipelineRunId"
).split()


_PLAIN = r"(?:(pipeline|item|dataset)\(\)|(activity|variables)\('([^'@]*)'\))((?:\.[A-Za-z_]\w*)*)"
_PLAIN_WHOLE = re.compile(f"@{_PLAIN}")
_PLAIN_PART = re.compile(rf"@\{{{_PLAIN}\}}")


class Read(NamedTuple):
    accessor: str
    """A key of `ACCESSORS`."""
    name: str | None
    """The activity or variable, where it is fixed."""
    path: tuple[str | None, ...]
    """The members that follow. None stands for an index, or for a name that is computed."""
    optional: tuple[bool, ...]
    """For each member, whether `?` guards it."""
    position: int


@lru_cache(maxsize=2**16)
def reads_in(text: str) -> tuple[Read, ...]:
    """The reads in an expression's text. Empty if the text does not parse."""
    if plain := plain_reads(text):
        return plain
    found: list[Read] = []
    if tree := try_parse(text):
        _collect(tree, found)
    return tuple(found)


@lru_cache(maxsize=2**16)
def plain_reads(text: str) -> tuple[Read, ...]:
    """A fast `reads_in` for text whose only code is like `item().a.b`. Empty for other text."""
    whole = _PLAIN_WHOLE.fullmatch(text)
    matches = [whole] if whole else list(_PLAIN_PART.finditer(text))
    found = []
    for match in matches if len(matches) == text.count("@") else ():
        unnamed, named, name, dotted = match.groups()
        path, position = tuple(dotted.split(".")[1:]), match.start(1 if unnamed else 2)
        found.append(Read(unnamed or named, name, path, (False,) * len(path), position))
    return tuple(found)


@lru_cache(maxsize=2**12)
def whole_read(text: str) -> Read | None:
    """The one read that an expression passes on as it is: `@item().name`, or `@{item().name}`."""
    if len(plain := plain_reads(text)) == 1 and plain[0].position == 1:
        return plain[0]
    tree = try_parse(text)
    only = tree.parts[0] if isinstance(tree, Interpolation) and len(tree.parts) == 1 else tree
    return as_read(only) if isinstance(only, Expression) else None


def as_read(tree: Expression) -> Read | None:
    """The tree as a `Read`, if it is only an accessor and its members, as `item().name` is."""
    return _read(*unchain(tree))


def unchain(tree: Expression) -> tuple[Expression, list[Access]]:
    """`a().b.c` as `a()` and its accesses, first to last."""
    steps = []
    while True:
        if type(tree) is Access:
            steps.append(tree)
            tree = tree.target
        elif type(tree) is Doubtful:
            tree = tree.meaning
        else:
            steps.reverse()
            return tree, steps


def _read(root: Expression, steps: list[Access]) -> Read | None:
    if type(root) is not Call or (accessor := root.name.lower()) not in ACCESSORS:
        return None
    first = root.arguments[0] if root.arguments else None
    name = first.value if type(first) is Literal and isinstance(first.value, str) else None
    path, optional = [], []
    for step in steps:
        path.append(step.name)
        optional.append(step.optional)
    return Read(accessor, name, tuple(path), tuple(optional), root.position)


def _collect(tree: Expression, found: list[Read]) -> None:
    root, steps = unchain(tree)
    if read := _read(root, steps):
        found.append(read)
    inner = (
        root.arguments if type(root) is Call else root.parts if type(root) is Interpolation else ()
    )
    for child in inner:
        if not isinstance(child, (str, Literal)):
            _collect(child, found)
    for step in steps:
        if type(step.key) is not Literal:
            _collect(step.key, found)
