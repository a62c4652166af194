"""One resource under check, in one environment."""

from collections.abc import Callable, Iterable
from functools import cached_property

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Severity
from ..model.json_text import dump_json
from ..model.kinds import REFERENCE_KINDS
from ..model.nodes import as_object, as_text, path_to, unwrapped
from ..model.outcomes import Branch
from ..model.resource import Resource
from ..model.scan import Activity, Place
from ..model.settings import Unknown
from .configuration import Configuration

# The service does not validate an inactive activity, but these hold for it all the same.
_FOR_INACTIVE_TOO = frozenset(
    (
        "dependency-cycle",
        "duplicate-name",
        "limit-exceeded",
        "plaintext-secret",
        "unknown-dependency",
    )
)


class Subject:
    def __init__(
        self, resource: Resource, factory: Blueprint, configuration: Configuration
    ) -> None:
        self.resource = resource
        self.factory = factory
        self.configuration = configuration
        self.activities = resource.scan.activities
        self._found: list[Diagnostic] = []
        self._branches: dict[int, Branch] = {}

    def apply(self, rules: "Iterable[Callable[[Subject], None]]") -> list[Diagnostic]:
        self._found = []
        for rule in rules:
            rule(self)
        return self._found

    def error(self, code: str, message: str, place: Place | None = None, *notes: str) -> None:
        self.report(True, code, message, place, *notes)

    def warn(self, code: str, message: str, place: Place | None = None, *notes: str) -> None:
        self.report(False, code, message, place, *notes)

    def report(
        self, is_certain: bool, code: str, message: str, place: Place | None, *notes: str
    ) -> None:
        """What is certain to fail is an error, and what is only likely is a warning."""
        if place and _is_unknown(place):
            return
        is_exempt = place and place.activity and not place.activity.is_active
        if not is_exempt or code in _FOR_INACTIVE_TOO:
            severity = Severity.ERROR if is_certain else Severity.WARNING
            self._found.append(
                self.resource.diagnostic(code, message, place, *notes, severity=severity)
            )

    def target(self, reference: object) -> Resource | None:
        """The resource behind a reference, where the factory knows it."""
        node = as_object(reference)
        kind = REFERENCE_KINDS.get(as_text(node.get("type")))
        name = as_text(node.get("referenceName"))
        return self.factory.find_anywhere(kind, name) if kind else None

    def branch_of(self, activity: Activity) -> Branch:
        key = id(activity.branch)
        if key not in self._branches:
            self._branches[key] = Branch(activity.branch)
        return self._branches[key]

    @cached_property
    def activity_named(self) -> dict[str, Activity]:
        """By lower-case name. Of duplicates, the first counts."""
        return {activity.name.lower(): activity for activity in reversed(self.activities)}

    @cached_property
    def json(self) -> bytes:
        return dump_json(self.resource.properties, compact=True)

    def owner_of(self, container: object) -> Activity | None:
        """The innermost activity that holds a part of the properties."""
        holders = (a for a in reversed(self.activities) if path_to(container, a.node) is not None)
        return next(holders, None)


def at(activity: Activity, key: str | None = None) -> Place:
    """The place of an activity, or of one of its own or its type's properties."""
    if key in activity.type_properties:
        return Place(activity.type_properties, key, activity)
    return Place(activity.node, key if key in activity.node else None, activity)


def _is_unknown(place: Place) -> bool:
    """Nothing can be said of a value that only the release has."""
    container = place.container
    value = container.get(place.key) if isinstance(container, dict) else None
    return isinstance(unwrapped(value), Unknown)


def a(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeio' else 'a'} {noun}"
