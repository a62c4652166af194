"""For `plan` and `deploy`: finding what a release would leave broken in the live factory."""

from collections.abc import Iterator

from ..diff.impact import globals_read_by
from ..diff.operations import Verb
from ..diff.triggers import is_started
from ..model.diagnostics import Diagnostic, warning
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.values.arguments import unbound
from .release import Release
from .selection import label_of, matches


def faults_after(release: Release) -> Iterator[Diagnostic]:
    yield from _broken_calls(release)
    yield from _absent_globals(release)
    for trigger in filter(is_started, release.left_behind):
        message = f"{trigger} is not in the source, and goes on running"
        note = "delete it, stop it, or add it to release.external"
        yield trigger.warning("still-running", message, None, note)


def cautions(release: Release) -> Iterator[Diagnostic]:
    """The warnings that `--no-check` does not turn off."""
    for trigger in release.unstartable:
        message = f"{trigger} has no pipeline, so it stays stopped"
        yield trigger.warning("not-started", message)
    for pattern in release.selection.external if release.options.delete else ():
        if not any(matches([pattern], item) for item in release.found.values()):
            message = f'in release.external, "{pattern}" matches nothing, so it protects nothing'
            yield warning("unknown-reference", message)
    factory = release.live.factory
    if "repoConfiguration" in factory.view.members:
        yield warning(
            "git-connected",
            f"{factory} is connected to git",
            factory.locate(),
            "Studio will not show this release in a branch, and Publish may overwrite it",
        )


def _broken_calls(release: Release) -> Iterator[Diagnostic]:
    """Report references whose arguments no longer fit. The service would run them all the same.

    It would use a default or null. `check` has covered a reference if both ends are released.
    """
    before, taken, in_source = release.live.index, release.wanted.index, release.source.index
    written, deleted = release.plan.keys_of(Verb.PUT), release.plan.keys_of(Verb.DELETE)
    after = {key: found for key, found in before.items() if key not in deleted} | taken
    for key, caller in after.items():
        for target in dict.fromkeys(caller.view.referenced):
            left = [end for end in (key, target) if end not in taken]
            if not left or target not in after or written.isdisjoint((key, target)):
                continue
            misfits = _misfits(caller, after[target])
            # Many factories rely on a null, so a misfit that either side already has is meant.
            for side in (s for s in (before, in_source) if key in s and target in s):
                meant = _misfits(side[key], side[target])
                misfits = {name: text for name, text in misfits.items() if name not in meant}
            if misfits:
                stays, reasons = after[left[0]], ", and ".join(misfits.values())
                message = f"{stays} stays as it is, and {reasons}"
                if stays.key in in_source:
                    note = f'release "{label_of(stays)}" too, or leave out both'
                    yield caller.diagnostic("broken-caller", message, None, note)
                else:
                    yield caller.warning("broken-caller", message)


def _misfits(caller: Resource, target: Resource) -> dict[str, str]:
    """What is wrong with each parameter, by its name in lower case."""
    declared, found = target.view.parameters, {}
    for call in (each for each in caller.view.references if each.key == target.key):
        for name in (name for name in call.arguments if not declared.get(name)):
            found[name.lower()] = f'{caller} passes "{name}", which {target} would lack'
        # A data flow's datasets get their arguments from the activity that runs it.
        if caller.kind is not Kind.DATA_FLOW:
            for name in unbound(declared, call.arguments):
                found[name.lower()] = f'{caller} omits "{name}", which {target} would need'
    return found


def _absent_globals(release: Release) -> Iterator[Diagnostic]:
    """Warn of global parameters that a written pipeline reads, and that the factory will lack."""
    written = release.plan.keys_of(Verb.PUT)
    read = globals_read_by(r for r in release.wanted.resources if r.key in written)
    if absent := read - {name.lower() for name in release.wanted.global_parameters}:
        yield warning(
            "unknown-global-parameter",
            f"the factory lacks these global parameters: {', '.join(sorted(absent))}",
            None,
            "this release does not set them, and a pipeline that reads one will fail",
        )
