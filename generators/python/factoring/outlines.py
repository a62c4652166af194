"""For `import`: reducing code to an outline without its values. Near-copies have equal outlines."""

from collections.abc import Iterator
from typing import NamedTuple

from ..syntax import tree
from ..syntax.tree import Code

AFTER, LIST = "adf.After", "list[Any]"
_OPERATIONS = (tree.Attribute, tree.Call, tree.Operation)
_NUMBERS = {"integer": "int", "float": "float"}


class Occurrence(NamedTuple):
    """A node at one place in a tree."""

    code: Code
    parents: tuple[Code, ...]
    """Innermost first."""
    annotation: str = ""


def occurrences(code: Code, least_length: int) -> list[Occurrence]:
    """Each node whose source has at least this length, parents first."""
    found = [Occurrence(code, ())]
    for node, parents, _ in found:
        long = (child for child in node.children if len(child.source) >= least_length)
        found += (Occurrence(child, (node, *parents)) for child in long)
    return found


class CodeOutline:
    """A tree with a hole for each value. Near-copies have the same `key`."""

    def __init__(self, code: Code) -> None:
        self.code = code
        self.own: dict[Code, int] = {}
        """A number for each variable that the code itself binds."""
        self.holes: list[Occurrence] = []
        """The values that a parameter could stand for, and the local names."""
        self._parts: list[object] = [code.annotation]
        self._is_hole: list[bool] = []
        """For each node, in the order in which `Code.rewrite` meets them."""
        self._visit(code, ())
        self.key = tuple(self._parts)

    def filled(self, fillings: Iterator[Code]) -> Code:
        """The code, with the next of these values in each hole."""
        is_hole = iter(self._is_hole)
        return self.code.rewrite(lambda _: next(fillings) if next(is_hole) else None)

    def _visit(self, code: Code, parents: tuple[Code, ...]) -> None:
        annotation = self._annotation(code, parents)
        self._is_hole.append(bool(annotation))
        if annotation:
            self.holes.append(Occurrence(code, parents, annotation))
            self._parts += (annotation, isinstance(code, tree.Local), self.own.get(code))
            return
        if isinstance(code, tree.Binding):
            self.own.setdefault(code.children[0], len(self.own))
        self._parts += (type(code), code.text, len(code.children))
        parents = (code, *parents)
        for child in code.children:
            self._visit(child, parents)

    def _annotation(self, code: Code, parents: tuple[Code, ...]) -> str:
        """The type of a parameter that could stand here. Empty where none can."""
        parent = parents[0] if parents else None
        if isinstance(parent, tree.Keyword):
            if parent.text == "after" and len(parents) == 2:
                return AFTER
            if code.type == "array" and isinstance(code, tree.Items) and not code.variables:
                return LIST
        if isinstance(code, tree.Text):
            return "str"
        if isinstance(code, tree.Local):
            is_declared_here = isinstance(code, tree.Parameter) and code in self.own
            return "" if is_declared_here else code.annotation
        if isinstance(code, tree.Global):
            # Only the type of a pipeline or a dataset promises that it can be called.
            is_operand = isinstance(parent, _OPERATIONS) and parent.children[0] is code
            return "" if is_operand and not code.annotation.endswith("[...]") else code.annotation
        return _NUMBERS.get(code.type, "") if isinstance(code, tree.Constant) else ""
