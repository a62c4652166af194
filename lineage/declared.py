"""For lineage: parses what users declare that a notebook, a job or a procedure reads and writes.

adfgen cannot read such code. The declaration stands in two user properties of the activity, so a
Studio factory can have it too: `adfgen_writes` might be "silver/orders in ls_lake; dbo.Facts".
"""

import re
from collections.abc import Iterable, Iterator

from ..model.activity_types import DECLARED_READS, DECLARED_WRITES
from ..model.service_types import service_type
from ..model.view import Activity, Members
from .assets import Asset, name_parts
from .movements import Movement
from .tracer import ActivityTracer

# Notebooks name a folder by its URL, where the linked service has the host already.
_SCHEME_AND_HOST = re.compile(r"(?i)^(?:(?:abfs|wasb)s?://([^@/]+)@[^/]+|https://[^/]+|s3a?://)")


def is_declared(activity: Activity) -> bool:
    return bool(_declarations(activity, DECLARED_READS, DECLARED_WRITES))


def with_declared(
    activity: Activity, found: Iterable[Movement], tracer: ActivityTracer
) -> Iterator[Movement]:
    """The `found` movements, with the declared one in place of any whose tables are unknown."""
    through = ""
    for movement in found:
        through = through or movement.through or ", ".join(asset.name for asset in movement.reads)
        if movement.assets:
            yield movement
    reads = tuple(_assets(activity, DECLARED_READS, tracer))
    writes = tuple(_assets(activity, DECLARED_WRITES, tracer))
    yield tracer.movement("runs code", reads, writes, through)


def _assets(activity: Activity, key: str, tracer: ActivityTracer) -> Iterator[Asset]:
    own = activity.members.reference("linkedServiceName")
    texts = (tracer.known.text(each, "value") for each in _declarations(activity, key))
    for entry in filter(None, map(str.strip, ";".join(texts).split(";"))):
        name, _, service = map(str.strip, entry.rpartition(" in "))
        is_own = not name or (own and own.name.lower() == service.lower())
        store = tracer.store(own) if is_own else tracer.store_named(service, {})
        name = name or entry
        holds_files = "childItems" in (service_type(store.connection.store.type).metadata or ())
        name = _SCHEME_AND_HOST.sub(r"\1", name) if holds_files else name
        if holds_files or "/" in name:
            is_file = "." in name.rpartition("/")[2]
            yield store.path(name) if is_file else store.path(name, "")
        else:
            yield store.table(name_parts(name))


def _declarations(activity: Activity, *names: str) -> list[Members]:
    return [each for each in activity.members.each("userProperties") if each.text("name") in names]
