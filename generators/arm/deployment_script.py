"""Writing PrePostDeployment.ENV.json, the `arm` target's input for Microsoft's release script.

That script stops triggers and deletes unlisted resources. It cannot evaluate ARM expressions, so
each environment gets a file. Its metadata also tells `adfgen deploy` about the source.
"""

from collections.abc import Iterator

from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic
from ...model.json_text import digest
from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ...model.settings import resolve
from ...model.typed_json import to_json
from ..deployment import id_segments, sets_globals
from .template import ArmTemplate

# ARM and the script both ignore a template's metadata.
NOTES_KEY, NOTES_VERSION = "adfgen", 1


def script_file(environment: str) -> str:
    return f"PrePostDeployment.{environment}.json"


def script_input(template: ArmTemplate, environment: str) -> JsonObject:
    """The template with one environment's resources, and its trigger states as literals."""
    blueprint, entries = template.blueprint, []
    absent = set(template.depends_on(r for r in template.entries if not r.is_in(environment)))
    for resource, entry in template.entries.items():
        if not resource.is_in(environment):
            continue
        entry = {key: value for key, value in entry.items() if key != "condition"}
        entry["dependsOn"] = [id for id in entry["dependsOn"] if id not in absent]
        if resource.kind is Kind.TRIGGER and "runtimeState" in resource.properties:
            state = resolve(resource.properties["runtimeState"], environment)
            entry["properties"] = entry["properties"] | {"runtimeState": state}
        entries.append(entry)
    # The script deletes whatever is not listed. The condition keeps these from being deployed.
    entries += [
        template.child(id_segments(resource), {}) | {"condition": False}
        for resource in blueprint.externals
        if resource.is_in(environment) and resource.kind is not Kind.TRIGGER
    ]
    notes = {"metadata": {NOTES_KEY: _release_notes(blueprint, environment)}}
    return template.around(entries + template.factory_entries) | notes


def _release_notes(blueprint: Blueprint, environment: str) -> JsonObject:
    """The facts that `adfgen deploy` needs and a template lacks, such as the external resources."""
    externals: dict[str, list[str]] = {}
    for resource in sorted(blueprint.externals, key=lambda resource: resource.key):
        if resource.is_in(environment):
            externals.setdefault(resource.kind.value, []).append(resource.name)
    copies = blueprint.resolve(environment).copies if blueprint.copies else []
    texts = {copy.script: blueprint.files[copy.script].splitlines() for copy in copies}
    of_copies = {
        "scriptDigests": {path: digest(lines) for path, lines in texts.items()},
        "copies": to_json(copies),
    }
    return {
        "version": NOTES_VERSION,
        "externals": externals,
        "scripts": {copy.script: copy.control.linked_service for copy in copies},
        "setsGlobals": sets_globals(blueprint),
        **blueprint.release_notes,
        **(of_copies if copies else {}),
    }


def at_risk(blueprint: Blueprint) -> Iterator[Diagnostic]:
    """Warn that the script deletes each external trigger. Listing one would get it stopped."""
    for resource in blueprint.externals:
        if resource.kind is Kind.TRIGGER:
            message = f"Microsoft's post-deployment script would delete the external {resource}"
            note = "stop and start triggers by other means, or define this one here"
            yield resource.warning("external-trigger", message, None, note)
