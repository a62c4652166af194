"""The `json` target: Studio's git layout, for each environment."""

from collections.abc import Iterator

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Severity
from ..model.json_text import dump_json
from ..model.kinds import ARTIFACT_FOLDERS, SINGLETON_NAME, Kind
from ..model.resource import Resource
from .encrypted_credentials import with_secret_restored
from .file_names import file_stem
from .output import File, Options, Output

_ENDPOINT_FOLDER = (
    f"{Kind.MANAGED_VIRTUAL_NETWORK}/{SINGLETON_NAME}/{Kind.MANAGED_PRIVATE_ENDPOINT}"
)


def generate(blueprint: Blueprint, options: Options) -> Output:
    output = Output(diagnostics=list(_masked_secrets(blueprint, options)))
    for environment in options.environments:
        resolved = blueprint.resolve(environment)
        has_own_file = resolved.name or resolved.factory.properties or resolved.factory.envelope
        for resource in resolved.resources + [resolved.factory] * bool(has_own_file):
            document = {"name": resource.name, "properties": resource.properties}
            if resource.encrypted_by not in (None, resolved.name):
                document["properties"] = resource.properties | {
                    "typeProperties": with_secret_restored(resource)
                }
            content = dump_json(document | resource.envelope)
            output.files[f"{environment}/{studio_path(resource)}"] = File(content, environment)
        for collection, name, properties, envelope in resolved.workspace_artifacts:
            content = dump_json({"name": name, "properties": properties} | envelope)
            folder = file_stem(ARTIFACT_FOLDERS.get(collection, collection))
            output.files[f"{environment}/{folder}/{file_stem(name)}.json"] = File(
                content, environment
            )
    return output


def studio_path(resource: Resource) -> str:
    folder = _ENDPOINT_FOLDER if resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT else resource.kind
    return f"{folder}/{file_stem(resource.name)}.json"


def _masked_secrets(blueprint: Blueprint, options: Options) -> Iterator[Diagnostic]:
    for setting, resource, place in blueprint.setting_uses():
        if not setting.values and any(map(resource.is_in, options.environments)):
            yield resource.diagnostic(
                "masked-secret",
                f'the json target holds a placeholder for the value of "{setting.name}"',
                place,
                "put the value in at release, or use a Key Vault secret",
                severity=Severity.WARNING,
            )
