"""Which fields of a linked service hold secrets, and which of them each way of signing in needs.

The catalogue knows each connector's secret fields, but not when each is used. The tables here say
that, to work out which secrets an `encryptedCredential` hides.
"""

from collections.abc import Sequence
from functools import cache

from .catalogue import Field, Shape, shape
from .nodes import JsonObject, as_object, as_text, member

COMPOSITE_FIELDS = ("connectionString", "sasUri")
"""Secret fields that hold an address too. A file may have that part, without the secret."""

DRIVER_GROUP = "connectionProperties"
"""Some connectors keep all their settings in this object, the credential among them."""

_EMPTY: tuple[object, ...] = (None, "", {})
_SECRET_TYPES = ("SecretBase", "SecureString", "AzureKeyVaultSecretReference")
_WAY_KEYS = ("authenticationType", "authentication", "clusterAuthType")
_CREDENTIAL_TYPE_KEYS = ("servicePrincipalCredentialType", "aadServicePrincipalCredentialType")
_USER_KEYS = ("userName", "username", "userId")
_ADDRESS_KEYS = ("containerUri", "host", "server", "serviceEndpoint", "url")
_PRIVATE_KEY = ("privateKeyContent", "passPhrase")
_CERTIFICATE = ("servicePrincipalEmbeddedCert", "servicePrincipalEmbeddedCertPassword")
_OF_PRINCIPAL = ("servicePrincipalKey", "servicePrincipalCredential", *_CERTIFICATE)

_SECRETLESS_WAYS = (
    *("anonymous", "msi", "managedidentity", "managedserviceidentity"),
    *("systemassignedmanagedidentity", "userassignedmanagedidentity", "username", "saslusername"),
)
_PRINCIPAL_WAYS = ("serviceprincipal", "aadserviceprincipal")
_PASSWORD_WAYS = (
    "activedirectory basic basicauth digest ifd ldap office365 sql usernameandpassword windows "
    "windowsazurehdinsightservice"
)
# Each way needs all of its fields that the connector has.
_FIELDS_BY_WAY: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_PASSWORD_WAYS.split(), ("password",)),
    "accesskey": ("secretAccessKey",),
    "accountkey": ("accountKey",),
    "clientcertificate": ("pfx", "password"),
    "keypair": ("privateKey", "privateKeyPassphrase"),
    "multifactor": ("password", *_PRIVATE_KEY),
    "oauth2": ("password", "clientSecret"),
    "oauth2clientcredential": ("clientSecret",),
    "oauth2clientcredentials": ("clientSecret",),
    "sasuri": ("sasUri",),
    "serviceauthentication": ("keyFileContent", "privateKey"),
    "sshpublickey": _PRIVATE_KEY,
    "temporarysecuritycredentials": ("secretAccessKey", "sessionToken"),
    "token": ("apiToken",),
    "userauthentication": ("clientSecret", "refreshToken"),
}
# Where no way is named, these connectors do not use all their secrets at once.
_USUAL_FIELDS = {
    "AmazonS3": ("secretAccessKey",),
    "AzureBlobFS": ("accountKey",),
    "CosmosDb": ("accountKey",),
    "Odbc": ("password",),
    "Sftp": ("password",),
    "SnowflakeV2": ("password",),
}
# The secrets that these connectors need with every way of signing in.
_CONSTANT_FIELDS = {
    "AzureFunction": ("functionKey",),
    "AzureML": ("apiKey",),
    "GoogleAdWords": ("developerToken",),
    "HDInsightOnDemand": ("clusterPassword", "clusterSshPassword"),
    "Informix": ("credential",),
    "MicrosoftAccess": ("credential",),
}
# Secrets in `DRIVER_GROUP`, which the catalogue lacks, by connector and way, from their manuals.
_DRIVER_FIELDS = {
    ("Concur", "oauth_2.0"): ("password",),
    ("Concur", "oauth_2.0_bearer"): ("clientSecret", "password"),
    ("GoogleAdWords", "userauthentication"): ("developerToken", "clientSecret", "refreshToken"),
    ("QuickBooks", ""): ("consumerSecret", "refreshToken"),
    ("SalesforceMarketingCloud", "enhanced sts oauth 2.0"): ("clientSecret",),
    ("SalesforceMarketingCloud", "oauth_2.0"): ("clientSecret",),
    ("Square", ""): ("clientSecret", "accessToken", "refreshToken"),
    ("Xero", "oauth_1.0"): ("consumerKey", "privateKey"),
    ("Xero", "oauth_2.0"): ("consumerKey", "privateKey", "refreshToken"),
    ("Zoho", "access token"): ("accessToken",),
}
# The service takes fields of this type only as a Key Vault reference, or in a connection string.
_VAULT_ONLY = "AzureKeyVaultSecretReference"


@cache
def secret_fields(owner: Shape | None) -> list[Field]:
    """A shape's fields that take a SecureString or a Key Vault reference."""
    fields = owner.fields.values() if owner else ()
    return [field for field in fields if field.secure or field.type in _SECRET_TYPES]


def hidden_secrets(connector: str, settings: JsonObject) -> tuple[str, ...] | None:
    """The fields that a linked service's `encryptedCredential` stands for.

    `settings` are its `typeProperties`. The fields belong in their `DRIVER_GROUP` if they have one.
    The answer is None where `settings` do not show which fields are hidden.
    """
    needed: Sequence[str] | None
    composite = _composite(connector, settings)
    if group := as_object(settings.get(DRIVER_GROUP)):
        needed = _DRIVER_FIELDS.get((connector, _way(group)))
    else:
        needed = _needed_fields(connector, settings, composite is not None)
    hidden = [key for key in needed or () if member(settings | group, key) in _EMPTY]
    if composite and as_object(settings.get(composite)).get("type") != "AzureKeyVaultSecret":
        hidden.insert(0, composite)
    is_told = needed is not None or composite or _holds_secret(settings)
    return tuple(dict.fromkeys(hidden)) if is_told else None


def writable_secrets(connector: str, settings: JsonObject) -> tuple[str, ...]:
    """The connector's fields in which a release can supply a secret."""
    if connector == "Web":
        owner = member(shape("WebLinkedServiceTypeProperties").variants, _way(settings))
    else:
        owner = shape("LinkedService").variants.get(connector)
    return tuple(f.name for f in secret_fields(owner) if f.type != _VAULT_ONLY)


def _composite(connector: str, settings: JsonObject) -> str | None:
    """Which of `COMPOSITE_FIELDS` the linked service has, or must have for lack of an address."""
    if written := next((key for key in COMPOSITE_FIELDS if key in settings), None):
        return written
    is_only_secret = writable_secrets(connector, settings) == ("connectionString",)
    has_address = any(key in settings for key in _ADDRESS_KEYS)
    return "connectionString" if is_only_secret and not has_address else None


def _needed_fields(connector: str, settings: JsonObject, has_composite: bool) -> list[str] | None:
    own = [key for key in writable_secrets(connector, settings) if key != "connectionString"]
    if "password" not in own and _has_user(settings) and not has_composite:
        own.append("password")  # of a connector or a version that is newer than the catalogue
    wanted = _fields_of_way(connector, settings, own, has_composite)
    if wanted is None:
        return None
    needed = [key for key in (*_CONSTANT_FIELDS.get(connector, ()), *wanted) if key in own]
    if wanted and not needed:
        return None
    # A key with a path is a file on the runtime. With no user, the password is in the string.
    if "privateKeyPath" in settings:
        needed = [key for key in needed if key != "privateKeyContent"]
    if has_composite and not _has_user(settings):
        needed = [key for key in needed if key != "password"]
    return needed


def _fields_of_way(
    connector: str, settings: JsonObject, own: list[str], has_composite: bool
) -> tuple[str, ...] | None:
    way = _way(settings)
    if way in _PRINCIPAL_WAYS or (not way and settings.get("servicePrincipalId")):
        return _fields_of_principal(settings, own)
    if way == "anonymous" and connector == "Odbc":
        return ("credential",)
    if way in _SECRETLESS_WAYS or "referenceName" in as_object(settings.get("credential")):
        return ()
    if way or has_composite:
        return _FIELDS_BY_WAY.get(way, ("password",) if has_composite else None)
    if "sasUri" in own and not any(key in settings for key in _ADDRESS_KEYS):
        return None  # the address is hidden too, in a connection string or a URI
    if connector in _USUAL_FIELDS:
        return _USUAL_FIELDS[connector]
    usual = tuple(key for key in own if key not in (*_OF_PRINCIPAL, *COMPOSITE_FIELDS))
    known = shape("LinkedService").variants.get(connector)
    # Of a connector with several ways, the user name still tells which.
    if len(usual) > 1 and known and any(f.name in _WAY_KEYS for f in known.fields.values()):
        return ("password",) if _has_user(settings) else None
    # A service of Azure's that is given no other way signs in as the factory.
    return usual if usual or (known and connector.startswith("Azure")) else None


def _fields_of_principal(settings: JsonObject, own: list[str]) -> tuple[str, ...]:
    kind = as_text(next(filter(None, map(settings.get, _CREDENTIAL_TYPE_KEYS)), ""))
    if any(settings.get(key) not in _EMPTY for key in _OF_PRINCIPAL[:2]):
        return ()
    if kind.lower() == "serviceprincipalcert" and _CERTIFICATE[0] in own:
        return _CERTIFICATE
    # A connector's newer form has one field for a key and for a certificate.
    is_newer = (kind or "server" in settings) and "connectionString" not in settings
    keys = ["servicePrincipalKey", "servicePrincipalCredential", "clientSecret"]
    preferred = ["servicePrincipalCredential", *keys] if is_newer else keys
    return (next((key for key in preferred if key in own), keys[0]),)


def _way(settings: JsonObject) -> str:
    """The way of signing in, in lower case. It is empty where none is named."""
    named = next(filter(None, (member(settings, key) for key in _WAY_KEYS)), "")
    return str(named).lower()


def _has_user(settings: JsonObject) -> bool:
    return any(map(settings.get, _USER_KEYS))


def _holds_secret(node: object) -> bool:
    members = as_object(node)
    is_secret = members.get("type") in ("SecureString", "AzureKeyVaultSecret")
    return is_secret or any(map(_holds_secret, members.values()))
