"""Classes that hold the options of `adfgen.toml`, and decide which diagnostics it silences."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Location, Severity
from ..model.kinds import Kind
from ..model.nodes import JsonObject
from .baseline import Baseline


class ServiceLimits(NamedTuple):
    """Data Factory's limits. Microsoft raises them now and then, so a project can override them."""

    activities: int = 120
    activity_name: int = 55
    expression_length: int = 8192
    parameters: int = 50
    pipeline_name: int = 140
    resource_kilobytes: int = 200
    resources: int = 5000
    switch_cases: int = 25


class TeamPolicy(NamedTuple):
    """A JSON Schema for the properties of a kind of resource, or for a type of activity."""

    name: str
    schema: JsonObject
    kind: Kind
    type: str | None = None
    """For a pipeline, the type of activity, or "*" for all. Otherwise the resource's type."""
    severity: Severity = Severity.ERROR


class ReleaseConfiguration(NamedTuple):
    cloud: str | None = None
    factories: Mapping[str, str] = {}
    """An azure:// address for each environment."""
    external: Sequence[str] = ()
    """Patterns such as "pipeline/theirs_*", for what no release deletes."""
    project: str | None = None
    overwrite: Sequence[str] = ()
    """The environments in which a release overwrites hand edits without being told to."""


class CostConfiguration(NamedTuple):
    location: Location | None = None
    budget: float | dict[str, float] | None = None
    """Dollars a month, for each environment or by its name."""
    risky_rise: float = 50
    """A preview calls it a risk when a month becomes dearer by more than this."""
    prices: Mapping[str, Mapping[str, float]] = {}


class Configuration(NamedTuple):
    ignore: frozenset[str] = frozenset()
    ignore_in: Mapping[str, Sequence[str]] = {}
    """The codes to ignore, by a pattern of resources such as "pipeline/pl_old_*"."""
    limits: ServiceLimits = ServiceLimits()
    policies: Sequence[TeamPolicy] = ()
    unused: bool = False
    """Whether unused resources, parameters and variables are reported by default."""
    release: ReleaseConfiguration = ReleaseConfiguration()
    cost: CostConfiguration = CostConfiguration()
    baseline: Baseline | None = None
    warnings: Sequence[Diagnostic] = ()
    """Warnings about the configuration file itself."""
    now: datetime | None = None
    """The time to check against. Without it, no check reads the clock."""

    def at(self, now: datetime) -> "Configuration":
        return self._replace(now=now)

    def silences(self, diagnostic: Diagnostic, blueprint: Blueprint) -> bool:
        code, kind, name = diagnostic.code, diagnostic.kind, diagnostic.name
        if code in self.ignore or not kind or not name:
            return code in self.ignore
        resource, path = blueprint.find(kind, name), f"{kind}/{name}".lower()
        patterns = (pattern for pattern, codes in self.ignore_in.items() if code in codes)
        is_listed = any(fnmatchcase(path, pattern.lower()) for pattern in patterns)
        return is_listed or (resource is not None and code in resource.ignore)
