"""A setting in an option gives each environment what its plain value would give."""

import json
from datetime import date, timedelta

import pytest

import adfgen as adf

SQL = adf.any_table(adf.AzureSql("ls_sql", "server", "shop"))
FILES = adf.any_file(adf.DataLake("ls_lake", "https://lake.dfs.core.windows.net"), "parquet")
URL = "https://example.com"
IDENTITY = "/subscriptions/1/resourceGroups/g/providers/Microsoft.ManagedIdentity/x/etl"


def copy(p, **options):
    p.copy("Step", SQL("dbo", "A"), to=SQL("dbo", "B"), **options)


def activities(step, value, env, environment):
    @adf.pipeline
    def pl(p: adf.Pipeline) -> None:
        step(p, value)

    defaults = adf.Policy(retries=5, timeout=timedelta(hours=7))
    factory = adf.Factory("adf-shop", pl, environments=env, defaults=defaults)
    resources = adf.load(factory).resolve(environment).resources
    return next(r for r in resources if r.name == "pl").properties["activities"]


@pytest.mark.parametrize(
    ("step", "dev", "prod"),
    [
        (lambda p, v: copy(p, upsert=v), None, ["id"]),
        (lambda p, v: copy(p, upsert=v), ["id"], None),
        (lambda p, v: copy(p, partition_by=v), None, "id"),
        (lambda p, v: p.delete("Step", FILES("raw"), recursive=v), None, True),
        (lambda p, v: p.delete("Step", FILES("raw"), wildcard=v), None, "*.tmp"),
        (lambda p, v: p.web("Step", URL, body=v), None, "text"),
        (lambda p, v: p.web("Step", URL, body="text", method=v), "PUT", "POST"),
        (lambda p, v: p.web("Step", URL, retries=v), None, 0),
        (lambda p, v: p.web("Step", URL, timeout=v), timedelta(hours=1), None),
        (lambda p, v: p.return_("Step", {"value": v}), [], [1, "a"]),
        (lambda p, v: p.return_("Step", {"value": v}), {"a": 1}, {"b": [2]}),
        (lambda p, v: p.return_("Step", {"value": [v]}), None, 1),
    ],
)
def test_a_setting_gives_what_its_plain_value_gives(step, dev, prod):
    for environment, plain in {"dev": dev, "prod": prod}.items():
        env = adf.Environments("dev", "prod")
        setting = env.value("option", dev=dev, prod=prod)
        expected = activities(step, plain, env, environment)
        assert activities(step, setting, env, environment) == expected


@pytest.mark.parametrize(
    ("dev", "prod", "code"),
    [
        (date(2020, 1, 2), date(2021, 3, 4), "toDate('2021-03-04', 'yyyy-MM-dd')"),
        (1, 3_000_000_000, "3000000000L"),
    ],
)
def test_a_setting_in_a_data_flow_keeps_its_type(dev, prod, code, tmp_path):
    env = adf.Environments("dev", "prod")
    setting = env.value("limit", dev=dev, prod=prod)

    @adf.data_flow
    def df(f: adf.Flow) -> None:
        f.source("rows", SQL).derive(limit=setting).sink("kept", SQL)

    factory = adf.load(adf.Factory("adf-shop", df, environments=env))
    files = adf.build(factory, out=tmp_path, check=False).files
    assert f"limit = {code})" in files["json/prod/dataflow/df.json"].decode()


def test_a_factorys_identities_may_be_one_setting():
    env = adf.Environments("dev", "prod")
    own = adf.FactoryResource("westeurope", identities=env.value("ids", [IDENTITY], dev=[]))
    prod = adf.load(adf.Factory("adf-shop", own, environments=env)).resolve("prod").factory
    assert prod.envelope["identity"]["userAssignedIdentities"] == {IDENTITY: {}}


def test_import_takes_a_factory_whose_own_option_is_left_out_somewhere(tmp_path):
    env = adf.Environments("dev", "prod")
    own = adf.FactoryResource("westeurope", public_network=env.value("open", None, prod=False))
    adf.build(adf.load(adf.Factory("adf-shop", own, environments=env)), out=tmp_path / "build")
    adf.to_python(tmp_path / "build/arm/ARMTemplateForFactory.json", tmp_path / "project")
    files = adf.build(tmp_path / "project", out=tmp_path / "again").files
    dev, prod = (json.loads(files[f"json/{name}/factory/adf-shop.json"]) for name in env.names)
    assert "publicNetworkAccess" not in dev.get("properties", {})
    assert prod["properties"]["publicNetworkAccess"] == "Disabled"
