"""Comparing two sources, or a source with itself at a git revision."""

import os
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..checks import run_checks
from ..diff import Comparison, compare_blueprints
from ..diff.files import file_changes, secrets_of
from ..generators.output import Options
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, Location, fault
from .build import generate, parse_targets
from .check import configure
from .clock import instant
from .collector import collector_paused
from .load import Source, load


@collector_paused()
def compare(
    old: Source = ".",
    new: Source | None = None,
    *,
    base: str | None = None,
    env: str | None = None,
    targets: Iterable[str] = (),
    now: datetime | None = None,
    factory: str | None = None,
) -> Comparison:
    """What a release of `new` would change in a factory that has `old`.

    With `base`, the one source given is compared with itself at that git revision. With `targets`,
    the result also holds the diffs of their generated files.
    """
    if new is not None and base is None:
        before, after = load(old, factory=factory), load(new, factory=factory)
    elif new is None and base is not None and isinstance(old, str | os.PathLike):
        after = load(old, factory=factory)
        before = _load_base(Path(old), base, factory) or after.emptied()
    else:
        raise fault("wrong-usage", "compare takes two sources, or one path and a git revision")
    comparison = compare_blueprints(before, after, env, instant(now))
    comparison.diagnostics = _introduced(before, after, comparison.environments)
    if targets:
        files = (_generated(side, targets, env) for side in (before, after))
        comparison.files = list(file_changes(next(files), next(files), secrets_of(before, after)))
    return comparison


def _load_base(source: Path, revision: str, factory: str | None) -> Blueprint | None:
    from ..readers.git import at_revision

    with at_revision(source, revision) as copy:
        try:
            return load(copy, factory=factory)
        except AdfgenError as error:
            first = error.diagnostics[0]
            if first.code == "no-factory" and first.location and not first.location.line:
                return None
            raise AdfgenError(*(_in_revision(d, revision) for d in error.diagnostics)) from None


def _in_revision(diagnostic: Diagnostic, revision: str) -> Diagnostic:
    """The copy is gone by the time that anyone reads this, so name the file as git does."""
    place = diagnostic.location
    location = place and Location(f"{revision}:{place.file.partition('/tree/')[2]}", place.line)
    return replace(diagnostic, location=location)


def _introduced(old: Blueprint, new: Blueprint, environments: tuple[str, ...]) -> list[Diagnostic]:
    def identity(diagnostic: Diagnostic) -> object:
        return diagnostic.code, diagnostic.message, diagnostic.name, diagnostic.notes[:1]

    configuration = configure(new)
    found = [
        d
        for d in run_checks(new, configuration)
        if {*(d.environments or environments)} & {*environments}
    ]
    known = set(map(identity, run_checks(old, configuration))) if found else set()
    return [diagnostic for diagnostic in found if identity(diagnostic) not in known]


def _generated(blueprint: Blueprint, targets: Iterable[str], env: str | None) -> dict[str, str]:
    if not blueprint.resources:
        return {}
    options = Options((env,) if env and env in blueprint.environments else blueprint.environments)
    files, _ = generate(blueprint, parse_targets(targets), options)
    # These repeat the template.
    copies = ("arm/PrePostDeployment.", "arm/linkedTemplates/")
    return {path: data.decode() for path, (_, data) in files.items() if not path.startswith(copies)}
