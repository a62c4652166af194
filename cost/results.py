"""`Estimate`, the result of `adfgen cost`, with its parts and the formatting of their numbers."""

from dataclasses import asdict, dataclass, field
from typing import NamedTuple

from ..model.diagnostics import Diagnostic
from ..model.nodes import JsonObject, transform_json


@dataclass
class Cost:
    """What a pipeline, an activity, a trigger or a meter comes to in a month."""

    name: str
    monthly: float = 0
    activity_runs: float = 0


@dataclass
class PipelineCost(Cost):
    """The cost of a pipeline's own activities and firings, without its child pipelines."""

    runs: float = 0
    activities: list[Cost] = field(default_factory=list)
    """The most expensive first."""


@dataclass
class MeterCost:
    runtime: str
    meter: str
    unit: str
    quantity: float = 0
    monthly: float = 0


class Assumption(NamedTuple):
    """A default for what neither the source nor the usage file says."""

    name: str
    """The usage file's entry."""
    key: str
    value: float | str
    """For `branches`, the name of the one that is taken."""


class Saving(NamedTuple):
    message: str
    monthly: float


@dataclass
class Estimate:
    """A month of 30 days in one environment. Each list has the most expensive first."""

    environment: str
    price_origin: str
    pipelines: list[PipelineCost] = field(default_factory=list)
    meters: list[MeterCost] = field(default_factory=list)
    firings: dict[str, float] = field(default_factory=dict)
    """How often each trigger that is not idle fires in the month."""
    idle_triggers: list[str] = field(default_factory=list)
    """The triggers that are stopped, or have ended."""
    assumptions: dict[Assumption, float] = field(default_factory=dict)
    """For each: the cost of one more minute, item or firing, or of the costliest branch."""
    savings: list[Saving] = field(default_factory=list)
    environments: dict[str, float] = field(default_factory=dict)
    """The monthly cost of each environment that was priced beside it."""
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def monthly(self) -> float:
        return sum(meter.monthly for meter in self.meters)

    @property
    def activity_runs(self) -> float:
        """The activity runs as they are billed, so each firing of a trigger is one."""
        return sum(pipeline.activity_runs for pipeline in self.pipelines)

    def to_json(self) -> JsonObject:
        found = {
            "environment": self.environment,
            "monthly": self.monthly,
            "activity_runs": self.activity_runs,
            "environments": self.environments,
            "firings": self.firings,
            "idle_triggers": self.idle_triggers,
            "pipelines": [asdict(pipeline) for pipeline in self.pipelines],
            "meters": [asdict(meter) for meter in self.meters],
            "assumptions": [a._asdict() | {"adds": adds} for a, adds in self.assumptions.items()],
            "savings": [saving._asdict() for saving in self.savings],
            "price_origin": self.price_origin,
        }
        return dict(transform_json(found, _rounded))


def money(dollars: float) -> str:
    """An amount as text, with cents only below $1,000."""
    if 0 < dollars < 0.005:
        return "under $0.01"
    is_whole = dollars >= 1000 or round(dollars, 2) % 1 == 0
    return f"${dollars:,.0f}" if is_whole else f"${dollars:,.2f}"


def amount(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{round(number, 1 if number >= 1 else 2):g}"


def _rounded(value: object) -> object:
    if not isinstance(value, float):
        return value
    return int(near) if (near := round(value, 6)).is_integer() else near
