"""The `terraform` target of `build`: one module, and a tfvars file for each environment."""

from ...model.blueprint import Blueprint
from ..deployment import ParameterizedFactory, artifacts_left_out
from ..targets import Provider, TargetOptions, TargetOutput
from .azapi import AzapiModule
from .changed_values import changed_values
from .module import Module


def generate(
    blueprint: Blueprint, environments: tuple[str, ...], options: TargetOptions
) -> TargetOutput:
    module_class: type[Module] = AzapiModule
    if options.provider == Provider.AZURERM:
        from .azurerm import AzurermModule

        module_class = AzurermModule
    module = module_class(ParameterizedFactory(blueprint), options.adopt)
    module.add_resources()
    diagnostics = [*changed_values(blueprint), *module.diagnostics, *artifacts_left_out(blueprint)]
    return TargetOutput(module.files(environments), diagnostics)
