"""The `terraform` target: one module for all environments, and a tfvars file for each."""

from ...model.blueprint import Blueprint
from ...templates import render
from ..deployment import Deployment
from ..output import File, Options, Output
from .azapi import resource_files
from .fidelity import changed_values
from .variables import values_file, variables_file


def generate(blueprint: Blueprint, options: Options) -> Output:
    deployment = Deployment(blueprint)
    module = {
        "versions.tf": render("terraform/versions.tf"),
        "variables.tf": variables_file(deployment),
        **dict(resource_files(deployment)),
    }
    files = {name: File(text.encode()) for name, text in module.items()}
    for environment in options.environments:
        values = values_file(deployment, environment)
        files[f"{environment}.tfvars"] = File(values.encode(), environment)
    return Output(files, list(dict.fromkeys(changed_values(blueprint))))
