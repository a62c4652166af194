"""Plain Python for each environment, and values that mean what they say."""

import json
from datetime import UTC, datetime
from enum import Enum

import pytest

import adfgen as adf
from adfgen import fn
from support.factories import factory_of

NOW = datetime(2027, 3, 4, 15, 6, 7, 890, tzinfo=UTC)


def body_sent(value, env=None, environment=None, **options):
    factory = factory_of(
        lambda p: p.web("Send", "https://example.com", body=value), environments=env
    )
    return adf.simulate(factory, "pl", env=environment, **options)["Send"].input["body"]


def resources(factory, environment):
    return {r.name: r.properties for r in adf.load(factory).resolve(environment).resources}


@pytest.fixture
def env():
    return adf.Environments("dev", "test", "prod")


def test_a_function_maps_settings_to_a_parameter(env, tmp_path):
    workers = env.value("workers", 1, prod=4)
    host = f"sql-{env.name}"
    label = env.map("label", lambda name, n: f"{name[4].upper()}{n * 2:02d}", host, workers)
    assert [body_sent(label, env, name) for name in env.names] == ["D02", "T02", "P08"]
    factory = adf.Factory("adf-shop", adf.GlobalParameter("label", label), environments=env)
    files = adf.build(adf.load(factory), targets=["arm"], out=tmp_path).files
    values = json.loads(files["arm/ARMTemplateParametersForFactory.prod.json"])["parameters"]
    assert values["label"] == {"value": "P08"}


def test_without_settings_the_function_gets_the_name(env):
    assert body_sent(env.map("initial", lambda name: name[0]), env, "prod") == "p"


def test_a_value_that_only_the_release_has_cannot_be_mapped(env):
    with pytest.raises(adf.AdfgenError, match="not-known-at-build"):
        env.map("short", str.title, env.required("region", str))


def test_an_error_names_the_environment(env):
    with pytest.raises(KeyError) as raised:
        env.map("size", lambda name: {"dev": 1, "prod": 8}[name])
    assert raised.value.__notes__ == ['for the environment "test"']


def test_a_shared_pipeline_uses_each_environments_own_resource(env):
    @env.each
    def shop(name):
        if name == "prod":
            return adf.MySql("ls_shop", "db", "shop", user="etl", password=env.secret("password"))
        password = env.secret("password")
        return adf.MySql("ls_shop", f"{name}.example.com", "shop", user="test", password=password)

    factory = factory_of(lambda p: p.script("Probe", shop, "SELECT 1"), environments=env)
    assert [d for d in adf.check(factory) if d.is_error] == []
    servers = [
        resources(factory, name)["ls_shop"]["typeProperties"]["server"] for name in env.names
    ]
    assert servers == ["dev.example.com", "test.example.com", "db"]


def test_what_the_function_defines_exists_only_in_its_environment(env):
    def database():
        return adf.AzureSql("ls_shop", "shop.example.com", "shop")

    def pipelines(name):
        for task in {"dev": ["seed"], "test": ["seed", "mask"], "prod": []}[name]:
            own = adf.AzureSql("ls_own", f"{name}.example.com", "own")

            @adf.pipeline(name=f"pl_{task}")
            def run(p):
                p.script("Own", own, f"EXEC {task}_{name}")  # noqa: B023 - it runs at once
                p.script("Shared", database(), "SELECT 1")

            yield run

    factory = adf.Factory("adf-shop", env.each(pipelines), database(), environments=env)
    assert adf.check(factory) == []
    assert [sorted(resources(factory, name)) for name in env.names] == [
        ["ls_own", "ls_shop", "pl_seed"],
        ["ls_own", "ls_shop", "pl_mask", "pl_seed"],
        ["ls_shop"],
    ]
    assert "EXEC seed_test" in json.dumps(resources(factory, "test")["pl_seed"])


def copy_of(env, tables):
    return adf.metadata_copy(
        "pl_land",
        [adf.Table("sales", table) for table in tables],
        source=adf.AzureSql("ls_sql", f"sql-{env.name}.example.com", "shop"),
        sink=adf.LakeSink(adf.DataLake("ls_lake", f"https://{env.name}.example.com"), "raw"),
        control=adf.AzureSql("ls_etl", f"etl-{env.name}.example.com", "etl"),
    )


def test_the_parts_of_a_copy_exist_only_where_it_does(env):
    factory = adf.Factory("adf-shop", copy_of(env, ["Orders"]).only_in("dev"), environments=env)
    assert sorted(resources(factory, "prod")) == ["ls_etl", "ls_lake", "ls_sql"]
    assert len(resources(factory, "dev")) > 5


def test_each_environment_gets_its_own_table_list_and_script(env):
    tables = {"dev": ["Orders"], "test": ["Orders"], "prod": ["Orders", "Ledger"]}
    copy = env.each(lambda name: copy_of(env, tables[name]))
    blueprint = adf.load(adf.Factory("adf-shop", copy, environments=env))
    assert [d for d in adf.check(blueprint) if d.is_error] == []
    for name in env.names:
        (own,) = blueprint.resolve(name).copies
        assert [table.name for table in own.tables] == tables[name]
        assert own.script == f"sql/pl_land.{name}.sql"
        assert ("Ledger" in blueprint.files[own.script]) == (name == "prod")


@pytest.mark.parametrize(
    "spec", ["%Y/%m/%d", "%FT%TZ", "year=%Y/month=%m", "%y%m%d%H%M%S.%f", "%a %b %d, %I %p 100%%"]
)
def test_a_time_is_formatted_as_python_would(spec):
    assert body_sent(f"{fn.utc_now():{spec}}", now=NOW) == format(NOW, spec)


@pytest.mark.parametrize("spec", ["%j", "02d", ">9"])
def test_a_format_that_a_run_lacks_is_refused(spec):
    with pytest.raises(adf.AdfgenError, match="format-spec"):
        format(fn.utc_now(), spec)


def test_a_member_of_an_enum_stands_for_its_value():
    class Word(str, Enum):  # noqa: UP042 - unlike a StrEnum, it formats as its name
        RAW = "raw"

    env, raw = adf.Environments(Word.RAW), Word.RAW
    lake, shop = adf.DataLake("ls_lake", raw), adf.AzureSql("ls_shop", raw, raw)

    def body(p):
        with p.try_(raw):
            key = p.secret("Key", adf.KeyVault("ls_vault", raw), raw)
            p.web("Send", env.name + raw, body={raw: fn.concat(raw, key)})
            p.copy("Land", adf.any_table(shop)(raw, raw), to=adf.any_file(lake)(raw, raw))
        with p.on_failure():
            p.fail("Stop", raw, raw)

    pipeline = adf.pipeline(name=raw)(body)
    upload = adf.StorageEvent("tr_upload", pipeline, raw, raw, prefix=raw)
    written = repr(resources(adf.Factory(raw, upload, environments=env), "raw"))
    assert "/raw/blobs/raw" in written
    assert "Word" not in written


@pytest.mark.parametrize(
    "define",
    [
        lambda vary: adf.FactoryResource("westeurope", identities=vary(["id"])),
        lambda vary: adf.FactoryResource("westeurope", tags=vary({"team": "data"})),
        lambda vary: adf.SelfHostedRuntime("ir", linked_to=vary({"dev": "id"})),
        lambda vary: adf.ManagedNetwork(vary(adf.PrivateEndpoint("pe", "id", "dfs"))),
    ],
)
def test_an_option_that_cannot_vary_never_takes_the_first_environments_value(env, define):
    with pytest.raises(adf.AdfgenError, match="holds None or objects"):
        define(lambda value: env.value("option", value, prod=None))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"dev": True, "test": False, "prod": None}, ["Started", "Stopped", "Stopped"]),
        ({"dev": None, "test": False, "prod": True}, ["Stopped", "Stopped", "Started"]),
        ({"dev": None, "test": ["prod"], "prod": "prod"}, ["Stopped", "Stopped", "Started"]),
    ],
)
def test_a_trigger_is_stopped_where_its_setting_holds_none(env, given, expected):
    trigger = adf.Daily("tr", [], at="02:00", start=NOW, started=env.value("on", **given))
    factory = adf.Factory("adf-shop", trigger, environments=env)
    assert [resources(factory, name)["tr"]["runtimeState"] for name in env.names] == expected


def test_an_address_may_differ_where_it_holds_a_parameter_or_none(env):
    @adf.linked_service
    def lake(account: adf.Value[str]):
        return adf.DataLake(
            "ls", env.value("url", f"https://{account}1", prod=f"https://{account}")
        )

    vault = adf.KeyVault("kv", env.value("vault", None, prod="https://kv")).only_in("prod")
    factory = adf.Factory("adf-shop", lake, vault, environments=env)
    dev, prod = resources(factory, "dev"), resources(factory, "prod")
    assert dev["ls"]["typeProperties"]["url"]["value"] == "https://@{linkedService().account}1"
    assert prod["ls"]["typeProperties"]["url"]["value"] == "https://@{linkedService().account}"
    assert prod["kv"]["typeProperties"]["baseUrl"] == "https://kv"


def test_what_a_subclass_keeps_of_a_setting_still_varies(env):
    class Shop(adf.AzureSql):
        def __init__(self, runtime):
            super().__init__("ls_shop", "server", "shop", runtime=runtime)
            self.runtime, self.tables = runtime, adf.any_table(self)
            self.host = "office" if runtime else "cloud"

    shop = Shop(env.value("runtime", None, prod=adf.SelfHostedRuntime("ir")))
    files = adf.Blob("ls_files", f"https://{shop.host}", runtime=shop.runtime)
    factory = adf.Factory("adf-shop", shop.tables, files, environments=env)
    dev, prod = resources(factory, "dev"), resources(factory, "prod")
    assert "connectVia" not in dev["ls_files"] | dev["ls_shop"]
    assert {prod[name]["connectVia"]["referenceName"] for name in ("ls_files", "ls_shop")} == {"ir"}
    assert "office" in str(prod["ls_files"])
    assert "office" not in str(dev["ls_files"])


def test_a_setting_that_was_dumped_as_json_can_stand_in_a_written_expression(env):
    written = adf.expr(f"@json('{json.dumps({'stage': f'{env.name}'})}')")
    assert body_sent(written, env, "prod") == {"stage": "prod"}


def test_a_member_of_an_enum_in_a_setting_is_its_value(env):
    tiers = Enum("Tier", {"SMALL": "small"}, type=str)
    plain = env.value("plain", tiers.SMALL)
    chosen = env.value("chosen", tiers.SMALL, prod=env.required("tier", str))
    sql = adf.AzureSql("ls_sql", plain, chosen, password=env.secret("pw", vault_id=tiers.SMALL))
    factory = adf.Factory("adf-shop", sql, environments=env)
    made = resources(factory, "dev")["ls_sql"]["typeProperties"]
    assert (made["server"], made["database"]) == ("small", "small")
    (secret,) = {setting for setting, _, _ in adf.load(factory).setting_uses() if setting.secure}
    assert secret.in_vault["dev"].vault_id == "small"


def test_a_secret_is_read_through_the_vaults_private_endpoint(env):
    vault = adf.KeyVault("ls_vault", f"https://kv-{env.name}.vault.azure.net/")
    target = f"/subscriptions/1/resourceGroups/a/providers/Microsoft.KeyVault/vaults/kv-{env.name}"
    endpoint = adf.PrivateEndpoint("pe-vault", target, "vault").only_in("test", "prod")
    runtime = adf.AzureRuntime("ir-private", network=adf.ManagedNetwork(endpoint))

    @adf.pipeline
    def pl(p):
        p.secret("Private", vault, "key")
        p.secret("Public", "https://kv-other.vault.azure.net", "key")

    factory = adf.Factory("adf-shop", pl, runtime, environments=env)

    def runtimes(name):
        steps = resources(factory, name)["pl"]["activities"]
        return [s["typeProperties"].get("connectVia", {}).get("referenceName") for s in steps]

    assert runtimes("prod") == ["ir-private", None]
    assert runtimes("dev") == [None, None]


def test_a_secret_is_read_through_the_runtime_that_its_vault_has_in_each_environment(env):
    office = env.value("runtime", None, prod=adf.SelfHostedRuntime("ir-office"))
    vault = adf.KeyVault("ls_vault", "https://kv.vault.azure.net/", connect_via=office)
    target = "/subscriptions/1/resourceGroups/a/providers/Microsoft.KeyVault/vaults/kv"
    endpoint = adf.PrivateEndpoint("pe-vault", target, "vault").only_in("test", "prod")
    private = adf.AzureRuntime("ir-private", network=adf.ManagedNetwork(endpoint))
    pipeline = adf.pipeline(name="pl")(lambda p: p.secret("Read", vault, "key"))

    def runtime(name, *roots):
        factory = adf.Factory("adf-shop", pipeline, *roots, environments=env)
        found = resources(factory, name)
        reference = found["pl"]["activities"][0]["typeProperties"].get("connectVia")
        assert not reference or reference["referenceName"] in found
        return reference and reference["referenceName"]

    assert [runtime(name) for name in env.names] == [None, None, "ir-office"]
    assert [runtime(name, private) for name in env.names] == [None, "ir-private", "ir-office"]
