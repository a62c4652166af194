"""Drawing a data flow's steps and the streams between them, for `graph`, `docs` and `diff`."""

from collections.abc import Mapping

from ..model.data_flows.flow import ParsedFlow, step_entries
from ..model.data_flows.tree import FlowStep, Text
from ..model.diagnostics import AdfgenError
from ..model.resource import Resource
from ..model.view import Members
from .mermaid import NodeShape, Picture, PictureNode

_SHAPES = {
    **dict.fromkeys(("source", "sink"), NodeShape.STORE),
    **dict.fromkeys(("input", "output"), NodeShape.ROUND),
    "compose": NodeShape.CALL,
    "split": NodeShape.CHOICE,
}
_WITH_RIGHT_SIDE = ("join", "lookup", "exists")


def flow_picture(flow: Resource, marks: Mapping[str, str] | None = None) -> Picture:
    """Draw a data flow. `marks` says, by name, which steps were added, changed or removed."""
    if (script := ParsedFlow(flow.view.data).script) is None:
        message = f"{flow} has no script that adfgen can read, and so cannot be drawn"
        note = "Power Query is not read; for a mistake in a script, see `adfgen check`"
        raise AdfgenError(flow.diagnostic("flow-syntax", message, None, note))
    picture, entries = Picture(), step_entries(flow)
    for step in script.steps:
        lines = step.name, ", ".join(filter(None, (step.word, _detail(step, entries[step.name]))))
        picture.nodes[step.name] = PictureNode(lines, _SHAPES.get(step.word, NodeShape.BOX))
    for step in script.steps:
        _connect(step, picture)
    for name, mark in (marks or {}).items():
        picture.mark(name, name, mark)
    return picture


def _detail(step: FlowStep, entry: Members) -> str:
    """A step's store, or its kind of join."""
    references = map(entry.reference, ("dataset", "linkedService", "flowlet"))
    options = map(step.option, ("joinType", "store"))
    details = [reference.name for reference in references if reference]
    details += [option.text for option in options if type(option) is Text]
    if details:
        return details[0]
    return "not" if getattr(step.option("negate"), "text", "") == "true" else ""


def _connect(step: FlowStep, picture: Picture) -> None:
    for position, stream in enumerate(step.inputs):
        producer, _, output = stream.text.partition("@")
        side = "right" if position and step.word in _WITH_RIGHT_SIDE else ""
        words = ", ".join(filter(None, (output, side)))
        if producer in picture.nodes:
            picture.connect(producer, step.name, words)
    for cache in step.caches:
        if cache in picture.nodes:
            picture.connect(cache, step.name, is_dotted=True)
