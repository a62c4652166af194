"""The targets, each made by a module with a `generate` function."""

from enum import StrEnum
from importlib import import_module

from ..model.blueprint import Blueprint
from .output import Options, Output


class Target(StrEnum):
    """Values are also the names of the output folders."""

    ARM = "arm"
    TERRAFORM = "terraform"
    JSON = "json"
    SYNAPSE = "synapse"

    def generate(self, blueprint: Blueprint, options: Options) -> Output:
        module = import_module(_MODULES[self], __package__)
        output: Output = module.generate(blueprint, options)
        return output


DEFAULT_TARGETS = (Target.ARM, Target.TERRAFORM, Target.JSON)

_MODULES = {
    Target.ARM: ".arm",
    Target.TERRAFORM: ".terraform",
    Target.JSON: ".studio",
    Target.SYNAPSE: ".arm.synapse",
}
