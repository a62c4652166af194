"""`adfgen diff`: loading two sources, or one and its git revision, and comparing them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..checks import run_checks
from ..cost import Estimate
from ..diff import Comparison, compare_blueprints
from ..diff.affected_data import with_affected_data
from ..diff.configuration import add_configuration_changes
from ..diff.costs import add_cost_changes
from ..diff.files import file_changes
from ..diff.sides import own_name
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, fault
from ..model.nodes import JsonObject
from ..model.secrets import current_mask, hiding_secrets
from ..readers.configuration import find_configuration
from ..readers.sources import find_project
from .check import configure
from .clock import instant
from .collector import collector_paused
from .estimate import Pricing
from .generating import choose_targets, generate_files
from .load import Source, load


@collector_paused()
@hiding_secrets()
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

    def compared(before: Blueprint, after: Blueprint, table: JsonObject | None) -> Comparison:
        """Compare two loaded sides, and their configurations if `table` gives the old one."""
        found = compare_blueprints(before, after, env, instant(now), one_project=base is not None)
        found.changes = with_affected_data(found.changes, before, after, found.environments[-1])
        if table is not None:
            add_configuration_changes(found, table, _configuration_of(after) or {})
        if found.changes or found.tables:
            _add_costs(found, before, after, instant(now))
        # A pipeline that no root reaches is no change, but the reader has warned of it.
        if found.has_changes or after.diagnostics:
            found.diagnostics += _new_diagnostics(before, after, found)
        if targets:
            files = [_generated(side, targets, env) for side in (before, after)]
            found.files = list(file_changes(files[0], files[1]))
        return found

    if new is not None and base is None:
        before, after = load(old, factory=factory), load(new, factory=factory)
        # A template or a live factory has no configuration to lose.
        table = None if _configuration_of(after) is None else _configuration_of(before)
        return compared(before, after, table)
    if new is not None or base is None or not isinstance(old, str | os.PathLike):
        raise fault("wrong-usage", "compare takes two sources, or one path and a git revision")

    from ..readers.revision import reading_base

    with reading_base(find_project(Path(old)), base, factory) as wait:
        after, earlier = load(old, factory=factory), wait()
        table = earlier.configuration if earlier.blueprint else None
        comparison = compared(earlier.blueprint or after.emptied(), after, table)
    comparison.not_compared, comparison.notes = earlier.not_compared, earlier.notes
    return comparison


def _add_costs(found: Comparison, old: Blueprint, new: Blueprint, now: datetime) -> None:
    """Price both sides with the new side's prices and usage, so that only the factory differs."""
    pricing, mask = Pricing(new), current_mask()
    former = copy(pricing)
    former.blueprint = old
    # A renamed activity has its usage under the former name.
    with suppress(AdfgenError):
        former.usage = Pricing(old).usage | pricing.usage
    months = []
    for environment in found.environments:
        before, after = own_name(old, environment), own_name(new, environment)
        if after:
            earlier = former.month(before, now) if before else Estimate(environment, "")
            months.append((earlier, replace(pricing.month(after, now), environment=environment)))
    add_cost_changes(found, months, pricing.configuration.risky_rise)
    known = {warning.message for warning in former.warnings()}
    found.diagnostics += [mask.diagnostic(w) for w in pricing.warnings() if w.message not in known]


def _configuration_of(blueprint: Blueprint) -> JsonObject | None:
    found = find_configuration(blueprint.folder)
    return found and found[0]


def _new_diagnostics(old: Blueprint, new: Blueprint, comparison: Comparison) -> list[Diagnostic]:
    environments = comparison.environments
    former = {(c.kind, c.name): c.renamed_from for c in comparison.changes if c.renamed_from}

    def identity(found: Diagnostic) -> object:
        """A key that matches a diagnostic across both sides, even if its resource was renamed."""
        name = found.name or ""
        words = (text.replace(f'"{name}"', "") for text in (found.message, *found.notes[:1]))
        return found.code, found.kind and former.get((found.kind, name), name), *words

    configuration, mask = configure(new), current_mask()
    found = [
        mask.diagnostic(d)
        for d in run_checks(new, configuration)
        if {*(d.environments or environments)} & {*environments}
    ]
    known = {identity(mask.diagnostic(d)) for d in run_checks(old, configuration)} if found else ()
    return [diagnostic for diagnostic in found if identity(diagnostic) not in known]


def _generated(blueprint: Blueprint, targets: Iterable[str], env: str | None) -> dict[str, str]:
    if not blueprint.resources and not blueprint.global_parameters and not blueprint.owns_factory:
        return {}
    environments = (env,) if env and env in blueprint.environments else blueprint.environments
    files, _ = generate_files(blueprint, choose_targets(targets), environments)
    # These files repeat the ARM template's content.
    copies = ("arm/PrePostDeployment.", "arm/linkedTemplates/")
    return {path: data.decode() for path, (_, data) in files.items() if not path.startswith(copies)}
