"""Finding the properties that Terraform's azurerm provider would lose, as it uses an old SDK.

A resource that has one goes through an ARM deployment instead. The losses were measured on 4.74,
by sending every property of every type. The 5.x releases have the same models.
"""

from functools import cache

from ....model.catalogue import Field, Shape, is_shape, shape
from ....model.nodes import JsonObject, as_list, as_object, as_text
from ....model.settings import setting_type
from .translation import refuse, unvarying

_SQL = (
    "server database encrypt trustServerCertificate hostNameInCertificate applicationIntent "
    "connectTimeout connectRetryCount connectRetryInterval loadBalanceTimeout commandTimeout "
    "integratedSecurity failoverPartner maxPoolSize minPoolSize multipleActiveResultSets "
    "multiSubnetFailover packetSize pooling authenticationType"
)
_AZURE_SQL = f"{_SQL} userName servicePrincipalCredentialType servicePrincipalCredential"
_ORACLE = (
    "server authenticationType username encryptionClient encryptionTypesClient "
    "cryptoChecksumClient cryptoChecksumTypesClient initialLobFetchSize fetchSize "
    "statementCacheSize initializationString enableBulkLoad supportV1DataTypes "
    "fetchTswtzAsTimestamp"
)
_CERTIFICATE = (
    "servicePrincipalCredentialType servicePrincipalEmbeddedCert "
    "servicePrincipalEmbeddedCertPassword"
)
_VALIDATION = "enableServerCertificateValidation"
# The lost properties of each type. "type" means that the provider does not know the type at all.
_LOST = {
    "AmazonRdsForOracleLinkedService": _ORACLE,
    "AmazonRdsForSqlServerLinkedService": _SQL,
    "AzureDatabricksLinkedService": "dataSecurityMode",
    "AzureFileStorageLinkedService": "serviceEndpoint credential",
    "AzurePostgreSqlLinkedService": "server port username database sslMode timeout commandTimeout "
    "trustServerCertificate readBufferSize timezone encoding servicePrincipalId "
    f"servicePrincipalKey tenant azureCloudType credential {_CERTIFICATE}",
    "AzureSqlDatabaseLinkedService": _AZURE_SQL,
    "AzureSqlDWLinkedService": _AZURE_SQL,
    "AzureSqlMILinkedService": _AZURE_SQL,
    "AzureTableStorageLinkedService": "serviceEndpoint credential",
    "CommonDataServiceForAppsLinkedService": "domain",
    "DynamicsCrmLinkedService": "domain credential",
    "DynamicsLinkedService": "domain",
    "GreenplumLinkedService": "authenticationType host port username database sslMode "
    "connectionTimeout commandTimeout",
    "HDInsightLinkedService": "clusterAuthType credential",
    "HDInsightOnDemandLinkedService": "clusterResourceGroupAuthType",
    "HiveLinkedService": _VALIDATION,
    "IcebergDataset": "type",
    "ImpalaLinkedService": f"thriftTransportProtocol {_VALIDATION}",
    "JiraObjectDataset": "schema table",
    "LakeHouseLinkedService": "type",
    "LakeHouseTableDataset": "type",
    "MariaDBLinkedService": "sslMode useSystemTrustStore",
    "MySqlLinkedService": "allowZeroDateTime connectionTimeout convertZeroDateTime guidFormat "
    "sslCert sslKey treatTinyAsBoolean",
    "NetezzaLinkedService": "server port uid database securityLevel",
    "Office365LinkedService": _CERTIFICATE,
    "OracleLinkedService": _ORACLE,
    "PostgreSqlV2LinkedService": "authenticationType",
    "PrestoLinkedService": _VALIDATION,
    "QuickBooksLinkedService": "refreshToken",
    "RestServiceLinkedService": _CERTIFICATE,
    "ServiceNowV2ObjectDataset": "valueType",
    "SharePointOnlineListLinkedService": _CERTIFICATE,
    "SnowflakeV2LinkedService": "role host schema useUtcTimestamps",
    "SparkLinkedService": _VALIDATION,
    "SqlServerLinkedService": f"{_SQL} credential",
    "TeradataLinkedService": "sslMode portNumber httpsPortNumber useDataEncryption characterSet "
    "maxRespSize",
    "VerticaLinkedService": "server port uid database",
    "WarehouseLinkedService": "authenticationType credential",
}
# The provider holds these as plain JSON.
_UNTYPED = ("AdditionalColumns", "StoredProcedureParameter", "TabularTranslator")
_SCALARS = {"string": "string", "timespan": "string", "integer": "integer", "boolean": "boolean"}


def lost_properties(shape_name: str) -> list[str]:
    return _LOST.get(shape_name, "").split()


def refuse_losses(node: JsonObject, expected: Shape, only_type_properties: bool = False) -> None:
    """Refuse the first property, at any depth, that would not come through the provider's model."""
    if expected.tag_key:
        variant = expected.variants.get(as_text(node.get(expected.tag_key)))
        if variant is None or "type" in lost_properties(variant.name):
            refuse(as_text(node.get(expected.tag_key)) or "type", "does not know this type")
        expected = variant
    if not only_type_properties:
        _refuse_members(node, expected, nested=False)
    nested = unvarying("typeProperties", node.get("typeProperties"))
    _refuse_members(as_object(nested), expected, nested=True)


def refuse_added_nulls(node: object, expected: Shape) -> None:
    """Refuse an activity that lacks a property of several types, which azurerm sends as null."""
    if isinstance(node, list):
        for item in node:
            refuse_added_nulls(item, expected)
    elif isinstance(node, dict):
        found = expected.variants.get(as_text(node.get(expected.tag_key or "")), expected)
        for field in _fields_of_a_shape(found):
            holder = as_object(node.get("typeProperties")) if field.nested else node
            if field.name in holder:
                refuse_added_nulls(holder[field.name], shape(field.type))
            elif shape(field.type).is_abstract and not field.wrappers:
                refuse(field.name, "would add this as null, and then plan a change for ever")


@cache
def _fields_of_a_shape(owner: Shape) -> list[Field]:
    fields = (*_known_fields(owner, False).values(), *_known_fields(owner, True).values())
    return [
        f for f in fields if is_shape(f.type) and f.type not in _UNTYPED and "map" not in f.wrappers
    ]


@cache
def _known_fields(owner: Shape, nested: bool) -> dict[str, Field]:
    lost = lost_properties(owner.name) if nested else []
    fields = (f for f in owner.fields.values() if f.nested == nested and not f.studio_only)
    return {field.name: field for field in fields if field.name not in lost}


def _refuse_members(node: JsonObject, owner: Shape, nested: bool) -> None:
    fields = _known_fields(owner, nested)
    for key, value in node.items():
        if nested or key not in (owner.tag_key, "typeProperties"):
            if key == "dataflow":
                refuse(key, "would respell this, and then plan a change for ever")
            if key not in fields or value is None:
                refuse(key, "would drop this")
            _refuse_value(value, fields[key], fields[key].wrappers)


def _refuse_value(value: object, field: Field, wrappers: tuple[str, ...]) -> None:
    unvarying(field.name, value)
    if wrappers and isinstance(value, list if wrappers[0] == "list" else dict):
        for item in value.values() if isinstance(value, dict) else as_list(value):
            _refuse_value(item, field, wrappers[1:])
    elif field.type in _UNTYPED or (field.expression and not is_shape(field.type)):
        return
    elif is_shape(field.type) and isinstance(value, dict) and not wrappers:
        refuse_losses(value, shape(field.type))
    elif wrappers or is_shape(field.type) or not _fits(value, field):
        refuse(field.name, "cannot decode this value")


def _fits(value: object, field: Field) -> bool:
    actual = setting_type(value)
    return _SCALARS.get(field.type, actual) == actual
