"""No edit deletes what the release plan does not, is lost, or leaves a trigger stopped.

azurerm runs in full. azapi runs on stand-in resources with the same life cycles, or in full where
`ADFGEN_AZAPI` names its program.
"""

import json
from functools import partial
from typing import NamedTuple

import pytest

import adfgen as adf
from adfgen.diff.operations import Verb
from adfgen.generators.deployment import as_path, id_segments
from adfgen.model.kinds import Kind
from adfgen.model.settings import MASK
from adfgen.templates import render
from support.azapi_stand_in import PRINCIPAL
from support.life_cycles import RELEASED, env, factory, failures, stories, varying, waiting
from support.real_tools import needs_real_tools
from support.terraform import AZAPI, STAND_IN, Call, Step, contents_of, factory_id, run_steps

pytestmark = [needs_real_tools, pytest.mark.slow]

STORIES, FAILURES = stories(), failures()
EVERY_STORY = STORIES | FAILURES
APPLIES = range(3)
RESOURCE, ACTION = (
    ("terraform_data",) * 2 if AZAPI == STAND_IN else ("azapi_resource", "azapi_resource_action")
)
SET_BY_HAND = {
    "publicNetworkAccess": "Disabled",
    "purviewConfiguration": {
        "purviewResourceId": factory_id("x").replace("DataFactory/factories", "Purview/accounts")
    },
    "repoConfiguration": {
        "type": "FactoryGitHubConfiguration",
        "accountName": "team",
        "repositoryName": "factory",
        "collaborationBranch": "main",
        "rootFolder": "/",
    },
}


class History(NamedTuple):
    provider: str
    applied: list
    settled: object
    refused: object
    destroyed: object


def name_of(story):
    return f"adf-{story.replace('_', '-')}"


def resolved(name, step):
    return adf.load(EVERY_STORY[name].versions[step]).resolve(EVERY_STORY[name].environment)


def call(folder, provider, name, step):
    """The module of one version. None stands for the refused one."""
    story, out = EVERY_STORY[name], folder / f"{name}-{step}"
    if story.released and step == 0:
        return Call(RELEASED / story.released.format(provider), story.environment, name_of(name))
    source = story.refused if step is None else story.versions[step]
    options = {"provider": provider, "adopt": story.adopts and step == 0, "check": False}
    adf.build(source, out=out, targets=["terraform"], **options)
    spelt = name_of(name).upper() if name == "case" and step else name_of(name)
    # azapi looks for itself.
    must_be_told = options["adopt"] and provider == "azurerm"
    skipped = 'skip_import = ["pipeline_pl_new", "pipeline_pl"]\n' if must_be_told else ""
    skipped = skipped if name == "adopted_factory" else skipped.replace(', "pipeline_pl"', "")
    refused = story.fails_on if step == 1 else None
    return Call(out / "terraform", story.environment, spelt, skipped, refused)


def made_by_hand():
    blueprint = resolved("adopted", 0)
    for resource in blueprint.graph.in_deployment_order(blueprint.resources):
        path = factory_id("adf-adopted") + as_path(id_segments(resource))
        if resource.name != "pl_new":
            yield "PUT", path, {"properties": {**resource.properties, "description": "By hand"}}
        if resource.kind is Kind.TRIGGER:
            yield "POST", f"{path}/start"
    yield linked_by_hand("adopted_factory")


def linked_by_hand(name):
    properties = SET_BY_HAND | {"globalParameters": resolved(name, 0).global_parameters}
    envelope = {"location": "westeurope", "identity": {"type": "SystemAssigned"}}
    document = {**envelope, "tags": {"team": "data"}, "properties": properties}
    return "PUT", factory_id(name_of(name)), document


def hand_over(provider, module, label):
    """What the refusal of a change of hands tells its user to run."""
    held_as = {
        "azapi": [f"{RESOURCE}.{label}", f"{ACTION}.{label}_stop", f"{ACTION}.{label}_halt"],
        "azurerm": [
            f"azurerm_resource_group_template_deployment.{label}",
            f'terraform_data.stop_before_removal["{label}"]',
        ],
    }
    addresses = [*held_as[provider], f'terraform_data.ownership["{label}"]']
    return " ".join(f"'module.{module}.{address}'" for address in addresses)


def named_for_each_environment(folder, provider):
    """Dev's values for production's factory, where no state says yet whose it is."""
    source = adf.Factory(f"adf-{env.name}", waiting(), environments=env)
    adf.build(source, out=folder / "named", targets=["terraform"], provider=provider)
    return Call(folder / "named/terraform", "dev", "adf-prod")


@pytest.fixture(scope="module", params=["azapi", "azurerm"])
def history(request, tmp_path_factory):
    provider, folder = request.param, tmp_path_factory.mktemp(request.param)
    build, told = partial(call, folder, provider), EVERY_STORY if provider == "azapi" else STORIES
    first, second, third = (
        {name: build(name, step) for name, story in told.items() if step < len(story.versions)}
        for step in APPLIES
    )
    handed = " ".join(hand_over(provider, "handed_over", x) for x in ("trigger_tr", "pipeline_pl"))
    restarts = [("POST", f"{factory_id(name_of(name))}/triggers/tr/start") for name in FAILURES]
    # Ctrl-C during a creation leaves this mark, which the generated workflow takes away.
    interrupted = f"terraform taint module.retried.{RESOURCE}.pipeline_pl\n"
    recovery = interrupted + render("projects/parts/untaint") + "true"
    last = {name: each for name, each in (first | second | third).items() if name in STORIES}
    refusing = {name: build(name, None) for name, story in STORIES.items() if story.refused} | {
        "forms": last["forms"]._replace(factory="adf-other"),
        "later": last["later"]._replace(environment="dev"),
        "named": named_for_each_environment(folder, provider),
    }
    steps = [
        Step("apply", first, by_hand=list(made_by_hand())),
        Step("apply", second, f"terraform state rm {handed} >log", [linked_by_hand("linked")]),
        Step("apply", third, recovery if provider == "azapi" else "true", restarts),
        Step("plan", last),
        Step("plan", refusing),
        Step("destroy", {name: last[name] for name in STORIES if STORIES[name].is_destroyed}),
    ]
    *applied, settled, refused, destroyed = run_steps(
        steps, folder, AZAPI if provider == "azapi" else provider
    )
    return History(provider, applied, settled, refused, destroyed)


only_azapi = pytest.mark.parametrize("history", ["azapi"], indirect=True)


def deletions(outcome, name):
    requests = outcome.requests_to(name_of(name))
    return {"/".join(r.split()[1].split("/")[-2:]) for r in requests if r.startswith("DELETE")}


def planned_deletions(name, step):
    environment = STORIES[name].environment
    comparison = adf.compare(*STORIES[name].versions[step - 1 : step + 1], env=environment)
    deleted = {
        s.lower().replace("/", "s/") for p in comparison.plans for s in p.subjects_of(Verb.DELETE)
    }
    if any(plan.subjects_of(Verb.DELETE_GLOBALS) for plan in comparison.plans):
        deleted.add("globalparameters/default")
    return deleted


def test_terraform_succeeds_and_then_plans_nothing(history):
    for outcome in (*history.applied, history.settled, history.destroyed):
        errors = [line for line in outcome.output.splitlines() if ": Error: " in line]
        is_planned = outcome is history.applied[1] and history.provider == "azapi"
        failed = sorted(line.partition("/")[0] for line in errors)
        assert failed == (sorted(FAILURES) if is_planned else []), outcome.output
        assert outcome.status == is_planned, outcome.output
    assert history.settled.actions == {}


@pytest.mark.parametrize("name", STORIES)
def test_each_edit_arrives_and_deletes_only_what_the_plan_lists(name, history):
    before = {}
    for step, outcome in enumerate(history.applied[: len(STORIES[name].versions)]):
        requests = outcome.requests_to(name_of(name))
        assert [request for request in requests if "!" in request] == [], step
        deleted = deletions(outcome, name)
        assert deleted <= (planned_deletions(name, step) if step else set()), step
        held, wanted = outcome.held_by(name_of(name)), contents_of(resolved(name, step))
        if STORIES[name].released and step == 0:
            # The released module is only the starting point. With azurerm it has known losses.
            assert held.keys() == wanted.keys()
            before = held
            continue
        # What the source lets go of stays as it was, and keeps running.
        externals = {f"{r.kind}/{r.name}" for r in resolved(name, step).externals}
        stays = {*externals, "managedVirtualNetwork/default"}
        stays |= {"globals"} if name == "disowned_typed" else set()
        assert held == {key: before[key] for key in stays & before.keys()} | wanted, step
        before = held


@pytest.mark.parametrize("name", ["disowned", "disowned_typed"])
def test_a_factory_outlives_its_ownership(name, history):
    assert factory_id(name_of(name)).lower() in history.destroyed.store


def test_a_trigger_that_did_not_change_is_not_touched(history):
    upgraded = [name for name, story in STORIES.items() if story.released]
    for name in ("disowned", "external", "handed_over", "adopted", *upgraded):
        later = history.applied[1].requests_to(name_of(name))
        assert [request for request in later if "triggers/" in request] == [], name


def test_what_is_no_longer_used_goes_last(history):
    requests = history.applied[1].requests_to("adf-lost")
    assert requests.index("PUT pipelines/pl") < requests.index("DELETE globalparameters/default")
    assert history.applied[1].requests_to("adf-forms") == [
        "PUT pipelines/pl",
        "DELETE datasets/ds",
        "DELETE linkedservices/ls",
    ]


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        ("windows", 'The start of trigger "tr_start" cannot change'),
        ("windows", 'The interval of trigger "tr_every" cannot change'),
        ("windows", 'The type of trigger "tr_type" cannot change'),
        ("external_here", "pipeline_pl changes hands"),
        ("released_owned", "A factory cannot move to another region"),
        ("forms", "This state belongs to another factory"),
        ("renamed", 'The target of managed private endpoint "pe_new" cannot change'),
        ("runtime", 'The type of integration runtime "ir-a" cannot change'),
        ("later", "This state belongs to prod, but these are the values of dev"),
        ("later", "terraform state rm module.later.terraform_data.environment"),
        ("named", "the factory adf-prod is another environment's"),
    ],
)
def test_a_change_that_would_stop_replay_or_destroy_is_refused_by_the_plan(name, refusal, history):
    lines = history.refused.output.splitlines()
    assert any(line.startswith(f"{name}/") and refusal in line for line in lines), lines
    assert (history.refused.status, history.refused.requests) == (1, [])


def test_another_environments_values_bring_no_advice_to_hand_anything_over(history):
    assert "later/ownership.tf" not in history.refused.output


def test_a_printed_command_has_the_addresses_of_a_child_module(history):
    printed = history.refused.output
    if history.provider == "azapi" and AZAPI == STAND_IN:
        printed = printed.replace("azapi_resource_action", ACTION).replace(
            "azapi_resource", RESOURCE
        )
    assert f"state rm {hand_over(history.provider, 'external_here', 'pipeline_pl')}" in printed


def test_a_renamed_resource_goes_after_its_successor_comes_but_an_endpoint_before(history):
    order = history.applied[1].requests_to("adf-renamed").index
    assert order("PUT triggers/tr_new") < order("DELETE triggers/tr_old")
    assert order("PUT pipelines/pl_new") < order("DELETE pipelines/pl_old")
    endpoints = "managedvirtualnetworks/default/managedprivateendpoints"
    assert order(f"DELETE {endpoints}/pe_old") < order(f"PUT {endpoints}/pe_new")


@only_azapi
def test_a_rename_that_fails_deletes_nothing(history):
    assert history.applied[1].held_by("adf-rename-failed").keys() == {"pipeline/pl", "trigger/tr"}


@only_azapi
@pytest.mark.parametrize("name", FAILURES)
def test_the_next_apply_recovers_although_someone_restarted_the_trigger(name, history):
    failed, recovered = history.applied[1:]
    trigger = f"{factory_id(name_of(name))}/triggers/tr".lower()
    assert failed.store[trigger]["properties"]["runtimeState"] == "Stopped"
    assert [request for request in recovered.requests_to(name_of(name)) if "!" in request] == []
    assert recovered.held_by(name_of(name)) == contents_of(resolved(name, 2))


@pytest.mark.parametrize("name", ["linked", "adopted_factory"])
def test_what_the_source_does_not_state_of_a_factory_stays(name, history):
    document = history.destroyed.store[factory_id(name_of(name)).lower()]
    assert document["tags"] == {"team": "data"}
    for key, value in SET_BY_HAND.items():
        found = document["properties"][key]
        assert found == value or found.items() >= value.items()


def test_outputs_name_the_factory_its_identity_and_its_resources(history):
    own = factory_id("adf-linked")
    for outcome in history.applied[:2]:
        assert outcome.outputs["linked"] == {
            "factory_id": own,
            "factory_name": "adf-linked",
            "principal_id": PRINCIPAL,
            "resource_ids": {"pipelines": {"pl": f"{own}/pipelines/pl"}},
        }
    # In prod, one runtime is external and the other absent.
    assert history.applied[1].outputs["later"]["resource_ids"]["integrationRuntimes"] == {}


def test_a_trigger_that_leaves_as_it_changes_form_is_not_left_running(history):
    if history.provider == "azurerm":
        assert "trigger_tr would be left behind" in history.refused.output
    else:
        assert history.refused.actions[f"module.trimmed.{RESOURCE}.trigger_tr[0]"] == "delete"


@pytest.mark.parametrize("name", [name for name, story in STORIES.items() if story.released])
def test_released_state_plans_no_deletion_or_replacement(name, history):
    actions = history.applied[1].actions.items()
    own = {address: action for address, action in actions if address.startswith(f"module.{name}.")}
    assert own
    assert [address for address in own if own[address] in ("delete", "replace")] == []


@pytest.mark.parametrize("name", ["external_elsewhere", "released_owned"])
def test_destroy_leaves_nothing(name, history):
    assert history.destroyed.held_by(name_of(name)) == {}
    assert not any("!405" in request for request in history.destroyed.requests_to(name_of(name)))


def test_azapi_deletes_nothing_external_even_without_a_record_of_ownership(tmp_path):
    """As when the release that upgrades adfgen also hands a resource over."""
    steps = []
    for name, pipeline in {"ours": waiting(), "theirs": waiting().external("prod")}.items():
        adf.build(factory(pipeline), out=tmp_path / name, targets=["terraform"])
        steps.append(Step("apply", {"m": Call(tmp_path / name / "terraform", "prod")}))
    (tmp_path / "ours/terraform/ownership.tf").unlink()
    _, handed_over = run_steps(steps, tmp_path, AZAPI)
    assert (handed_over.status, handed_over.requests) == (1, [])
    assert "This is external here. Run terraform state rm" in handed_over.output


def test_a_child_module_refuses_to_adopt_unless_its_caller_imports(tmp_path):
    adf.build(factory(waiting()), out=tmp_path, targets=["terraform"], adopt=True)
    module = tmp_path / "terraform"
    for file in ("imports.tf", "for-caller/imports.tf"):
        (module / file).unlink()
    forget = "sed -i /imported_by_caller/d main.tf"
    (outcome,) = run_steps([Step("plan", {"m": Call(module, "dev")}, forget)], tmp_path, AZAPI)
    assert "Only a root module can import" in outcome.output


def test_azapi_gives_each_environment_its_own_structure(tmp_path):
    source = varying(with_secret=True)
    adf.build(source, out=tmp_path, targets=["terraform"])
    calls = {name: Call(tmp_path / "terraform", name, f"adf-{name}") for name in ("dev", "prod")}
    step = Step("apply", calls, "terraform fmt -check -diff ../terraform")
    (outcome,) = run_steps([step], tmp_path, AZAPI)
    assert outcome.status == 0, outcome.output
    for name in calls:
        assert outcome.held_by(f"adf-{name}") == contents_of(adf.load(source).resolve(name))
    assert "connectVia" not in str(
        outcome.store[f"{factory_id('adf-dev')}/linkedServices/ls_stock".lower()]
    )
    state = json.loads((tmp_path / "step0/state.json").read_bytes())
    (pipeline,) = (
        r for r in state["resources"] if (r["module"], r["name"]) == ("module.prod", "pipeline_pl")
    )
    stored = pipeline["instances"][0]["attributes"]
    # The stand-in's resource has to hold the part that the provider only writes.
    assert MASK not in str(stored["input"]["value"]["body"] if AZAPI == STAND_IN else stored)
