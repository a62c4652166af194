"""Reading another activity: it must have run before, and have what is read."""

from collections.abc import Collection

from ..model.diagnostics import misspelling_of, suggest
from ..model.expressions.functions import ANY
from ..model.expressions.reads import Read
from ..model.nodes import as_list, as_object, as_text, unwrapped
from ..model.scan import Activity, Place
from .expression_types import Types
from .subject import Subject
from .values import expression_text

_OF_EVERY_RUN = "effectiveIntegrationRuntime executionDuration durationInQueue billingReference"
# The outputs of these are known in full.
_FIXED = {
    "Filter": "value ItemsCount FilteredItemsCount",
    "ExecutePipeline": "pipelineName pipelineRunId pipelineReturnValue",
    "SetVariable": "name value",
    "Wait": "",
}
# These vary with the connector, so only a near miss is reported.
_USUAL = {
    "Copy": "dataRead dataWritten filesRead filesWritten filesSkipped rowsRead rowsCopied "
    "rowsSkipped copyDuration throughput errors executionDetails usedDataIntegrationUnits "
    "usedParallelCopies dataConsistencyVerification logFilePath sourcePeakConnections "
    "sinkPeakConnections",
    "DatabricksNotebook": "runOutput runPageUrl runError",
    "Script": "resultSetCount resultSets recordsAffected outputParameters outputLogs "
    "outputLogsLocation outputTruncated",
}
_OF_OTHER_ACTIVITIES = frozenset(("firstrow", "value", "childitems", "runoutput", "rowscopied"))
_TYPES = {
    "value": "array",
    "childitems": "array",
    "count": "integer",
    "rowscopied": "integer",
    "rowsread": "integer",
    "exists": "boolean",
    "firstrow": "object",
}


def check_output(subject: Subject, read: Read, place: Place) -> Types:
    if read.name is None or place.activity is None:
        return ANY
    source = subject.activity_named.get(read.name.lower())
    if source is None:
        notes = suggest(read.name, (activity.name for activity in subject.activities))
        message = f'{subject.resource} has no activity "{read.name}"'
        subject.error("unknown-activity", message, place, *notes)
        return ANY
    _check_order(subject, source, place.activity, place)
    part = (read.path[0] or "").lower() if read.path else ""
    if part in ("output", "error") and not source.is_active and not read.optional[0]:
        message = f'"{source.name}" is inactive, so it has no {part}'
        subject.error("unknown-output", message, place)
    elif part == "output":
        if as_object(source.node.get("policy")).get("secureOutput") is True:
            warn_if_exposed(subject, place, f'the secure output of "{source.name}"')
        return _check_field(subject, source, read, place)
    elif part and misspelling_of(part, {"output", "error", "status"} - {part}):
        message = f'an activity has no "{read.path[0]}"'
        subject.warn(
            "unknown-output", message, place, *suggest(part, ["output", "error", "status"])
        )
    return ANY


def warn_if_exposed(subject: Subject, place: Place, what: str) -> None:
    reader = place.activity
    if reader and reader.type not in ("ForEach", "Until", "IfCondition", "Switch", "Filter"):
        if as_object(reader.node.get("policy")).get("secureInput") is not True:
            message = f"{what} shows in monitoring as this activity's input"
            subject.warn("exposed-secret", message, place, "set secureInput on this activity")


def _check_order(subject: Subject, source: Activity, reader: Activity, place: Place) -> None:
    if reader.type == "Until" and reader in source.containers():
        return
    for ours in (reader, *reader.containers()):
        for theirs in (source, *source.containers()):
            if ours.branch is theirs.branch and _waits_for(subject, ours, theirs):
                if theirs is not source and theirs.type != "Until":
                    message = f'"{source.name}" is inside "{theirs.name}", and may not have run'
                    subject.warn("not-upstream", message, place, "keep its value in a variable")
                return
    message = f'"{source.name}" is not upstream of "{reader.name}", so its output is not there'
    subject.error("not-upstream", message, place, f'make "{reader.name}" wait for it')


def _waits_for(subject: Subject, activity: Activity, other: Activity) -> bool:
    edges = as_list(activity.node.get("dependsOn"))
    if any(as_object(edge).get("activity") == other.name for edge in edges):
        return True
    return other.name.lower() in subject.branch_of(activity).upstream_of(activity.name.lower())


def _check_field(subject: Subject, source: Activity, read: Read, place: Place) -> Types:
    field = read.path[1] if len(read.path) > 1 else None
    fields, is_complete = _fields_of(source)
    if field is None or not (fields or is_complete):
        return ANY
    if field.lower() in map(str.lower, fields):
        if field.lower() == "pipelinereturnvalue":
            _check_returned(subject, source, read, place)
        kind = _TYPES.get(field.lower()) if source.type != "SetVariable" else None
        is_known = kind and len(read.path) == 2 and not any(read.optional)
        return frozenset((str(kind),)) if is_known else ANY
    is_wrong = is_complete or field.lower() in _OF_OTHER_ACTIVITIES or misspelling_of(field, fields)
    if is_wrong and field.lower() not in _OF_EVERY_RUN.lower().split():
        message = f'the output of "{source.name}" has no "{field}"'
        notes = _why_not(source, field) or suggest(field, fields)
        subject.report(not read.optional[1], "unknown-output", message, place, *notes)
    return ANY


def _fields_of(source: Activity) -> tuple[Collection[str], bool]:
    """The fields of an activity's output, and whether those are all."""
    properties = source.type_properties
    if source.type == "Lookup":
        first_only = properties.get("firstRowOnly", True)
        if expression_text(first_only):
            return ("firstRow", "value", "count"), True
        return ("value", "count") if str(first_only).lower() == "false" else ("firstRow",), True
    if source.type == "GetMetadata":
        fields = as_list(properties.get("fieldList"))
        is_fixed = bool(fields) and not any(map(expression_text, fields))
        return [as_text(unwrapped(field)) for field in fields] if is_fixed else (), is_fixed
    return (_FIXED | _USUAL).get(source.type, "").split(), source.type in _FIXED


def _why_not(source: Activity, field: str) -> tuple[str, ...]:
    if source.type == "Lookup" and field.lower() in ("value", "count"):
        return ("it returns only its first row, as firstRow",)
    if source.type == "Lookup" and field.lower() == "firstrow":
        return ("it returns all rows; read value[0]",)
    return ("it does not ask for that field",) if source.type == "GetMetadata" else ()


def _check_returned(subject: Subject, source: Activity, read: Read, place: Place) -> None:
    properties = source.type_properties
    if properties.get("waitOnCompletion") is not True:
        message = f'"{source.name}" does not wait for its pipeline, so it gets no return value'
        subject.error("unknown-output", message, place)
    child, key = subject.target(properties.get("pipeline")), read.path[2:3]
    if not child or not child.properties or not key or not key[0]:
        return
    returns = (a.type_properties for a in child.scan.activities if a.type == "SetVariable")
    values = [p.get("value") for p in returns if p.get("variableName") == "pipelineReturnValue"]
    keys = [unwrapped(as_object(item).get("key")) for value in values for item in as_list(value)]
    is_fixed = all(isinstance(value, list) for value in values) and not any(
        map(expression_text, keys)
    )
    if is_fixed and key[0].lower() not in (as_text(known).lower() for known in keys):
        message, notes = f'{child} returns no "{key[0]}"', suggest(key[0], map(as_text, keys))
        subject.report(not read.optional[2], "unknown-output", message, place, *notes)
