"""Studio's definition of which values become parameters: its default, or a folder's own."""

from pathlib import Path

from ..model.diagnostics import fault
from ..model.nodes import JsonObject, JsonPath, format_path
from .json_files import JsonOrigin, read_json_object

_KEEP = "="
_OF_LINKED_SERVICES = (
    "aadResourceId accessKeyId accountEndpoint accountName baseUrl batchUri clientId "
    "clusterResourceGroup clusterSshUserName clusterUserName dataLakeStoreUri database "
    "databaseName endpoint environmentUrl existingClusterId functionAppUrl host "
    "hostKeyFingerprint "
    "hostSubscriptionId mlWorkspaceName poolName resourceGroupName server serviceEndpoint "
    "servicePrincipalId subscriptionId systemNumber tenant url userId userName username"
)


def _keeping(keys: str) -> JsonObject:
    return dict.fromkeys(keys.split(), _KEEP)


def _settings(rules: JsonObject) -> JsonObject:
    return {"properties": {"typeProperties": rules}}


_ARGUMENTS = {"parameters": _keeping("*")}
_SECRET = {"value": "-::secureString"}
_CONNECTION = {key: f"|:-{key}:secureString" for key in ("connectionString", "sasUri")}

# By the last part of a resource's type, in lower case.
DEFAULT_DEFINITION: JsonObject = {
    "factories": {
        "properties": {"globalParameters": {"*": _keeping("value")}},
        "location": _KEEP,
        "identity": _keeping("type userAssignedIdentities"),
    },
    "integrationruntimes": _settings(
        {
            "ssisProperties": {
                "catalogInfo": _keeping("catalogServerEndpoint catalogAdminUserName")
                | {"catalogAdminPassword": _SECRET},
                "customSetupScriptProperties": {"sasToken": _SECRET},
            },
            "linkedInfo": {"key": _SECRET, "resourceId": _KEEP},
        }
    ),
    "triggers": {
        "properties": {
            "pipelines": [_ARGUMENTS, "pipelineReference.referenceName"],
            "pipeline": _ARGUMENTS,
            "typeProperties": _keeping("scope"),
        }
    },
    "linkedservices": {
        "*": _settings(_keeping(_OF_LINKED_SERVICES) | _CONNECTION | {"sasToken": "|"}),
        "Odbc": _settings({"userName": _KEEP, "connectionString": _keeping("secretName")}),
    },
    "datasets": {"*": _settings(_keeping("folderPath fileName"))},
    "credentials": {"*": _settings(_keeping("token"))},
    "managedprivateendpoints": {"properties": _keeping("privateLinkResourceId groupId fqdns")},
}


def read_definition(file: Path) -> JsonObject:
    document, origin = read_json_object(file)
    _check(document, (), origin)
    return {name.rpartition("/")[2].lower(): rules for name, rules in document.items()}


def _check(rule: object, path: JsonPath, origin: JsonOrigin) -> None:
    if isinstance(rule, dict):
        for key, child in rule.items():
            _check(child, (*path, key), origin)
    elif isinstance(rule, list) and len(path) > 1:
        _check(rule[0] if rule else {}, (*path, 0), origin)
    elif not isinstance(rule, str) or rule[:1] not in ("", "=", "-", "|") or len(path) < 2:
        message = (
            f'{format_path(path)} must be an object, or a rule that starts with "=", "-" or "|"'
        )
        raise fault("invalid-configuration", message, origin.locate(path))
