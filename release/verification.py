"""The last step of `deploy`: reading back what it wrote, and comparing that with the source."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain

from ..diff.edits import EditFinder
from ..diff.live import is_deployed, resource_in_terms_of
from ..diff.operations import Verb
from ..diff.triggers import is_started
from ..model.diagnostics import Diagnostic
from ..model.kinds import Key, Kind
from ..model.resource import Resource
from .reading import as_resource
from .release import Release
from .selection import global_items
from .waiting import WORKERS, new_pool


def read_back(release: Release) -> dict[Key, Resource]:
    """The resources that were written or started, and the global parameters if any was set."""
    service, resources = release.service, _to_check(release)
    # A few are read one by one, and many from their list.
    listed = [kind for kind, n in Counter(r.kind for r in resources).items() if n > WORKERS]
    few = [resource for resource in resources if resource.kind not in listed]
    with new_pool() as pool:
        lists = pool.map(lambda kind: [(kind, each) for each in service.documents(kind)], listed)
        singles = pool.map(lambda r: (r.kind, service.find(r.kind, r.name)), few)
    found = [as_resource(service, kind, each) for kind, each in chain(*lists, singles) if each]
    if release.plan_to_run.keys_of(Verb.SET_GLOBALS):
        found += global_items(service.global_parameters(), release.live.factory)
    return {resource.key: resource for resource in found}


def discrepancies(release: Release, held: Mapping[Key, Resource]) -> Iterator[Diagnostic]:
    started = release.plan_to_run.keys_of(Verb.START)
    for wanted in _to_check(release):
        if not (found := held.get(wanted.key)):
            yield wanted.diagnostic("service-error", f"{wanted} was written, but is not there")
            continue
        if wanted.key in started and wanted.kind is Kind.TRIGGER and not is_started(found):
            yield wanted.diagnostic("service-error", f"{wanted} was started, but does not run")
        if wanted.key in release.bodies and not is_deployed(wanted, found):
            edits = EditFinder().between(wanted, resource_in_terms_of(wanted, found))
            message = f"the service holds {wanted} differently from how it was sent"
            places = f"at: {', '.join(edit.place for edit in edits)}"
            effect = "every plan will show this until the source says the same"
            yield wanted.warning("service-rewrite", message, None, places, effect)


def _to_check(release: Release) -> list[Resource]:
    keys = release.plan_to_run.keys_of(Verb.START) | release.bodies.keys()
    return [release.bodies.get(r.key, r) for r in release.wanted.resources if r.key in keys]
