"""For `run`: the kinds of mock that a user can give, and picking one to answer each activity."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..model.blueprint import Blueprint
from ..model.catalogue import shape
from ..model.diagnostics import fault, suggest
from ..model.kinds import Kind
from ..model.nodes import JsonObject


@dataclass(frozen=True)
class Failure:
    """The activity fails."""

    message: str = "the mock failed"
    code: str = "MockFailure"


class InTurn:
    """One answer for each call, such as a failure and then an output. The last one repeats."""

    def __init__(self, first: "Mock", *others: "Mock") -> None:
        self.answers = (first, *others)


Answer: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]] | Failure | None
"""An output, the rows of a Lookup or a Script, a failure, or success without an output."""
Mock: TypeAlias = Answer | InTurn | Callable[[JsonObject], Answer]


class Mocks:
    """Mocks by "pipeline/activity", by an activity's name, or by its type, in that order."""

    def __init__(
        self, mocks: Mapping[str, Mock], factory: Blueprint, fallbacks: Mapping[str, Mock]
    ) -> None:
        """The `fallbacks`, by "pipeline/activity", answer only where no mock does."""
        self._given = {key.lower() for key in mocks}
        self._mocks = {key.lower(): mock for key, mock in (*fallbacks.items(), *mocks.items())}
        self._calls: dict[str, int] = {}
        known = set(shape("Activity").variants)
        for pipeline in factory.of_kind(Kind.PIPELINE) if mocks else ():
            for activity in pipeline.view.activities:
                known |= {activity.name, activity.type, f"{pipeline.name}/{activity.name}"}
        lower = {name.lower() for name in known}
        for key in mocks:
            if key.lower() not in lower:
                message = f'the mock "{key}" names no activity and no type of activity'
                raise fault("unknown-mock", message, None, *suggest(key, known))

    def key_for(self, pipeline: str, name: str, activity_type: str) -> str | None:
        keys = (f"{pipeline}/{name}".lower(), name.lower(), activity_type.lower())
        fallback = keys[0] if keys[0] in self._mocks else None
        return next((key for key in keys if key in self._given), fallback)

    def answer(self, key: str, resolved_input: JsonObject) -> Answer:
        mock = self._mocks[key]
        call = self._calls[key] = self._calls.get(key, -1) + 1
        while isinstance(mock, InTurn):
            mock = mock.answers[min(call, len(mock.answers) - 1)]
        return mock(resolved_input) if callable(mock) else mock
