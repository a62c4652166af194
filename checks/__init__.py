"""The checks that `adfgen check` and `build` run. `run_checks` applies the rules of `rules.py`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Location
from ..model.secrets import Mask, secrets_of
from .configuration import Configuration
from .environments import findings, resolved_factories
from .rules import RULES_OF_BLUEPRINT

__all__ = ["Configuration", "run_checks"]


def run_checks(blueprint: Blueprint, configuration: Configuration) -> list[Diagnostic]:
    """Check every environment. Errors come first, and no diagnostic is repeated per environment."""
    factories = resolved_factories(blueprint, configuration)
    found = [*blueprint.diagnostics, *(d for rule in RULES_OF_BLUEPRINT for d in rule(blueprint))]
    for resource in (blueprint.factory, *blueprint.resources):
        found += findings(resource, factories)
    kept = (d for d in found if not configuration.silences(d, blueprint))
    mask = Mask(secrets_of(blueprint).values)
    return sorted(map(mask.diagnostic, _joined(kept, blueprint.environments)), key=_order)


def _joined(diagnostics: Iterable[Diagnostic], every: tuple[str, ...]) -> Iterator[Diagnostic]:
    """Each diagnostic once, with all of the environments that it was found in."""
    found: dict[Diagnostic, set[str]] = {}
    for diagnostic in diagnostics:
        general = replace(diagnostic, environments=()) if diagnostic.environments else diagnostic
        found.setdefault(general, set()).update(diagnostic.environments or every)
    for general, names in found.items():
        where = tuple(name for name in every if name in names)
        yield general if where == every else replace(general, environments=where)


def _order(diagnostic: Diagnostic) -> tuple[bool, str, tuple[str, ...]]:
    location = diagnostic.location or Location("")
    return not diagnostic.is_error, location.file, location.order
