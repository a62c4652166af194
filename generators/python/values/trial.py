"""For `import`: running one resource's new Python, to see where it differs from the source."""

from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum
from traceback import walk_tb
from typing import Any, NamedTuple, TypeAlias

from ....dsl.definitions import FactoryContext
from ....model.branches import with_branches
from ....model.json_text import fingerprint
from ....model.meaning import has_same_steps, meaning_of
from ....model.nodes import JsonObject, JsonPath
from ....model.resource import Resource
from ....model.view import View
from ..syntax.names import FLOW_IMPORTS, IMPORTS
from ..syntax.tree import Code

Differences: TypeAlias = dict[str, set[JsonPath]]
"""Where each activity differs, by its name. "" stands for the rest of the resource."""
ResolvedPair: TypeAlias = tuple[Resource, Resource]
"""A resource of the source and what its Python builds, as one environment gets them."""

_FILE = "<import>"


class Literalness(IntEnum):
    """The ways to write an activity, tidiest first. Other resources use only the first two."""

    HELPER = 0
    OWN_SYNTAX = 1
    """The helper, with expressions in Data Factory's syntax."""
    MENDED = 2
    """The helper, with `raw=` for the properties that it gets wrong."""
    CLASS = 3
    RAW = 4


class Fallback(NamedTuple):
    """How to write an activity, after the trials that it has failed."""

    level: Literalness = Literalness.HELPER
    paths: frozenset[JsonPath] = frozenset()
    """The properties to pass under `raw=`."""

    def after(self, differing: set[JsonPath]) -> "Fallback":
        if self.level is Literalness.MENDED and differing - self.paths:
            return Fallback(self.level, self.paths | differing)
        return Fallback(Literalness(self.level + 1), frozenset(differing))


class Trial:
    """A namespace in which generated code runs, resource after resource."""

    def __init__(self, context: FactoryContext) -> None:
        self._context = context
        self.namespace: dict[str, Any] = {}
        self.proven: set[object] = set()
        """The outlines of the resources that have passed their trial."""
        self.run("\n".join(line for name, line in IMPORTS.items() if name not in FLOW_IMPORTS))

    def run(self, source: str) -> None:
        exec(compile(source, _FILE, "exec", dont_inherit=True, optimize=0), self.namespace)

    def differences(
        self, code: Code, name: str, source: Resource, meaning: JsonObject, calls: dict[Code, str]
    ) -> Differences:
        """Where the code's resource differs from the source. Empty if it is exact."""
        try:
            self.run(code.source)
            built = self.namespace[name].to_resource(self._context)
            pairs = ((source.resolve(e), built.resolve(e)) for e in self._context.environments)
            inexact = [*inexact_pairs(pairs, {source: meaning})]
        except Exception as error:  # A form that cannot run, for whatever reason, is not exact.
            line = _failed_line(error, code)
            blamed = [activity for call, activity in calls.items() if call.source in line]
            return {activity: set() for activity in blamed or [""]}
        found: Differences = {}
        for pair in inexact:
            theirs, ours = (View(source.kind, meaning_of(side)).activity_named for side in pair)
            for key in ours.keys() & theirs.keys():
                nodes = (with_branches(side[key].node, lambda _: None) for side in (ours, theirs))
                if paths := set(_differing_paths(*nodes)):
                    found.setdefault(theirs[key].name, set()).update(paths)
        return found or ({"": set()} if inexact else {})


def inexact_pairs(
    pairs: Iterable[ResolvedPair], meanings: Mapping[Resource, JsonObject]
) -> Iterator[ResolvedPair]:
    """The pairs whose sides differ. `meanings` has those that are worked out already."""
    for old, new in dict.fromkeys(pairs):
        if fingerprint(old.properties) != fingerprint(new.properties):
            meaning = meanings.get(old) or meaning_of(old)
            if fingerprint(meaning) != fingerprint(meaning_of(new)) or not has_same_steps(old, new):
                yield old, new


def _differing_paths(ours: object, theirs: object) -> Iterator[JsonPath]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in ours.keys() | theirs.keys():
            yield from ((key, *path) for path in _differing_paths(ours.get(key), theirs.get(key)))
    elif fingerprint(ours) != fingerprint(theirs):
        yield ()


def _failed_line(error: Exception, code: Code) -> str:
    numbers = [n for frame, n in walk_tb(error.__traceback__) if frame.f_code.co_filename == _FILE]
    number = (error.lineno or 0) if isinstance(error, SyntaxError) else (numbers or [0])[-1]
    lines = [line for line in code.lines for _ in line.split("\n")]
    return lines[number - 1] if 0 < number <= len(lines) else ""
