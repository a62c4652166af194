"""The commands `plan`, `deploy` and `recover`. Each calls the steps in `release/` in order."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from azure.core.credentials import TokenProvider

from ..diff.operations import PlanOperation, Stage
from ..model.blueprint import Blueprint
from ..model.diagnostics import (
    Diagnostic,
    Location,
    Severity,
    require_choice,
    stop_on_errors,
    warning,
)
from ..model.secrets import current_mask, hiding_secrets
from ..release import actions, aftermath, refusals
from ..release.builds import ReleaseSource, release_source
from ..release.consents import lacking_consents
from ..release.executor import Executor
from ..release.lock import ReleaseLock
from ..release.record import ReleaseRecord
from ..release.recording import note_intent
from ..release.recovery import Recovery
from ..release.release import Release
from ..release.results import Deployment, ReleasePlan, describe
from ..release.selection import ReleaseOptions
from ..release.service import Service
from ..release.sql import command_for, run_script
from ..release.tables import note_script
from .check import diagnose
from .clock import instant
from .collector import collector_paused
from .destination import connect, read_journal, release_configuration, service_for, write_journal
from .load import Source, load, load_for_output

__all__ = ["Deployment", "ReleasePlan", "deploy", "plan", "recover"]


@hiding_secrets()
def plan(
    source: Source = ".",
    *,
    env: str | None = None,
    to: str | None = None,
    delete: bool = False,
    only: Iterable[str] = (),
    exclude: Iterable[str] = (),
    overwrite: Iterable[str] = (),
    rotate: Iterable[str] = (),
    check: bool = True,
    factory: str | None = None,
    now: datetime | None = None,
    credential: TokenProvider | None = None,
) -> ReleasePlan:
    """Compare a source with a live factory. It writes nothing, and needs no secret.

    What a deploy would be refused is among the warnings, with the code "needs-consent".
    """
    loaded = load(source, factory=factory)
    names = map(_listed, (only, exclude, overwrite, rotate))
    options = ReleaseOptions(delete, check, True, None, instant(now), *names)
    environment, service = connect(loaded, env, to, credential)
    release, warnings = _compared(_checked(loaded, environment, check), service, options)
    warnings += (replace(d, severity=Severity.WARNING) for d in lacking_consents(release))
    return describe(release, release.plan, warnings)


@hiding_secrets()
def deploy(
    source: Source = ".",
    *,
    env: str | None = None,
    to: str | None = None,
    delete: bool = False,
    only: Iterable[str] = (),
    exclude: Iterable[str] = (),
    overwrite: Iterable[str] = (),
    rotate: Iterable[str] = (),
    recreate: Iterable[str] = (),
    check: bool = True,
    sql: bool = True,
    stage: str | None = None,
    journal: str | os.PathLike[str] | None = None,
    factory: str | None = None,
    credential: TokenProvider | None = None,
    on_plan: Callable[[ReleasePlan], None] = lambda _: None,
    on_progress: Callable[[str], None] = lambda _: None,
    on_wait: Callable[[str], None] = lambda _: None,
) -> Deployment:
    """Release what changed. `on_plan` is called before the first write, and may raise to stop.

    It is called again if another release comes between, and gives this one more to do.
    After a failure or a signal, the triggers that ran run again, and it raises `AdfgenError`.
    """
    loaded = load_for_output(source, factory, is_release=True)
    part = None if stage is None else Stage(require_choice("stage", stage, list(Stage)))
    names = map(_listed, (only, exclude, overwrite, rotate, recreate))
    options = ReleaseOptions(delete, check, sql, part, instant(None), *names)
    environment, service = connect(loaded, env, to, credential)
    checked, done = _checked(loaded, environment, check), list[PlanOperation]()

    def prepare() -> tuple[Release, list[list[str]], ReleasePlan]:
        release, warnings = _compared(checked, service, options)
        stop_on_errors([*lacking_consents(release), *refusals.before_writing(release)])
        stop_on_errors(refusals.masks_to_write(release))
        commands = [command_for(script, release.source, release.live) for script in release.scripts]
        planned = describe(release, release.plan_to_run, warnings)
        note_intent(release)
        return release, commands, planned

    def note(operation: PlanOperation) -> None:
        done.append(operation)
        on_progress(str(operation))

    lock = ReleaseLock(service, on_wait)
    lock.wait()
    release, commands, planned = prepare()
    if journal:
        write_journal(Path(journal), service)
    on_plan(planned)
    has_leftovers = release.record.unsaved_pages() or release.record.stopped or lock.is_abandoned
    if not (planned.operations or commands or has_leftovers):
        return Deployment(planned, [], list(refusals.unfinished(release)))
    if not release.live.exists:  # the lock needs a factory to live in
        actions.put_factory(service, release.bodies[release.live.factory.key])
        note(planned.operations[0])
    with lock.held() as is_stale:
        if is_stale or not release.live.exists:
            release, commands, current = prepare()
            if not {*current.operations} <= {*planned.operations}:
                on_plan(planned := current)
        stop_on_errors(refusals.unsubscribable_triggers(release))
        for script, command in zip(release.scripts, commands, strict=True):
            run_script(script, command, service.waiter)
            note_script(release, script)
            on_progress(f"run {script.path}")
        found = Executor(release, note).run()
    warnings = list(map(current_mask().diagnostic, [*found, *refusals.unfinished(release)]))
    stop_on_errors(warnings)
    return Deployment(planned, done, warnings)


@hiding_secrets()
def recover(
    source: Source = ".",
    *,
    env: str | None = None,
    to: str | None = None,
    factory: str | None = None,
    journal: str | os.PathLike[str] | None = None,
    credential: TokenProvider | None = None,
    on_wait: Callable[[str], None] = lambda _: None,
) -> tuple[list[str], list[Diagnostic]]:
    """Start what a release stopped and did not start. Gives the names, and any warnings.

    The factory is named as for `deploy`, or by the file that `deploy` had as its journal.
    """
    if not (env or to) and _is_journal(source):
        journal = str(source)
    if journal is None:
        service = service_for(source, env, to, factory, credential)
    elif Path(journal).exists():
        service = Service(*read_journal(Path(journal)), credential)
    else:
        message = "there is no such journal, so no release that was given it has written anything"
        return [], [warning("invalid-journal", message, Location.of(str(journal)))]
    if not ReleaseRecord.read(service).stopped:
        return [], []
    with ReleaseLock(service, on_wait).held(), service.waiter.catching_signals():
        service.waiter.stop_heeding_signals()
        recovery = Recovery(ReleaseRecord.read(service))
        restarted = recovery.restart_stopped()
    stop_on_errors(recovery.problems)
    return restarted, recovery.problems


@collector_paused()
def _checked(loaded: Blueprint, environment: str, check: bool) -> ReleaseSource:
    source = release_source(loaded, environment, release_configuration(loaded))
    stop_on_errors(refusals.undeployable(source.blueprint))
    found = diagnose(source.blueprint) if check else []
    warnings = [d for d in found if environment in (d.environments or (environment,))]
    stop_on_errors(warnings)
    return replace(source, warnings=warnings)


@collector_paused()
def _compared(
    source: ReleaseSource, service: Service, options: ReleaseOptions
) -> tuple[Release, list[Diagnostic]]:
    """Compare the source with the live factory, and return the release and its warnings."""
    release = Release(source, service, options)
    stop_on_errors(refusals.obstacles(release))
    warnings = [*source.warnings, *(aftermath.faults_after(release) if options.check else ())]
    stop_on_errors(warnings)
    # Search for secrets now, before any worker thread needs the mask.
    current_mask()
    return release, [*warnings, *aftermath.cautions(release), *release.values.warnings.values()]


def _is_journal(source: Source) -> bool:
    """Whether a path means a journal. It may have any name, or be absent after an early failure."""
    path = Path(source) if isinstance(source, str | os.PathLike) else Path()
    suffix = path.suffix.lower()
    return suffix == ".json" or (path.is_file() and suffix not in (".py", ".zip", ".bicep"))


def _listed(names: Iterable[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else list(names)
