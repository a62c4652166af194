"""The `arm` target: one template for all environments, and a values file for each."""

from ...model.blueprint import DEFAULT_ENVIRONMENT, Blueprint
from ...model.json_text import dump_json
from ..deployment import Deployment
from ..output import File, Options, Output
from .template import Template


def generate(blueprint: Blueprint, options: Options) -> Output:
    template = Template(Deployment(blueprint))
    files = {"ARMTemplateForFactory.json": File(dump_json(template.document()))}
    for environment in options.environments:
        suffix = "" if blueprint.environments == (DEFAULT_ENVIRONMENT,) else f".{environment}"
        documents = {
            f"ARMTemplateParametersForFactory{suffix}.json": template.values(environment),
            f"PrePostDeployment.{environment}.json": template.for_deployment_script(environment),
        }
        files |= {name: File(dump_json(body), environment) for name, body in documents.items()}
    return Output(files)
