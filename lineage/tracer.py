"""For lineage: resolving an activity's datasets to tables and paths, and the access it needs."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ..model.kinds import Key, Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.values.arguments import overridden
from ..model.values.knowledge import Knowledge
from ..model.values.unknowns import MARK, has_unknown, unknown, without_origins
from ..model.view import Members, Reference, View
from .assets import Asset, AssetKind, name_parts
from .connections import Connections, StoreAccess, StoreConnection, undefined_connection
from .movements import ALL_COLUMNS, ColumnLink, Movement, Operation

_NO_SETTINGS = Members({})
_CONTAINERS = ("fileSystem", "container", "bucketName")
_PATHS = ("folderPath", "relativeUrl", "key", "prefix", "path")
_OF_FILES = (*_PATHS, "fileName")
_OBJECTS = (
    *("table", "tableName", "collectionName", "collection", "entityName", "objectApiName"),
    *("objectName", "indexName", "listName", "openHubDestinationName", "queryName"),
)


class ConnectedStore(NamedTuple):
    """A store as one activity reaches it, through one linked service."""

    tracer: "ActivityTracer"
    connection: StoreConnection

    def table(self, name: Sequence[str], kind: AssetKind = "table") -> Asset:
        """The table with these parts of a name. Names ignore case."""
        connection, parts = self.connection, list(name)
        if len(parts) == 3 and parts[0].lower() == connection.store.database.lower():
            del parts[0]
        parts = [part for part in parts if part] or [unknown()]
        owner = self.tracer.owner if has_unknown(parts) else ""
        if len(parts) == 1 and not owner and connection.default_schema:
            parts.insert(0, connection.default_schema)
        key = tuple(without_origins(part).lower() for part in parts)
        return Asset(connection.store, kind, key, tuple(parts), owner)

    def path(self, *pieces: str) -> Asset:
        """The path made of these pieces. The last is the file's name, and is empty for a folder."""
        parts = tuple(part for piece in pieces for part in re.split(r"[/\\]", piece) if part)
        # A path whose folder is known is the same place in each run, although its end may differ.
        is_anchored = not has_unknown(list(parts)) or (
            not has_unknown(parts[0])
            and any(len(MARK.sub("", p).partition(".")[0]) > 1 for p in parts[1:])
        )
        key, owner = tuple(map(without_origins, parts)), "" if is_anchored else self.tracer.owner
        return Asset(self.connection.store, "path", key, parts, owner, is_folder=not pieces[-1])

    def procedure(self, name: Sequence[str]) -> Asset:
        return self.needs(self.table(name, "procedure"), "execute")

    def needs(self, asset: Asset, *operations: Operation) -> Asset:
        """Note what the activity must be allowed to do with an asset, and give that asset."""
        for operation in operations:
            self.tracer.connections.accesses[self.connection][StoreAccess(asset, operation)] = None
        return asset

    def needs_whole(self, operation: Operation) -> None:
        self.tracer.connections.accesses[self.connection][StoreAccess(None, operation)] = None

    def reading(self, asset: Asset) -> Movement:
        """The movement that reads every column of an asset."""
        same = [ColumnLink(ALL_COLUMNS, ((asset, ALL_COLUMNS),))]
        return self.tracer.movement("reads", (self.needs(asset, "read"),), find_columns=same.copy)


class ActivityTracer:
    """Finds the tables and paths of one activity, and notes each access and resource on the way."""

    def __init__(
        self, connections: Connections, known: Knowledge, pipeline: str, activity: str
    ) -> None:
        self.connections, self.blueprint = connections, connections.blueprint
        self.known = known
        self.owner = f"{pipeline}/{activity}"
        self.movement = partial(Movement, pipeline, activity)
        """Makes a movement of this activity."""
        self.resources: set[Key] = set()
        """The datasets, linked services and data flows that the activity goes through."""

    def store(self, reference: Reference | None, caller: Knowledge | None = None) -> ConnectedStore:
        if reference is None:
            return ConnectedStore(self, undefined_connection(unknown()))
        return self.store_named(reference.name, reference.arguments, caller)

    def store_named(
        self, name: str, arguments: JsonObject, caller: Knowledge | None = None
    ) -> ConnectedStore:
        service = self.blueprint.find_anywhere(Kind.LINKED_SERVICE, name)
        if service is None:
            return ConnectedStore(self, undefined_connection(name))
        known = (caller or self.known).within(service, arguments)
        if service.key not in self.resources:
            self.resources.add(service.key)
            for vault in service.view.references:
                if vault.kind is Kind.LINKED_SERVICE:
                    self.store(vault, known).needs_whole("connect")
        return ConnectedStore(self, self.connections.of(service, known))

    def dataset(
        self,
        reference: Reference | None,
        reading: Members = _NO_SETTINGS,
        arguments: JsonObject | None = None,
    ) -> tuple[ConnectedStore, Asset]:
        """A dataset's store and asset. Wildcards in `reading`, the store settings, set the path."""
        dataset = self.blueprint.target(reference)
        service = dataset.view.members.reference("linkedServiceName") if dataset else None
        if not (reference and dataset and service):
            name = reference.name if reference else unknown()
            store = ConnectedStore(self, undefined_connection(name))
            return store, store.table([unknown("dataset")])
        self.resources.add(dataset.key)
        own = self.known.within(dataset, overridden(reference.arguments, arguments or {}))
        store = self.store(service, own)
        asset = self._asset(dataset.view, own, store, reading)
        if columns := dataset.view.data.get("schema") or dataset.view.data.get("structure"):
            names = [as_text(as_object(column).get("name")) for column in as_list(columns)]
            self.connections.declared_columns[asset].update(names)
        return store, asset

    def _asset(self, view: View, own: Knowledge, store: ConnectedStore, reading: Members) -> Asset:
        properties = view.type_properties
        location = properties.within("location") or properties
        has_path = "location" in properties or any(key in location for key in _OF_FILES)
        if has_path or view.type == "RestResource":
            folder = self.known.text(reading, "wildcardFolderPath") or own.text(location, *_PATHS)
            file = self.known.text(reading, "wildcardFileName") or own.text(location, "fileName")
            if prefix := self.known.text(reading, "prefix"):
                folder, file = "", f"{prefix}*"
            file = unknown("file list") if "fileListPath" in reading else file
            # A URL's query string often holds secrets, and seldom says what is read.
            folder = folder.partition("?")[0] if "relativeUrl" in location else folder
            return store.path(own.text(location, *_CONTAINERS), folder, "" if file == "*" else file)
        schema = own.text(properties, "schema", "database", "dataset", "keyspace")
        name = own.text(properties, *_OBJECTS)
        if schema and name:
            return store.table([schema.strip("[]"), name.strip("[]")])
        return store.table(name_parts(name))
