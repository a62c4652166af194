"""`Subject`, which each rule is given: a resource, its factory, and methods to report a fault."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeAlias, TypeVar

from ..model.diagnostics import Diagnostic, Severity
from ..model.kinds import Key, Kind
from ..model.nodes import unwrapped
from ..model.resource import Resource
from ..model.settings import Unknown
from ..model.view import Activity, Place, Reference
from .resolved_factory import ResolvedFactory
from .stores import LinkedStore

Rule: TypeAlias = "Callable[[Subject], None]"
Where = TypeVar("Where")

# The service does not validate an inactive activity, but these codes still apply to it.
_FOR_INACTIVE_TOO = frozenset(
    ("dependency-cycle", "duplicate-name", "limit-exceeded", "unknown-dependency")
)


class PythonNote(str):
    """Advice in the DSL's words, which would puzzle someone who edits in Studio."""


class Reporter(Generic[Where]):
    """The ways to report a fault. `Where` is what points to the fault, such as a place in JSON."""

    is_python = False

    def error(self, code: str, message: str, where: Where, *notes: str) -> None:
        """Report what the service is known to refuse, or a run to fail on."""
        self.report(True, code, message, where, *notes)

    def suspect(
        self, code: str, message: str, where: Where, *notes: str, is_certain: bool = False
    ) -> None:
        """Report a mistake that the service may accept: an error in Python, a warning in JSON.

        JSON with the mistake may be in production. With `is_certain`, it is an error in JSON too.
        """
        self.report(is_certain or self.is_python, code, message, where, *notes)

    def warn(self, code: str, message: str, where: Where, *notes: str) -> None:
        self.report(False, code, message, where, *notes)

    def report(self, is_error: bool, code: str, message: str, where: Where, *notes: str) -> None:
        raise NotImplementedError


class Subject(Reporter[Place | None]):
    def __init__(self, resource: Resource, factories: Sequence[ResolvedFactory]) -> None:
        self.resource = resource
        self.view = view = resource.view
        self.resolved = factories[0]
        """The factory in the environment that is being checked."""
        self.configuration = self.resolved.configuration
        self._factories = factories
        self.activities = view.activities
        self.is_python = resource.is_python
        self.varies_by_environment = False
        """Whether the running rule has read something that differs between environments."""
        self.found: list[Diagnostic] = []
        self._by_type: dict[str, list[Activity]] = {}
        for activity in view.activities:
            self._by_type.setdefault(activity.type, []).append(activity)

    def of_type(self, activity_type: str) -> Sequence[Activity]:
        return self._by_type.get(activity_type, ())

    def report(
        self, is_error: bool, code: str, message: str, place: Place | None, *notes: str
    ) -> None:
        is_inactive = place and place.activity and not place.activity.is_active
        if (place and _is_unknown(place)) or (is_inactive and code not in _FOR_INACTIVE_TOO):
            return
        severity = Severity.ERROR if is_error else Severity.WARNING
        shown = [str(note) for note in notes if self.is_python or type(note) is not PythonNote]
        found = self.resource.diagnostic(code, message, place, *shown, severity=severity)
        holds_in = [self.resolved] if self.varies_by_environment else self._factories
        if len(holds_in) < len(self.resolved.blueprint.environments):
            found = replace(found, environments=tuple(each.environment for each in holds_in))
        self.found.append(found)

    def target(self, reference: Reference | None) -> Resource | None:
        """The resource behind a reference, where the factory knows it."""
        return self.find(reference.key) if reference else None

    def find(self, key: Key) -> Resource | None:
        if key in self.resolved.varying:
            self.varies_by_environment = True
        return self.resolved.find(key)

    def all_of(self, kind: Kind) -> list[Resource]:
        return list(filter(None, map(self.find, self.resolved.keys_of(kind))))

    def store(self, reference: Reference | None) -> LinkedStore | None:
        """The dataset, linked service and runtime that a reference leads to."""
        store, varies = self.resolved.store(reference.key) if reference else (None, False)
        if varies:
            self.varies_by_environment = True
        return store


def _is_unknown(place: Place) -> bool:
    """Whether the value at a place is one that only the release has, so no rule can judge it."""
    container = place.container
    value = container.get(place.key) if isinstance(container, dict) else None
    return isinstance(unwrapped(value), Unknown)


def a(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeio' else 'a'} {noun}"
