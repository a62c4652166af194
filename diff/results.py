"""`Comparison`, the result of `diff`, and its parts, such as changes, edits and risks."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from typing import Literal, TypeAlias

from ..model.diagnostics import Diagnostic
from ..model.kinds import Key, Kind, key_of
from ..model.nodes import JsonObject
from .operations import Plan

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
    """Empty where the edit holds for all environments of its change."""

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
    """Empty where the change holds for all environments."""
    edits: tuple[Edit, ...] = ()
    essentials: tuple[Edit, ...] = ()
    """What an added resource is, in brief."""
    impact: tuple[str, ...] = ()
    """The nearest pipelines and triggers that depend on the resource, directly or not."""
    has_more_impact: bool = False
    affected_data: tuple[str, ...] = ()
    """The tables and paths that are written through the resource, and those made from them."""
    picture: str | None = None

    @property
    def key(self) -> Key:
        """The changed resource's key. The factory's has no name, which differs by environment."""
        return key_of(self.kind, "" if self.kind is Kind.FACTORY else self.name)


@dataclass(frozen=True)
class Risk:
    code: str
    message: str
    environments: tuple[str, ...] = ()


@dataclass(frozen=True)
class TableChange:
    """A sentence that says how a table of a metadata-driven copy changes."""

    message: str
    environments: tuple[str, ...] = ()


@dataclass(frozen=True)
class CostChange:
    environment: str
    old: float
    new: float
    """Both are dollars a month."""
    message: str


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
    """The diagnostics that only the new side has."""
    plans: list[Plan] = field(default_factory=list)
    tables: list[TableChange] = field(default_factory=list)
    costs: list[CostChange] = field(default_factory=list)
    """The largest change first."""
    impact: tuple[str, ...] = ()
    """Every pipeline and trigger that depends on something that changes."""
    not_compared: list[str] = field(default_factory=list)
    """What may differ, and could not be seen."""
    notes: list[str] = field(default_factory=list)
    """What to know about the two sides, such as that the source has moved."""

    @property
    def has_changes(self) -> bool:
        """Whether anything differs or could not be compared: a gate must not pass on a guess."""
        return bool(self.changes or self.files or self.tables or self.risks or self.not_compared)

    @property
    def summary(self) -> str:
        counts = Counter("rename" if c.renamed_from else c.action for c in self.changes)
        verbs = {"add": "added", "change": "changed", "rename": "renamed", "remove": "removed"}
        parts = [f"{counts[action]:,} {verb}" for action, verb in verbs.items() if counts[action]]
        for noun, items in (("table change", self.tables), ("file", self.files)):
            if items:
                parts.append(f"{len(items):,} {noun}{'s' if items[1:] else ''}")
        if self.not_compared:
            parts.append("not everything could be compared")
        if not parts:
            return "No resource changes" if self.risks else "No changes"
        return ", ".join(parts).capitalize()

    def to_json(self) -> JsonObject:
        """The comparison as JSON. A rename is an addition and a removal, as the service sees it."""
        changes = []
        for change in self.changes:
            entry = {key: value for key, value in asdict(change).items() if key != "picture"}
            changes.append(entry | {"action": "add"} if change.renamed_from else entry)
            if change.renamed_from:
                old = {"action": "remove", "name": change.renamed_from, "renamed_to": change.name}
                changes.append(entry | old | {"renamed_from": None, "edits": ()})
        return asdict(replace(self, changes=[], diagnostics=[], plans=[])) | {
            "changes": changes,
            "diagnostics": [diagnostic.to_json() for diagnostic in self.diagnostics],
            "plans": [plan.to_json() for plan in self.plans],
        }

    def to_markdown(self) -> str:
        """A comment for a pull request. It is empty where nothing changed."""
        from .markdown import as_markdown

        return as_markdown(self)


def only_in(environments: tuple[str, ...]) -> str:
    return f" [only {', '.join(environments)}]" if environments else ""
