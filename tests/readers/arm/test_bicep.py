"""Templates as Bicep compiles them: symbolic names, modules, loops and other resources."""

import json
import re
import shutil

import pytest

import adfgen as adf
from support.factories import codes
from support.places import ROOT
from support.projects import run_cli, write_files
from support.real_tools import compile_bicep, evaluate_templates, needs_real_tools

FACTORY = "Microsoft.DataFactory/factories"
NAME = {"factoryName": {"type": "string", "defaultValue": "adf-demo"}}


def pipeline(name="pl", description="text", **more):
    own = name if "(" in name else repr(name)
    return {
        "type": f"{FACTORY}/pipelines",
        "name": f"[format('{{0}}/{{1}}', parameters('factoryName'), {own})]",
        "properties": {"description": description, "activities": []},
        **more,
    }


def module(resources, passed=None, declared=None, **more):
    passed = {"factoryName": {"value": "[parameters('factoryName')]"}, **(passed or {})}
    template = {"parameters": {"factoryName": {"type": "string"}, **(declared or {})}}
    return {
        "type": "Microsoft.Resources/deployments",
        "name": "part",
        "properties": {
            "expressionEvaluationOptions": {"scope": "inner"},
            "parameters": passed,
            "template": template | {"resources": resources, **more},
        },
    }


@pytest.fixture
def write(tmp_path):
    def template(resources, parameters=None, values=None, **more):
        files = {
            "main.json": {
                "$schema": "deploymentTemplate.json#",
                "parameters": NAME | (parameters or {}),
                "resources": resources,
                **more,
            }
        }
        for environment, given in (values or {}).items():
            entries = {name: {"value": value} for name, value in given.items()}
            files[f"main.parameters.{environment}.json"] = {"parameters": entries}
        return write_files(tmp_path, files) / "main.json"

    return template


def descriptions(source, environment="default"):
    resources = adf.load(source).resolve(environment).resources
    return {r.name: r.properties.get("description") for r in resources}


def warnings(source):
    return sorted(codes(adf.check(source, unused=False)))


ENV = {"env": {"type": "string"}}
TWO = {"dev": {"env": "d"}, "prod": {"env": "p"}}


def test_symbolic_names_existing_resources_and_those_of_other_services(write):
    resources = {
        "factory": {"existing": True, "type": FACTORY, "name": "[parameters('factoryName')]"},
        "shared": pipeline("pl_shared", existing=True),
        "vault": {"existing": True, "type": "Microsoft.KeyVault/vaults", "name": "kv"},
        "lake": {"type": "Microsoft.Storage/storageAccounts", "name": "[no such thing]"},
        "own": pipeline(),
    }
    source = write(resources, languageVersion="2.0")
    blueprint = adf.load(source)
    assert [r.name for r in blueprint.resources] == ["pl"]
    assert [r.name for r in blueprint.externals] == ["pl_shared"]
    assert not blueprint.owns_factory
    (found,) = adf.check(source, unused=False)
    assert (found.code, "storageAccounts" in found.message) == ("resource-left-out", True)
    assert '"lake"' in source.read_text().splitlines()[found.location.line - 1]


def test_a_module_has_its_own_parameters_and_variables_and_gives_outputs(write):
    declared = {
        "env": {"type": "string"},
        "label": {"type": "string", "defaultValue": "[toUpper(parameters('env'))]"},
    }
    part = module(
        [pipeline("inner", "[concat(variables('word'), parameters('label'))]")],
        {"env": {"value": "[concat(parameters('env'), 'x')]"}},
        declared,
        variables={"word": "in-"},
        outputs={"word": {"type": "string", "value": "[variables('word')]"}},
    )
    by_id = "[reference(resourceId('Microsoft.Resources/deployments', 'part')).outputs.word.value]"
    resources = {
        "m": part,
        "a": pipeline("a", "[reference('m').outputs.word.value]"),
        "b": pipeline("b", by_id),
    }
    source = write(resources, ENV, TWO, variables={"word": "out-"})
    assert descriptions(source, "prod") == {"inner": "in-PX", "a": "in-", "b": "in-"}
    assert warnings(source) == []


def test_a_modules_condition_holds_for_all_within_it(write):
    part = module([pipeline()]) | {"condition": "[equals(parameters('env'), 'p')]"}
    source = write([part, pipeline("always")], ENV, TWO)
    assert descriptions(source, "dev").keys() == {"always"}
    assert descriptions(source, "prod").keys() == {"always", "pl"}
    assert warnings(source) == ["parameter-fixed"]


@pytest.mark.parametrize(
    ("expression", "in_dev", "in_prod"),
    [
        ("if(equals(parameters('env'), 'p'), 'big', 'small')", "small", "big"),
        ("if(equals(parameters('env'), 'p'), 'big', null())", None, "big"),
        ("variables('sizes')[parameters('env')]", "s", "l"),
        ("format('x{0}', variables('sizes')[parameters('env')])", "xs", "xl"),
        ("coalesce(tryGet(variables('sizes'), 'absent'), parameters('env'))", "d", "p"),
        ("string(contains(createArray(parameters('env')), 'p'))", "False", "True"),
        ("join(concat(createArray('a'), split(parameters('env'), ',')), '+')", "a+d", "a+p"),
        # Microsoft's engine gives these four.
        ("string(less('a', 'B'))", "True", "True"),
        ("string(equals(1, true()))", "False", "False"),
        ("string(contains(createArray(1), true()))", "False", "False"),
        ("string(length('😀'))", "2", "2"),
        ("own.quoted(parameters('env'))", "own.quoted(d)", "own.quoted(p)"),
    ],
)
def test_an_expression_is_worked_out_for_each_environment(
    write, tmp_path, expression, in_dev, in_prod
):
    quoted = {
        "parameters": [{"name": "text"}],
        "output": {"value": "[format('own.quoted({0})', parameters('text'))]"},
    }
    source = write(
        [pipeline(description=f"[{expression}]")],
        ENV,
        TWO,
        variables={"sizes": {"d": "s", "p": "l"}},
        functions=[{"namespace": "own", "members": {"quoted": quoted}}],
    )
    adf.build(source, out=tmp_path / "out")
    for each in (source, tmp_path / "out"):
        assert [descriptions(each, e)["pl"] for e in TWO] == [in_dev, in_prod]


def test_loops_make_resources_and_arrays(write):
    wait = {"name": "[format('W{0}{1}', copyIndex(), copyIndex('activities', 5))]", "type": "Wait"}
    entry = pipeline(
        "variables('names')[copyIndex()]",
        copy={"name": "each", "count": "[length(variables('names'))]"},
    )
    entry["properties"] = {"copy": [{"name": "activities", "count": 2, "input": wait}]}
    names = {
        "copy": [{"name": "names", "count": 2, "input": "[format('pl{0}', copyIndex('names'))]"}]
    }
    found = adf.load(write([entry], variables=names)).resources
    assert {r.name: [a.name for a in r.view.activities] for r in found} == {
        "pl0": ["W05", "W06"],
        "pl1": ["W15", "W16"],
    }


@pytest.mark.parametrize(
    ("expression", "declared"),
    [
        ("reference('lake').primaryEndpoints.dfs", "string"),
        ("parameters('location')", "string"),
        ("if(empty(reference('lake').id), 'a', 'b')", "string"),
        ("listKeys('lake', '2023-01-01').keys[0].value", "secureString"),
        ("parameters('login').password", "secureString"),
        ("union(createObject('a', 1), reference('lake').tags)", "object"),
        ("union(createObject('a', 1), parameters('login'))", "secureObject"),
    ],
)
def test_what_only_a_deployment_knows_is_asked_of_the_release(
    write, tmp_path, expression, declared
):
    parameters = {
        "location": {"type": "string", "defaultValue": "[resourceGroup().location]"},
        "login": {"$ref": "#/definitions/login"},
    }
    source = write(
        [pipeline(description=f"[{expression}]")],
        parameters,
        {"dev": {"login": {"password": "hunter2-hunter2"}}},
        definitions={"login": {"type": "secureObject"}},
    )
    result = adf.build(source, out=tmp_path / "out", targets=["arm"], check=False)
    asked = json.loads(result.files["arm/ARMTemplateForFactory.json"])["parameters"]
    ((name, declaration),) = (pair for pair in asked.items() if pair[0] != "factoryName")
    assert (declaration["type"], "defaultValue" in declaration) == (declared, False)
    assert not any(b"hunter2" in content for content in result.files.values())
    (found,) = (d for d in adf.check(source) if d.code == "supplied-by-release")
    assert f'"{name}"' in found.message


@pytest.mark.parametrize(
    "tags",
    ["parameters('tags')", "union(parameters('tags'), createObject('at', resourceGroup().id))"],
)
def test_a_factory_with_the_usual_location_and_tags_imports(write, tags):
    factory = {
        "type": FACTORY,
        "name": "[parameters('factoryName')]",
        "location": "[resourceGroup().location]",
        "tags": f"[{tags}]",
    }
    source = write([factory], {"tags": {"type": "object", "defaultValue": {"team": "data"}}})
    assert run_cli("import", source, "--out", source.parent / "python").exit_code == 0
    imported = adf.load(source.parent / "python")
    assert imported.resolve(imported.environments[0]).factory.envelope["tags"]["team"] == "data"


def test_a_name_that_only_a_deployment_knows_can_be_given_as_the_error_says(write):
    resources = [pipeline("uniqueString(resourceGroup().id)")]
    (found,) = adf.check(write(resources))
    name = re.search('a value for "(.*)"', found.message)[1]
    assert descriptions(write(resources, values={"dev": {name: "abc"}}), "dev").keys() == {"abc"}


@pytest.mark.parametrize(
    ("resources", "reason"),
    [
        ([pipeline("parameters('env')")], "cannot differ between environments"),
        ([pipeline(), pipeline() | {"name": "other/pl_2"}], "several factories"),
        ([{"type": "Microsoft.Web/sites", "name": "site"}], "no resource of a Data Factory"),
        ([pipeline(copy={"name": "each", "count": 10**9})], "turns"),
        ([pipeline(description="[variables('loop')]")], "made from itself"),
        ([pipeline(description="[format('{0:N2}', 1)]")], "cannot evaluate format"),
        ([pipeline(condition="[parameters('env')]")], "true or false"),
        ([pipeline(description="[toUpper(parameters('count'))]")], "cannot evaluate toUpper"),
        ([module([pipeline(description="[parameters('env')]")])], 'no parameter "env"'),
    ],
)
def test_what_a_factory_cannot_hold_is_refused_at_its_line(write, resources, reason):
    parameters = ENV | {"count": {"type": "int", "defaultValue": 3}}
    source = write(resources, parameters, TWO, variables={"loop": "[variables('loop')]"})
    (found,) = adf.check(source)
    assert (found.code, reason in found.message) == ("unsupported-template", True)
    assert found.location.line > 1


def block_of_manual(first_line):
    page = (ROOT / "docs/bicep.md").read_text(encoding="utf-8")
    return re.search(rf"```\w+\n({re.escape(first_line)}.*?)```", page, re.DOTALL)[1]


@pytest.mark.slow
@needs_real_tools
def test_the_manuals_module_compiles_and_means_what_the_template_does(tmp_path):
    (tmp_path / "factory.py").write_text(block_of_manual("# file: factory.py"))
    adf.build(tmp_path, out=tmp_path / "build", targets=["arm"])
    (tmp_path / "main.bicep").write_text(block_of_manual("// main.bicep"))
    compiled = compile_bicep(tmp_path / "main.bicep")
    for environment in ("dev", "prod"):
        values = tmp_path / f"build/arm/ARMTemplateParametersForFactory.{environment}.json"
        shutil.copy(values, tmp_path / f"main.parameters.{environment}.json")
    for environment in ("dev", "prod"):
        built, wrapped = (adf.load(s).resolve(environment) for s in (tmp_path / "build", compiled))
        assert wrapped.name == built.name
        assert wrapped.global_parameters == built.global_parameters
        assert {r.key: r.properties for r in wrapped.resources} == {
            r.key: r.properties for r in built.resources
        }


OWN_BICEP = """
type sizes = { rows: int, tables: string[] }
param env string = 'prod'
param size sizes = { rows: 3, tables: ['orders', 'items'] }
param note string?
func tagged(text string) string => '<${text}>'
resource factory 'Microsoft.DataFactory/factories@2018-06-01' existing = { name: 'adf-${env}' }
resource each 'Microsoft.DataFactory/factories/pipelines@2018-06-01' = [
for (table, n) in size.tables: if (n == 0 || env == 'prod') {
  parent: factory
  name: 'pl_${table}'
  properties: union({ description: note ?? tagged(toUpper(table)) }, {
    annotations: ['{${n}}', 'it\\'s', env == 'prod' ? 'live' : 'test']
    activities: waits
  })
}]
var waits = [for n in range(1, 2): {
  name: 'W${n}', type: 'Wait', typeProperties: { waitTimeInSeconds: n + size.rows }
}]
"""


@pytest.mark.slow
@needs_real_tools
def test_compiled_bicep_is_read_as_microsofts_engine_evaluates_it(tmp_path):
    write_files(tmp_path, {"main.bicep": OWN_BICEP, "none.json": {"parameters": {}}})
    compiled = compile_bicep(tmp_path / "main.bicep")
    (answer,) = evaluate_templates([(compiled, tmp_path / "none.json")])
    theirs = {r["name"]: r["properties"] for r in answer["resources"] if r["properties"]}
    ours = adf.load(compiled).resolve("default")
    assert {f"{ours.name}/{r.name}": r.properties for r in ours.resources} == theirs
    assert len(theirs) == 2


def test_resources_may_stand_within_their_factory(write):
    short = pipeline(description="short") | {"type": "pipelines", "name": "it's"}
    factory = {"type": FACTORY, "name": "[parameters('factoryName')]", "location": "westeurope"}
    source = write([factory | {"resources": [short, pipeline("pl_full", "full")]}])
    assert descriptions(source) == {"it's": "short", "pl_full": "full"}
    assert adf.load(source).name_in("default") == "adf-demo"
