"""`adfgen baseline`: saving a factory's present diagnostics, so that only new ones fail or show."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ..checks.baseline import entry_of
from ..checks.properties.secrets import SECRET_CODE
from ..generators.targets import DEFAULT_TARGETS
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, fault
from ..model.secrets import hiding_secrets
from ..model.text_files import write_file
from ..readers.baselines import baseline_file, dump_baseline, read_baseline
from .check import all_diagnostics, configure, masked
from .clock import instant
from .collector import collector_paused
from .existing_release import parameter_differences
from .generating import generate_files
from .load import Source, load


@dataclass(frozen=True)
class BaselineResult:
    file: Path
    accepted: list[Diagnostic]
    remaining: list[Diagnostic]
    """The errors that no baseline can accept, since the output would be wrong."""
    secrets: list[Diagnostic]
    """The secrets in plain text that were not accepted, and so still stop a build."""


@collector_paused()
@hiding_secrets()
def baseline(
    source: Source = ".", *, factory: str | None = None, accept_secrets: Collection[str] = ()
) -> BaselineResult:
    """Write today's diagnostics to a file beside the source, in place of those that it had.

    A secret in plain text is accepted only if the file had it, or `accept_secrets` has the name
    of its resource. A name may be a pattern, such as "pl_old_*".
    """
    blueprint = load(source, factory=factory)
    file = baseline_file(blueprint)
    if file is None:
        raise fault("wrong-usage", "a baseline needs a source that lies in a folder")
    configuration = configure(blueprint, baseline=False).at(instant(None))
    duplicates, noticed = list(blueprint.duplicates()), _generator_diagnostics(blueprint)
    warnings = [d for d in noticed if not d.is_error and not configuration.silences(d, blueprint)]
    found = [d for d in all_diagnostics(blueprint, configuration) if d not in duplicates]
    secrets = _unaccepted_secrets(found, blueprint, accept_secrets)
    accepted = [d for d in found if d.code != SECRET_CODE or d not in secrets] + masked(warnings)
    write_file(file, dump_baseline(map(entry_of, accepted)))
    remaining = masked(duplicates + [d for d in noticed if d.is_error])
    return BaselineResult(file, accepted, remaining, secrets)


def _unaccepted_secrets(
    found: list[Diagnostic], blueprint: Blueprint, names: Collection[str]
) -> list[Diagnostic]:
    secrets = [d for d in found if d.code == SECRET_CODE]
    # Recording again is how a damaged file is mended.
    with suppress(AdfgenError):
        if before := read_baseline(blueprint):
            secrets = before.new_among(secrets)
    patterns = [name.lower() for name in ([names] if isinstance(names, str) else names)]
    return [d for d in secrets if not any(fnmatchcase(str(d.name).lower(), p) for p in patterns)]


def _generator_diagnostics(blueprint: Blueprint) -> list[Diagnostic]:
    noticed: list[Diagnostic] = []
    for target in DEFAULT_TARGETS:
        try:
            files, found = generate_files(blueprint, [target], blueprint.environments)
            noticed += [*found, *parameter_differences(blueprint, files)]
        except AdfgenError as error:
            noticed += error.diagnostics
    return list(dict.fromkeys(noticed))
