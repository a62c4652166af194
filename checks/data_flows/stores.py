"""Rules for a data flow's sources and sinks: supported stores, options, staging and file names."""

from collections.abc import Iterator, Mapping

from ...model.data_flows.flow import ParsedFlow, step_entries
from ...model.data_flows.sql import SQL_OPTIONS, with_escapes
from ...model.data_flows.stores import FLOW_STORES, INLINE_FILE_FORMATS, flow_store
from ...model.data_flows.tree import Array, FlowStep, Keyword, Number, Script, Text
from ...model.file_formats import FORMATS
from ...model.kinds import Kind
from ...model.nodes import as_object, member, unwrapped
from ...model.resource import Resource
from ...model.service_types import Staging
from ...model.view import Activity, Members, Reference
from ..stores import BoundDataset, LinkedStore
from ..subject import PythonNote, Subject
from .flow_subject import FlowSubject

_NAMING_FILES = {"partitionFileNames", "filePattern", "rowUrlColumn", "rowFolderUrlColumn"}
_UNSET = (Keyword("false"), Text(), Array())
_ONE_FILE = PythonNote('for one file, give partition_file_names=["x"] and .partition_by("hash", 1)')


def check(flow: FlowSubject) -> None:
    for step, dataset in _stores(flow.subject, flow.script, flow.entries):
        store = dataset.store
        if fault := _unsupported(step, store):
            note = "a copy reaches more stores and formats: copy to or from the lake"
            message = f'the {step.word} "{step.name}" uses {store}, but {fault}'
            flow.suspect("unsupported-store", message, step, note)
            continue
        _check_options(flow, step, store)
        _check_file_count(flow, step)
        if _ignores_file_name(step, store) and dataset.part("fileName"):
            message = f'the sink "{step.name}" ignores the file name of {store}'
            flow.warn("ignored-file-name", message, step, _ONE_FILE)


def check_activity(subject: Subject, activity: Activity, call: Reference, flow: Resource) -> None:
    staging = activity.type_properties.within("staging")
    by_step = as_object(member(call.node, "datasetParameters"))
    flowlets = (subject.target(r) for r in flow.view.references if r.kind is Kind.DATA_FLOW)
    ends: list[tuple[FlowStep, BoundDataset]] = []
    for part in (flow, *filter(None, flowlets)):
        ends += _stores(subject, ParsedFlow(part.view.data).script or Script(), step_entries(part))
    for step, dataset in ends:
        store = dataset.store
        if store.abilities.staging is Staging.SYNAPSE and step.option("staged") == Keyword("true"):
            message = f'the {step.word} "{step.name}" of {flow} needs staging on this activity'
            note = "give it a linked service of Blob Storage or Data Lake, and a folder there"
            stage = subject.store(staging.reference("linkedService"))
            is_unfit = stage and stage.service_type and not stage.abilities.can_stage
            if "linkedService" not in staging:
                subject.error("missing-staging", message, activity.place(), note)
            elif is_unfit or not staging.value("folderPath"):
                subject.suspect("missing-staging", message, activity.place(), note)
        parameter = dataset.parameter_in("fileName") if _ignores_file_name(step, store) else None
        if parameter and unwrapped(member(as_object(member(by_step, step.name)), parameter)):
            message = f'the sink "{step.name}" of {flow} ignores the file name in "{parameter}"'
            subject.warn("ignored-file-name", message, activity.place(), _ONE_FILE)


def _stores(
    subject: Subject, script: Script, entries: Mapping[str, Members]
) -> Iterator[tuple[FlowStep, BoundDataset]]:
    """Each source and sink, with its dataset or, if it is inline, its linked service."""
    for step in (step for step in script.steps if step.word in ("source", "sink")):
        entry = entries[step.name]
        reference = entry.reference("dataset") or entry.reference("linkedService")
        if reference and (store := subject.store(reference)):
            yield step, BoundDataset(store, reference)


def _unsupported(step: FlowStep, store: LinkedStore) -> str | None:
    # One linked service, AzureStorage, has both blobs and tables.
    service = "AzureTableStorage" if store.type == "AzureTable" else store.service_type
    if service and service not in FLOW_STORES:
        return f"a data flow cannot reach {service}"
    if step.word == "sink" and not flow_store(service).can_write:
        return f"a data flow can only read {service}"
    inline = step.option("format") if not store.dataset else None
    files = inline.text.title() if inline else store.type
    if files in FORMATS and step.word not in FORMATS[files].in_data_flows:
        return f"a data flow cannot {'write' if step.word == 'sink' else 'read'} {files} files"
    return None


def _check_options(flow: FlowSubject, step: FlowStep, store: LinkedStore) -> None:
    abilities = flow_store(store.service_type or store.type)
    form = step.option("format")
    for key, option in step.options.items():
        if (key not in abilities.foreign_options and key not in SQL_OPTIONS) or option in _UNSET:
            continue
        if key in abilities.foreign_options:
            message = f'"{step.name}" sets {key}, which {store} has no use for'
            flow.suspect("ignored-option", message, option)
        elif key == "query" and (step.word == "sink" or form in (None, Text("table"))):
            message = f'"{step.name}" has a query, which only a source with format="query" runs'
            flow.suspect("ignored-option", message, option)
        elif with_escapes(option, flow.script.text_parameters, abilities.escapes) != option:
            message = "a quote in a parameter's value would end this SQL string"
            note = r"double it: replace($name, '\'', '\'\'')"
            flow.warn("unescaped-parameter", message, option, note)
    has_files = "query" in abilities.foreign_options and not store.dataset
    if has_files and type(form) is Text and form.text.lower() not in INLINE_FILE_FORMATS:
        message = f'"{form.text}" is no format of files in a data flow'
        note = f"use one of {', '.join(INLINE_FILE_FORMATS)}"
        flow.suspect("unsupported-store", message, step, note)


def _check_file_count(flow: FlowSubject, sink: FlowStep) -> None:
    """Check for one file name per partition. A sink without partitionBy inherits its input's."""
    names = sink.option("partitionFileNames")
    if type(names) is not Array or not names.children:
        return
    before = (flow.streams.step_of.get(stream.text, sink) for stream in sink.inputs)
    partitioning = sink.clause("partitionBy") or next(before, sink).clause("partitionBy")
    count = partitioning.children[1] if partitioning and partitioning.children[1:] else Number()
    if type(count) is Number and count.text != (wanted := str(len(names.children))):
        message = f'"{sink.name}" needs as many partitions as file names, which is {wanted}'
        note = PythonNote(f'add .partition_by("hash", {wanted}) to the sink')
        flow.warn("partition-count", message, sink, note)


def _ignores_file_name(step: FlowStep, store: LinkedStore) -> bool:
    """Whether a sink writes files named `part-...` into the dataset's folder instead."""
    return step.word == "sink" and bool(store.format) and _NAMING_FILES.isdisjoint(step.options)
