"""For lineage: working out the tables, paths and columns that an activity reads and writes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..model.kinds import Kind
from ..model.sql_text import SQL_PROPERTIES
from ..model.values.unknowns import has_unknown, shown, unknown
from ..model.view import Activity, Members
from .assets import Asset, name_parts
from .data_flows import flow_movements
from .declared import is_declared, with_declared
from .movements import UNKNOWN_COLUMNS, WHICH_ROWS, ColumnLink, Movement, with_conditions
from .sql_movements import named_in, query_movements, script_movements, traced
from .sql_values import sql_text, without_values
from .tracer import ActivityTracer, ConnectedStore

_QUERIES = sorted(SQL_PROPERTIES - {"preCopyScript"})
# The query of these sources is no SQL, but a filter on what the dataset names.
_NOT_SQL = (
    "CosmosDb",
    "DocumentDb",
    "OData",
    "SharePoint",
    "Dynamics",
    "CommonDataService",
    "Mongo",
    "SapEcc",
    "SapCloud",
)
_CODE = (
    "notebookPath",
    "pythonFile",
    "mainClassName",
    "jobId",
    "scriptPath",
    "entryFilePath",
    "functionName",
    "mlPipelineId",
)
_WITHOUT_DATA = ("ExecutePipeline", "WebActivity", "WebHook")
_NAMING_NOTHING = {"source", "sink", "storedProcedureParameters", "additionalColumns"}
# A query that is passed in whole may do anything.
_WRITING = re.compile(r"(?i)^@|\b(into|insert|update|delete|merge|truncate|drop|create|alter|exec)")


def touches_data(activity: Activity) -> bool:
    is_outside = not activity.description.is_built_in and activity.type not in _WITHOUT_DATA
    return is_outside or is_declared(activity)


def may_write(activity: Activity) -> bool:
    if activity.type == "Lookup":
        source = activity.type_properties.within("source")
        return any(_WRITING.search(source.text(key)) for key in _QUERIES)
    return activity.type in ("Copy", "Delete", "ExecuteDataFlow", "Script") or is_declared(activity)


def naming_values(activity: Activity) -> Iterator[object]:
    """The values of an activity that can name a store, a table or a column."""
    yield from (reference.arguments for reference in activity.references)
    properties = activity.type_properties
    if is_declared(activity):
        yield activity.data.get("userProperties")
    if activity.type not in _MOVEMENTS_BY_TYPE:
        yield from map(properties.value, (*_CODE, "notebook"))
    elif activity.type == "Script":
        yield from (without_values(block.text("text")) for block in properties.each("scripts"))
    else:
        for members in (properties, properties.within("source"), properties.within("sink")):
            for key in members.data.keys() - _NAMING_NOTHING:
                is_sql = key in SQL_PROPERTIES
                yield without_values(members.text(key)) if is_sql else members.value(key)


def movements_of(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    found = _MOVEMENTS_BY_TYPE.get(activity.type, _code)(activity, tracer)
    return with_declared(activity, found, tracer) if is_declared(activity) else found


def _copy(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    properties, known = activity.type_properties, tracer.known
    source, sink = properties.within("source"), properties.within("sink")
    files = source.within("storeSettings")
    source_store, origin = tracer.dataset(activity.members.reference("inputs"), files)
    *effects, reading = _reading(source, source_store, origin)
    store, target = tracer.dataset(activity.members.reference("outputs"))
    yield from effects
    if script := sql_text(sink, known, "preCopyScript"):
        yield from script_movements(script, store)
    if procedure := known.text(sink, "sqlWriterStoredProcedureName"):
        target = store.procedure(name_parts(procedure))
        if table_type := known.text(sink, "sqlWriterTableType"):
            store.needs(store.table(name_parts(table_type)), "use type")
    else:
        _note_sink_needs(sink, store, target)
    if staging := properties.within("stagingSettings").reference("linkedServiceName"):
        tracer.store(staging).needs_whole("insert")
    translator = known.value(properties.value("translator"))
    partitioned_by = known.text(source.within("partitionSettings"), "partitionColumnName")
    columns = partial(_mapped, translator, reading, partitioned_by)
    yield replace(reading, verb="copies", writes=(target,), find_columns=columns)
    if known.flag(files, "deleteFilesAfterCompletion") is not False:
        yield tracer.movement("deletes", writes=(source_store.needs(origin, "delete"),))


def _note_sink_needs(sink: Members, store: ConnectedStore, target: Asset) -> None:
    text, flag = store.tracer.known.text, store.tracer.known.flag
    is_upsert = "upsert" in text(sink, "writeBehavior", "writeMethod").lower()
    store.needs(target, "merge" if is_upsert else "insert")
    if text(sink, "tableOption") == "autoCreate":
        store.needs(target, "create")
    if flag(sink, "allowPolyBase") is not False:
        store.needs(target, "load by PolyBase")
    if flag(sink, "allowCopyCommand") is not False:
        store.needs(target, "bulk load")
    upsert = sink.within("upsertSettings")
    if is_upsert and (sink.type == "SqlDWSink" or not flag(upsert, "useTempDB", True)):
        schema = text(upsert, "interimSchemaName") or target.parts[0]
        store.needs(store.table([schema, unknown("interim table")]), "create", "insert")


def _reading(source: Members, store: ConnectedStore, asset: Asset) -> list[Movement]:
    """The movements of a copy's or a Lookup's source. The last is the read that gives its rows."""
    tracer, files = store.tracer, source.within("storeSettings")
    if procedure := tracer.known.text(source, "sqlReaderStoredProcedureName"):
        called = store.procedure(name_parts(procedure))
        return [tracer.movement("calls", (called,), find_columns=lambda: UNKNOWN_COLUMNS)]
    if not source.type.startswith(_NOT_SQL) and (sql := sql_text(source, tracer.known, *_QUERIES)):
        return query_movements(sql, store)
    is_recursive = tracer.known.flag(files or source, "recursive", default=True)
    if is_recursive is False and "fileListPath" not in files:
        return [replace(store.reading(asset), deepest=asset.depth)]
    return [store.reading(asset)]


def _mapped(translator: object, reading: Movement, partitioned_by: str) -> list[ColumnLink]:
    """The links between a copy's columns. Without mappings, a copy pairs columns by name."""
    members = Members(translator if isinstance(translator, dict) else {})
    spellings = map(members.value, ("mappings", "columnMappings", "schemaMapping"))
    listed = next(filter(None, spellings), None)
    if has_unknown(translator if isinstance(translator, str) else listed):
        return [*UNKNOWN_COLUMNS]
    pairs = [
        (_column(m.within("source")), _column(m.within("sink"))) for m in members.each("mappings")
    ]
    if isinstance(listed, dict):
        pairs = [(name, str(other)) for name, other in listed.items()]
    elif isinstance(listed, str):
        pairs = [
            (a.strip(), b.strip()) for a, _, b in (p.partition(":") for p in listed.split(","))
        ]
    columns = reading.columns
    mapped = [ColumnLink(sink, traced(source, columns)) for source, sink in pairs]
    kept = mapped or [link for link in columns if link.column != WHICH_ROWS]
    partitioning = traced(partitioned_by, columns) if partitioned_by else None
    return with_conditions(kept, [*named_in(columns), *(partitioning or ())])


def _column(side: Members) -> str:
    path = ".".join(name_parts(side.text("path").removeprefix("$").replace("'", "")))
    return side.text("name") or path or f"column {side.value('ordinal')}"


def _lookup(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    source = activity.type_properties.within("source")
    dataset = activity.type_properties.reference("dataset")
    *effects, reading = _reading(source, *tracer.dataset(dataset, source.within("storeSettings")))
    yield from effects
    if reading.reads:
        is_call = all(asset.kind == "procedure" for asset in reading.reads)
        yield replace(reading, verb="calls") if is_call else reading


def _inspect(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    store, asset = tracer.dataset(activity.type_properties.reference("dataset"))
    yield tracer.movement("reads", (store.needs(asset, "read"),))


def _delete(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    own = activity.type_properties
    store, asset = tracer.dataset(own.reference("dataset"), own.within("storeSettings"))
    yield tracer.movement("deletes", writes=(store.needs(asset, "delete"),))


def _procedure(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    store = tracer.store(activity.members.reference("linkedServiceName"))
    name = tracer.known.text(activity.type_properties, "storedProcedureName")
    yield tracer.movement("calls", (store.procedure(name_parts(name)),))


def _script(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    store = tracer.store(activity.members.reference("linkedServiceName"))
    blocks = activity.type_properties.each("scripts")
    sql = "\n;".join(sql_text(block, tracer.known, "text") for block in blocks)
    yield from script_movements(sql or unknown(), store)


def _code(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    """The movement of a notebook or a job. It has no assets, since the factory lacks the code."""
    for reference in activity.references:
        if reference.kind is Kind.LINKED_SERVICE:
            tracer.store(reference).needs_whole("connect")
    properties, known = activity.type_properties, tracer.known
    name = known.text(properties, *_CODE) or known.text(
        properties.within("notebook"), "referenceName"
    )
    yield tracer.movement("runs code", through=shown(name) or activity.type)


_MOVEMENTS_BY_TYPE = {
    "Copy": _copy,
    "Delete": _delete,
    "ExecuteDataFlow": flow_movements,
    "GetMetadata": _inspect,
    "Lookup": _lookup,
    "Script": _script,
    "SqlServerStoredProcedure": _procedure,
    "Validation": _inspect,
}
