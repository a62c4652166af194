"""What a comparison found. Every format is made from this."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Literal, TypeAlias

from ..model.diagnostics import Diagnostic
from ..model.kinds import Kind
from ..model.nodes import JsonObject

Action: TypeAlias = Literal["add", "remove", "change"]

SIGNS = {"add": "+", "remove": "-", "change": "~"}


@dataclass(frozen=True)
class Edit:
    """One difference within a resource. Its values are JSON text."""

    action: Action
    activity: str | None
    path: str
    old: str | None = None
    new: str | None = None
    lines: tuple[str, ...] = ()
    """A line diff, in place of the values where they are long."""
    environments: tuple[str, ...] = ()
    """Those that it holds for, when it does not hold for all of its change's."""

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.activity and f'activity "{self.activity}"', self.path)))


@dataclass(frozen=True)
class Change:
    action: Action
    kind: Kind
    name: str
    renamed_from: str | None = None
    environments: tuple[str, ...] = ()
    """Those that it holds for, when it does not hold for all."""
    edits: tuple[Edit, ...] = ()
    impact: tuple[str, ...] = ()
    """The pipelines and triggers that depend on it, directly or not."""
    picture: str | None = None

    @property
    def title(self) -> str:
        renamed = f', renamed from "{self.renamed_from}"' if self.renamed_from else ""
        return f'{self.kind.label} "{self.name}"{renamed}'


@dataclass(frozen=True)
class Risk:
    code: str
    message: str
    environments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Plan:
    """The steps of a release, in order."""

    stop: tuple[str, ...]
    """ARM cannot deploy over a started trigger, changed or not."""
    recreate: tuple[str, ...]
    deploy: tuple[str, ...]
    delete: tuple[str, ...]
    start: tuple[str, ...]
    environments: tuple[str, ...] = ()

    def steps(self) -> list[tuple[str, tuple[str, ...]]]:
        titles = ("Stop", "Delete, to recreate", "Deploy", "Delete", "Start")
        names = (self.stop, self.recreate, self.deploy, self.delete, self.start)
        return [step for step in zip(titles, names, strict=True) if step[1]]


@dataclass(frozen=True)
class FileChange:
    action: Action
    path: str
    lines: tuple[str, ...]


@dataclass
class Comparison:
    environments: tuple[str, ...]
    changes: list[Change] = field(default_factory=list)
    files: list[FileChange] = field(default_factory=list)
    """Side files such as SQL, a workspace's artifacts, and a target's files if asked for."""
    risks: list[Risk] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """Those that the new side has and the old one has not."""
    plans: list[Plan] = field(default_factory=list)

    @property
    def has_changes(self) -> bool:
        return bool(self.changes or self.files or self.risks)

    @property
    def summary(self) -> str:
        counts = Counter("rename" if c.renamed_from else c.action for c in self.changes)
        verbs = {"add": "added", "change": "changed", "rename": "renamed", "remove": "removed"}
        parts = [f"{counts[action]:,} {verb}" for action, verb in verbs.items() if counts[action]]
        parts += [f"{len(self.files):,} file{'s' * (len(self.files) > 1)}"] if self.files else []
        return ", ".join(parts) or "No resource changes"

    def to_json(self) -> JsonObject:
        """To the service, a rename is an addition and a removal, so here it is both."""
        changes = []
        for change in self.changes:
            entry = {key: value for key, value in asdict(change).items() if key != "picture"}
            changes.append(entry | {"action": "add"} if change.renamed_from else entry)
            if change.renamed_from:
                old = {"action": "remove", "name": change.renamed_from, "renamed_to": change.name}
                changes.append(entry | old | {"renamed_from": None, "edits": ()})
        return {
            "environments": self.environments,
            "changes": changes,
            "files": [asdict(file) for file in self.files],
            "risks": [asdict(risk) for risk in self.risks],
            "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics],
            "plans": [asdict(plan) for plan in self.plans],
        }

    def to_markdown(self) -> str:
        """A comment for a pull request. It is empty where nothing changed."""
        from .markdown import as_markdown

        return as_markdown(self)


def only_in(environments: tuple[str, ...]) -> str:
    return f" [only {', '.join(environments)}]" if environments else ""
