"""`adf.check`, which finds a factory's diagnostics, and the parts of it that `build` also runs."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from ..checks import Configuration, run_checks
from ..checks.repeats import without_repeats
from ..generators.encrypted_credentials import untraceable_credentials
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic
from ..model.secrets import current_mask, hiding_secrets
from ..readers.baselines import read_baseline
from ..readers.configuration import codes_to_ignore, read_configuration, unknown_in_resources
from .clock import instant
from .collector import collector_paused
from .load import Source, load

_UNUSED_PREFIX = "unused-"


class Findings(list[Diagnostic]):
    """The list of diagnostics that show and can fail a command, with counts of those left out."""

    accepted = 0
    """How many further diagnostics the baseline holds."""
    quiet = 0
    """How many further diagnostics are about something unused, and were not asked for."""


@collector_paused()
@hiding_secrets()
def check(
    source: Source = ".",
    *,
    ignore: Collection[str] = (),
    factory: str | None = None,
    now: datetime | None = None,
    unused: bool = True,
    baseline: bool = True,
    repeats: bool = True,
) -> Findings:
    """A list of all that is wrong with a factory, a fault that keeps it from loading included.

    What the project's baseline holds is left out, unless `baseline` is False. Without `repeats`,
    one warning stands for many of the same cause, as on the command line.
    """
    try:
        blueprint = load(source, factory=factory)
        configuration = configure(blueprint, ignore, baseline).at(instant(now))
        return sift(all_diagnostics(blueprint, configuration), configuration, unused, repeats)
    except AdfgenError as error:
        return Findings(masked(error.diagnostics))


def diagnose(
    blueprint: Blueprint, configuration: Configuration | None = None, unused: bool = False
) -> list[Diagnostic]:
    """The diagnostics that a build shows before it generates anything. An error stops the build."""
    configuration = configuration or configure(blueprint)
    found = sift(all_diagnostics(blueprint, configuration), configuration, unused)
    # No target can hold two resources of one name, so nothing switches that error off.
    return list(dict.fromkeys([*found, *blueprint.duplicates()]))


def configure(
    blueprint: Blueprint, ignore: Collection[str] = (), baseline: bool = True
) -> Configuration:
    """The project's configuration, with further codes to silence."""
    found = read_configuration(blueprint.folder)
    codes = found.ignore | codes_to_ignore([ignore] if isinstance(ignore, str) else list(ignore))
    return found._replace(ignore=codes, baseline=read_baseline(blueprint) if baseline else None)


def all_diagnostics(blueprint: Blueprint, configuration: Configuration) -> list[Diagnostic]:
    """The rules' diagnostics, and those on the configuration, credentials and the cost budget."""
    about_project = [
        *configuration.warnings,
        *unknown_in_resources(blueprint),
        *untraceable_credentials(blueprint.resources),
    ]
    if configuration.cost.budget is not None:
        from .estimate import over_budget

        about_project += over_budget(blueprint, configuration.now)
    kept = [found for found in about_project if not configuration.silences(found, blueprint)]
    return run_checks(blueprint, configuration) + kept


def sift(
    diagnostics: Sequence[Diagnostic],
    configuration: Configuration,
    unused: bool = False,
    repeats: bool = False,
) -> Findings:
    """Drop what the baseline accepts. Without one, drop "unused-" warnings unless asked for."""
    baseline = configuration.baseline
    new = baseline.new_among(diagnostics) if baseline else diagnostics
    shows_all = baseline or unused or configuration.unused
    shown = [d for d in new if shows_all or d.is_error or not d.code.startswith(_UNUSED_PREFIX)]
    findings = Findings(shown if repeats else without_repeats(shown))
    findings.accepted, findings.quiet = len(diagnostics) - len(new), len(new) - len(shown)
    return findings


def masked(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [current_mask().diagnostic(found) for found in diagnostics]
