"""Restarting the triggers that a failed or killed release stopped, for `deploy` and `recover`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from ..diff.triggers import is_started, listens_to_events
from ..model.diagnostics import AdfgenError, Diagnostic, warning
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.schedules import windows_of
from ..model.secrets import remember_secrets_in
from . import actions
from .reading import as_resource
from .record import ANY, RecordEntry, ReleaseRecord, exact_digest
from .waiting import new_pool


class Recovery:
    def __init__(self, record: ReleaseRecord) -> None:
        self._service, self._record = record.service, record
        self._restarted: list[str] = []
        self.problems: list[Diagnostic] = []

    def restart_stopped(self) -> list[str]:
        """Start the triggers that a release left stopped, save the record, and give their names.

        A trigger that will not start stays in the record, and holds up no other.
        """
        with new_pool() as pool:
            list(pool.map(self._restart, self._record.stopped))
        try:
            self._record.save()
        except AdfgenError as error:
            failure, note = error.diagnostics[0], "the next deploy brings the record up to date"
            self.problems.append(warning(failure.code, failure.message, None, note))
        return sorted(self._restarted)

    def restore(self, trigger: Resource) -> None:
        """Put back a trigger that was deleted to be recreated, unless its successor is there."""
        with self._reporting_failure(f"{trigger} was deleted, and is not back; deploy again"):
            if not self._service.find(Kind.TRIGGER, trigger.name):
                actions.put(self._service, _without_replay(trigger))
                if (entry := self._record.entry_of(trigger)) and entry.restart_if:
                    entry.restart_if = ANY

    def _restart(self, entry: RecordEntry) -> None:
        folder, _, name = entry.label.partition("/")
        failure = f"{entry.label} was running, and may be stopped; run `adfgen recover`"
        with self._reporting_failure(failure):
            if (found := self._find(Kind(folder), name)) is None:
                message = f'{Kind(folder).label} "{name}" is no longer in the factory'
                note = "if the source has it, deploy again"
                self.problems.append(warning("not-restarted", message, None, note))
            elif entry.restart_if in (ANY, exact_digest(found)) and not self._runs(found):
                if not any(is_started(self._find(Kind.TRIGGER, new)) for new in entry.successors):
                    if listens_to_events(found):
                        actions.set_subscription(self._service, name, is_enabled=True)
                    self._service.act(found.kind, name, "start")
                    self._restarted.append(name)
            entry.restart_if, entry.successors = "", ()

    def _find(self, kind: Kind, name: str) -> Resource | None:
        document = self._service.find(kind, name)
        remember_secrets_in(document)
        return as_resource(self._service, kind, document) if document else None

    def _runs(self, found: Resource) -> bool:
        is_trigger = found.kind is Kind.TRIGGER
        return is_started(found) if is_trigger else self._service.capture_runs(found.name)

    @contextmanager
    def _reporting_failure(self, message: str) -> Iterator[None]:
        try:
            yield
        except AdfgenError as error:
            reasons = tuple(text for d in error.diagnostics for text in (d.message, *d.notes))
            self.problems.append(Diagnostic("not-restarted", message, notes=reasons))


def _without_replay(trigger: Resource) -> Resource:
    """The trigger, set to start at the current window so that it does not rerun past ones."""
    if not is_started(trigger) or not (windows := windows_of(trigger)):
        return trigger
    start = windows.start_of(windows.count_until(datetime.now(UTC)))
    properties = trigger.type_properties | {"startTime": start.isoformat().replace("+00:00", "Z")}
    return replace(trigger, properties=trigger.properties | {"typeProperties": properties})
