"""Puts a cost estimate into sentences and tables, which the terminal and Markdown both show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..model.blueprint import DEFAULT_ENVIRONMENT
from ..readers.configuration import USAGE_FILE
from .results import Assumption, Estimate, MeterCost, PipelineCost, amount, money

MOST_ROWS = 10
NOT_INCLUDED = (
    "Databricks, storage, databases, networks, debugging and change data capture are not included."
)


class CostSection(NamedTuple):
    title: str
    head: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    sentences: Sequence[str] = ()


def title(estimate: Estimate) -> str:
    name = estimate.environment
    return "Cost" if name == DEFAULT_ENVIRONMENT else f"Cost in {name}"


def headlines(estimate: Estimate) -> Iterator[str]:
    runs = amount(estimate.activity_runs)
    yield f"{title(estimate)}: {money(estimate.monthly)} a month, for {runs} activity runs"
    others = (pair for pair in estimate.environments.items() if pair[0] != estimate.environment)
    if listed := ", ".join(f"{name} {money(dollars)}" for name, dollars in others):
        yield f"Elsewhere: {listed}"


def sections(estimate: Estimate, most: int | None = MOST_ROWS) -> Iterator[CostSection]:
    """The sections that have something to say."""
    if pipelines := [_pipeline_row(pipeline) for pipeline in estimate.pipelines]:
        head = ("Pipeline", "A month", "Runs", "Activity runs", "Mostly")
        yield _table("Most expensive pipelines", head, pipelines, most)
    if meters := [_meter_row(meter) for meter in estimate.meters]:
        yield CostSection("Meters", ("Runtime", "Meter", "Used", "A month"), meters)
    if assumed := [_assumption_row(*item) for item in estimate.assumptions.items()]:
        heading = f"Assumed (say otherwise in {USAGE_FILE})"
        yield _table(heading, ("Entry", "Assumed", "Otherwise"), assumed, most)
    if savings := [f"{saving.message}." for saving in estimate.savings]:
        yield CostSection("Ways to save", sentences=savings[:most])
    if uncounted := [*_uncounted(estimate, most)]:
        yield CostSection("Not counted", sentences=uncounted)


def footnote(estimate: Estimate) -> str:
    return f"A month has 30 days. These are {estimate.price_origin}. {NOT_INCLUDED}"


def _pipeline_row(pipeline: PipelineCost) -> tuple[str, ...]:
    drivers = (f"{cost.name} ({money(cost.monthly)})" for cost in pipeline.activities[:2])
    counts = map(amount, (pipeline.runs, pipeline.activity_runs))
    return pipeline.name, money(pipeline.monthly), *counts, ", ".join(drivers)


def _meter_row(cost: MeterCost) -> tuple[str, ...]:
    return cost.runtime, cost.meter, f"{amount(cost.quantity)} {cost.unit}", money(cost.monthly)


def _assumption_row(assumption: Assumption, adds: float) -> tuple[str, ...]:
    name, key, value = assumption
    if key == "changed":
        return name, f"{key} = {value}", "a table without new rows is not copied"
    if key == "branches":
        return name, f'the branch "{value}"', f"the most expensive adds {money(adds)}"
    return name, f"{key} = {value}", f"each one more adds {money(adds)}" if value else "not priced"


def _table(
    heading: str, head: Sequence[str], rows: Sequence[Sequence[str]], most: int | None
) -> CostSection:
    rest = len(rows) - len(rows[:most])
    more = [f"And {rest:,} more, which adfgen cost --full lists."] if rest else []
    return CostSection(heading, head, rows[:most], more)


def _uncounted(estimate: Estimate, most: int | None) -> Iterator[str]:
    if idle := estimate.idle_triggers:
        named = ", ".join(idle[:most]) + (", ..." if idle[:most] != idle else "")
        yield f"These triggers are stopped or have ended: {named}"
        yield f"To count a trigger all the same, give it started = true in {USAGE_FILE}."
    if not estimate.pipelines:
        yield f"No pipeline runs. To count one, give it a month's runs in {USAGE_FILE}: runs = 30."
