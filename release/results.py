"""What `plan` and `deploy` return, and `describe`, which lists a release's changes and risks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..diff import Change, Comparison, compare_blueprints
from ..diff.operations import Plan, PlanOperation, Verb
from ..diff.results import Edit, Risk
from ..model.diagnostics import Diagnostic
from ..model.kinds import key_of
from ..model.nodes import JsonObject
from ..model.secrets import current_mask
from .release import Release
from .selection import label_of
from .tables import add_tables


@dataclass(frozen=True)
class ReleasePlan:
    """What a release would do to a live factory. Nothing in it is a secret."""

    factory: str
    environment: str
    plan: Plan
    comparison: Comparison
    kept: list[str]
    """What the source lacks, and stays in the factory."""
    rotated: list[str]
    """The resources that are written because a secret is supplied or has changed."""
    scripts: list[str]
    """The control SQL, which every release runs first."""
    unreadable: list[str]
    """What every release writes, since the service hides text that the source has in it."""
    warnings: list[Diagnostic]
    remarks: list[str]
    """What the record of releases has to say about this plan."""
    has_work: bool
    """Whether a deploy would change the factory or the control tables."""

    @property
    def operations(self) -> list[PlanOperation]:
        return self.plan.operations

    def to_json(self) -> JsonObject:
        compared = self.comparison.to_json()
        return {
            "factory": self.factory,
            "environment": self.environment,
            "operations": [operation.to_json() for operation in self.operations],
            "changes": compared["changes"],
            "risks": compared["risks"],
            "tables": compared["tables"],
            "remarks": self.remarks,
            "kept": self.kept,
            "rotated": self.rotated,
            "scripts": self.scripts,
            "unreadable": self.unreadable,
            "diagnostics": [warning.to_json() for warning in self.warnings],
        }


@dataclass(frozen=True)
class Deployment:
    planned: ReleasePlan
    operations: list[PlanOperation] = field(default_factory=list)
    """The operations that ran, in the order in which they ended."""
    warnings: list[Diagnostic] = field(default_factory=list)
    """The problems found by reading the factory again after the release."""


def describe(release: Release, plan: Plan, warnings: list[Diagnostic]) -> ReleasePlan:
    wanted = release.wanted
    found = compare_blueprints(release.present, wanted, None, release.options.now)
    found = replace(found, plans=[plan] if plan.groups else [])
    rotated = [r for r in (wanted.factory, *wanted.resources) if r.key in release.rotated]
    changed = {key_of(change.kind, change.name) for change in found.changes}
    for resource in (r for r in rotated if r.key not in changed):
        edit = Edit("change", None, "secrets", lines=(f" {release.rotated[resource.key]}",))
        found.changes.append(Change("change", resource.kind, resource.name, edits=(edit,)))
    add_tables(found, release)
    halted = [] if release.stage else list(filter(release.is_to_run_again, release.live.resources))
    found.risks += (Risk("left-stopped", f"an unfinished release stopped {r}") for r in halted)
    kept = [] if release.options.only else [*release.left_behind, *release.other_globals]
    return ReleasePlan(
        str(release.service.address),
        release.ownership.environment,
        plan,
        found,
        [label_of(item) for item in kept if not release.ownership.other_owner(item)],
        [f"{resource.kind}/{resource.name}" for resource in rotated],
        [script.path for script in release.scripts],
        list(map(label_of, release.unreadable)),
        list(map(current_mask().diagnostic, warnings)),
        list(_remarks(release, plan)),
        bool(plan.operations or found.tables or found.not_compared or halted),
    )


def _remarks(release: Release, plan: Plan) -> Iterator[str]:
    owner, selection = release.ownership, release.selection
    if owner.is_first_release and release.found:
        yield (
            "The factory has no record of this project, so hand edits cannot be told from other "
            "changes. A deploy starts the record, and claims what the source has."
        )
    written = sorted(plan.labels_of(Verb.PUT, Verb.SET_GLOBALS) & release.found.keys())
    lost = [release.found[label] for label in written] if owner.may_lose_hand_edits else []
    if edited := [label_of(item) for item in lost if owner.is_hand_made(item)]:
        yield f"As release.overwrite allows, hand edits are lost in: {', '.join(edited)}"
    if unowned := [
        label_of(item)
        for item in (*release.left_behind, *release.other_globals)
        if selection.would_delete(item)
        if not owner.may_delete(item) and not owner.other_owner(item)
    ]:
        names = ", ".join(unowned)
        yield f"This project did not release these, so deleting them takes --overwrite: {names}"
