"""Checking that a data flow sink can update, upsert or delete: its keys, flags and marked rows."""

from ...model.data_flows.transformations import ROW_POLICIES, TRANSFORMATIONS
from ...model.data_flows.tree import Array, FlowStep, Keyword, Text
from ...model.diagnostics import suggest
from ...model.file_formats import FORMATS
from .flow_subject import FlowSubject

_CHANGES = {clause: flag for clause, flag in ROW_POLICIES.items() if clause != "insertIf"}
_FLAGS = frozenset(_CHANGES.values())
_TRUE, _FALSE = Keyword("true"), Keyword("false")
# These stores need `keys`. Cosmos DB, Dataverse, REST and others find a row by a key of their own.
_KEYED_STORES = ("sql", "synapseanalytics", "postgres", "snowflake", "oracle", "delta")
_CHANGE_FEEDS = ("enableCdc", "enableNativeCdc", "enableChangeFeed", "readMode")


def check(flow: FlowSubject) -> None:
    for number, sink in enumerate(flow.steps):
        if sink.word != "sink":
            continue
        dataset = flow.subject.target(flow.entries[sink.name].reference("dataset"))
        dataset_type = dataset.view.type if dataset else ""
        for marking in (flow.steps[earlier] for earlier in flow.script.needs[number]):
            if marking.word == "alterRow" and _has_keyed_store(sink, dataset_type):
                _check_allowed(flow, sink, marking)
        if allowed := [key for key in sink.options if key in _FLAGS and sink.option(key) == _TRUE]:
            claim = f'the sink "{sink.name}" is {allowed[0]}'
            if sink.option("keys") in (None, Array()) and _has_keyed_store(sink, dataset_type):
                flow.error("missing-keys", f"{claim}, and has no keys to find a row by", sink)
            _check_keys(flow, sink)
            if not any(map(_may_mark_rows, flow.script.steps_before(number))):
                message = f"{claim}, but no step marks a row for that"
                note = "add an alter-row step before it: a row without a mark is an insert"
                flow.suspect("missing-alter-row", message, sink, note)
            if dataset_type in FORMATS:
                message = f"{claim}, but {dataset_type} files can only be written"
                note = "write to a table of a database, or to the inline format delta"
                flow.suspect("unapplied-change", message, sink, note)


def _check_allowed(flow: FlowSubject, sink: FlowStep, marking: FlowStep) -> None:
    for policy in (node.text for node in marking.operands):
        if (flag := _CHANGES.get(policy)) and sink.option(flag) in (None, _FALSE):
            message = f'"{marking.name}" has {policy}, but the sink "{sink.name}" is not {flag}'
            flow.warn("unapplied-change", message, sink)


def _check_keys(flow: FlowSubject, sink: FlowStep) -> None:
    keys, columns = sink.option("keys"), flow.streams[sink.name]
    for key in keys.children if keys and not columns.is_open else ():
        if type(key) is Text and not columns.named(key.text):
            message = f'the key "{key.text}" is no column that "{sink.name}" is known to write'
            notes = suggest(key.text, [field.name for field in columns.fields])
            flow.warn("unknown-column", message, key, *notes)


def _may_mark_rows(step: FlowStep) -> bool:
    if step.word == "alterRow":
        return any(node.text != "insertIf" for node in step.operands)
    is_opaque = step.word in ("compose", "input") or step.word not in TRANSFORMATIONS
    return is_opaque or any(step.option(key) not in (None, _FALSE) for key in _CHANGE_FEEDS)


def _has_keyed_store(sink: FlowStep, dataset_type: str) -> bool:
    words = [option.text for key in ("store", "format") if (option := sink.option(key))]
    if "Cosmos" not in dataset_type:
        words.append(dataset_type)
    return any(store in word.lower() for word in words for store in _KEYED_STORES)
