"""The list of the targets that `build` offers, their options, and the type of their output."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ..model.diagnostics import Diagnostic

TARGETS = {"arm": ".arm", "terraform": ".terraform", "json": ".studio", "synapse": ".arm.synapse"}
"""Each target's module in this package, by the target's name, which also names its output folder.

The module's `generate(blueprint, environments, options)` writes values only for `environments`.
The files that all environments share never depend on that choice.
"""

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
