"""Real Terraform on our modules.

No package of the azapi provider can be had, so its resources become `terraform_data` with the same
arguments, counts, dependencies and life cycles. Terraform then evaluates all of those.
"""

import json
import re

from support.real_tools import in_sandbox

FACTORY_ID = (
    "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/rg"
    "/providers/Microsoft.DataFactory/factories/adf"
)
GROUP_ID = FACTORY_ID.partition("/providers")[0]
_RESOURCE = re.compile(
    r'^resource "azapi_resource(?:_action)?" "(?P<label>[^"]+)" \{\n(?P<count>  count = .*\n)?'
    r"(?P<arguments>(?s:.*?))(?P<rest>^  (?:depends_on|lifecycle) )",
    re.MULTILINE,
)


def without_provider(text):
    text = _RESOURCE.sub(
        lambda m: (
            f'resource "terraform_data" "{m["label"]}" {{\n{m["count"] or ""}'
            f"  input = {{\n{m['arguments']}  }}\n{m['rest']}"
        ),
        text,
    )
    text = re.sub(
        r"(?m)(^ *(?:type|resource_id) += azapi_resource\.[\w\[\]-]+)\.(type|id)$",
        r"\1.input.type",
        text,
    )
    text = re.sub(
        r"(?m)(?:(?<=[\[ {])|^)azapi_resource(?:_action)?\.(?=[\w-]+(?:[\],.\[]|$))",
        "terraform_data.",
        text,
    )
    return re.sub(r"(?m)^  (?:ephemeral|sensitive) += true\n", "", text)


def variables_for(folder, environment, secret="**********"):
    """A module's tfvars as arguments of a module block, with the values that a release supplies."""
    declared = (folder / "variables.tf").read_text(encoding="utf-8")
    given = (folder / f"{environment}.tfvars").read_text(encoding="utf-8")
    supplied = {"factory_id": FACTORY_ID, "resource_group_id": GROUP_ID}
    for name, body in re.findall(r'(?ms)^variable "([^"]+)" \{\n(.*?)^\}', declared):
        if name in supplied or "ephemeral" in body:
            given += f'{name} = "{supplied.get(name, secret)}"\n'
    return given


def plan_azapi(modules, folder):
    """For each (module folder, environment), the arguments of each resource by label."""
    root = folder / "root"
    calls = []
    for index, (module, environment) in enumerate(modules):
        (root / f"m{index}").mkdir(parents=True)
        for file in module.glob("*.tf"):
            if file.name != "versions.tf":
                text = without_provider(file.read_text(encoding="utf-8"))
                (root / f"m{index}" / file.name).write_text(text, encoding="utf-8")
        calls.append(
            f'module "m{index}" {{\nsource = "./m{index}"\n{variables_for(module, environment)}}}\n'
        )
    (root / "main.tf").write_text("".join(calls), encoding="utf-8")
    script = "terraform get; terraform plan -out plan >log; terraform show -json plan >plan.json"
    in_sandbox(script, cwd=root, state=folder / "state")
    planned = [{} for _ in modules]
    for change in json.loads((root / "plan.json").read_bytes())["resource_changes"]:
        index = int(change["module_address"].removeprefix("module.m"))
        planned[index][change["name"]] = change["change"]["after"]["input"]
    return planned


def merged(body, sensitive):
    """As the provider merges `sensitive_body`: objects by key, and lists by name."""
    if isinstance(body, dict):
        return body | {key: merged(body.get(key), value) for key, value in sensitive.items()}
    if isinstance(body, list):
        by_name = {item["name"]: item for item in sensitive}
        return [merged(item, by_name.get(item["name"], {})) for item in body]
    return sensitive
