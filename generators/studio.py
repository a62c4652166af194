"""The `json` target of `build`: a folder of JSON for each environment, as Studio keeps in git."""

from collections.abc import Iterator
from dataclasses import replace
from operator import methodcaller

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic
from ..model.file_names import file_stem
from ..model.json_text import dump_json
from ..model.kinds import SINGLETON_NAME, Kind
from ..model.nodes import JsonObject
from ..model.resource import Resource
from .encrypted_credentials import with_secret_restored
from .spelling import usually_spelt
from .targets import File, TargetOptions, TargetOutput


def generate(blueprint: Blueprint, environments: tuple[str, ...], _: TargetOptions) -> TargetOutput:
    files = {}
    for environment in environments:
        fill = methodcaller("resolve", environment)
        for path, document in _documents(blueprint, environment).items():
            files[f"{environment}/{path}"] = File(dump_json(document, fill=fill), environment)
    return TargetOutput(files, list(_mask_warnings(blueprint, environments)))


def _documents(blueprint: Blueprint, environment: str) -> dict[str, JsonObject]:
    """Each file's JSON by path. Most settings are filled in later, on printing, to spare a copy."""
    own = replace(blueprint, resources=[], externals=[]).resolve(environment)
    has_file = own.name or own.factory.properties or own.factory.envelope
    resources = [resource for resource in blueprint.resources if resource.is_in(environment)]
    documents = {}
    for resource in [*resources, own.factory] if has_file else resources:
        properties = resource.properties
        if resource.encrypted_by not in (None, own.name):
            properties = with_secret_restored(usually_spelt(resource.resolve(environment)))
        elif resource.view.has_choice:
            properties = resource.resolve(environment).properties
        document = {"name": resource.name, "properties": properties, **resource.envelope}
        documents[_path_in_git(resource)] = document
    return documents | own.carried


def _path_in_git(resource: Resource) -> str:
    is_nested = resource.kind is Kind.MANAGED_PRIVATE_ENDPOINT
    parent = f"{Kind.MANAGED_VIRTUAL_NETWORK}/{SINGLETON_NAME}/" if is_nested else ""
    return f"{parent}{resource.kind}/{file_stem(resource.name)}.json"


def _mask_warnings(blueprint: Blueprint, environments: tuple[str, ...]) -> Iterator[Diagnostic]:
    for setting, resource, place in blueprint.setting_uses():
        if not setting.values and any(map(resource.is_in, environments)):
            other_way = ", or use a Key Vault secret" if setting.secure else ""
            yield resource.warning(
                "masked-secret",
                f'the json target holds a placeholder for the value of "{setting.name}"',
                place,
                f"put the value in at release{other_way}",
            )
