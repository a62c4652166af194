"""The lineage of a data flow: one movement for each sink, from the sources that reach it."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from ..model.data_flows import tree
from ..model.data_flows.columns import StreamColumn
from ..model.data_flows.flow import ParsedFlow, step_entries
from ..model.data_flows.following import Streams
from ..model.data_flows.sql import JOINING
from ..model.data_flows.tree import FlowNode, FlowStep, Script
from ..model.expressions.printer import escape
from ..model.nodes import as_object, member
from ..model.resource import Resource
from ..model.values.arguments import overridden
from ..model.values.unknowns import is_unknown, unknown
from ..model.view import Activity, Members, Reference
from .assets import Asset
from .movements import UNKNOWN_COLUMNS, ColumnLink, Movement, Operation, with_conditions
from .sql_movements import named_in, query_movements, script_movements, traced
from .tracer import ActivityTracer, ConnectedStore

_CHANGES_ROWS = ("upsertable", "updateable", "deletable")
_SINK_NEEDS: dict[str, tuple[Operation, ...]] = {
    "truncate": ("truncate",),
    "recreate": ("drop", "create"),
    "staged": ("bulk load",),
}


def flow_movements(activity: Activity, tracer: ActivityTracer) -> Iterator[Movement]:
    properties = activity.type_properties
    reference = properties.reference("dataflow") or properties.reference("dataFlow")
    resource = tracer.blueprint.target(reference)
    script = ParsedFlow(resource.view.data).script if resource else None
    if not (reference and resource and script):
        yield tracer.movement("runs code", through=reference.name if reference else "")
        return
    tracer.resources.add(resource.key)
    ends = _SourcesAndSinks(script, resource, reference, tracer)
    sources: dict[str, Movement] = {}
    for step in script.steps:
        if step.word == "source" and (place := ends.place(step)):
            sources[step.name] = ends.reading(step, *place)
    streams = cache(partial(Streams, script))
    for number, step in enumerate(script.steps):
        if step.word == "sink" and (place := ends.place(step)):
            store, target = place
            upstream = script.steps_before(number)
            own = {s.name: sources[s.name] for s in upstream if s.name in sources}
            reads = (asset for source in own.values() for asset in source.reads)
            changes_rows = any(ends.text(step, key) == "true" for key in _CHANGES_ROWS)
            store.needs(target, "merge" if changes_rows else "insert")
            for option, operations in _SINK_NEEDS.items():
                if ends.text(step, option) == "true":
                    store.needs(target, *operations)
            yield tracer.movement(
                "transforms",
                reads=tuple(dict.fromkeys(reads)),
                writes=(target,),
                through=resource.name,
                variant=step.name,
                find_columns=partial(_columns, streams, step, upstream, own),
            )
            yield from ends.scripts(step, store)


class _SourcesAndSinks:
    """Where a flow reads and writes, with the arguments that one activity gives it."""

    def __init__(
        self, script: Script, flow: Resource, call: Reference, tracer: ActivityTracer
    ) -> None:
        self._tracer = tracer
        self._entries = step_entries(flow)
        self._of_datasets = as_object(member(call.node, "datasetParameters"))
        self._of_services = as_object(member(call.node, "linkedServiceParameters"))
        given = tracer.known.value(call.arguments)
        self._parameters: dict[str, str] = {}
        for declared in script.parameters:
            name, default = declared.text, declared.children[1:]
            if (argument := member(given, name)) is not None:
                self._parameters[name] = _argument(argument, name)
            else:
                self._parameters[name] = self._value(default[0]) if default else unknown(name)

    def place(self, step: FlowStep) -> tuple[ConnectedStore, Asset] | None:
        """Where a source reads, or a sink writes. None for a cache."""
        tracer, text = self._tracer, partial(self.text, step)
        entry = self._entries[step.name]
        if dataset := entry.reference("dataset"):
            arguments = as_object(member(self._of_datasets, step.name))
            # A sink's file name takes the place of its dataset's, as a copy's wildcard does.
            file_name = Members({"wildcardFileName": escape(text("partitionFileNames"))})
            store, asset = tracer.dataset(dataset, file_name, arguments)
            if asset.kind == "path" and (wildcard := text("wildcardPaths")):
                asset = store.path(*asset.parts[:1], wildcard)
            return store, asset
        if not (service := entry.reference("linkedService")):
            return None
        passed = member(as_object(member(self._of_services, step.name)), "linkedService")
        store = tracer.store_named(service.name, overridden(service.arguments, as_object(passed)))
        if container := text("fileSystem") or text("container"):
            file, wildcard = text("fileName") or text("partitionFileNames"), text("wildcardPaths")
            pieces = [container, wildcard] if wildcard else [container, text("folderPath"), file]
            return store, store.path(*pieces)
        name = text("tableName") or text("entity") or text("objectName")
        return store, store.table([text("schemaName"), name] if name else [])

    def reading(self, step: FlowStep, store: ConnectedStore, asset: Asset) -> Movement:
        if self.text(step, "format") == "query" and (sql := self.text(step, "query")):
            return query_movements(sql, store)[-1]
        if declared := step.clause("output"):
            names = (column.text for column in declared.children)
            self._tracer.connections.declared_columns[asset].update(names)
        return store.reading(asset)

    def scripts(self, sink: FlowStep, store: ConnectedStore) -> Iterator[Movement]:
        """What the SQL before and after a sink does."""
        for option in filter(None, map(sink.option, ("preSQLs", "postSQLs"))):
            for node in option.children if isinstance(option, tree.Array) else [option]:
                if sql := self._value(node).strip():
                    yield from script_movements(sql, store)

    def text(self, step: FlowStep, key: str) -> str:
        node = step.option(key)
        return self._value(node) if node else ""

    def _value(self, node: FlowNode) -> str:
        is_single = isinstance(node, tree.Array) and len(node.children) == 1
        if is_single or (type(node), node.text) in JOINING:
            return "".join(map(self._value, node.children))
        if isinstance(node, tree.Parameter):
            return self._parameters.get(node.text, unknown(node.text))
        is_literal = isinstance(node, tree.Text) or node.text in ("true", "false")
        return node.text if is_literal else unknown(node.text)


def _argument(value: Any, name: str) -> str:
    """The text that a flow's argument means, or an unknown. An argument is code: text is quoted."""
    quoted = re.fullmatch(r"""\s*(?:'([^'\\]*)'|"([^"\\{]*)")\s*""", str(value))
    if quoted:
        return quoted[1] or quoted[2] or ""
    return str(value) if is_unknown(value) or type(value) is int else unknown(name)


def _columns(
    streams: Callable[[], Streams],
    sink: FlowStep,
    upstream: list[FlowStep],
    sources: dict[str, Movement],
) -> list[ColumnLink]:
    starts = {step.name for step in upstream if step.word in ("source", "input")}

    def origins(column: StreamColumn) -> tuple[tuple[Asset, str], ...] | None:
        if (found := column.origins(starts)) is None:
            return None
        each = [traced(name, sources[s].columns) if s in sources else None for s, name in found]
        pairs = tuple(dict.fromkeys(pair for origin in each for pair in origin or ()))
        return None if None in each else pairs

    written = streams()[sink.name]
    links = [ColumnLink(column.name, origins(column)) for column in written.fields]
    links += UNKNOWN_COLUMNS if written.is_open else []
    # A column that a filter or a join names matters to the sink too.
    read = (column for step in (sink, *upstream) for column in streams().read_by[step.name])
    named = origins(StreamColumn("", "", tuple(read)))
    in_queries = (pair for source in sources.values() for pair in named_in(source.columns))
    return with_conditions(links, None if named is None else (*named, *in_queries))
