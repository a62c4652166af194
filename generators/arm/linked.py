"""Splitting a large ARM template into linked parts, and a master that deploys them in order.

Every part declares every parameter. So the same values file and overrides serve each, and the
parts can be deployed one by one, with no storage account.
"""

from collections.abc import Iterable, Iterator

from ...model.json_text import dump_json
from ...model.nodes import JsonObject
from ..deployment import id_segments
from ..targets import File
from .language import quote
from .limits import MAX_TEMPLATE_BYTES
from .template import ArmTemplate

_FOLDER = "linkedTemplates"
_RESOURCES_IN_PART = 20
# Room for the parameters, and for the deeper indentation within a template.
_BYTES_IN_PART = MAX_TEMPLATE_BYTES * 2 // 3
_TOKEN = "parameters('containerSasToken')"
_DEPLOYMENTS = "Microsoft.Resources/deployments"


def linked_files(template: ArmTemplate, environments: Iterable[str]) -> dict[str, File]:
    documents = {
        f"ArmTemplate_{number}.json": template.around(entries)
        for number, entries in enumerate(_parts(template))
    }
    documents["ArmTemplate_master.json"] = _master(template, len(documents))
    files = {name: File(dump_json(document)) for name, document in documents.items()}
    files |= template.values_files("ArmTemplateParameters_master", environments)
    return {f"{_FOLDER}/{name}": file for name, file in files.items()}


def _parts(template: ArmTemplate) -> Iterator[list[JsonObject]]:
    ordered = template.blueprint.graph.in_deployment_order(template.entries)
    children = [(template.id_of(id_segments(r)), template.entries[r]) for r in ordered]
    own = [("[variables('factoryId')]", entry) for entry in template.factory_entries]
    part: dict[str, JsonObject] = {}
    size = 0
    for id, entry in own + children:
        entry_size = len(dump_json(entry))
        if part and (len(part) == _RESOURCES_IN_PART or size + entry_size > _BYTES_IN_PART):
            yield list(part.values())
            part, size = {}, 0
        # ARM refuses a dependency on a resource of another template.
        part[id] = entry | {"dependsOn": [other for other in entry["dependsOn"] if other in part]}
        size += entry_size
    yield list(part.values())


def _master(template: ArmTemplate, count: int) -> JsonObject:
    passed = {name: {"value": f"[parameters({quote(name)})]"} for name in template.parameters}
    # A deployment's name has at most 64 characters.
    names = [
        f"concat(take(parameters('factoryName'), 46), '_ArmTemplate_{n}')" for n in range(count)
    ]
    uri = "[concat(parameters('containerUri'), '/ArmTemplate_{}.json', {})]"
    deployments = [
        {
            "name": f"[{name}]",
            "type": _DEPLOYMENTS,
            "apiVersion": "2024-03-01",
            "properties": {
                "mode": "Incremental",
                "templateLink": {"uri": uri.format(number, _TOKEN), "contentVersion": "1.0.0.0"},
                "parameters": passed,
            },
            "dependsOn": [f"[resourceId('{_DEPLOYMENTS}', {names[number - 1]})]"] if number else [],
        }
        for number, name in enumerate(names)
    ]
    storage = {"containerUri": {"type": "string"}, "containerSasToken": {"type": "secureString"}}
    return template.around(deployments) | {"parameters": template.parameters | storage}
