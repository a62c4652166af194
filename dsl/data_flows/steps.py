"""Recording a data flow's steps while its function runs, and the methods that all steps have.

A step is a draft, which `.named()` or `.with_options()` can change until another step reads it.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Any, Literal, Self

from ...model.data_flows import tree
from ...model.data_flows.following import Streams
from ...model.data_flows.parser import TooDeepError, within_depth
from ...model.data_flows.sql import SQL_OPTIONS, with_escapes
from ...model.data_flows.stores import flow_store
from ...model.data_flows.tree import Call, FlowNode
from ...model.diagnostics import fault
from ...model.nodes import PythonOrigin
from ..call_sites import call_site, misuse
from .columns import Column, Operand, is_code, node_of
from .items import named_column
from .names import step_name
from .options import mapping_options, option_key, option_nodes, option_value, with_settings_escaped
from .stores import Store, store_entry, store_type
from .terms import call


class FlowDraft:
    def __init__(self, text_parameters: Collection[str]) -> None:
        self.text_parameters = text_parameters
        self.steps: list[StepDraft] = []
        self.unfollowed: list[tree.FlowStep] = []
        self._streams = Streams(tree.Script())
        self.arranged: list[str] = []

    def streams_up_to(self, draft: StepDraft) -> Streams:
        """Finish a step, and work out each stream's columns so far. Few methods need them."""
        draft.finish()
        for step in self.unfollowed:
            self._streams.add(step)
        self.unfollowed.clear()
        return self._streams

    def free_name(self, wanted: str) -> str:
        taken = {draft.step.name if draft.step else draft.name for draft in self.steps}
        names = (f"{wanted}{number if number > 1 else ''}" for number in count(1))
        return next(name for name in names if name not in taken)


class StepDraft:
    def __init__(
        self, flow: FlowDraft, word: str, operands: Sequence[FlowNode], store: Store = None
    ) -> None:
        """`word` is the transformation as the script spells it, or "cache" for a cached sink."""
        self.flow = flow
        self.word = word
        self.inputs: list[str] = []
        self.operands = list(operands)
        self.options: dict[str, FlowNode | None] = {}
        self.closing: Sequence[FlowNode] = ()
        self.partitioning: list[FlowNode] = []
        self.outputs: tuple[str, ...] = ()
        self.name: str | None = None
        self.stem = ""
        """The nearest name that the user chose, from which steps without one take theirs."""
        self.entry = store_entry(store)
        """What the JSON says of the step, by the keywords of the generated class."""
        self.store_type = store_type(store)
        self.origin = PythonOrigin(call_site())
        self.step: tree.FlowStep | None = None
        flow.steps.append(self)

    def finish(self) -> tree.FlowStep:
        if self.step is None:
            calls = {n.text: n for n in (*self.closing, *self.operands) if type(n) is Call}
            given = mapping_options(self.word, calls.get("mapColumn")) | self.options
            options = option_nodes(self.word, given, self.store_type)
            arguments = (*self.operands, *options, *self.closing, *self.partitioning)
            try:
                within_depth(FlowNode("", arguments))
            except TooDeepError as error:
                raise fault("limit-exceeded", str(error), self.origin.locate()) from None
            word = "sink" if self.word == "cache" else self.word
            name = self.name or self.flow.free_name(self.stem + word[0].upper() + word[1:])
            inputs = tuple(map(tree.StreamName, self.inputs))
            self.step = tree.FlowStep(word, name, inputs, arguments, self.outputs)
            self.flow.unfollowed.append(self.step)
        return self.step


class StepHandle:
    """What every step offers. Each of these changes the step itself, and returns it."""

    def __init__(self, draft: StepDraft) -> None:
        self._draft = draft

    def named(self, name: str, description: str | None = None) -> Self:
        """Give the step its name in Studio, in monitoring and in diffs."""
        draft = self._unread()
        draft.name = draft.stem = step_name(name)
        draft.entry |= {} if description is None else {"description": description}
        return self

    def with_options(self, **options: object) -> Self:
        """Further options, in snake case. None takes one away."""
        by_key = {option_key(self._draft.word, key): value for key, value in options.items()}
        return self.with_raw_options(by_key)

    def with_raw_options(self, options: Mapping[str, object]) -> Self:
        """Further options, by their keys in the script."""
        draft = self._unread()
        texts, escapes = draft.flow.text_parameters, flow_store(draft.store_type).escapes
        for key, value in options.items():
            is_sql = key in SQL_OPTIONS and not is_code(value)
            given = with_settings_escaped(value, escapes) if is_sql else value
            node = option_value(key, given, texts)
            draft.options[key] = with_escapes(node, texts, escapes) if node and is_sql else node
        return self

    def partition_by(
        self,
        scheme: Literal["hash", "roundRobin", "key", "dynamicRange", "range", "external"],
        count: Operand[int],
        *columns: str | Column[Any],
    ) -> Self:
        """`partition_by("hash", 1)` gives a single partition, and so a single file."""
        parts = (node_of(scheme), node_of(count), *map(named_column, columns))
        self._unread().partitioning = [Call("partitionBy", parts)]
        return self

    def _unread(self) -> StepDraft:
        if self._draft.step:
            message = f'the step "{self._draft.step.name}" has been read, and can no longer change'
            raise misuse("step-in-use", message, "name and tune a step where it is made")
        return self._draft

    def __repr__(self) -> str:
        return f"<adfgen {self._draft.word} step {self._draft.name or ''}>"


class Sink(StepHandle):
    """The end of a stream, which no step can follow."""


class Cache(StepHandle):
    """A sink in memory, which the expressions of other streams can read."""

    def lookup(self, key: object, /, *keys: object) -> Column[Any]:
        """The row with these keys: `rates.lookup(col.currency)["rate"]`."""
        return self._read("lookup", key, *keys)

    def mlookup(self, key: object, /, *keys: object) -> Column[list[Any]]:
        """Every row with these keys."""
        return self._read("mlookup", key, *keys)

    def output(self) -> Column[Any]:
        """The first row."""
        return self._read("output")

    def outputs(self) -> Column[list[Any]]:
        """Every row."""
        return self._read("outputs")

    def _read(self, function: str, *keys: object) -> Column[Any]:
        return Column(tree.CacheCall(self._draft.finish().name, (call(function, *keys).node,)))
