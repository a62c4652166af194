"""What expression functions run with: a run's values and clock, errors, and `@implements`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from random import Random
from typing import Any, NamedTuple, TypeVar

from ..diagnostics import AdfgenError, Diagnostic

Implementation = TypeVar("Implementation", bound=Callable[..., Any])

IMPLEMENTATIONS: dict[str, Callable[..., Any]] = {}
"""The functions by lower-case name. The evaluator has checked their arguments already."""
NEEDS_CONTEXT: set[str] = set()


class EvaluationError(AdfgenError):
    """An expression fails, as it would in the service."""

    def __init__(self, reason: str) -> None:
        super().__init__(Diagnostic("evaluation-failed", reason))
        self.reason = reason


class Unavailable:
    """Stands for a value that only the real service has. Reading it raises `error`."""

    def __init__(self, error: Callable[[], AdfgenError]) -> None:
        self.error = error


class EvaluationStep(NamedTuple):
    source: str
    value: Any = None
    error: str | None = None


class Evaluation(NamedTuple):
    text: str
    steps: list[EvaluationStep]
    """The calls and reads, innermost first. A branch that was not taken has none."""


@dataclass(slots=True)
class Context:
    accessors: Mapping[str, Any] = field(default_factory=dict)
    """What `item()` and the like give, by lower-case name. For `variables('x')`, a function."""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    random: Random = field(default_factory=Random)
    log: list[Evaluation] | None = None
    """Where to keep how each expression was evaluated."""


def implements(*names: str, context: bool = False) -> Callable[[Implementation], Implementation]:
    """Register a function. With `context`, it gets the context before its arguments."""

    def register(function: Implementation) -> Implementation:
        IMPLEMENTATIONS.update(dict.fromkeys(map(str.lower, names), function))
        NEEDS_CONTEXT.update(map(str.lower, names) if context else ())
        return function

    return register
