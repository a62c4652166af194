"""What takes the place of an `encryptedCredential`, for each way of signing in."""

import json

import pytest

import adfgen as adf
from adfgen.model.catalogue import shape
from adfgen.model.secret_fields import hidden_secrets, secret_fields, writable_secrets
from support.factories import codes
from support.projects import write_files

ENCRYPTED = {"encryptedCredential": "ew0KICAiVmVyc2lvbiI6"}
STRING = {"connectionString": "data source=sql;initial catalog=shop"}
PRINCIPAL = {"servicePrincipalId": "1", "tenant": "2"}
IN_VAULT = {
    "type": "AzureKeyVaultSecret",
    "store": {"referenceName": "kv", "type": "LinkedServiceReference"},
    "secretName": "name",
}


def way(name, **more):
    return {"authenticationType": name, **more}


@pytest.fixture
def template_of(tmp_path):
    def build(connector, settings, **options):
        service = {"name": "ls", "properties": {"type": connector, "typeProperties": settings}}
        source = write_files(tmp_path / "studio", {"linkedService/ls.json": service})
        files = adf.build(
            source, out=tmp_path / "out", targets=["arm"], check=False, **options
        ).files
        return json.loads(files["arm/ARMTemplateForFactory.json"])

    return build


def asked_for(template):
    declared = template["parameters"].items()
    secrets = (n for n, p in declared if p["type"] == "secureString" and "defaultValue" not in p)
    return {name.removeprefix("ls_") for name in secrets}


@pytest.mark.parametrize(
    ("connector", "settings", "expected"),
    [
        ("AzureBlobFS", {"url": "https://a"}, "accountKey"),
        ("AzureBlobFS", {"url": "https://a", **PRINCIPAL}, "servicePrincipalKey"),
        (
            "AzureBlobFS",
            {"servicePrincipalCredentialType": "ServicePrincipalKey", **PRINCIPAL},
            "servicePrincipalCredential",
        ),
        ("AzureBlobStorage", STRING, "connectionString"),
        ("AzureBlobStorage", {"sasUri": "https://a"}, "sasUri"),
        ("AzureBlobStorage", {"serviceEndpoint": "https://a", **PRINCIPAL}, "servicePrincipalKey"),
        ("AzureDatabricks", {"domain": "https://a"}, "accessToken"),
        ("AzureDatabricks", {"domain": "https://a", "authentication": "MSI"}, ""),
        ("AzureSqlDatabase", STRING, "connectionString"),
        ("AzureSqlDatabase", STRING | PRINCIPAL, "connectionString servicePrincipalKey"),
        (
            "AzureSqlDatabase",
            way("ServicePrincipal", server="a", **PRINCIPAL),
            "servicePrincipalCredential",
        ),
        ("AzureSqlDatabase", way("SQL", server="a", userName="u"), "password"),
        ("AzureSqlDatabase", way("SQL", server="a", userName="u", password=IN_VAULT), ""),
        ("AzureSqlDatabase", way("SystemAssignedManagedIdentity", server="a"), ""),
        ("SqlServer", STRING | {"userName": "u"}, "connectionString password"),
        ("SqlServer", {"connectionString": IN_VAULT, "userName": "u"}, "password"),
        ("SqlServer", {"connectionString": IN_VAULT}, ""),
        ("sqlserver", {"ConnectionString": "a=b", "UserName": "u"}, "connectionString password"),
        ("Odbc", way("Basic", userName="u", **STRING), "connectionString password"),
        ("Salesforce", {"username": "u"}, "password securityToken"),
        ("Salesforce", {"username": "u", "password": IN_VAULT}, "securityToken"),
        ("HDInsightOnDemand", PRINCIPAL, "servicePrincipalKey clusterPassword clusterSshPassword"),
        ("AzureFunction", {"authentication": "Anonymous"}, "functionKey"),
        ("RestService", way("OAuth2ClientCredential"), "clientSecret"),
        ("RestService", way("Anonymous"), ""),
        ("Sftp", way("SshPublicKey", userName="u"), "privateKeyContent passPhrase"),
        ("Sftp", way("SshPublicKey", privateKeyPath="C:/key"), "passPhrase"),
        ("SnowflakeV2", way("KeyPair"), "privateKey privateKeyPassphrase"),
        ("AmazonS3", way("AccessKey"), "secretAccessKey"),
        ("Dynamics", way("AADServicePrincipal", **PRINCIPAL), "servicePrincipalCredential"),
        ("MongoDbAtlas", {"database": "d"}, "connectionString"),
        ("AzureMySql", {"server": "a", "username": "u"}, "password"),
        ("NewerThanTheCatalogue", {"username": "u"}, "password"),
        ("Web", way("Basic", username="u"), "password"),
        (
            "SqlServer",
            way("SQL", server="a", alwaysEncryptedSettings=PRINCIPAL),
            "password servicePrincipalKey",
        ),
    ],
)
def test_the_template_asks_for_each_secret(template_of, connector, settings, expected):
    template = template_of(connector, settings | ENCRYPTED)
    assert asked_for(template) == set(expected.split())
    body = json.dumps(template["resources"])
    assert "encryptedCredential" not in body
    assert all(f"parameters('ls_{name}')" in body for name in expected.split())


@pytest.mark.parametrize(
    ("connector", "group", "expected"),
    [
        ("Xero", way("OAuth_1.0"), "consumerKey privateKey"),
        ("Xero", way("OAuth_2.0", privateKey=IN_VAULT), "consumerKey refreshToken"),
        ("QuickBooks", {"consumerKey": "1"}, "consumerSecret refreshToken"),
        ("GoogleAdWords", way("UserAuthentication"), "developerToken clientSecret refreshToken"),
    ],
)
def test_a_credential_among_the_connection_properties_is_replaced_there(
    template_of, connector, group, expected
):
    template = template_of(connector, {"connectionProperties": group | ENCRYPTED})
    names = {key: f"connectionProperties_{key}" for key in expected.split()}
    assert asked_for(template) == set(names.values())
    secrets = {
        key: {"type": "SecureString", "value": f"[parameters('ls_{name}')]"}
        for key, name in names.items()
    }
    written = template["resources"][0]["properties"]["typeProperties"]
    assert written == {"connectionProperties": group | secrets}


def test_an_unknown_way_among_the_connection_properties_is_left_to_the_release(template_of):
    template = template_of("Xero", {"connectionProperties": way("OAuth_3.0", **ENCRYPTED)})
    assert asked_for(template) == {"connectionProperties_encryptedCredential"}
    assert ENCRYPTED["encryptedCredential"] not in json.dumps(template)


def test_a_connection_string_is_secure_even_where_the_definition_is_silent(template_of, tmp_path):
    write_files(tmp_path, {"studio/arm-template-parameters-definition.json": {}})
    declared = template_of("AzureSqlDatabase", STRING)["parameters"]["ls_connectionString"]
    assert declared == {"type": "secureString", "defaultValue": STRING["connectionString"]}


def test_a_short_name_that_is_left_blank_is_the_propertys_own(template_of, tmp_path):
    rules = {"*": {"properties": {"typeProperties": {"*": "=:-"}}}}
    definition = {"Microsoft.DataFactory/factories/linkedServices": rules}
    write_files(tmp_path, {"studio/arm-template-parameters-definition.json": definition})
    declared = template_of("AzureSqlDatabase", {"server": "a", "database": "b"})["parameters"]
    assert declared.keys() == {"factoryName", "ls_server", "ls_database"}


def test_the_case_of_keys_changes_no_parameter(tmp_path):
    settings = {"URL": "https://dev", "EncryptedCredential": "ew0KICAiVmVyc2lvbiI6"}
    service = {"properties": {"type": "azureblobfs", "TypeProperties": settings}}
    write_files(tmp_path, {"linkedService/ls.json": service})
    built = adf.build(tmp_path, out=tmp_path / "out", check=False).files[
        "arm/ARMTemplateForFactory.json"
    ]
    assert json.loads(built)["resources"][0]["properties"] == {
        "type": "AzureBlobFS",
        "typeProperties": {
            "url": "[parameters('ls_properties_typeProperties_url')]",
            "accountKey": {"type": "SecureString", "value": "[parameters('ls_accountKey')]"},
        },
    }


def test_a_function_app_needs_its_key_without_any_credential(template_of):
    assert asked_for(template_of("AzureFunction", {"functionAppUrl": "a"})) == {"functionKey"}
    assert asked_for(template_of("AzureFunction", {"functionKey": IN_VAULT})) == set()


@pytest.mark.parametrize(
    ("connector", "settings"),
    [
        ("NewerThanTheCatalogue", {"url": "https://a"}),
        ("AzureBlobStorage", {}),
        ("AzureBlobFS", {}),
        ("Zendesk", {"url": "https://a"}),
        ("RestService", way("SomethingNew")),
        ("Xero", {"connectionProperties": {"host": "a"}}),
    ],
)
def test_where_nothing_tells_the_release_supplies_the_credential(
    template_of, tmp_path, connector, settings
):
    template = template_of(connector, settings | ENCRYPTED)
    assert [name.rpartition("_")[2] for name in asked_for(template)] == ["encryptedCredential"]
    assert ENCRYPTED["encryptedCredential"] not in json.dumps(template)
    (found,) = (d for d in adf.check(tmp_path / "studio") if d.code == "untraceable-credential")
    assert not found.is_error
    assert adf.baseline(tmp_path / "studio").remaining == []

    again = adf.build(tmp_path / "out", out=tmp_path / "again", targets=["arm"], check=False)
    assert asked_for(json.loads(again.files["arm/ARMTemplateForFactory.json"])) == asked_for(
        template
    )
    assert found.code not in codes(adf.check(tmp_path / "out"))

    advice = json.loads("{" + found.notes[1].partition("beside this line: ")[2] + "}")
    assert asked_for(template_of(connector, settings | ENCRYPTED | advice)) == set(advice)


def test_no_way_of_any_connector_loses_a_secret_in_silence():
    secretless = ("anonymous", "identity", "msi", "username")
    for connector, owner in shape("LinkedService").variants.items():
        ways = [
            c for f in owner.fields.values() if f.name == "authenticationType" for c in f.choices
        ]
        for name in ways:
            hidden = hidden_secrets(connector, way(name, server="a"))
            assert (hidden == ()) == name.lower().endswith(secretless), (connector, name)
            assert set(hidden or ()) <= {field.name for field in secret_fields(owner)}


def test_no_connector_takes_a_user_without_a_secret():
    signing_in = {"server": "a", "username": "u"}
    for connector in shape("LinkedService").variants:
        assert hidden_secrets(connector, signing_in) != (), connector


def test_each_secret_field_of_the_catalogue_is_restored_by_some_way():
    credential_types = ("", "ServicePrincipalKey", "ServicePrincipalCert")
    unlisted = ["", "Anonymous", "TemporarySecurityCredentials"]
    never = set()
    for connector, owner in shape("LinkedService").variants.items():
        ways = [
            c for f in owner.fields.values() if f.name == "authenticationType" for c in f.choices
        ]
        trials = [way(name) for name in (*ways, *unlisted, "Basic")]
        trials += [PRINCIPAL | {"servicePrincipalCredentialType": t} for t in credential_types]
        trials += [STRING, {"sasUri": "https://a"}, {"url": "https://a"}]
        restored = {key for trial in trials for key in hidden_secrets(connector, trial) or ()}
        never |= {(connector, key) for key in set(writable_secrets(connector, {})) - restored}
    # The token is then a part of the URI, which is asked for whole.
    assert never == {("AzureBlobFS", "sasToken")}
