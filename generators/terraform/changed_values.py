"""Reports as errors the text that Terraform would normalize and the integers it would round."""

from collections.abc import Iterator
from unicodedata import is_normalized

from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic
from ...model.json_text import dump_json, has_digits
from ...model.resource import Resource
from ...model.view import Place

_LARGEST_EXACT_INTEGER = 2**53


def changed_values(blueprint: Blueprint) -> Iterator[Diagnostic]:
    resolved = map(blueprint.resolve, blueprint.environments)
    for resource in dict.fromkeys(r for b in resolved for r in (b.factory, *b.resources)):
        yield from _changes(resource.name, resource, None)
        text = dump_json(resource.properties, compact=True)
        if not is_normalized("NFC", text.decode()) or has_digits(text, 16):
            yield from _within(resource.properties, resource)


def _within(container: object, resource: Resource) -> Iterator[Diagnostic]:
    if isinstance(container, dict | list):
        members = container.items() if isinstance(container, dict) else enumerate(container)
        for key, value in members:
            place = Place(container, key)
            yield from _changes(key, resource, place) or _changes(value, resource, place)
            yield from _within(value, resource)


def _changes(value: object, resource: Resource, place: Place | None) -> list[Diagnostic]:
    if isinstance(value, str) and not is_normalized("NFC", value):
        message = "Terraform would rewrite this text in Unicode's composed form (NFC)"
        fix = "type each accented letter as one character"
    elif isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER:
        message, fix = "Terraform would round this integer, which is above 2^53", "write it as text"
    else:
        return []
    note = f"{fix}; the arm and json targets keep it as it is"
    return [resource.diagnostic("changed-by-terraform", message, place, note)]
