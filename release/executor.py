"""Running a release plan for `deploy`, in parallel, and restarting triggers after a failure."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import groupby
from threading import Lock

from ..diff.operations import OperationGroup, Phase, PlanOperation, Stage, Verb
from ..model.diagnostics import AdfgenError, Diagnostic, Severity, warning
from ..model.kinds import Key, Kind
from ..model.nodes import as_object
from . import actions
from .recording import note_outcome
from .recovery import Recovery
from .release import Release
from .verification import discrepancies, read_back
from .waiting import WORKERS, new_pool

# Few triggers stop at once: under throttling, each restart waits behind all requests under way.
_STOPPED_AT_ONCE = 4
# On Windows, a wait without a limit is deaf to Ctrl-C.
_TICK_SECONDS = 0.2


class Executor:
    def __init__(self, release: Release, on_done: Callable[[PlanOperation], None]) -> None:
        self._release, self._plan, self._on_done = release, release.plan_to_run, on_done
        self._waiter, self._recovery = release.service.waiter, Recovery(release.record)
        self._etags = dict(release.live.etags)
        self._deleted: list[Key] = []
        self._done, self._lock = 0, Lock()

    def run(self) -> list[Diagnostic]:
        """Run the plan, and give the faults that reading back shows. Call `note_intent` first."""
        release = self._release
        release.record.save()
        with self._waiter.catching_signals():
            for phase, groups in groupby(self._plan.groups, lambda group: group.phase):
                if failures := self._run_phase(phase, list(groups)):
                    raise self._recovered_from(failures)
            if release.stage is Stage.BEFORE:
                return []
            self._waiter.stop_heeding_signals()
            found = read_back(release)
            note_outcome(release, found)
            # Another release stopped any trigger still left, so a failed restart is only a warning.
            self._recovery.restart_stopped()
            warnings = [replace(d, severity=Severity.WARNING) for d in self._recovery.problems]
            return [*discrepancies(release, found), *warnings]

    def _run_phase(self, phase: Phase, groups: list[OperationGroup]) -> list[BaseException]:
        """Run a phase's groups, and give the failures. After one, or a signal, no group begins."""
        stops = any(group.operations[0].verb is Verb.STOP for group in groups)
        width = _STOPPED_AT_ONCE if stops and phase is Phase.TRIGGERS else WORKERS
        by_key = {group.operations[0].key: group for group in groups}
        order = TopologicalSorter({key: group.after for key, group in by_key.items()})
        order.prepare()
        ready = deque(order.get_ready())
        running: dict[Future[None], Key] = {}
        failures: list[BaseException] = []
        with new_pool() as pool:
            while running or (ready and not failures):
                if self._waiter.interruption and not failures:
                    failures.append(self._waiter.interruption)
                while ready and len(running) < width and not failures:
                    key = ready.popleft()
                    running[pool.submit(self._run_group, by_key[key])] = key
                for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                    if failure := future.exception():
                        failures.append(failure)
                    order.done(running.pop(future))
                ready.extend(order.get_ready())
        return failures

    def _run_group(self, group: OperationGroup) -> None:
        for operation in group.operations:
            self._perform(operation)
            with self._lock:
                self._done += 1
                self._on_done(operation)

    def _perform(self, operation: PlanOperation) -> None:
        service, live, bodies = self._release.service, self._release.live, self._release.bodies
        (verb, kind, name), key = operation, operation.key
        # Whatever is done to a resource changes its etag.
        etag = self._etags.pop(key, None)
        match verb:
            case Verb.STOP | Verb.START:
                service.act(kind, name, verb)
            case Verb.SUBSCRIBE | Verb.UNSUBSCRIBE:
                actions.set_subscription(service, name, is_enabled=verb is Verb.SUBSCRIBE)
            case Verb.PUT if kind is Kind.FACTORY:
                actions.put_factory(service, bodies[key])
            case Verb.PUT:
                planned = None if key in self._deleted else live.index.get(key)
                actions.put(service, bodies[key], planned, etag)
            case Verb.DELETE:
                self._deleted.append(key)
                actions.delete(service, kind, name)
            case Verb.SET_GLOBALS:
                planned_globals, body = live.global_parameters, bodies[live.factory.key]
                wanted = planned_globals | as_object(body.properties.get("globalParameters"))
                actions.change_globals(service, name.split(", "), planned_globals, wanted)
            case Verb.DELETE_GLOBALS:
                actions.change_globals(service, name.split(", "), live.global_parameters, {})

    def _recovered_from(self, failures: list[BaseException]) -> BaseException:
        release, recovery = self._release, self._recovery
        self._waiter.stop_heeding_signals()
        for key in reversed(self._deleted):
            old = release.live.index[key]
            if old.kind is Kind.TRIGGER and key in release.wanted.index:
                recovery.restore(old)
        restarted = recovery.restart_stopped()
        if unexpected := [failure for failure in failures if not isinstance(failure, AdfgenError)]:
            return unexpected[0]
        diagnostics = [d for f in failures if isinstance(f, AdfgenError) for d in f.diagnostics]
        message = (
            f"the release ended after {self._done:,} of {len(self._plan.operations):,} operations"
        )
        notes = [f"started again: {', '.join(restarted)}"] if restarted else []
        summary = warning(
            "release-incomplete", message, None, *notes, "deploy again to do the rest"
        )
        return AdfgenError(*dict.fromkeys([*diagnostics, *recovery.problems]), summary)
