"""Correcting the letter case of the keys and `type` in secret, reference and expression objects.

They can stand where the catalogue allows any value, so they are found by their `type` (their tag).
"""

from typing import Any, NamedTuple

from ..expressions.parser import is_expression
from ..kinds import REFERENCE_KINDS, Kind
from ..nodes import JsonObject, as_text, member
from .spelling import respelt

EXPRESSION = "Expression"


class Tagged(NamedTuple):
    tag: str
    keys: dict[str, str]
    """The usual spelling of each key, by its lower case."""
    refers_to: Kind | None = None

    def is_oddly_spelt(self, node: JsonObject) -> bool:
        """Whether its keys or tag are in an unusual case. With unknown keys, it is user data."""
        usual = [self.keys.get(key.lower()) for key in node]
        if None in usual or len({*usual}) < len(node):
            return False
        if self.tag == EXPRESSION and not is_expression(as_text(member(node, "value"))):
            return False
        return usual != [*node] or node["type"] != self.tag


def _keys(names: str) -> dict[str, str]:
    return {name.lower(): name for name in ("type", *names.split())}


_BY_TAG = {
    tagged.tag.lower(): tagged
    for tagged in (
        Tagged(EXPRESSION, _keys("value")),
        Tagged("SecureString", _keys("value")),
        Tagged("AzureKeyVaultSecret", _keys("store secretName secretVersion")),
        *(Tagged(tag, _keys("referenceName parameters"), k) for tag, k in REFERENCE_KINDS.items()),
    )
}


def tagged_as(node: JsonObject) -> Tagged | None:
    tag = member(node, "type")
    return _BY_TAG.get(tag.lower()) if isinstance(tag, str) else None


def with_usual_tags(value: Any) -> Any:
    """The value with its tagged objects spelt as usual. The same object if they all are."""
    if isinstance(value, list):
        items = [with_usual_tags(item) for item in value]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items
    if not isinstance(value, dict):
        return value
    tagged, canonical = tagged_as(value), value
    odd = tagged if tagged and tagged.is_oddly_spelt(value) else None
    for written, child in list(value.items()):
        key = odd.keys[written.lower()] if odd else written
        read = odd.tag if odd and key == "type" else with_usual_tags(child)
        canonical = respelt(canonical, written, key, read)
    return canonical
