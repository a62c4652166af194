"""`@adf.data_flow` and `@adf.flowlet`: turning a function into a data flow and its script."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Concatenate, TypeAlias, TypedDict, Unpack, overload

from ...model.data_flows import tree
from ...model.data_flows.flow import LISTS, list_of
from ...model.data_flows.printer import print_parameters, print_step
from ...model.diagnostics import Location
from ...model.nodes import PythonOrigin
from .. import types
from ..call_sites import call_site, misuse
from .flow import Flow
from .parameters import FlowSignature
from .scripts import DataFlow
from .steps import FlowDraft, StepDraft

Body: TypeAlias = Callable[Concatenate[Flow, ...], object]

_ENTRIES: dict[str, type[types.Transformation]] = {
    "sources": types.DataFlowSource,
    "sinks": types.DataFlowSink,
    "transformations": types.Transformation,
}


class FlowOptions(TypedDict, total=False):
    name: str
    description: str
    folder: str
    annotations: Sequence[object]
    raw: dict[str, object]


class FlowDefinition(DataFlow):
    """Call it with the parameters of its function, for a pipeline to run or a flow to compose."""

    def __init__(self, kind: type[types.DataFlow], function: Body, options: dict[str, Any]) -> None:
        self._parameters = FlowSignature(function)
        declared = tuple(self._parameters.declared)
        flow = FlowDraft(tree.Script(declared).text_parameters)
        self._parameters.run(Flow(flow))
        drafts = _in_script_order(flow)
        self._script = tree.Script(declared, tuple(draft.finish() for draft in drafts))
        ends = {"input", "output"} & {draft.word for draft in drafts}
        if ends and kind is types.MappingDataFlow:
            note = "use @adf.flowlet, or source() and sink()"
            raise misuse("invalid-transformation", f"only a flowlet has an {min(ends)}", note)
        lines = print_parameters(declared).split("\n") if declared else []
        self._origins = [PythonOrigin(call_site())] * len(lines)
        lists: dict[str, list[object]] = {key: [] for key in _ENTRIES}
        for draft, step in zip(drafts, self._script.steps, strict=True):
            printed, key = print_step(step).split("\n"), list_of(step)
            lines += printed
            self._origins += [draft.origin] * len(printed)
            entry = _ENTRIES[key].make({}, name=step.name, **draft.entry)
            entry.origin = draft.origin.call_site
            lists[key].append(entry)
        described = self._parameters.declarations() | options
        name = described.pop("name", function.__name__)
        super().__init__(name, kind.make(described, **lists, script_lines=lines))

    @property
    def script(self) -> tree.Script:
        return self._script

    def __call__(self, /, *positional: object, **arguments: object) -> types.DataFlowReference:
        return super().__call__(**self._parameters.bind(positional, arguments))

    def _locate(self, line: int) -> Location | None:
        return self._origins[line].locate() if line < len(self._origins) else None


def _in_script_order(flow: FlowDraft) -> list[StepDraft]:
    """The steps with sources first and sinks last, as in Studio, and then as `f.arrange` says."""
    drafts = sorted(flow.steps, key=lambda draft: LISTS.index(list_of(draft.finish())))
    places = {name: number for number, name in enumerate(flow.arranged)}
    moved = iter(sorted((d for d in drafts if d.name in places), key=lambda d: places[str(d.name)]))
    return [next(moved) if draft.name in places else draft for draft in drafts]


@overload
def data_flow(function: Body, /) -> FlowDefinition: ...
@overload
def data_flow(**options: Unpack[FlowOptions]) -> Callable[[Body], FlowDefinition]: ...
def data_flow(function: Body | None = None, /, **options: Any) -> Any:
    """Make a mapping data flow from a function, which runs at once.

    The parameters after `f` become the flow's, and the docstring its description.
    """
    define = partial(FlowDefinition, types.MappingDataFlow, options=options)
    return define(function) if function else define


@overload
def flowlet(function: Body, /) -> FlowDefinition: ...
@overload
def flowlet(**options: Unpack[FlowOptions]) -> Callable[[Body], FlowDefinition]: ...
def flowlet(function: Body | None = None, /, **options: Any) -> Any:
    """Make a part that flows can share. It reads `f.input()`, and ends in `.output()`."""
    define = partial(FlowDefinition, types.Flowlet, options=options)
    return define(function) if function else define
