"""The `arm` target of `build`: one ARM template, and a file of values for each environment."""

from ...model.blueprint import Blueprint
from ...model.file_names import file_stem
from ...model.json_text import dump_json
from ...model.settings import resolve
from ..deployment import ParameterizedFactory, artifacts_left_out
from ..targets import File, TargetOptions, TargetOutput
from . import deployment_script
from .limits import needs_splitting, past_limits
from .linked import linked_files
from .template import ArmTemplate


def generate(
    blueprint: Blueprint, environments: tuple[str, ...], options: TargetOptions
) -> TargetOutput:
    template = ArmTemplate(ParameterizedFactory(blueprint))
    whole = dump_json(template.document())
    files = {"ARMTemplateForFactory.json": File(whole)}
    files |= template.values_files("ARMTemplateParametersForFactory", environments)
    for environment in environments:
        document = deployment_script.script_input(template, environment)
        files[deployment_script.script_file(environment)] = File(dump_json(document), environment)
        # Studio writes this too, and older releases set global parameters from it by script.
        name = blueprint.name_in(environment)
        if name and blueprint.factory.parameter_rules is not None:
            path = f"globalParameters/{file_stem(name)}_GlobalParameters.json"
            constants = resolve(blueprint.global_parameters, environment)
            files[path] = File(dump_json(constants), environment)
    if options.linked or needs_splitting(template, len(whole)):
        files |= linked_files(template, environments)
    diagnostics = [*past_limits(template, len(whole)), *deployment_script.at_risk(blueprint)]
    return TargetOutput(files, [*diagnostics, *artifacts_left_out(blueprint)])
