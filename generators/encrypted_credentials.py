"""Which secret an `encryptedCredential` stands for. Only the factory that made one can read it."""

from ..model.catalogue import shape
from ..model.nodes import JsonObject, as_object, as_text
from ..model.resource import Resource
from ..model.settings import MASK, Unknown

ENCRYPTED = Unknown(MASK)
"""Stands for a whole connection string or URI, of which the file holds only the harmless part."""

_WHOLE_TEXTS = ("connectionString", "sasUri")
_WITHOUT_SECRET = ("anonymous", "msi", "managedserviceidentity", "managedidentity")
_BY_AUTHENTICATION = {
    "keypair": "privateKey",
    "oauth2clientcredential": "clientSecret",
    "sshpublickey": "privateKeyContent",
}
# Where a connector has several secure fields, the first of these is the usual one.
_PREFERRED = ("password", "accountKey", "accessToken", "secretAccessKey", "clientSecret")


def with_secret_restored(resource: Resource) -> JsonObject:
    """The `typeProperties` without the credential, and with a mask where its secret belongs."""
    kept = {k: v for k, v in resource.type_properties.items() if k != "encryptedCredential"}
    if not resource.type_properties["encryptedCredential"]:
        return kept
    for key in _WHOLE_TEXTS:
        if key in kept:
            in_vault = as_object(kept[key]).get("type") == "AzureKeyVaultSecret"
            return kept if in_vault else kept | {key: ENCRYPTED}
    key = _secret_key(resource.type, kept)
    return (
        kept | {key: {"type": "SecureString", "value": MASK}} if key and key not in kept else kept
    )


def _secret_key(connector: str, properties: JsonObject) -> str:
    found = shape("LinkedService").variants.get(connector)
    fields = found.fields.values() if found else ()
    secure = [
        f.name
        for f in fields
        if f.secure or f.type in ("SecretBase", "AzureKeyVaultSecretReference")
    ]
    authentication = as_text(
        properties.get("authenticationType") or properties.get("authentication")
    ).lower()
    # A function app is anonymous, and takes a key all the same.
    if authentication.endswith(_WITHOUT_SECRET) and connector != "AzureFunction":
        return ""
    wanted = [_BY_AUTHENTICATION.get(authentication, "")]
    if "servicePrincipalCredentialType" in properties:
        wanted.append("servicePrincipalCredential")
    if "servicePrincipalId" in properties:
        wanted.append("servicePrincipalKey")
    others = [name for name in secure if name not in _WHOLE_TEXTS]
    return next((key for key in (*wanted, *_PREFERRED, *others) if key in secure), "")
