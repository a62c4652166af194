import json

import pytest

from adfgen.model.secrets import find_secrets, masked
from support.projects import run_cli, write_files

SECRET = "Zk3v9QpL0aT7xW2mB8cY5nR1dF6hJ4sG"
LEAKS = [
    {"password": SECRET},
    {"password": {"type": "SecureString", "value": SECRET}},
    {"anything": {"type": "SecureString", "value": f"@@{SECRET}"}},
    {"servicePrincipalKey": SECRET},
    {"fs.azure.account.key.lake.dfs.core.windows.net": SECRET},
    {"spark.hadoop.fs.azure.account.oauth2.client.secret.lake.dfs.core.windows.net": SECRET},
    {"variableName": "api_key", "value": SECRET},
    {"connectionString": f"Server=s;User ID=u;Password={SECRET};Encrypt=True"},
    {"connectionString": {"type": "SecureString", "value": f"Driver=x;PWD={{{SECRET}}}"}},
    {"connectionString": f"Server=s;Password=a({SECRET}),b;"},
    {"connectionString": f"AccountName=a;AccountKey={SECRET}==;EndpointSuffix=core.windows.net"},
    {"connectionString": f"Server=@{{linkedService().server}};Password={SECRET}"},
    {"sasUri": f"https://a.blob.core.windows.net/?sv=2024&sig={SECRET}%3D"},
    {"url": f"https://app.azurewebsites.net/api/f?code={SECRET}=="},
    {"url": f"https://user:{SECRET}@example.com/"},
    {"url": f"@concat('https://example.com/?api_key={SECRET}&day=', utcNow())"},
    {"headers": {"Authorization": f"Bearer {SECRET}"}},
    {"headers": {"Ocp-Apim-Subscription-Key": SECRET}},
    {"body": f'{{"client_secret": "{SECRET}"}}'},
    {"body": f"grant_type=client_credentials&client_secret={SECRET}"},
    {"parameters": {"db_password": {"type": "String", "defaultValue": SECRET}}},
    {"parameters": {"x": {"type": "securestring", "defaultValue": SECRET}}},
    {"script": f"CREATE LOGIN etl WITH PASSWORD = '{SECRET}'"},
    {"key": f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n-----END PRIVATE KEY-----"},
]
HARMLESS = [
    {"password": {"type": "AzureKeyVaultSecret", "secretName": "sql-password"}},
    {"password": {"type": "SecureString", "value": "**********"}},
    {"password": {"type": "SecureString", "value": "@linkedService().password"}},
    {"password": "#{SqlPassword}#"},
    {"fs.azure.account.key.lake.dfs.core.windows.net": "{{secrets/scope/lake}}"},
    {"variableName": "token", "value": {"value": "@activity('A').output", "type": "Expression"}},
    {"query": "SELECT 1 FROM a JOIN b ON a.password=b.password"},
    {"connectionString": {"type": "SecureString", "value": "Server=s;Database=d"}},
    {"connectionString": "Server=s;Password=@{linkedService().password};"},
    {"body": "@concat('client_secret=', activity('Get').output.value, '&scope=x')"},
    {"headers": {"Authorization": "@concat('Bearer ', variables('token'))"}},
    {"query": "UPDATE users SET password = HASHBYTES('SHA2_256', @new)"},
    {"query": "SELECT * FROM a JOIN b ON a.AccountKey = b.AccountKey WHERE a.AccountKey = 7"},
    {"parameters": {"secretName": {"type": "String", "defaultValue": "sql-password"}}},
    {"parameters": {"SqlPasswordSecret": {"type": "String", "defaultValue": "sql-password"}}},
    {"description": "Uses basic authentication with the service account"},
    {"url": "abfss://raw@lake.dfs.core.windows.net/a:b@c"},
]


@pytest.mark.parametrize("value", LEAKS)
def test_a_secret_is_found_and_masked(value):
    assert len(list(find_secrets(value))) == 1
    assert SECRET not in json.dumps(masked(value))


@pytest.mark.parametrize("value", HARMLESS)
def test_what_only_names_a_secret_is_left_alone(value):
    assert masked(value) is value


@pytest.mark.parametrize("form", ["text", "json", "github", "azure", "sarif"])
def test_no_format_prints_the_secret(form, tmp_path):
    source = f"""
        import adfgen as adf
        sql = adf.AzureSql("ls.sql", raw={{"typeProperties": dict(pwd="{SECRET}")}})
        factory = adf.Factory("adf-test", sql)
    """
    result = run_cli("check", write_files(tmp_path, {"factory.py": source}), "--format", form)
    assert "plaintext-secret" in result.stdout
    assert SECRET not in result.stdout + result.stderr
