"""The `synapse` target of `build`: an ARM-like template for Synapse's own deployment task."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic
from ...model.json_text import dump_json
from ...model.kinds import Kind
from ...model.nodes import as_object, as_text, containers_in
from ...model.resource import Resource
from ...model.view import Place
from ...model.workspace import collection_at
from ..deployment import ParameterizedFactory
from ..studio_parameters import parameterized_carried
from ..targets import File, TargetOptions, TargetOutput
from .language import to_template
from .template import ArmTemplate

_COLLECTIONS = {
    "NotebookReference": "notebooks",
    "SparkJobDefinitionReference": "sparkJobDefinitions",
    "SparkConfigurationReference": "sparkConfigurations",
}


class _WorkspaceTemplate(ArmTemplate):
    host, title = "workspace", "Workspace"
    host_type, api_version = "Microsoft.Synapse/workspaces", "2019-06-01-preview"


def generate(blueprint: Blueprint, environments: tuple[str, ...], _: TargetOptions) -> TargetOutput:
    # A Studio folder, which has parameter rules, may still name the factory that it once served.
    name = blueprint.name if blueprint.factory.parameter_rules is None else None
    workspace = replace(blueprint, name=name, owns_factory=False, deploys_globals=False)
    artifacts = parameterized_carried(workspace)
    bodies = [artifact["properties"] for artifact in artifacts.values()]
    template = _WorkspaceTemplate(ParameterizedFactory(workspace, bodies))
    entries = [dict(entry) for entry in template.entries.values()]
    ids = {}
    for file, artifact in artifacts.items():
        segments = collection, title = collection_at(file), artifact["name"]
        location = {key: value for key, value in artifact.items() if key == "location"}
        entries.append(template.child(segments, to_template(artifact["properties"])) | location)
        ids[f"{collection}/{title}".lower()] = template.id_of(segments)
    for entry in entries if artifacts else ():
        used = dict.fromkeys(filter(None, map(ids.get, _artifacts_used(entry["properties"]))))
        entry["dependsOn"] = [*entry["dependsOn"], *used]
    files = {"TemplateForWorkspace.json": File(dump_json(template.around(entries)))}
    files |= template.values_files("TemplateParametersForWorkspace", environments)
    return TargetOutput(files, list(_unsupported(blueprint)))


def _artifacts_used(properties: object) -> Iterator[str]:
    for node in (as_object(container) for container, _ in containers_in(properties)):
        if collection := _COLLECTIONS.get(as_text(node.get("type"))):
            yield f"{collection}/{as_text(node.get('referenceName'))}".lower()


def _unsupported(blueprint: Blueprint) -> Iterator[Diagnostic]:
    for name in blueprint.global_parameters:
        message = f'Synapse has no global parameters, such as "{name}"'
        note = "use a setting, env.value(), or a pipeline parameter with a default"
        place = Place(blueprint.global_parameters, name)
        yield blueprint.factory.diagnostic("not-in-synapse", message, place, note)
    for resource in blueprint.resources:
        for feature, alternative in _missing_features(resource):
            message = f"Synapse has no {feature}, such as {resource}"
            yield resource.diagnostic("not-in-synapse", message, None, alternative)


def _missing_features(resource: Resource) -> Iterator[tuple[str, str]]:
    """Each feature that a resource uses and Synapse lacks, with what to do instead."""
    if resource.type == "WranglingDataFlow":
        yield "Power Query", "use a mapping data flow"
    if "linkedInfo" in resource.type_properties:
        yield "shared runtimes", "give the workspace its own"
    if resource.kind is Kind.CHANGE_DATA_CAPTURE:
        yield "change data capture resources", "use a data flow's own"
    one_each = "or build a factory for each environment"
    if resource.environments is not None:
        yield "resources for only some environments", f"deploy it everywhere, {one_each}"
    if resource.view.has_choice:
        feature = "resources whose structure differs by environment"
        yield feature, f"let single values differ, {one_each}"
