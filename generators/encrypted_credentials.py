"""For the targets: swapping a linked service's `encryptedCredential` for secrets to supply.

Only the factory that made such a credential can read it, so a release to any other must supply the
secrets. Where adfgen cannot tell which they are, the release supplies a whole credential instead.
"""

from collections.abc import Iterable, Iterator

from ..model.diagnostics import Diagnostic
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_object, member
from ..model.resource import Resource
from ..model.secret_fields import COMPOSITE_FIELDS, DRIVER_GROUP, hidden_secrets, writable_secrets
from ..model.settings import MASK, DeployTimeValue, Unknown
from ..model.view import Members

ENCRYPTED = Unknown(MASK)
"""Stands for a whole connection string, URI or credential, which the release must supply."""

_CREDENTIAL = "encryptedCredential"
_MASKED = {"type": "SecureString", "value": MASK}


def lacks_secret(resource: Resource) -> bool:
    """Whether a linked service's file leaves out a secret, which a release must then supply."""
    if resource.kind is not Kind.LINKED_SERVICE:
        return False
    return _has_credential(_credential_holder(resource)) or _lacks_function_key(resource)


def with_secret_restored(resource: Resource) -> JsonObject:
    """The properties without the credential, and with a mask where each secret belongs."""
    written, restored = resource.type_properties, _placeholders(resource)
    if group := as_object(member(written, DRIVER_GROUP)):
        restored = {DRIVER_GROUP: _in_place_of_credential(group, restored)}
    return resource.properties | {"typeProperties": _in_place_of_credential(written, restored)}


def untraceable_credentials(resources: Iterable[Resource]) -> Iterator[Diagnostic]:
    """A warning for each credential that a release must supply as a whole."""
    for resource in filter(lacks_secret, resources):
        if _CREDENTIAL in _placeholders(resource):
            fields = writable_secrets(resource.view.type, resource.view.type_properties.data)
            example = f'"{(*fields, "password")[0]}": {{"type": "SecureString", "value": "{MASK}"}}'
            yield resource.warning(
                "untraceable-credential",
                f"cannot tell which secret the {_CREDENTIAL} of {resource} stands for, "
                f"so a release must supply the {_CREDENTIAL} of the factory that it goes to",
                _credential_holder(resource).place(_CREDENTIAL),
                f"to supply the secret itself, write its property beside this line: {example}",
                *([f"the connector's secrets are: {', '.join(fields)}"] if fields else []),
                "or refer to Key Vault there; if it signs in without a secret, delete this line",
            )


def _credential_holder(resource: Resource) -> Members:
    """The object in which the credential stands, if there is one."""
    properties = resource.view.type_properties
    group = properties.within(DRIVER_GROUP)
    return group if _has_credential(group) else properties


def _has_credential(holder: Members) -> bool:
    """Whether the object has an `encryptedCredential` that no release supplies yet."""
    # The catalogue does not describe a driver's group, so its keys may have any case.
    return not isinstance(member(holder.data, _CREDENTIAL, ENCRYPTED), DeployTimeValue | Unknown)


def _in_place_of_credential(members: JsonObject, restored: JsonObject) -> JsonObject:
    replaced = {key.lower() for key in (_CREDENTIAL, *restored)}
    return {key: value for key, value in members.items() if key.lower() not in replaced} | restored


def _placeholders(resource: Resource) -> JsonObject:
    properties = resource.view.type_properties
    holder = _credential_holder(resource)
    if not (_has_credential(holder) and member(holder.data, _CREDENTIAL)):
        return {"functionKey": _MASKED} if _lacks_function_key(resource) else {}
    hidden = hidden_secrets(resource.view.type, properties.data)
    if hidden is None:
        return {_CREDENTIAL: ENCRYPTED}
    restored: JsonObject = {k: ENCRYPTED if k in COMPOSITE_FIELDS else _MASKED for k in hidden}
    column_keys = properties.within("alwaysEncryptedSettings")
    if "servicePrincipalId" in column_keys and "servicePrincipalKey" not in column_keys:
        restored["alwaysEncryptedSettings"] = {**column_keys.data, "servicePrincipalKey": _MASKED}
    return restored


def _lacks_function_key(resource: Resource) -> bool:
    """Studio's export asks for this key even where the file shows no trace of one."""
    is_exported = resource.parameter_rules is not None and resource.type == "AzureFunction"
    return is_exported and not resource.view.type_properties.value("functionKey")
