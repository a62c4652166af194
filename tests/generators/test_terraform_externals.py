"""Terraform never destroys a resource because it has become external."""

import json
import re
from datetime import date

import pytest

import adfgen as adf
from support.real_tools import in_sandbox, needs_real_tools
from support.terraform import variables_for, without_provider


def module(folder, external=None, provider="azapi"):
    pipeline = adf.pipeline(name="pl")(lambda p: p.wait("Pause", 1))
    trigger = adf.Daily("tr", pipeline, at="02:00", start=date(2027, 1, 1))
    if external is not None:
        trigger.external(*external)
    environments = adf.Environments("dev", "prod")
    factory = adf.Factory("adf-test", trigger, pipeline, environments=environments)
    adf.build(factory, out=folder, targets=["terraform"], provider=provider)
    return folder / "terraform"


@pytest.mark.parametrize("provider", ["azapi", "azurerm"])
def test_the_address_that_it_had_is_forgotten_or_protected(provider, tmp_path):
    owned = (module(tmp_path / "owned", None, provider) / "triggers.tf").read_text()
    address = ".".join(re.search(r'resource "(\w+)" "(\w+)"', owned).groups())
    assert "prevent_destroy" not in owned
    assert (
        f"from = {address}\n"
        in (module(tmp_path / "all", (), provider) / "externals.tf").read_text()
    )
    assert (
        "prevent_destroy"
        in (module(tmp_path / "some", ["prod"], provider) / "triggers.tf").read_text()
    )


@needs_real_tools
@pytest.mark.slow
@pytest.mark.parametrize("program", ["terraform", "tofu"])
def test_a_plan_over_earlier_state_destroys_nothing(program, tmp_path):
    for name, external in {"owned": None, "all": (), "some": ["prod"]}.items():
        folder = module(tmp_path / name, external)
        (folder / "terraform.tfvars").write_text(variables_for(folder, "prod"))
        (folder / "versions.tf").unlink()
        for file in folder.glob("*.tf"):
            file.write_text(without_provider(file.read_text()))
    script = f"""
        {program} -chdir=owned/terraform apply -auto-approve >log
        for name in all some; do cp owned/terraform/terraform.tfstate $name/terraform; done
        {program} -chdir=all/terraform plan -out plan >log
        {program} -chdir=all/terraform show -json plan >all.json
        {program} -chdir=some/terraform plan -no-color >some.log 2>&1 || echo refused
    """
    assert in_sandbox(script, cwd=tmp_path, state=tmp_path / "state").split() == ["refused"]
    assert "prevent_destroy" in (tmp_path / "some.log").read_text()
    changes = json.loads((tmp_path / "all.json").read_bytes())["resource_changes"]
    assert {change["name"]: change["change"]["actions"] for change in changes} == {
        "pipeline_pl": ["no-op"],
        "trigger_tr": ["forget"],
        "trigger_tr_stop": ["forget"],
    }
