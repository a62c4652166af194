"""For `diff`: the risks of a changed endpoint or sign-in, or of secure data showing in logs."""

import re
from collections.abc import Iterator, Sequence

from ...model.addresses import Address, address_of
from ...model.blueprint import Blueprint
from ...model.expressions.reads import reads_in
from ...model.kinds import Kind
from ...model.nodes import format_path
from ...model.resource import Resource
from ...model.values.knowledge import Knowledge
from ..pairing import ResourcePair
from ..results import Edit, Risk

_PATHS = {
    "authentication": r"auth|credential|password|secret|key|token|user|principal|tenant|clientId"
    r"|sasUri|role$",
    "endpoint": r"server|host|ur[il]|endpoint|database|domain|account|connect(ionString|Via)|port"
    r"|^type$|resourceId|workspace|cluster(Id)?$|linkedInfo|project|share$|catalog|schema|warehouse"
    r"|system(Number|Id)|instance(Name)?$|subscription|resourceGroup|organization|httpPath|region",
}
_CONNECTING = (
    Kind.LINKED_SERVICE,
    Kind.CREDENTIAL,
    Kind.INTEGRATION_RUNTIME,
    Kind.MANAGED_PRIVATE_ENDPOINT,
)
_HIDING = ("policy.secureInput", "policy.secureOutput")


def addresses_of(pair: ResourcePair, old: Blueprint, new: Blueprint) -> tuple[Address, ...]:
    """Where a linked service pointed and where it points, if its defaults say both."""
    if not (pair.old and pair.new and pair.new.kind is Kind.LINKED_SERVICE):
        return ()
    found = tuple(
        address_of(service, Knowledge().within(service, {}), side.target)
        for service, side in ((pair.old, old), (pair.new, new))
    )
    return found if all(address.is_known for address in found) else ()


def risks(
    resource: Resource, edits: Sequence[Edit], addresses: Sequence[Address] = ()
) -> Iterator[Risk]:
    edits = [edit for edit in edits if not _respells_name(edit)]
    if resource.kind in _CONNECTING:
        yield from _of_connection(resource, [edit.path for edit in edits], addresses)
    elif resource.kind is not Kind.FACTORY:
        yield from _of_other_resource(resource, edits)


def _of_connection(
    resource: Resource, paths: list[str], addresses: Sequence[Address]
) -> Iterator[Risk]:
    has_moved = len({address.key for address in addresses}) == 2
    if addresses and not has_moved:
        paths = [path for path in paths if path not in ("server", "host", "database")]
    for code, pattern in _PATHS.items():
        matching = [
            path
            for path in paths
            if any(re.search(pattern, to, re.IGNORECASE) for to in _affected_paths(resource, path))
        ]
        paths = [path for path in paths if path not in matching]
        if code == "endpoint" and has_moved:
            old, new = (address.title for address in addresses)
            yield Risk(code, f"the endpoint of {resource} changes from {old} to {new}")
        elif matching:
            yield Risk(code, f"the {code} of {resource} changes: {', '.join(matching)}")


def _respells_name(edit: Edit) -> bool:
    """Whether an edit changes only the case of a referenced name, which the service ignores."""
    if not (edit.path.endswith("referenceName") and edit.old and edit.new):
        return False
    return edit.old.lower() == edit.new.lower()


def _affected_paths(resource: Resource, path: str) -> list[str]:
    """The path, and for a parameter's default also those of the properties that read it."""
    if not (default := re.fullmatch(r"parameters\.(.+)\.defaultValue", path)):
        return [path]
    readers = (
        place
        for place in resource.view.expressions
        for read in reads_in(place.value)
        if read.path and str(read.path[0]).lower() == default[1].lower()
    )
    paths = (format_path(resource.path_of(place)) for place in readers)
    return [path, *(to.removeprefix("typeProperties.").removesuffix(".value") for to in paths)]


def _of_other_resource(resource: Resource, edits: Sequence[Edit]) -> Iterator[Risk]:
    """The risks of edits to a pipeline, a dataset or a trigger."""
    signing_in: dict[str, None] = {}
    for edit in edits:
        filled = _affected_paths(resource, edit.path)
        if any(to.startswith("linkedServiceName.") or to in ("url", "scope") for to in filled):
            yield Risk("endpoint", f"the endpoint of {resource} changes: {edit.place}")
        elif edit.activity and edit.path.partition(".")[0] == "authentication":
            signing_in[edit.activity] = None
        elif edit.path in _HIDING and edit.old == "true":
            yield Risk("exposure", f"monitoring will show what {resource} hid: {edit.place}")
    for name in signing_in:
        yield Risk("authentication", f'the authentication of {resource} changes: activity "{name}"')
