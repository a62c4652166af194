"""For `adfgen cost --write-usage --live`: measures usage from a live factory's recent runs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from ..model.blueprint import Blueprint
from ..model.kinds import Key, Kind
from ..model.nodes import JsonObject, as_list, as_object
from ..model.values.following import branch_for
from ..model.values.knowledge import Knowledge
from ..model.view import Activity, Branch
from .firings import scheduled
from .meters import Meter, Meters
from .usage import branches_of, entry_name


def recorded_usage(
    blueprint: Blueprint, rows: Iterable[JsonObject], starts: Mapping[Key, float]
) -> dict[str, JsonObject]:
    """The usage file's entries, as averages. `rows` are all activity runs of some pipeline runs."""
    runs: dict[str, list[JsonObject]] = defaultdict(list)
    for row in rows:
        if not row.get("retryAttempt") and row.get("status") not in ("Skipped", "Inactive"):
            runs[f"{row.get('pipelineName')}/{row.get('activityName')}".lower()].append(row)
    found: dict[str, JsonObject] = {}
    for key, count in starts.items():
        started = blueprint.index.get(key)
        # A scheduled trigger needs no entry: its schedule is more exact than its history.
        if started and not scheduled(started):
            unit = "firings" if started.kind is Kind.TRIGGER else "runs"
            found[started.name] = {unit: round(count, 1)}
    meters = Meters(blueprint, {})
    for pipeline in blueprint.of_kind(Kind.PIPELINE):
        own = {a: runs[entry_name(pipeline, a).lower()] for a in pipeline.view.activities}
        for activity in filter(own.__getitem__, own):
            meter = meters.of(activity, Knowledge())
            is_control = meter.kind == "control"
            entry = _of_container(activity, own) if is_control else _metered(meter, own[activity])
            if entry:
                found[entry_name(pipeline, activity)] = entry
    return found


def _of_container(container: Activity, runs: dict[Activity, list[JsonObject]]) -> JsonObject:
    def passes(branch: Branch) -> float:
        counts = [len(runs[activity]) for activity in branch.activities]
        return round(max(counts, default=0) / len(runs[container]), 3)

    if container.description.is_loop:
        return {"items": passes(branch_for(container))}
    if not container.inner:
        return {}
    ways = branches_of(container)
    shares = {name: passes(branch) for name, branch in ways.items()}
    # An empty branch leaves no activity runs, so it gets the share that the others leave.
    if empty := [name for name, branch in ways.items() if not branch.activities]:
        shares[empty[0]] = round(max(1 - sum(shares.values()), 0), 3)
    return {"branches": shares}


def _metered(meter: Meter, rows: list[JsonObject]) -> JsonObject:
    outputs = [as_object(row.get("output")) for row in rows]
    used = [dius for output in outputs if (dius := output.get("usedDataIntegrationUnits"))]
    entry = {"dius": round(fmean(used), 2)} if used and meter.unit == "DIU-hours" else {}
    if hours := [billed for billed in map(_billed_hours, outputs) if billed]:
        minutes = fmean(hours) * 60 / entry.get("dius", meter.units)
        return entry | {"billed_minutes": round(minutes, 3)}
    # A run in a managed network does not say what it billed. Its duration includes the queue.
    minutes = fmean(row.get("durationInMs") or 0 for row in rows) / 60_000
    entry["minutes"] = round(minutes, 2)
    return entry | {"queue_minutes": 0} if meter.bills_its_queue else entry


def _billed_hours(output: JsonObject) -> float:
    durations = as_object(output.get("billingReference")).get("billableDuration")
    return sum(as_object(each).get("duration") or 0 for each in as_list(durations))
