"""What azurerm 4.74 loses from the JSON that it is handed, since it decodes that with an old SDK.

It was measured by sending every property of every type. The 5.x releases have the same models.
"""

from ....model.catalogue import Shape, is_shape, shape
from ....model.nodes import as_list, as_object, as_text
from .translation import Source, is_empty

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
# By shape. "type" means that the provider does not know the type at all.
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


def lost_properties(shape_name: str) -> list[str]:
    return _LOST.get(shape_name, "").split()


def refuse_losses(source: Source, expected: Shape, only_settings: bool = False) -> None:
    """Report each property, at any depth, that the provider's model lacks."""
    node, found = source.node, expected
    if expected.tag_key and not (expected.tag and expected.tag_key not in node):
        variant = expected.variants.get(as_text(node.get(expected.tag_key)))
        if variant is None or "type" in lost_properties(variant.name):
            source.refuse(expected.tag_key, "does not know this type")
            return
        found = variant
    if not only_settings:
        _refuse_members(source, found, nested=False)
    _refuse_members(source.at(node.get("typeProperties")), found, nested=True)


def _refuse_members(source: Source, owner: Shape, nested: bool) -> None:
    lost = lost_properties(owner.name) if nested else []
    fields = {
        f.name.lower(): f for f in owner.fields.values() if f.nested == nested and not f.studio_only
    }
    for key, value in source.node.items():
        field = fields.get(key.lower())
        if key in lost or not (
            field or key in (owner.tag_key, "typeProperties") or is_empty(value)
        ):
            way_out = (
                "use connection_string=" if key in lost and "connectionstring" in fields else None
            )
            source.refuse(key, "would drop this property", way_out)
        elif field and is_shape(field.type) and field.type not in _UNTYPED:
            items = [value]
            for wrapper in field.wrappers:
                items = [
                    i
                    for v in items
                    for i in (as_list(v) if wrapper == "list" else as_object(v).values())
                ]
            for item in items:
                if isinstance(item, dict) and (item.get("type") != "Expression"):
                    refuse_losses(source.at(item), shape(field.type))
