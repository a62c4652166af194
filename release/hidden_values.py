"""Finds or strips the secrets that Azure hides on reading, which a release cannot compare."""

from collections.abc import Container, Iterator
from dataclasses import replace

from ..diff.live import MAY_HIDE_A_SECRET
from ..model.blueprint import Blueprint
from ..model.json_text import fingerprint
from ..model.nodes import as_object, containers_in, is_secure_string, transform_json, unwrapped
from ..model.resource import Resource
from ..model.settings import MASK


def is_encrypted_by(resource: Resource, live: Blueprint) -> bool:
    """Whether `live` made the resource's `encryptedCredential`, which no other factory can read."""
    credential = encrypted_credential(resource)
    if not credential or MASK in secure_texts(resource.view.data):
        return False
    deployed = live.index.get(resource.key)
    if deployed and encrypted_credential(deployed) == credential:
        return True
    return (resource.encrypted_by or "").lower() == live.factory.name.lower()


def has_hidden_text(wanted: Resource, live: Blueprint) -> bool:
    """Whether the source has literal text in a SecureString that the factory does not show."""
    if wanted.key not in live.index:
        return False
    if b'"SecureString"' not in fingerprint(wanted.view.data):
        return False
    shown = {MASK, *secure_texts(live.index[wanted.key].properties)}
    return any(text not in shown for text in secure_texts(wanted.view.data))


def without_hidden_parts(resource: Resource) -> Resource:
    """The JSON without all that the service may drop or mask, since it holds a secret."""

    def shown(node: object) -> object:
        if not isinstance(node, dict):
            return node
        members = (member for member in node.items() if member[0] not in MAY_HIDE_A_SECRET)
        return {key: child for key, child in members if not is_secure_string(unwrapped(child))}

    return replace(resource, properties=transform_json(resource.view.data, shown))


def may_hide_secrets(resource: Resource) -> bool:
    return bool(without_hidden_parts(resource).properties != resource.view.data)


def texts_by_place(node: object, place: str = "") -> Iterator[tuple[str, str]]:
    """Each text with its path. An activity stands in the path by name, since positions shift."""
    if isinstance(node, str):
        yield place.removesuffix("/value"), node
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from texts_by_place(child, f"{place}/{key.lower()}")
    elif isinstance(node, list):
        for position, child in enumerate(node):
            yield from texts_by_place(child, f"{place}/{as_object(child).get('name', position)}")


def shown_secrets(found: Resource, places: Container[str]) -> Iterator[str]:
    """The texts into which a release put a secret, and which the service does not hide."""
    for place, text in texts_by_place(found.properties):
        if place in places and text != MASK and not place.endswith("/connectionstring"):
            yield text


def secure_texts(root: object) -> Iterator[str]:
    for node, _ in containers_in(root):
        if is_secure_string(node) and isinstance(node.get("value"), str):
            yield node["value"]


def encrypted_credential(resource: Resource) -> str:
    return resource.view.type_properties.text("encryptedCredential")
