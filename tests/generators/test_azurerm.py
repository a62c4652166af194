"""The azurerm provider: what it cannot send is refused, and the rest arrives as it is."""

import json
import shutil
from datetime import date, timedelta

import pytest

import adfgen as adf
from adfgen import Value
from adfgen.model.kinds import Kind
from adfgen.model.meaning import meaning_of
from adfgen.model.resource import Resource
from support.factories import call, factory_of
from support.places import SHARED, example_sources, needs_shared
from support.real_tools import in_sandbox, needs_real_tools
from support.terraform import FACTORY_ID, variables_for

KINDS = {kind.collection.lower(): kind for kind in Kind}
CONNECTION_STRING = (
    'adf.AzureSql("ls_sql", connection_string=f"Server={server};Database=erp;User ID=etl", '
    "password=password, runtime=runtime)"
)


def build(source, out, **options):
    return adf.build(
        source, out=out, targets=["terraform"], provider="azurerm", check=False, **options
    )


def refusal(source, tmp_path):
    with pytest.raises(adf.AdfgenError) as raised:
        build(source, tmp_path)
    assert not list(tmp_path.iterdir())
    return next(d for d in raised.value.diagnostics if d.is_error)


@needs_shared
def test_a_loss_names_the_resource_the_property_and_the_way_out(tmp_path):
    error = refusal(SHARED / "examples/reference.py", tmp_path)
    assert error.notes[:2] == (
        'in linked service "ls_sql", typeProperties.server',
        "use connection_string=",
    )
    assert error.location.line == 17


def with_integer(p, count: Value[int] = 1):
    p.wait("Wait", count)


def with_new_property(p):
    call(p, "Call", raw={"typeProperties": {"brandNew": 1}})


def with_secret(p):
    password = adf.Environments().secret("password")
    call(p, "Call", authentication=adf.types.WebActivityAuthentication(password=password))


@pytest.mark.parametrize(
    ("function", "problem", "path"),
    [
        (with_integer, "would declare this as a String", "parameters.count"),
        (with_new_property, "would drop this property", "brandNew"),
        (with_secret, "would keep this secret in the state", "password.value"),
    ],
)
def test_refusals(function, problem, path, tmp_path):
    error = refusal(factory_of(function), tmp_path)
    assert (error.message, error.notes[0].endswith(path)) == (f"azurerm {problem}", True)


def test_a_required_text_parameter_is_a_warning(tmp_path):
    def body(p, day: Value[str]):
        p.fail("Stop", day)

    (warning,) = build(factory_of(body), tmp_path).warnings
    assert "empty default" in warning.message


def other_kinds():
    """What azurerm can express, and no example that it can express has."""
    group, start = FACTORY_ID.partition("/providers")[0], date(2027, 1, 1)
    vault = adf.KeyVault("ls_vault", "https://kv.vault.azure.net/")
    guid = "00000000-0000-0000-0000-000000000001"
    lake = adf.DataLake("ls_lake", "https://a.dfs.core.windows.net", version="1.0")
    files = adf.dataset(lake.csv("raw", "in"), name="ds_files", folder="Files")
    script = "source() ~> a\na derive(x = 1) ~> b\nb sink() ~> c"
    flow = adf.DataFlowScript("df_flow", script, sources={"a": files}, sinks={"c": lake})

    @adf.pipeline(folder="All", concurrency=2, annotations=["a"])
    def pl(p, text: Value[str] = "${x}"):
        """It runs a flow."""
        p.data_flow("Flow", flow, user_properties={"text": text})

    hourly = adf.TumblingWindow(
        "tr_hourly",
        pl(adf.trigger.window_start),
        timedelta(hours=1),
        start=start,
        retries=2,
        in_order=True,
    )
    account = f"{group}/providers/Microsoft.Storage/storageAccounts/lake"
    return adf.Factory(
        "adf-kinds",
        adf.TumblingWindow(
            "tr_after", pl, timedelta(hours=2), start=start, after=[hourly], started=True
        ),
        adf.Weekly("tr_weekly", pl("x"), on=["Monday"], at="01:00", start=start),
        adf.Monthly("tr_monthly", pl, on=[("Friday", -1)], at="01:00", start=start),
        adf.StorageEvent("tr_file", pl(adf.trigger.file_name), account, "inbox", suffix=".csv"),
        adf.CustomEvent("tr_event", pl, f"{group}/providers/Microsoft.EventGrid/topics/t", ["A"]),
        adf.ServicePrincipal("principal", guid, tenant=guid, key=vault.secret("key")),
        adf.GlobalParameter("limit", 3),
    )


def expressible(folder):
    reference = (SHARED / "examples/reference.py").read_text()
    old = reference[reference.index("adf.AzureSql(") :].partition("\n")[0]
    (folder / "reference.py").write_text(reference.replace(old, CONNECTION_STRING))
    sources = example_sources() | {"reference": folder / "reference.py", "kinds": other_kinds()}
    for name, source in sources.items():
        try:
            build(source, folder / name)
        except adf.AdfgenError as error:
            if {diagnostic.code for diagnostic in error.diagnostics} != {"changed-by-azurerm"}:
                raise
        else:
            blueprint = adf.load(source)
            yield name, blueprint.resolve(blueprint.environments[-1])


def as_warned(kind, properties):
    """Its meaning, but for what the build warns of. The provider sets a trigger's state apart."""
    meaning = meaning_of(Resource(kind, "", properties, None))
    for key in ("parameters", "variables"):
        for specification in meaning.get(key, {}).values():
            specification.setdefault("defaultValue", "")
    compute = meaning.get("typeProperties", {}).get("computeProperties", {})
    compute |= {"location": compute["location"].lower()} if compute else {}
    return {key: value for key, value in meaning.items() if key != "runtimeState"}


@needs_real_tools
@pytest.mark.slow
@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_real_provider_sends_the_json_and_then_plans_nothing(program, tmp_path):
    factories, root = dict(expressible(tmp_path)), tmp_path / "root"
    assert factories.keys() >= {"reference", "kinds", "databricks"}
    main = ""
    for name, factory in factories.items():
        module = shutil.copytree(tmp_path / name / "terraform", root / name)
        for file in ("provider.tf", "versions.tf"):
            shutil.copy(module / file, root)
        (module / "provider.tf").unlink()
        values = variables_for(module, factory.environments[0]).replace(
            FACTORY_ID, FACTORY_ID + name.replace("_", "")
        )
        main += f'module "{name}" {{\nsource = "./{name}"\n{values}}}\n'
    (root / "main.tf").write_text(main)
    modules = " ".join(f"../{name}/terraform" for name in factories)
    steps = (
        f"fmt -check -diff {modules}",
        "init",
        "apply -auto-approve",
        "plan -detailed-exitcode",
    )
    in_sandbox(
        " && ".join(f"{program} {step}" for step in steps), cwd=root, state=tmp_path / "state"
    )

    requests = [json.loads(line) for line in (tmp_path / "state/requests.jsonl").open()]
    for name, factory in factories.items():
        own = f"{FACTORY_ID}{name.replace('_', '')}/".lower()
        paths = [(r, r["path"].split("/")) for r in requests if r["path"].lower().startswith(own)]
        sent = {
            (KINDS[p[-2].lower()], p[-1]): r["body"]["properties"]
            for r, p in paths
            if r["method"] == "PUT"
        }
        expected = {(r.kind, r.name): r.properties for r in factory.resources}
        assert {k: as_warned(k[0], v) for k, v in sent.items()} == {
            k: as_warned(k[0], v) for k, v in expected.items()
        }
        started = {
            r.name for r in factory.resources if r.properties.get("runtimeState") == "Started"
        }
        assert {path[-2] for _, path in paths if path[-1] == "start"} == started
        deployments = (
            r
            for r in requests
            if r["path"].endswith(f"/globals-adf{name}") and r["method"] == "PUT"
        )
        constants = [r["body"]["properties"]["parameters"]["values"]["value"] for r in deployments]
        assert constants == [factory.global_parameters] * bool(factory.global_parameters)
