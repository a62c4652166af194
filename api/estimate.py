"""`adfgen cost`: estimating a factory's monthly cost. Also the budget test that `check` runs."""

import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ..cost import Estimate, Meters, Usage, estimate_month, money
from ..cost.usage import ignored_usage, usage_schema
from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Location, fault, suggest
from ..model.nodes import JsonObject
from ..model.secrets import hiding_secrets
from ..readers.configuration import USAGE_FILE, read_configuration, read_usage
from .clock import instant
from .collector import collector_paused
from .load import Source, load


@collector_paused()
@hiding_secrets()
def estimate(
    source: Source = ".",
    *,
    env: str | None = None,
    usage: str | os.PathLike[str] | None = None,
    now: datetime | None = None,
    factory: str | None = None,
) -> Estimate:
    """What a month costs at list prices, in `env` or else in the most expensive environment.

    `usage` is the usage file, by default `adfgen-usage.toml` beside the source.
    """
    blueprint = load(source, factory=factory)
    if usage and not Path(usage).is_file():
        raise fault("unreadable-file", "there is no such usage file", Location.of(Path(usage)))
    pricing = Pricing(blueprint, usage)
    each = [pricing.month(name, instant(now)) for name in blueprint.select(env)]
    dearest = max(reversed(each), key=lambda found: found.monthly)
    dearest.environments = {found.environment: found.monthly for found in each}
    dearest.diagnostics = pricing.warnings()
    return dearest


class Pricing:
    """Estimates a factory's monthly cost with its project's prices and usage file."""

    def __init__(self, blueprint: Blueprint, usage: str | os.PathLike[str] | None = None) -> None:
        self.blueprint = blueprint
        self.file = Path(usage) if usage else (blueprint.folder or Path()) / USAGE_FILE
        self.configuration = read_configuration(blueprint.folder).cost
        self.usage: JsonObject = {}
        if self.file.is_file():
            self.usage = read_usage(self.file, usage_schema(blueprint.environments))

    def month(self, environment: str, now: datetime | None) -> Estimate:
        blueprint = self.blueprint.resolve(environment)
        meters = Meters(blueprint, self.configuration.prices)
        return estimate_month(blueprint, Usage(self.usage, environment), meters, now)

    def warnings(self) -> list[Diagnostic]:
        """A warning for each ignored usage entry, which would make the factory look too cheap."""
        if not self.usage:
            return []
        return list(ignored_usage(self.usage, self.blueprint, Location.of(self.file)))


def over_budget(blueprint: Blueprint, now: datetime | None) -> Iterator[Diagnostic]:
    pricing = Pricing(blueprint)
    location, budget = pricing.configuration.location, pricing.configuration.budget
    yield from pricing.warnings()
    if not isinstance(budget, dict):
        budget = dict.fromkeys(blueprint.environments, budget or 0)
    for environment, most in budget.items():
        if environment not in blueprint.environments:
            message = f'the budget is for "{environment}", and the factory has no such environment'
            notes = suggest(environment, blueprint.environments)
            yield Diagnostic("unknown-environment", message, location=location, notes=notes)
        elif (found := pricing.month(environment, now).monthly) > most:
            where = f" in {environment}" if blueprint.environments[1:] else ""
            message = f"a month costs {money(found)}{where}, and the budget is {money(most)}"
            notes = ("adfgen cost shows what drives it",)
            yield Diagnostic("over-budget", message, location=location, notes=notes)
