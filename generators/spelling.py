"""Correcting the letter case of a resource's keys and types, such as `foreach`, for `build`.

The service ignores that case, but parameter names, Terraform's providers and scripts do not.
"""

from dataclasses import replace
from typing import Any

from ..model.resource import Resource

_TAGS = ("type", "runtimeState")
# Studio itself writes the types of these in either case.
_DECLARATIONS = ("parameters", "variables")


def usually_spelt(resource: Resource) -> Resource:
    """A copy with keys and types in the catalogue's case, and other values as they are written."""
    properties = _in_case_of(resource.view.data, resource.properties, _TAGS)
    is_usual = properties is resource.properties
    return resource if is_usual else replace(resource, properties=properties)


def _in_case_of(canonical: object, wire: Any, tags: tuple[str, ...]) -> Any:
    """`wire` with the keys and tags of `canonical`, or `wire` itself where nothing changes."""
    if canonical is wire:
        return wire
    if isinstance(canonical, list) and isinstance(wire, list) and len(canonical) == len(wire):
        items = [_in_case_of(*pair, tags) for pair in zip(canonical, wire, strict=True)]
        return wire if items == wire else items
    if not isinstance(canonical, dict) or not isinstance(wire, dict):
        return wire
    spellings = {key.lower(): key for key in canonical if key not in wire}
    members = {}
    for written, value in wire.items():
        key = written if written in canonical else spellings.pop(written.lower(), written)
        usual = canonical.get(key)
        if key in tags and isinstance(value, str) and str(usual).lower() == value.lower():
            members[key] = usual
        else:
            members[key] = _in_case_of(usual, value, () if key in _DECLARATIONS else tags)
    return wire if members == wire else members
