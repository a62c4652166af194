"""Deciding from the release record who owns each live resource, and what a release may change."""

from collections.abc import Sequence

from ..model.blueprint import DEFAULT_ENVIRONMENT, Blueprint
from ..model.json_text import digest
from ..model.kinds import Kind
from ..model.resource import Resource
from .builds import ReleaseSource
from .record import ANY, RecordEntry, ReleaseRecord, exact_digest, intent_digest, meaning_digest
from .selection import by_label, matches

_UNNAMED = "(unnamed) "
_TELLING_KINDS = (f"{Kind.PIPELINE}/", f"{Kind.TRIGGER}/")


class Ownership:
    def __init__(
        self,
        record: ReleaseRecord,
        source: Blueprint,
        origin: ReleaseSource,
        overwrite: Sequence[str],
    ) -> None:
        self.record, self.overwrite, self._source_name = record, overwrite, source.name
        (self.environment,), labels = source.environments, sorted(by_label(source))
        self.may_lose_hand_edits = self.environment in origin.configuration.overwrite
        project = origin.configuration.project
        unnamed = _unnamed_predecessor(record, labels, is_part="*" in origin.gaps)
        self.project = project or unnamed or _UNNAMED + digest(labels)
        if project and not any(entry.project == project for entry in record.entries.values()):
            for entry in record.entries.values():
                entry.project = project if entry.project == unnamed else entry.project
        own = [entry for entry in record.entries.values() if entry.project == self.project]
        self.is_first_release = not any(map(self.is_ours, own))
        known = {entry.environment for entry in own} - {DEFAULT_ENVIRONMENT}
        is_expected = self.environment in (*known, DEFAULT_ENVIRONMENT)
        self.other_environment = None if is_expected else min(known, default=None)
        """The environment of this project that the factory serves, if it is not this one."""

    def claim(self, label: str) -> RecordEntry:
        """The record's entry with this label, which from now on is this project's."""
        entry = self.record.entries.setdefault(label.lower(), RecordEntry(label))
        entry.project, entry.environment = self.project, self.environment
        entry.source = str(self._source_name or "")
        return entry

    def is_ours(self, entry: RecordEntry | None) -> bool:
        """Whether the entry is this project's and environment's. "default" matches any of those."""
        if entry is None or entry.project != self.project:
            return False
        names = {entry.environment, self.environment}
        return len(names) == 1 or DEFAULT_ENVIRONMENT in names

    def other_owner(self, item: Resource) -> str | None:
        entry = self.record.entry_of(item)
        if entry is None or not entry.project or self.is_ours(entry):
            return None
        is_unnamed = entry.project.startswith(_UNNAMED)
        project = "a project without a name" if is_unnamed else f'project "{entry.project}"'
        return f"{project} ({entry.environment})"

    def may_overwrite(self, item: Resource) -> bool:
        return matches(self.overwrite, item)

    def is_named_in_full(self, item: Resource) -> bool:
        """Whether `--overwrite` names the item without a wildcard, which may match too much."""
        return matches([name for name in self.overwrite if not {"*", "?"} & {*name}], item)

    def may_delete(self, item: Resource) -> bool:
        if self.other_owner(item):
            return self.is_named_in_full(item)
        return self.is_ours(self.record.entry_of(item)) or self.may_overwrite(item)

    def is_hand_made(self, found: Resource) -> bool:
        """Whether something other than a release made or changed it, as far as the record shows."""
        if (entry := self.record.entry_of(found)) is None:
            return not self.is_first_release
        digests = (find(found) for find in (exact_digest, meaning_digest, intent_digest))
        return ANY not in entry.digests and not any(each in entry.digests for each in digests)


def _unnamed_predecessor(record: ReleaseRecord, labels: list[str], is_part: bool) -> str | None:
    """The record's project without a name that shares most pipelines and triggers with ours."""
    projects: dict[str, set[str]] = {}
    for label, entry in record.entries.items():
        if entry.project.startswith(_UNNAMED):
            projects.setdefault(entry.project, set()).add(label)
    shares = {}
    for project, own in projects.items():
        telling = {label for label in own if is_part or label.startswith(_TELLING_KINDS)} or own
        shares[project] = len(telling.intersection(labels))
    return max(shares, key=shares.__getitem__) if any(shares.values()) else None
