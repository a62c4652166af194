"""`Flow`, the first argument of a data flow's function, from which its streams start."""

from __future__ import annotations

from ...model.diagnostics import suggest
from .. import types
from ..call_sites import misuse
from ..references import Ref
from .names import Declared, declared_if_any
from .steps import FlowDraft, StepDraft
from .stores import Service, Store
from .streams import Branches, Stream, composed


class Flow:
    """Starts the streams of a data flow. Every other step is a method of a stream."""

    def __init__(self, draft: FlowDraft) -> None:
        self._draft = draft

    def source(
        self,
        name: str,
        store: Store = None,
        /,
        *,
        columns: Declared | None = None,
        description: str | None = None,
        schema_service: Service | None = None,
        **options: object,
    ) -> Stream:
        """Read a dataset, or a linked service in an inline `format=`.

        Expressions can name only the `columns` that it declares. Others drift through.
        """
        draft = StepDraft(self._draft, "source", declared_if_any("output", columns), store)
        draft.entry |= {"schema_linked_service": schema_service}
        return Stream(draft).with_options(**options).named(name, description)

    def input(
        self,
        name: str,
        /,
        *,
        columns: Declared | None = None,
        description: str | None = None,
        **options: object,
    ) -> Stream:
        """In a flowlet, the next of the streams that it is given."""
        order = sum(draft.word == "input" for draft in self._draft.steps)
        draft = StepDraft(self._draft, "input", declared_if_any("output", columns))
        return Stream(draft).with_options(**{"order": order, **options}).named(name, description)

    def compose(
        self,
        flowlet: Ref[types.DataFlowReference],
        /,
        *,
        outputs: list[str] | None = None,
        **options: object,
    ) -> Branches:
        """The outputs of a flowlet that has sources of its own."""
        draft = StepDraft(self._draft, "compose", ())
        draft.stem = "flowlet"
        return composed(draft, flowlet, outputs).with_options(**options)

    def arrange(self, names: str) -> None:
        """List these steps in this order, by which Studio lays out its canvas. No row changes."""
        known = [draft.name for draft in self._draft.steps if draft.name]
        for name in sorted({*names.split()} - {*known}):
            raise misuse("unknown-stream", f'no step is named "{name}"', *suggest(name, known))
        self._draft.arranged = names.split()
