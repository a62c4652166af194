"""Reading and saving the release record: who released each resource, and what to start again.

It is JSON in a variable of pipelines that never run. Any Reader of the factory can read it, so
nothing in it is made from a hidden secret.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import orjson

from ..diff.live import without_service_keys
from ..model.diagnostics import fault
from ..model.json_text import digest, dump_json, size_of
from ..model.kinds import Kind
from ..model.live import RECORD_PREFIX, RECORD_VARIABLE
from ..model.meaning import meaning_of
from ..model.nodes import JsonObject, as_list, as_object
from ..model.resource import Resource
from ..model.typed_json import from_json, to_json
from .connection import StaleEtagError
from .hidden_values import without_hidden_parts
from .selection import label_of
from .service import Service

VERSION = 1
ANY = "*"
"""In place of a digest: whatever the factory holds."""
# Well under a pipeline's limit of 200 KB, since escaping the quotes makes the JSON longer.
PAGE_BYTES = 120_000
_PURPOSE = "adfgen keeps its record of releases here. Do not run, edit or delete this pipeline."
_FAIL = {"name": "Fail", "type": "Fail", "typeProperties": {"message": _PURPOSE, "errorCode": "1"}}


@dataclass
class RecordEntry:
    """What is known of one resource, global parameter or control script."""

    label: str
    """Such as "pipeline/pl_a"."""
    project: str = ""
    """Empty for what is nobody's yet: any project may write it."""
    environment: str = ""
    source: str = ""
    """The name that the source gave its factory."""
    digests: tuple[str, ...] = ()
    """Digests of what was written, and of what an unfinished release was about to write."""
    secrets: dict[str, str] = field(default_factory=dict)
    """For each place that holds secrets, their names."""
    vault_versions: str = ""
    restart_if: str = ""
    """For what a release has stopped: it is started again only if it still has this digest."""
    successors: tuple[str, ...] = ()
    """Triggers that replace this one. While one of them runs, this one is not restarted."""
    is_unstarted: bool = False
    """A trigger that was created stopped, and that no release has seen running."""
    copies: str = ""
    """For a control script, the metadata-driven copies that it last set up."""


class ReleaseRecord:
    """Reads and saves the entries, in the pipelines adfgen_record_1, _2 and so on: its pages."""

    def __init__(self, service: Service, pipelines: Iterable[JsonObject]) -> None:
        self.entries: dict[str, RecordEntry] = {}
        """By label in lower case."""
        self.service = service
        self._etags: dict[str, str] = {}
        self._pages: dict[str, list[JsonObject]] = {}
        for document in pipelines:
            if (name := document["name"].lower()).startswith(f"{RECORD_PREFIX}record_"):
                self._etags[name], self._pages[name] = document.get("etag", ""), []
                with suppress(TypeError):  # a damaged page counts as lost
                    page = as_list(stored_in(document, service).get("entries"))
                    found = [from_json(RecordEntry, each) for each in page]
                    self.entries |= {entry.label.lower(): entry for entry in found}
                    self._pages[name] = page

    @classmethod
    def read(cls, service: Service) -> "ReleaseRecord":
        return cls(service, service.documents(Kind.PIPELINE))

    @property
    def stopped(self) -> list[RecordEntry]:
        """What a release has stopped or was about to stop, and has not seen running since."""
        return [entry for entry in self.entries.values() if entry.restart_if]

    def entry_of(self, resource: Resource) -> RecordEntry | None:
        return self.entries.get(label_of(resource).lower())

    def unsaved_pages(self) -> dict[str, list[JsonObject]]:
        """The pipelines to write. Those that gain entries come first, so a kill loses no entry."""
        homes = {e["label"].lower(): name for name, page in self._pages.items() for e in page}
        pages: dict[str, list[JsonObject]] = {name: [] for name in self._pages}
        sizes: dict[str, int] = {}
        gaining = set()
        for key in sorted(self.entries, key=lambda key: (key not in homes, key)):
            entry = to_json(self.entries[key])
            name, size = homes.get(key), size_of(entry)
            others = (f"{RECORD_PREFIX}record_{number}" for number in count(1))
            while name is None or (name in sizes and sizes[name] + size > PAGE_BYTES):
                gaining.add(name := next(others))
            pages.setdefault(name, []).append(entry)
            sizes[name] = sizes.get(name, 0) + size
        for page in pages.values():
            page.sort(key=lambda entry: entry["label"].lower())
        names = sorted(pages, key=lambda name: name not in gaining)
        return {name: pages[name] for name in names if pages[name] != self._pages.get(name)}

    def save(self) -> None:
        for name, page in self.unsaved_pages().items():
            etag = store(self.service, name, {"entries": page}, self._etags.get(name))
            if etag is None:
                raise fault("edit-conflict", f'someone changed "{name}" during this release')
            self._etags[name], self._pages[name] = etag, page


def stored_in(pipeline: JsonObject, service: Service) -> JsonObject:
    """The data in a pipeline. Empty if that is absent, damaged or copied from another factory."""
    data: JsonObject = {}
    with suppress(KeyError, TypeError, orjson.JSONDecodeError):
        variable = pipeline["properties"]["variables"][RECORD_VARIABLE]
        data = as_object(orjson.loads(variable["defaultValue"]))
    if data.pop("factory", None) != str(service.address).lower():
        return {}
    if data.pop("version", None) != VERSION:
        raise fault("newer-record", "a newer adfgen has released to this factory; upgrade adfgen")
    return data


def store(service: Service, name: str, data: JsonObject, etag: str | None) -> str | None:
    """Write data into a pipeline. Gives its new etag, or None if `etag` is out of date."""
    stamped = {"version": VERSION, "factory": str(service.address).lower(), **data}
    # Data Factory would take "@{" for an expression.
    text = dump_json(stamped, compact=True).decode().replace("@", "\\u0040")
    variables = {RECORD_VARIABLE: {"type": "String", "defaultValue": text}}
    body = {"activities": [_FAIL], "variables": variables, "folder": {"name": "adfgen"}}
    try:
        return str(service.put(Kind.PIPELINE, name, {"properties": body}, etag)["etag"])
    except StaleEtagError:
        if not etag:
            raise
    if not (found := service.find(Kind.PIPELINE, name)):
        return store(service, name, data, None)
    return found["etag"] if stored_in(found, service) == data else None


def exact_digest(resource: Resource) -> str:
    """A digest that stays the same from one version of adfgen to the next."""
    return digest(without_service_keys(resource.kind, resource.properties))


def meaning_digest(resource: Resource) -> str:
    """A digest that stays the same when ARM or Studio writes the resource in another spelling."""
    return digest(without_service_keys(resource.kind, meaning_of(resource)))


def intent_digest(resource: Resource) -> str:
    """A digest that is equal for what is about to be sent and for what the service will show."""
    return digest(["intent", meaning_digest(without_hidden_parts(resource))])
