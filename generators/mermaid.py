"""`Picture`: a flowchart for `graph`, `docs` and `diff`, printed as Mermaid, in parts if large."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from enum import Enum
from typing import NamedTuple

from ..model.digraph import depths, reachable
from ..model.secrets import current_mask

STYLES = {
    "add": "fill:#dafbe1,stroke:#1a7f37,color:#000",
    "change": "fill:#fff8c5,stroke:#9a6700,color:#000",
    "remove": "fill:#ffebe9,stroke:#cf222e,color:#000,stroke-dasharray:4",
    "focus": "fill:#ddf4ff,stroke:#0969da,color:#000",
    "unknown": "fill:#f6f8fa,stroke:#8c959f,color:#000,stroke-dasharray:4",
}
MOST_NODES, _MOST_ARROWS = 22, 36
# In pixels. A page is about 900 wide, and a wider picture shrinks to fit.
_WIDEST, _NODE_WIDTH, _LABEL_WIDTH, _LINE_WIDTH = 1200, 260, 190, 60
_LINE_LENGTH, _MOST_LINES = 26, 4
_WORD = r"(?:[A-Z]{0,26}[^A-Z /._-]{1,25}|[A-Z]{1,26})[ /._-]?|."
_NEEDS_ESCAPE = re.compile(r"[^\w ,./-]|(?<![^\W_])_|_(?![^\W_])|^-|(?<=^\d)\.|(?<=www)\.")


class NodeShape(Enum):
    BOX = "[{}]"
    ROUND = "([{}])"
    STORE = "[({})]"
    CALL = "[[{}]]"
    CHOICE = "{{{{{}}}}}"


class PictureNode(NamedTuple):
    lines: tuple[str, ...]
    shape: NodeShape = NodeShape.BOX
    style: str | None = None


class Arrow(NamedTuple):
    start: Hashable
    end: Hashable
    text: str = ""
    is_dotted: bool = False


class Picture:
    """Nodes and arrows. It prints in the Mermaid syntax that GitHub and Azure DevOps share."""

    def __init__(self) -> None:
        self.nodes: dict[Hashable, PictureNode] = {}
        self.arrows: dict[Arrow, None] = {}

    def connect(
        self, start: Hashable, end: Hashable, text: str = "", is_dotted: bool = False
    ) -> None:
        self.arrows[Arrow(start, end, text, is_dotted)] = None

    def mark(self, key: Hashable, name: str, style: str) -> None:
        """Give a node one of the `STYLES`. A step that was removed gets a node of its name."""
        self.nodes[key] = self.nodes.get(key, PictureNode((name,)))._replace(style=style)

    @property
    def is_readable(self) -> bool:
        is_small = len(self.nodes) <= MOST_NODES and len(self.arrows) <= _MOST_ARROWS
        return is_small and min(self._widths()) <= _WIDEST

    def parts(self) -> Iterator["Picture"]:
        """Readable pictures that together show everything. A node may stand in several."""
        if self.is_readable:
            yield self
            return
        order = {key: index for index, key in enumerate(self.nodes)}
        joined = {key for arrow in self.arrows for key in arrow[:2]}
        pieces = [*self.arrows, *(Arrow(key, None) for key in self.nodes if key not in joined)]
        part: list[Arrow] = []
        for piece in sorted(pieces, key=lambda a: max(order[a.start], order.get(a.end, 0))):
            if part and not self._part_with([*part, piece]).is_readable:
                yield self._part_with(part)
                part = []
            part.append(piece)
        yield self._part_with(part)

    def __str__(self) -> str:
        ids = {key: f"n{number}" for number, key in enumerate(self.nodes)}
        lines = [
            ids[key] + node.shape.value.format(_label(*node.lines))
            for key, node in self.nodes.items()
        ]
        for start, end, text, is_dotted in self.arrows:
            caption = f"|{_label(text)}|" if text else ""
            lines.append(f"{ids[start]} {'-.->' if is_dotted else '-->'}{caption} {ids[end]}")
        lines += [f"style {ids[key]} {STYLES[n.style]}" for key, n in self.nodes.items() if n.style]
        sideways, downwards = self._widths() if len(self.arrows) <= _MOST_ARROWS else (0, 0)
        direction = "LR" if sideways <= max(downwards, _WIDEST * 0.8) else "TD"
        return f"graph {direction}\n" + "".join(f"  {line}\n" for line in lines)

    def _part_with(self, pieces: list[Arrow]) -> "Picture":
        part = Picture()
        part.nodes = {
            key: self.nodes[key] for piece in pieces for key in piece[:2] if key is not None
        }
        part.arrows = {piece: None for piece in pieces if piece.end is not None}
        return part

    def _widths(self) -> tuple[int, int]:
        """The picture's width when drawn from left to right, and from top to bottom."""
        needs: dict[Hashable, set[Hashable]] = {key: set() for key in self.nodes}
        for start, end, *_ in self.arrows:
            # Mermaid, too, lays out a cycle by turning one arrow round.
            if start != end and end not in reachable([start], needs.__getitem__):
                needs[end].add(start)
        layers = depths(needs)
        # An arrow takes room in each layer that it passes, and its caption between two.
        rows: Counter[float] = Counter()
        for layer in layers.values():
            rows[layer] += _NODE_WIDTH
        captioned = set()
        for start, end, text, _ in self.arrows:
            low, high = sorted((layers[start], layers[end]))
            rows.update(dict.fromkeys(range(low + 1, high), _LINE_WIDTH))
            if text:
                captioned.add(gap := (low + high) // 2 + 0.5)
                rows[gap] += _LABEL_WIDTH
        sideways = len({*layers.values()}) * _NODE_WIDTH + len(captioned) * _LABEL_WIDTH
        # Mermaid gives each branch that ends a column of its own, so side branches make stairs.
        ends = len(needs.keys() - {key for needed in needs.values() for key in needed})
        return sideways, max([*rows.values(), ends * _NODE_WIDTH])


def _label(*texts: str) -> str:
    """A quoted label, with secrets masked, and Mermaid's, Markdown's and HTML's signs escaped."""
    lines = (line for text in texts for line in _wrapped(current_mask().text(text)))
    escaped = (_NEEDS_ESCAPE.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
    return f'"{"<br>".join(escaped) or " "}"'


def _wrapped(text: str) -> list[str]:
    """Break text into lines, as Mermaid breaks no name or path. A long text loses its middle."""
    lines = [""]
    for word in re.findall(_WORD, text, re.DOTALL):
        if lines[-1] and len(lines[-1] + word.rstrip()) > _LINE_LENGTH:
            lines.append("")
        lines[-1] += word
    if len(lines) > _MOST_LINES:
        lines[1:-2] = ["…"]
    return [line.strip() for line in lines if line.strip()]
