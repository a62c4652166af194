"""Updating the release record: with what `deploy` is about to write, and with what it wrote."""

from collections.abc import Mapping

from ..diff.operations import Stage, Verb
from ..diff.triggers import is_started
from ..model.json_text import fingerprint
from ..model.kinds import Key, Kind
from ..model.resource import Resource
from ..model.secrets import current_mask
from ..model.settings import MASK
from .hidden_values import without_hidden_parts
from .record import ANY, RecordEntry, exact_digest, intent_digest, meaning_digest
from .release import Release
from .selection import by_label, label_of

_UNKNOWN = "?"


def note_intent(release: Release) -> None:
    """Record what will be written, so that it is not taken for a hand edit if this run dies."""
    owner, entries = release.ownership, release.record.entries
    in_source, recreated = by_label(release.source), release.plan.keys_of(Verb.DELETE)
    written = release.plan.labels_of(Verb.PUT, Verb.SET_GLOBALS)
    for label, entry in list(entries.items()):
        found = release.found.get(label)
        if owner.is_ours(entry) and not found and label not in in_source and not entry.copies:
            del entries[label]
        elif (
            owner.is_ours(entry) and found and label not in in_source and release.is_external(found)
        ):
            entries[label] = RecordEntry(entry.label, digests=(ANY,), restart_if=entry.restart_if)
    for label, wanted in in_source.items():
        found = release.found.get(label)
        if label in release.taken and label in written:
            if release.stage is not Stage.AFTER:
                _note_write(release, wanted, found, is_recreated=wanted.key in recreated)
        elif label in release.taken and found:
            if not owner.other_owner(found) or owner.may_overwrite(found):
                _note_as_found(release, found)
        elif found and owner.is_first_release:
            # Recorded as nobody's, or a later release of the rest would take it for a hand edit.
            entries.setdefault(label, RecordEntry(label_of(found), digests=_digests(found)))
    for key in release.plan_to_run.keys_of(Verb.STOP):
        _note_stop(release, key)


def note_outcome(release: Release, read_back: Mapping[Key, Resource]) -> None:
    """Note in the record what a plan did, once it has run to its end."""
    entries, plan = release.record.entries, release.plan_to_run
    for label in plan.labels_of(Verb.DELETE, Verb.DELETE_GLOBALS) - release.taken.keys():
        entries.pop(label, None)
    for label in plan.labels_of(Verb.PUT, Verb.SET_GLOBALS) & release.taken.keys():
        wanted = release.taken[label]
        if found := read_back.get(wanted.key):
            _note_as_found(release, found)
            entries[label].vault_versions = release.vault_versions.get(wanted.key, "")
    for trigger in release.wanted.of_kind(Kind.TRIGGER):
        if entry := release.record.entry_of(trigger):
            entry.restart_if, entry.successors = "", ()
            entry.is_unstarted &= not is_started(trigger)


def _note_as_found(release: Release, found: Resource) -> None:
    entry = release.ownership.claim(label_of(found))
    if len(entry.digests) != 2 or entry.digests[0] != exact_digest(found):
        entry.digests = _digests(found)
    entry.secrets = release.values.secret_places(found)
    entry.is_unstarted &= not is_started(found)


def _note_write(
    release: Release, wanted: Resource, found: Resource | None, is_recreated: bool
) -> None:
    # A hand edit's digests are not recorded, so if this run dies the next asks for consent again.
    is_known = found and not release.ownership.is_hand_made(found)
    entry, places = release.ownership.claim(label_of(wanted)), release.values.secret_places(wanted)
    # An exposed secret is not in the factory yet, and a digest of it would give it away.
    shown = current_mask().value(without_hidden_parts(wanted).properties)
    is_unforeseen = is_recreated or MASK.encode() in fingerprint(shown)
    before = _digests(found) if found and is_known else entry.digests[:2]
    entry.digests = (*before, ANY if is_unforeseen else intent_digest(wanted))
    if places != entry.secrets:
        entry.secrets = dict.fromkeys(entry.secrets | places, _UNKNOWN) if found else places
    entry.is_unstarted |= wanted.kind is Kind.TRIGGER and not found


def _note_stop(release: Release, key: Key) -> None:
    found, wanted = release.live.index[key], release.wanted.index.get(key)
    entries, label = release.record.entries, label_of(found)
    entry = entries.setdefault(label.lower(), RecordEntry(label))
    # A trigger whose new definition is not meant to run is restarted only while it has its old one.
    is_halted = wanted is not None and wanted.kind is Kind.TRIGGER and not is_started(wanted)
    entry.restart_if = exact_digest(found) if is_halted else ANY
    entry.successors = () if wanted else tuple(new.name for new in release.successors_of(found))


def _digests(found: Resource) -> tuple[str, ...]:
    return exact_digest(found), meaning_digest(found)
