"""For Terraform's azurerm provider: translates a trigger, or refuses one that it would alter."""

from ....model.nodes import JsonObject
from ..hcl import Blocks, Hcl
from ..members import ModuleMember
from .resources import is_pipeline_name
from .translation import ObjectParts, each, is_filled, is_flag, matches, one_of, refuse, resource_id

# Without a zone, a time is the trigger's wall clock. With one, the service may ignore `timeZone`.
_is_time = matches(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.0+)?(Z|[-+]\d\d:\d\d)")
_is_span = matches(r"-?(\d+\.)?\d\d:[0-5]\d:[0-5]\d")
_is_day = one_of("Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split())
_is_positive = one_of(range(1, 2**31))


def schedule(source: ObjectParts, member: ModuleMember) -> JsonObject:
    runs = source.children("pipelines")
    if len(runs) > 1:
        refuse("pipelines", "would keep only the first of these when the schedule changes")
    recurrence = source.child("typeProperties").child("recurrence")
    times = recurrence.child("schedule")
    block = {
        "minutes": times.valid("minutes", each(one_of(range(61)))),
        "hours": times.valid("hours", each(one_of(range(25)))),
        "days_of_week": times.valid("weekDays", each(_is_day)),
        "days_of_month": times.valid("monthDays", each(one_of({*range(-31, 32)} - {0}))),
        "monthly": Blocks(
            {
                "weekday": occurrence.valid("day", _is_day, required=True),
                "week": occurrence.valid("occurrence", one_of({*range(-5, 6)} - {0}), True),
            }
            for occurrence in times.children("monthlyOccurrences")
        ),
    }
    return {
        **_shared(source, member, runs),
        **_period(recurrence, "Minute Hour Day Week Month"),
        "time_zone": recurrence.valid("timeZone", is_filled),
        "schedule": Blocks([block] if any(block.values()) else []),
    }


def tumbling_window(source: ObjectParts, member: ModuleMember) -> JsonObject:
    details = source.child("typeProperties")
    retry, period = details.child("retryPolicy"), _period(details, "Minute Hour Month")
    policy = {
        "count": retry.valid("count", _is_positive, required=bool(retry.node)),
        "interval": retry.valid("intervalInSeconds", _is_positive),
    }
    return {
        **_shared(source, member, [source.child("pipeline")]),
        **period,
        "delay": details.valid("delay", _is_span),
        "max_concurrency": details.valid("maxConcurrency", one_of(range(1, 51)), required=True),
        "retry": Blocks([policy] if retry.node else []),
        "trigger_dependency": Blocks(
            {
                "trigger_name": dependency.child("referenceTrigger").text("referenceName"),
                "offset": dependency.valid("offset", _is_span),
                "size": dependency.valid("size", _is_span),
            }
            for dependency in details.children("dependsOn")
        ),
    }


def blob_event(source: ObjectParts, member: ModuleMember) -> JsonObject:
    details = source.child("typeProperties")
    account = details.valid("scope", resource_id("Microsoft.Storage/storageAccounts"), True)
    ignores_empty = details.valid("ignoreEmptyBlobs", is_flag)
    is_event = one_of(("Microsoft.Storage.BlobCreated", "Microsoft.Storage.BlobDeleted"))
    filters = {
        "blob_path_begins_with": details.valid("blobPathBeginsWith", is_filled),
        "blob_path_ends_with": details.valid("blobPathEndsWith", is_filled),
    }
    if not any(filters.values()):
        refuse("blobPathBeginsWith", "needs a filter on the path")
    return {
        **_shared(source, member, source.children("pipelines")),
        "storage_account_id": account,
        "events": details.valid("events", lambda v: v and each(is_event)(v), required=True),
        **filters,
        # The service's default is true, and the provider's false.
        "ignore_empty_blobs": True if ignores_empty is None else ignores_empty,
    }


def custom_event(source: ObjectParts, member: ModuleMember) -> JsonObject:
    details = source.child("typeProperties")
    topic = details.valid("scope", resource_id("Microsoft.EventGrid/topics"), required=True)
    return {
        **_shared(source, member, source.children("pipelines")),
        "eventgrid_topic_id": topic,
        "events": details.valid("events", lambda v: v and each(is_filled)(v), required=True),
        "subject_begins_with": details.valid("subjectBeginsWith", is_filled),
        "subject_ends_with": details.valid("subjectEndsWith", is_filled),
    }


def _shared(source: ObjectParts, member: ModuleMember, runs: list[ObjectParts]) -> JsonObject:
    if not is_pipeline_name(member.resource.name):
        refuse("name", "refuses this name")
    if not runs:
        refuse("pipelines", "refuses a trigger without a pipeline")
    source.take("runtimeState")
    conditions = member.start_conditions
    pipelines = Blocks(
        {
            "name": run.child("pipelineReference").valid("referenceName", is_pipeline_name, True),
            "parameters": run.texts("parameters"),
        }
        for run in runs
    )
    is_started = Hcl(" && ".join(conditions)) if conditions else conditions is not None
    return {**source.labels(), "activated": is_started, "pipeline": pipelines}


def _period(source: ObjectParts, frequencies: str) -> JsonObject:
    return {
        "frequency": source.valid("frequency", one_of(frequencies.split()), required=True),
        "interval": source.valid("interval", _is_positive, required=True),
        "start_time": source.valid("startTime", _is_time, required=True),
        "end_time": source.valid("endTime", _is_time),
    }
