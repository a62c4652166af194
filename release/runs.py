"""Starting and following a pipeline run for `run --live`, and reading past runs for `cost`."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

from ..model.diagnostics import fault
from ..model.kinds import Key, Kind, key_of
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.secrets import current_mask, masked
from .connection import ServiceError, without_secrets
from .service import Service

_ENDED = ("Succeeded", "Failed", "Cancelled")
_FIRST_POLL, _LONGEST_POLL = 1.0, 10.0
# The service's clock is not ours, and a query must name a period.
_MARGIN = timedelta(days=1)
_KEPT_FOR = timedelta(days=45)
# The service allows 1,000 queries a minute, and each run takes at least one.
_SAMPLES_OF_A_PIPELINE = 5
_UNSURE = "it may have started all the same, so it was not tried again; look in Studio's monitor"


@dataclass(frozen=True)
class LiveActivity:
    name: str
    type: str
    status: str
    pipeline: str
    depth: int
    """0 in the pipeline that was started, and 1 more in each child."""
    seconds: float | None
    error: str | None
    output: Any


@dataclass
class LiveRun:
    run_id: str
    pipeline: str
    status: str = "Queued"
    error: str | None = None
    returns: Any = None
    activities: list[LiveActivity] = field(default_factory=list)
    """The activities of the run and of its children, in the order in which they were seen."""

    @property
    def succeeded(self) -> bool:
        return self.status == "Succeeded"

    def to_json(self) -> JsonObject:
        return asdict(self)


def start_run(service: Service, pipeline: str, arguments: JsonObject) -> LiveRun:
    """Start a run. The request is never retried, since the service would start a second one."""
    url = f"{service.url_of(Kind.PIPELINE, pipeline)}/createRun"
    try:
        answer = service.send(
            f'start pipeline "{pipeline}"', "POST", url, arguments, repeatable=False
        )
    except ServiceError as error:
        if not error.is_passing:
            raise
        (found,) = error.diagnostics
        raise fault("run-unknown", found.message, None, *found.notes, _UNSURE) from None
    return LiveRun(as_text(as_object(answer).get("runId")), pipeline)


def follow_run(service: Service, run: LiveRun, on_change: Callable[[LiveActivity], None]) -> None:
    """Update `run` until it ends. A child that it does not wait for may go on."""
    seen: dict[str, LiveActivity] = {}
    ended: set[str] = set()

    def look(run_id: str, depth: int) -> JsonObject:
        """Read a run's state and then its activities, so that an ended run's are complete."""
        find = partial(service.find_at, f"read run {run_id}", _run_url(service, run_id))
        # For a moment, the service does not know a run that it has just started.
        document = service.waiter.until(find, 5, f"run {run_id} to appear")
        for row in _activity_rows(service, run_id, datetime.now(UTC) + _MARGIN):
            activity, key = _activity(row, depth), as_text(row.get("activityRunId"))
            child = as_text(as_object(row.get("output")).get("pipelineRunId"))
            if activity.type == "ExecutePipeline" and child and child not in ended:
                look(child, depth + 1)
            is_news = key not in seen or seen[key].status != activity.status
            seen[key] = activity
            if is_news:
                on_change(activity)
        if document.get("status") in _ENDED:
            ended.add(run_id)
        run.activities = list(seen.values())
        return document

    pause = _FIRST_POLL
    while (document := look(run.run_id, 0)).get("status") not in _ENDED:
        run.status = as_text(document.get("status")) or run.status
        service.waiter.sleep(pause)
        pause = min(pause * 1.5, _LONGEST_POLL)
    run.status, run.error = document["status"], _error_in(document)
    run.returns = current_mask().value(masked(document.get("pipelineReturnValue")))


def _error_in(document: object) -> str | None:
    return without_secrets(as_text(as_object(document).get("message"))) or None


def _activity(row: JsonObject, depth: int) -> LiveActivity:
    milliseconds = row.get("durationInMs")
    return LiveActivity(
        as_text(row.get("activityName")),
        as_text(row.get("activityType")),
        as_text(row.get("status")),
        as_text(row.get("pipelineName")),
        depth,
        milliseconds / 1000 if isinstance(milliseconds, int) else None,
        _error_in(row.get("error")),
        current_mask().value(masked(row.get("output"))),
    )


class RecentRuns(NamedTuple):
    activities: list[JsonObject]
    """The activity runs of each pipeline's newest runs that succeeded."""
    starts: dict[Key, float]
    """How often in 30 days each trigger fired, and each pipeline was started from outside."""


def recent_runs(service: Service, now: datetime, days: int) -> RecentRuns:
    since = now - timedelta(days=days)
    fired = _rows(service, f"{service.url}/queryTriggerRuns", since, now, {})
    starts = Counter(key_of(Kind.TRIGGER, as_text(row.get("triggerName"))) for row in fired)
    sampled, activities = Counter[str](), list[JsonObject]()
    newest_first = {"orderBy": [{"orderBy": "RunStart", "order": "DESC"}]}
    for run in _rows(service, f"{service.url}/queryPipelineRuns", since, now, newest_first):
        name, run_id = as_text(run.get("pipelineName")), as_text(run.get("runId"))
        if as_object(run.get("invokedBy")).get("invokedByType") == "Manual":
            starts[key_of(Kind.PIPELINE, name)] += 1
        if run.get("status") == "Succeeded" and sampled[name] < _SAMPLES_OF_A_PIPELINE:
            sampled[name] += 1
            activities += _activity_rows(service, run_id, now)
    return RecentRuns(activities, {key: count * 30 / days for key, count in starts.items()})


def _run_url(service: Service, run_id: str) -> str:
    return f"{service.url}/pipelineruns/{quote(run_id, safe='')}"


def _activity_rows(service: Service, run_id: str, until: datetime) -> Iterator[JsonObject]:
    """All activity runs of a pipeline run, however long ago it began."""
    oldest_first = {"orderBy": [{"orderBy": "ActivityRunStart", "order": "ASC"}]}
    url = f"{_run_url(service, run_id)}/queryActivityruns"
    return _rows(service, url, until - _KEPT_FOR, until, oldest_first)


def _rows(
    service: Service, url: str, since: datetime, until: datetime, order: JsonObject
) -> Iterator[JsonObject]:
    """Every page of a query for runs."""
    query = order | {"lastUpdatedAfter": since.isoformat(), "lastUpdatedBefore": until.isoformat()}
    while True:
        page = as_object(service.send("read the factory's runs", "POST", url, query))
        yield from as_list(page.get("value"))
        if not page.get("continuationToken"):
            return
        query["continuationToken"] = page["continuationToken"]
