"""Running generated code, to see whether it means what its resource does."""

from collections.abc import Iterable
from typing import Any

from ...dsl.definitions import Surroundings
from ...model.json_text import fingerprint
from ...model.kinds import Kind
from ...model.meaning import meaning_of
from ...model.nodes import JsonObject
from ...model.resource import Resource
from ...model.scan import Scan, with_branches
from .syntax import IMPORTS


class Trial:
    def __init__(self, environments: tuple[str, ...]) -> None:
        self._environments = environments
        self.default_policy: JsonObject = {}
        self._namespace: dict[str, Any] = {}
        self._expected: tuple[Resource | None, list[JsonObject]] = None, []
        self.run("\n".join(IMPORTS.values()))

    def run(self, code: str) -> None:
        exec(compile(code, "<import>", "exec", dont_inherit=True, optimize=0), self._namespace)

    def differences(self, code: str, identifier: str, resource: Resource) -> set[str]:
        """The activities that differ, and "" where anything else does. Empty means exact."""
        try:
            self.run(code)
            built = self._namespace[identifier].to_resource(
                Surroundings(self._environments, self.default_policy, {})
            )
            actual = self._meanings(built)
            prints = list(map(fingerprint, actual))
        except Exception:  # A form that cannot run, for whatever reason, is not exact.
            return {""}
        if self._expected[0] is not resource:
            self._expected = resource, self._meanings(resource)
        if len(actual) != len(self._expected[1]):
            return {""}
        sides = zip(actual, self._expected[1], prints, strict=True)
        differing = [(ours, theirs) for ours, theirs, mark in sides if mark != fingerprint(theirs)]
        return {
            name
            for pair in differing
            for name in _differing_activities(resource.kind, pair) or {""}
        }

    def _meanings(self, resource: Resource) -> list[JsonObject]:
        return [meaning_of(r) for r in dict.fromkeys(map(resource.resolve, self._environments))]


def _differing_activities(kind: Kind, sides: Iterable[JsonObject]) -> set[str]:
    first, second = (
        {
            (a.name, fingerprint(with_branches(a.node, lambda _: None)))
            for a in Scan(kind, side).activities
        }
        for side in sides
    )
    return {name for name, _ in first ^ second}
