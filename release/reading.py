"""Fetching a live factory over the REST API: a blueprint of it, and its release record."""

from itertools import chain
from typing import NamedTuple

from ..diff.live import SET_BY_SERVICE
from ..model.diagnostics import Location, fault
from ..model.kinds import Kind, key_of
from ..model.live import RECORD_PREFIX, LiveBlueprint
from ..model.nodes import JsonObject, JsonPath, as_object
from ..model.resource import Resource
from ..model.secrets import remember
from ..readers.parameter_definitions import DEFAULT_DEFINITION
from .connection import NotFoundError
from .hidden_values import shown_secrets
from .record import ReleaseRecord
from .selection import items_of
from .service import Service
from .waiting import new_pool

_LISTED = [kind for kind in Kind if kind not in (Kind.FACTORY, Kind.MANAGED_PRIVATE_ENDPOINT)]


class _LiveOrigin(NamedTuple):
    address: str

    def locate(self, path: JsonPath) -> Location:
        return Location(self.address)


def read_live(service: Service) -> LiveBlueprint:
    return read_factory(service)[0]


def read_factory(
    service: Service, may_be_absent: bool = False
) -> tuple[LiveBlueprint, ReleaseRecord]:
    address = service.address
    own = service.find(Kind.FACTORY, address.name)
    if not own and may_be_absent:
        absent = as_resource(service, Kind.FACTORY, {"name": address.name})
        return LiveBlueprint(address.name, absent, [], exists=False), ReleaseRecord(service, ())
    if not own:
        note = "check the subscription and the resource group, or create the factory"
        raise fault("no-factory", "there is no such factory", Location(str(address)), note)
    with new_pool() as pool:
        global_parameters = pool.submit(service.global_parameters)
        lists = pool.map(lambda kind: _documents(service, kind), _LISTED)
    found, record_pipelines = [], []
    for kind, document in chain(*lists):
        if kind is Kind.PIPELINE and document["name"].lower().startswith(RECORD_PREFIX):
            record_pipelines.append(document)
        else:
            found.append((kind, document))
    record = ReleaseRecord(service, record_pipelines)
    factory = as_resource(service, Kind.FACTORY, own)
    if global_parameters.result():
        factory.properties["globalParameters"] = global_parameters.result()
    resources = [as_resource(service, kind, document) for kind, document in found]
    captures = [r for r in resources if r.kind is Kind.CHANGE_DATA_CAPTURE]
    live = LiveBlueprint(
        factory.name,
        factory,
        resources,
        etags={key_of(kind, d["name"]): d["etag"] for kind, d in found if d.get("etag")},
        running_captures=frozenset(r.key for r in captures if service.capture_runs(r.name)),
    )
    for item in items_of(live):
        if (entry := record.entry_of(item)) and entry.secrets:
            remember(*shown_secrets(item, entry.secrets))
    return live, record


def as_resource(service: Service, kind: Kind, document: JsonObject) -> Resource:
    """A resource without the properties that the service sets. A "Failed" state is kept."""
    name, found = document["name"], as_object(document.get("properties"))
    added = SET_BY_SERVICE.get(kind, ())
    properties = {k: v for k, v in found.items() if k not in added or v == "Failed"}
    is_factory = kind is Kind.FACTORY
    own_keys = ("location", "identity", "tags") if is_factory else ()
    envelope = {key: document[key] for key in own_keys if document.get(key)}
    origin = _LiveOrigin(str(service.address) if is_factory else f"{service.address}/{kind}/{name}")
    return Resource(kind, name, properties, origin, envelope, parameter_rules=DEFAULT_DEFINITION)


def _documents(service: Service, kind: Kind) -> list[tuple[Kind, JsonObject]]:
    try:
        found = [(kind, document) for document in service.documents(kind)]
    except NotFoundError:
        # Change data capture is a preview, which a cloud may lack.
        if kind is Kind.CHANGE_DATA_CAPTURE:
            return []
        raise
    if found and kind is Kind.MANAGED_VIRTUAL_NETWORK:
        kind, service.network = Kind.MANAGED_PRIVATE_ENDPOINT, found[0][1]["name"]
        endpoints = service.documents(kind)
        found += [
            (kind, d) for d in endpoints if not as_object(d.get("properties")).get("isReserved")
        ]
    return found
