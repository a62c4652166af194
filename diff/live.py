"""Rewrites a live factory in its source's spelling, so `plan` and `diff` show only real changes.

The service adds keys, hides secrets and ignores the case of names. A secret that it hides cannot
be compared, and counts as equal.
"""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from ..model.addresses import connection_parts
from ..model.blueprint import Blueprint
from ..model.json_text import fingerprint
from ..model.kinds import Key, Kind
from ..model.live import LiveBlueprint
from ..model.nodes import JsonObject, as_object, as_text, is_secure_string, unwrapped
from ..model.resource import Resource
from ..model.settings import MASK
from ..model.view import Members
from .planning import undeletable
from .triggers import same_definition

# The service sets these, whatever a source that came from Studio says of them.
SET_BY_SERVICE: dict[Kind, tuple[str, ...]] = {
    Kind.PIPELINE: ("lastPublishTime",),
    Kind.CHANGE_DATA_CAPTURE: ("status",),
    Kind.MANAGED_VIRTUAL_NETWORK: ("vNetId", "alias"),
    Kind.MANAGED_PRIVATE_ENDPOINT: (
        *("provisioningState", "resourceId", "ipAddress", "linkId"),
        *("connectionState", "error", "isReserved"),
    ),
    Kind.FACTORY: ("provisioningState", "createTime", "version", "factoryStatistics"),
}
# The service fills these in where a source leaves them out.
_FILLED_IN = {
    Kind.MANAGED_VIRTUAL_NETWORK: ("preventDataExfiltration",),
    Kind.MANAGED_PRIVATE_ENDPOINT: ("fqdns",),
}
_MASK = re.compile(rf"(?<!\*){re.escape(MASK)}(?!\*)")
_OTHER_TEXT = "(other text, which may hold a secret)"
_ENCRYPTED = "encryptedCredential"
MAY_HIDE_A_SECRET = ("connectionString", "sasUri", _ENCRYPTED)
_SECRET_PART = re.compile(r"(password|passphrase|pwd|secret|key|token|signature)$")


def comparable(old: Blueprint, new: Blueprint) -> tuple[Blueprint, Blueprint]:
    """Both sides, ready to compare: a live one is rewritten in the other's spelling."""
    if isinstance(old, LiveBlueprint):
        return in_terms_of(new, old), new
    return (old, in_terms_of(old, new)) if isinstance(new, LiveBlueprint) else (old, new)


def in_terms_of(
    source: Blueprint, live: LiveBlueprint, with_masks: Container[Key] | None = None
) -> LiveBlueprint:
    """The live factory in the source's spelling, without what the source may not delete.

    `with_masks` names the resources in which ten asterisks stand for a secret. Default: all.
    """
    masked = {live.factory.key, *live.index} if with_masks is None else with_masks
    own = source.index
    foreign = undeletable(live, source) if live.index.keys() - own.keys() else set()
    resources = [
        resource_in_terms_of(own[r.key], r, r.key in masked) if r.key in own else r
        for r in live.resources
        if r.key in own or r.key not in foreign
    ]
    return replace(
        live,
        name=source.name,
        factory=_factory_in_terms_of(source, live, live.factory.key in masked),
        resources=resources,
        owns_factory=source.owns_factory,
    )


def resource_in_terms_of(wanted: Resource, live: Resource, has_masks: bool = False) -> Resource:
    ours, theirs = wanted.view, live.view
    properties = dict(_unmasked(ours.data, theirs.data, has_masks))
    filled_in = [k for k in _FILLED_IN.get(live.kind, ()) if not ours.members.value(k)]
    for key in (*SET_BY_SERVICE.get(live.kind, ()), *filled_in):
        properties.pop(key, None)
        if key in ours.data:
            properties[key] = ours.data[key]
    if theirs.members.text("provisioningState") == "Failed":
        properties["provisioningState"] = "Failed"
    if live.kind is Kind.LINKED_SERVICE and "typeProperties" in properties:
        type_properties = _connection_in_terms_of(
            ours.type_properties.data, Members(properties).within("typeProperties").data
        )
        properties["typeProperties"] = type_properties
    return replace(live, name=wanted.name, properties=properties)


def is_deployed(wanted: Resource, live: Resource) -> bool:
    """Whether the live resource equals the wanted one, apart from hidden secrets and run state."""
    return same_definition(wanted, resource_in_terms_of(wanted, live))


def without_service_keys(kind: Kind, properties: JsonObject) -> JsonObject:
    """The JSON without what the service adds, or changes although nobody has edited it."""
    added = ("runtimeState", *SET_BY_SERVICE.get(kind, ()), *_FILLED_IN.get(kind, ()))
    own = {key: value for key, value in properties.items() if key not in added}
    if _ENCRYPTED in (inner := as_object(own.get("typeProperties"))):
        own["typeProperties"] = {key: value for key, value in inner.items() if key != _ENCRYPTED}
    return own


def envelope_after(wanted: JsonObject, live: JsonObject) -> JsonObject:
    """A factory's location, identities and tags after a release, which takes none away."""
    sides = [Members(as_object(side.get("identity"))) for side in (live, wanted)]
    types = {word.strip() for side in sides for word in side.type.split(",")} - {"", "None"}
    ids = {id.lower(): id for side in sides for id in side.within("userAssignedIdentities")}
    identity: JsonObject = {"type": ",".join(sorted(types)) or "SystemAssigned"}
    return {
        "location": wanted.get("location") or live.get("location"),
        "identity": identity
        | ({"userAssignedIdentities": {i: {} for i in ids.values()}} if ids else {}),
        "tags": as_object(live.get("tags")) | as_object(wanted.get("tags")),
    }


def _factory_in_terms_of(source: Blueprint, live: Blueprint, has_masks: bool) -> Resource:
    """The live factory resource without what the source leaves unstated, such as a git link."""
    wanted, found = source.factory, live.factory
    global_parameters = _unmasked(source.global_parameters, live.global_parameters, has_masks)
    properties = _stated(wanted.properties, found.properties)
    properties |= {k: v for k, v in wanted.properties.items() if k in SET_BY_SERVICE[Kind.FACTORY]}
    properties["globalParameters"] = global_parameters if source.declares_globals else {}
    after = envelope_after(wanted.envelope, found.envelope)
    envelope = wanted.envelope | {
        key: found.envelope.get(key)
        for key, form in (("location", _region), ("identity", _identity), ("tags", as_object))
        if wanted.envelope.get(key) and form(after[key]) != form(found.envelope.get(key))
    }
    return replace(found, properties=properties, envelope=envelope)


def _stated(wanted: JsonObject, live: JsonObject) -> JsonObject:
    """The live values of the keys that the source has."""
    return {
        key: _stated(wanted[key], value) if as_object(wanted[key]) and as_object(value) else value
        for key, value in live.items()
        if wanted.get(key) is not None
    }


def _region(location: object) -> str:
    return as_text(location).replace(" ", "").lower()


def _identity(identity: object) -> object:
    """An identity's type and user-assigned names, without the ids that Azure adds."""
    members = Members(as_object(identity))
    return _region(members.type), {n.lower() for n in members.within("userAssignedIdentities")}


def _unmasked(wanted: Any, live: Any, has_masks: bool, key: str = "") -> Any:
    """`live`, with the source's text wherever a mask on either side may stand for it."""
    if wanted == live:
        return live
    if isinstance(live, dict) and isinstance(wanted, dict):
        is_secure = Members(live).type.lower() == "securestring"
        hidden = {k: wanted[k] for k in live if is_secure and live[k] == MASK and k in wanted}
        return {
            k: _unmasked(wanted.get(k), child, has_masks, k) for k, child in live.items()
        } | hidden
    if isinstance(live, list) and isinstance(wanted, list):
        named = {_name(item): item for item in wanted if _name(item)}
        counterparts = zip_longest(live, wanted[: len(live)])
        return [
            _unmasked(named.get(_name(item), other), item, has_masks)
            for item, other in counterparts
        ]
    if not (has_masks and isinstance(live, str) and _MASK.search(as_text(wanted))):
        return live
    if _fits(wanted, live):
        return wanted
    # Hide live text, as its secret could be anywhere. A connection string is compared by parts.
    return live if key == "connectionString" else _OTHER_TEXT


def _name(item: object) -> str:
    return Members(as_object(item)).text("name")


def _fits(pattern: str, text: str) -> bool:
    """Whether the text is the pattern with something in place of each mask."""
    return (
        re.fullmatch(".*".join(map(re.escape, _MASK.split(pattern))), text, re.DOTALL) is not None
    )


def _connection_in_terms_of(wanted: JsonObject, live: JsonObject) -> JsonObject:
    """A live linked service's properties, with the secrets that the service hid put back."""
    settings = {key: value for key, value in live.items() if key != _ENCRYPTED}
    if _ENCRYPTED in wanted:
        settings[_ENCRYPTED] = wanted[_ENCRYPTED]
    ours, theirs = wanted.get("connectionString"), live.get("connectionString")
    if isinstance(ours, str) and isinstance(theirs, str) and _same_connection(ours, theirs):
        settings["connectionString"] = ours
    if not live.get(_ENCRYPTED):
        return settings
    hidden = {k: v for k, v in wanted.items() if is_secure_string(unwrapped(v))}
    hidden |= {key: value for key, value in wanted.items() if key == "sasUri" and value == MASK}
    is_explained = any(isinstance(wanted.get(key), str) for key in MAY_HIDE_A_SECRET)
    if not (is_explained or b'"SecureString"' in fingerprint(wanted)):
        # The source has given up a secret, say for a managed identity, that the factory still has.
        settings[_ENCRYPTED] = MASK
    return hidden | settings


def _same_connection(wanted: str, live: str) -> bool:
    ours, theirs = connection_parts(wanted), connection_parts(live)
    shown = {k: v for k, v in ours.items() if k in theirs or not _SECRET_PART.search(k)}
    return bool(shown) and shown == _unmasked(shown, theirs, has_masks=True)
