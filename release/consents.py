"""Refusing a release that would lose or repeat work without consent, such as `--overwrite`."""

from collections.abc import Iterator
from datetime import datetime

from ..diff.edits import EditFinder
from ..diff.live import is_deployed
from ..diff.operations import Stage, Verb
from ..diff.triggers import does_the_same_job, is_started
from ..model.diagnostics import Diagnostic
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.schedules import TUMBLING_WINDOW, past_windows, windows_of
from .release import Release
from .selection import by_label, label_of, matches

_MAX_PAST_WINDOWS, _MAX_PLACES = 500, 5


def lacking_consents(release: Release) -> Iterator[Diagnostic]:
    yield from _doubtful_deletions(release)
    yield from _overwritten_work_of_others(release)
    if release.stage is not Stage.AFTER:
        yield from _costly_recreations(release)
        yield from _doubled_triggers(release)
    if release.stage is Stage.BEFORE and release.other_globals:
        names = ", ".join(item.name for item in release.other_globals)
        message = f"the deployment would delete these global parameters: {names}"
        yield _refusal(message, "pass --delete, and --overwrite NAME for those of others")


def _overwritten_work_of_others(release: Release) -> Iterator[Diagnostic]:
    owner, present = release.ownership, by_label(release.present)
    plan = release.plan_to_run if release.stage is Stage.AFTER else release.plan
    for label in sorted(plan.labels_of(*Verb) & release.found.keys()):
        found, wanted = release.found[label], release.taken.get(label)
        name, shown = label_of(found), present.get(label, found)
        if owner.may_overwrite(found):
            continue
        if other := owner.other_owner(found):
            message = f"{name} belongs to {other}"
            advice = f'give yours another name, or take it over with --overwrite "{name}"'
        elif owner.may_lose_hand_edits or (wanted and is_deployed(wanted, shown)):
            continue
        elif owner.is_hand_made(found):
            verb = "changed" if owner.record.entry_of(found) else "made"
            message = f"{name} was {verb} by hand or by another tool, and this release would"
            message += " overwrite it" if wanted else " delete it"
            hint = "" if found.kind is Kind.FACTORY else f' (see `adfgen pull "{name}"`)'
            advice = f'bring it into the source{hint}, leave it out with --exclude "{name}",'
            advice += f' or give it up with --overwrite "{name}"'
        else:
            continue
        edits = EditFinder().between(shown, wanted) if wanted else []
        places = "; ".join([edit.place for edit in edits][:_MAX_PLACES])
        yield _refusal(message, places and f"it differs from the source at: {places}", advice)


def _doubtful_deletions(release: Release) -> Iterator[Diagnostic]:
    """Refuse deletions from a source that may be wrong or incomplete, unless each is named."""
    owner, source, gaps = release.ownership, release.source, release.gaps
    deleted = release.plan.labels_of(Verb.DELETE, Verb.DELETE_GLOBALS)
    doubts: dict[str, list[str]] = {}
    for label in sorted(deleted - release.taken.keys()):
        found, entry = release.found[label], owner.record.entries.get(label)
        reason = next((why for pattern, why in gaps.items() if matches([pattern], found)), None)
        if not source.resources and (found.kind is not Kind.FACTORY or not release.taken):
            reason = "the source is empty"
        names = {str(name).lower() for name in (release.live.name, entry and entry.source)}
        if entry and entry.source and source.name and str(source.name).lower() not in names:
            reason = f'the source is that of the factory "{source.name}"'
        if reason and not owner.is_named_in_full(found):
            doubts.setdefault(reason, []).append(label_of(found))
    for reason, labels in doubts.items():
        advice = "mend the source, or name each with --overwrite"
        yield _refusal(f"{reason}, so --delete may not take: {', '.join(labels)}", advice)


def _costly_recreations(release: Release) -> Iterator[Diagnostic]:
    """Require `--recreate` if a trigger would rerun past windows or an endpoint lose approval."""
    live, wanted, now = release.live, release.wanted, release.options.now
    started, deleted = release.plan.keys_of(Verb.START), release.plan.keys_of(Verb.DELETE)
    changed = started | release.plan.keys_of(Verb.PUT)
    gone = [r for r in live.resources if r.key in deleted and r.key not in wanted.index]
    # Under a new name a window starts afresh, whether or not the old one is deleted.
    predecessors = [*gone, *release.left_behind]
    for new in wanted.resources:
        if new.key not in changed or matches(release.options.recreate, new):
            continue
        before, entry = live.index.get(new.key), release.record.entry_of(new)
        renamed = (old for old in predecessors if not before and _is_renamed(old, new, now))
        is_unstarted = not before or (entry and entry.is_unstarted and not is_started(before))
        if before and new.key in deleted and _loses_state(before, new):
            reason = "must be recreated"
        elif old := next(renamed, None):
            reason = f'replaces "{old.name}"'
        elif new.key in started and is_unstarted and past_windows(new, now) > _MAX_PAST_WINDOWS:
            reason = "starts far in the past"
        else:
            continue
        note = f'to allow that, pass --recreate "{new.name}"; --yes does not'
        yield new.diagnostic("needs-consent", f"{new} {reason}, and {_loss(new, now)}", None, note)


def _doubled_triggers(release: Release) -> Iterator[Diagnostic]:
    """Refuse a renamed trigger that, without `--delete`, would fire under both of its names."""
    for old in release.left_behind:
        if old.kind is Kind.TRIGGER and (is_started(old) or release.is_to_run_again(old)):
            consent = "" if release.ownership.may_delete(old) else f' --overwrite "{old.name}"'
            for new in release.successors_of(old):
                yield new.diagnostic(
                    "needs-consent",
                    f'{new} seems to replace "{old.name}", and both would run',
                    None,
                    f'if it does, pass --delete{consent}, or stop "{old.name}" first',
                    f'if both are to run, add "trigger/{old.name}" to release.external',
                )


def _loses_state(old: Resource, new: Resource) -> bool:
    is_window = TUMBLING_WINDOW in (old.view.type, new.view.type)
    return is_window or new.kind is Kind.MANAGED_PRIVATE_ENDPOINT


def _is_renamed(old: Resource, new: Resource, now: datetime) -> bool:
    if old.kind is new.kind is Kind.MANAGED_PRIVATE_ENDPOINT:
        return old.view.endpoint_target == new.view.endpoint_target
    if old.view.type != TUMBLING_WINDOW or not past_windows(new, now):
        return False
    # The trigger's pipeline may have been renamed too.
    return does_the_same_job(old, new) or windows_of(old) == windows_of(new)


def _refusal(message: str, *notes: str) -> Diagnostic:
    return Diagnostic("needs-consent", message, notes=tuple(filter(None, notes)))


def _loss(new: Resource, now: datetime) -> str:
    if new.kind is not Kind.TRIGGER:
        return "carries no traffic until its target's owner approves it again"
    count = past_windows(new, now)
    when = "" if is_started(new) or not count else " once it is started"
    return f"will replay {count:,} past {'window' if count == 1 else 'windows'}{when}"
