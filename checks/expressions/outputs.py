"""Rules for `activity('X')` in an expression: X must exist, run earlier, and have what is read."""

from collections.abc import Iterable

from ...model.activity_types import OF_EVERY_RUN
from ...model.diagnostics import misspelling_of, suggest
from ...model.expressions.reads import Read
from ...model.value_types import OBJECT, TEXT, UNKNOWN, Membership, ValueType, usually
from ...model.view import Activity, Place
from ..subject import Subject

_ERROR = usually(errorCode=UNKNOWN, message=TEXT, failureType=TEXT, target=TEXT)
_PARTS = ("output", "error", "status")
# Members of other activities' outputs. Reading one where it is not listed is surely a mistake.
_OF_OTHER_ACTIVITIES = frozenset(("firstrow", "value", "childitems", "runoutput", "rowscopied"))


def check_output(subject: Subject, read: Read, place: Place) -> ValueType:
    if read.name is None or place.activity is None:
        return UNKNOWN
    source = subject.view.activity_named.get(read.name.lower())
    if source is None:
        notes = suggest(read.name, (activity.name for activity in subject.activities))
        message = f'{subject.resource} has no activity "{read.name}"'
        subject.error("unknown-activity", message, place, *notes)
        return UNKNOWN
    _check_order(subject, source, place.activity, place)
    part = (read.path[0] or "").lower() if read.path else ""
    if part in ("output", "error") and not source.is_active and not read.optional[0]:
        message = f'"{source.name}" is inactive, so it has no {part}'
        subject.suspect("unknown-output", message, place)
    elif part == "output":
        if source.hides_output:
            warn_if_exposed(subject, place, f'the secure output of "{source.name}"')
        if source.type == "ExecutePipeline":
            _check_returned(subject, source, read, place)
        return follow(subject, read, place, source, "the output", source.output)
    elif part == "error":
        return follow(subject, read, place, source, "the error", _ERROR)
    elif part not in ("", *_PARTS) and misspelling_of(part, _PARTS):
        message = f'an activity has no "{read.path[0]}"'
        subject.warn("unknown-output", message, place, *suggest(part, _PARTS))
    return UNKNOWN if read.path else OBJECT


def follow(
    subject: Subject, read: Read, place: Place, source: Activity, part: str, found: ValueType
) -> ValueType:
    """Check each member on a read's path, from the type `found`, and return the last's type."""
    start = 1 if read.accessor == "activity" else 0
    for index in range(start, len(read.path)):
        name = read.path[index]
        if name is None:
            found = found.item or UNKNOWN
        elif inner := found.member(name) or (index == start and OF_EVERY_RUN.member(name)):
            found = inner
        else:
            giver = source if index == start and part == "the output" else None
            if _is_mistaken(found, name) or (giver and giver.type == "SqlServerStoredProcedure"):
                holder = f'"{read.path[index - 1] or "an item"}" in ' if index > start else ""
                message = f'{holder}{part} of "{source.name}" has no "{name}"'
                is_certain = found.membership is Membership.EXACT or found.name != "object"
                is_error = not read.optional[index] and (is_certain or subject.is_python)
                notes = _advice(giver, found, name)
                subject.report(is_error, "unknown-output", message, place, *notes)
            return UNKNOWN
    return UNKNOWN if any(read.optional) else found


def _is_mistaken(found: ValueType, name: str) -> bool:
    if found.name != "object":
        return found.name != "any"
    if found.membership is Membership.USUAL:
        return name.lower() in _OF_OTHER_ACTIVITIES or bool(misspelling_of(name, found.members))
    return found.membership is Membership.EXACT


def _advice(source: Activity | None, found: ValueType, name: str) -> Iterable[str]:
    kind, wanted = source and source.type, name.lower()
    if found.name == "array":
        return ("it is an array; read an item first, as in [0], or count it with length()",)
    if kind == "Lookup" and wanted in ("value", "count"):
        return ("it returns only its first row, as firstRow",)
    if kind == "Lookup" and wanted == "firstrow":
        return ("it returns all rows; read value[0]",)
    if kind == "GetMetadata" and source and source.description.output.member(name):
        return ("it does not ask for that field",)
    if kind == "SqlServerStoredProcedure":
        return ("it returns no rows and no output parameters; use a Lookup or a Script",)
    if wanted == "runoutput":
        return ("only a notebook returns a value",)
    return suggest(name, found.members) or [f"it has: {', '.join(found.members) or 'nothing'}"]


def warn_if_exposed(subject: Subject, place: Place, what: str) -> None:
    reader = place.activity
    if reader and not reader.description.steering and not reader.hides_input:
        message = f"{what} shows in monitoring as this activity's input"
        subject.warn("exposed-secret", message, place, "set secureInput on this activity")


def _check_order(subject: Subject, source: Activity, reader: Activity, place: Place) -> None:
    if _waits_for(reader, source) or (reader.type == "Until" and reader in source.containers()):
        return
    for ours in (reader, *reader.containers()):
        for theirs in (source, *source.containers()):
            if _waits_for(ours, theirs):
                if theirs is not source and theirs.type != "Until":
                    message = f'"{source.name}" is inside "{theirs.name}", and may not have run'
                    subject.warn("not-upstream", message, place, "keep its value in a variable")
                return
    message = f'"{source.name}" is not upstream of "{reader.name}", so its output is not there'
    subject.error("not-upstream", message, place, f'make "{reader.name}" wait for it')


def _waits_for(activity: Activity, other: Activity) -> bool:
    if activity.siblings is not other.siblings:
        return False
    for edge in activity.edges:
        if edge.upstream == other.key:
            return True
    return other in activity.siblings.all_upstream(activity)


def _check_returned(subject: Subject, call: Activity, read: Read, place: Place) -> None:
    field, key, *_ = (*read.path[1:], None, None)
    if (field or "").lower() != "pipelinereturnvalue":
        return
    if not call.waits_for_child:
        message = f'"{call.name}" does not wait for its pipeline, so it gets no return value'
        subject.report(not read.optional[1], "unknown-output", message, place)
    child = subject.target(call.type_properties.reference("pipeline"))
    if not child or not child.properties or not key:
        return
    returns = [step.type_properties for step in child.view.activities if step.sets_return_value]
    keys = [pair.fixed_text("key") for settings in returns for pair in settings.each("value")]
    is_fixed = None not in keys and not any(settings.is_dynamic("value") for settings in returns)
    if is_fixed and key.lower() not in (str(known).lower() for known in keys):
        message, notes = f'{child} returns no "{key}"', suggest(key, map(str, keys))
        subject.report(not read.optional[2], "unknown-output", message, place, *notes)
