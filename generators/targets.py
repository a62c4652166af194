"""The targets that `build` offers, the options that they take, and what their generators give."""

from collections.abc import Sequence
from enum import StrEnum
from importlib import import_module
from typing import NamedTuple

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic

TARGETS = {"arm": ".arm", "terraform": ".terraform", "json": ".studio", "synapse": ".arm.synapse"}
"""Each target's module, which has a function `generate`. The name is also the output folder's."""

DEFAULT_TARGETS = ("arm", "terraform", "json")


class Provider(StrEnum):
    AZAPI = "azapi"
    AZURERM = "azurerm"


class TargetOptions(NamedTuple):
    linked: bool = False
    """For ARM, whether to write linked templates even where one template would do."""
    provider: Provider = Provider.AZAPI
    adopt: bool = False
    """For Terraform, whether to import resources that exist already."""


class File(NamedTuple):
    content: bytes
    environment: str | None = None
    """The one environment that the file serves, or None if it serves all."""


class TargetOutput(NamedTuple):
    files: dict[str, File]
    """The files by path within the target's folder, with forward slashes."""
    diagnostics: Sequence[Diagnostic]
    """What the factory holds that the target cannot express, or would change."""


def generate(
    target: str, blueprint: Blueprint, environments: tuple[str, ...], options: TargetOptions
) -> TargetOutput:
    """A target's files, with values for `environments` alone. Its module is imported only now.

    The files that all environments share never depend on that choice.
    """
    generator = import_module(TARGETS[target], __package__)
    output: TargetOutput = generator.generate(blueprint, environments, options)
    return output
