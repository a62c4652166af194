"""Rules for the structure of a data flow's script: its steps' names, inputs, outputs and cycles."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from ...model.data_flows.transformations import CLAUSES, PATTERNS, TRANSFORMATIONS
from ...model.data_flows.tree import Call, FlowNode, FlowStep, Pair, Text
from ...model.diagnostics import misspelling_of, suggest
from ...model.digraph import cycles
from .flow_subject import FlowSubject

T = TypeVar("T")

_CHOICES = {
    "joinType": "inner left right outer cross left_outer right_outer".split(),
    "broadcast": "auto left right both off none".split(),
    "pickup": "any first last".split(),
}
_STREAMS = {0: "no stream", 1: "one stream", 2: "two streams", None: "one stream or more"}
_CHOOSING = frozenset(("join", "lookup", "exists"))
# A flowlet may end in a sink of its own.
_ENDS = frozenset(("sink", "output", "compose"))


def check(flow: FlowSubject) -> None:
    steps = flow.steps
    by_stream = {name.lower(): step for step in steps for name in step.streams}
    for step in _repeats(steps, lambda step: step.name):
        flow.error("duplicate-name", f'two steps of the script are named "{step.name}"', step)
    for node in _repeats(flow.script.parameters, lambda node: node.text):
        flow.error("duplicate-name", f'two parameters are named "{node.text}"', node)
    for step in steps:
        _check_inputs(flow, step, by_stream)
        _check_form(flow, step)
    for cycle in cycles(flow.script.needs):
        message = f"these steps read each other: {' -> '.join(steps[n].name for n in cycle)}"
        flow.error("dependency-cycle", message, steps[cycle[0]])
    read = set().union(*flow.script.needs.values())
    for number, step in enumerate(steps):
        if number not in read and step.word not in _ENDS and step.word in TRANSFORMATIONS:
            flow.suspect("dangling-stream", f'the rows of "{step.name}" reach no sink', step)


def _repeats(items: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """Each item that has the name of an earlier one."""
    first: dict[str, int] = {}
    return [item for n, item in enumerate(items) if first.setdefault(name_of(item), n) != n]


def _check_inputs(flow: FlowSubject, step: FlowStep, by_stream: dict[str, FlowStep]) -> None:
    for name in (stream.text for stream in step.inputs):
        producer = by_stream.get(name.lower())
        if (producer and producer.word == "sink") or not (producer or _is_of_flowlet(flow, name)):
            others = [given for other in flow.steps if other is not step for given in other.streams]
            notes = ("it is a sink",) if producer else suggest(name, others)
            flow.error("unknown-stream", f'no step gives a stream "{name}"', step, *notes)
    for name in dict.fromkeys(step.caches):
        sink = by_stream.get(name.lower())
        if not sink or sink.word != "sink" or sink.option("store") != Text("cache"):
            caches = [s.name for s in flow.steps if s.option("store") == Text("cache")]
            message = f'the flow has no cached sink "{name}"'
            flow.error("unknown-stream", message, step, *suggest(name, caches))


def _is_of_flowlet(flow: FlowSubject, stream: str) -> bool:
    """Whether the stream comes from a flowlet's step. `flowlets.py` checks those outputs."""
    return any(s.word == "compose" and s.name == stream.partition("@")[0] for s in flow.steps)


def _check_form(flow: FlowSubject, step: FlowStep) -> None:
    if step.word not in TRANSFORMATIONS:
        is_typo = bool(misspelling_of(step.word, TRANSFORMATIONS))
        message = f'"{step.word}" is no transformation that adfgen knows'
        notes = suggest(step.word, TRANSFORMATIONS)
        flow.report(is_typo, "unknown-transformation", message, step, *notes)
        return
    needs = TRANSFORMATIONS[step.word].needs
    # The rules for flowlets judge the streams of a "compose".
    if step.word != "compose" and (fault := _wrong_streams(step)):
        flow.error("invalid-transformation", fault, step)
    elif needs and {*needs}.isdisjoint(map(_role, step.operands)):
        flow.suspect("invalid-transformation", f"{step.word} has no {' or '.join(needs)}", step)
    for key, choices in _CHOICES.items() if step.word in _CHOOSING else ():
        value = step.option(key)
        if type(value) is Text and value.text.lower() not in choices:
            message, notes = f'"{value.text}" is no {key}', suggest(value.text, choices)
            flow.suspect("invalid-transformation", message, value, *notes)


def _wrong_streams(step: FlowStep) -> str | None:
    """What is wrong with the streams that a step reads, or else with those that it gives."""
    wanted, count = TRANSFORMATIONS[step.word].inputs, len(step.inputs)
    if wanted != count and not (wanted is None and count):
        return f"{step.word} reads {_STREAMS[wanted]}, and is given {count}"
    if step.word != "split":
        return f"{step.word} has no named outputs" if step.outputs else None
    if twice := _repeats(step.outputs, str):
        return f'two outputs are named "{twice[0]}"'
    conditions, outputs = len(step.operands), len(step.outputs)
    if outputs - conditions not in (0, 1):
        return f"a split needs an output for each of its {conditions} conditions, and has {outputs}"
    return None


def _role(node: FlowNode) -> str:
    """What an argument is to its step, in the words of `Transformation.needs`."""
    if type(node) is Call and node.text in CLAUSES:
        return "column" if node.text in PATTERNS else node.text
    return {"=": "column", ":=": "local"}.get(node.text, "") if type(node) is Pair else "condition"
