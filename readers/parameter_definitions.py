"""Studio's default rules for which properties become ARM parameters when it exports a factory."""

from ..model.nodes import JsonObject

_KEEP = "="
_OF_LINKED_SERVICES = (
    "aadResourceId accessKeyId accountEndpoint accountName baseUrl batchUri clientId "
    "clusterResourceGroup clusterSshUserName clusterUserName dataLakeStoreUri database "
    "databaseName endpoint environmentUrl existingClusterId functionAppUrl host hostKeyFingerprint "
    "hostSubscriptionId mlWorkspaceName poolName resourceGroupName server serviceEndpoint "
    "servicePrincipalId subscriptionId systemNumber tenant url userId userName username"
)


def _keeping(keys: str) -> JsonObject:
    return dict.fromkeys(keys.split(), _KEEP)


def _type_properties(rules: JsonObject) -> JsonObject:
    return {"properties": {"typeProperties": rules}}


_ARGUMENTS = {"parameters": _keeping("*")}
_SECRET = {"value": "-::secureString"}
_CONNECTION = {key: f"|:-{key}:secureString" for key in ("connectionString", "sasUri")}

# As in arm-template-parameters-definition.json. A key is an ARM type's last part, in lower case.
DEFAULT_DEFINITION: JsonObject = {
    "factories": {
        "properties": {"globalParameters": {"*": _keeping("value")}},
        "location": _KEEP,
        "identity": _keeping("type userAssignedIdentities"),
    },
    "globalparameters": {"properties": {"*": _keeping("value")}},
    "integrationruntimes": _type_properties(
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
        "*": _type_properties(_keeping(_OF_LINKED_SERVICES) | _CONNECTION | {"sasToken": "|"}),
        "Odbc": _type_properties({"userName": _KEEP, "connectionString": _keeping("secretName")}),
    },
    "datasets": {"*": _type_properties(_keeping("folderPath fileName"))},
    "credentials": {"*": _type_properties(_keeping("token"))},
    "managedprivateendpoints": {"properties": _keeping("privateLinkResourceId groupId fqdns")},
}
