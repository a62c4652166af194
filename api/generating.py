"""Running the generators of several targets, and giving each file its path in the output folder."""

from collections.abc import Iterable
from enum import StrEnum
from importlib import import_module

from ..generators.targets import DEFAULT_TARGETS, TARGETS, TargetOptions, TargetOutput
from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, require_choice
from .writing.manifest import SIDE_FILES, STARTER, OwnedFiles, Owner

TargetName = StrEnum("TargetName", list(TARGETS))  # type: ignore[misc]
_DEFAULT_OPTIONS = TargetOptions()


def generate_files(
    blueprint: Blueprint,
    targets: Iterable[str],
    environments: tuple[str, ...],
    options: TargetOptions = _DEFAULT_OPTIONS,
) -> tuple[OwnedFiles, list[Diagnostic]]:
    """The side files and the targets' files, and the generators' diagnostics."""
    files = {
        path: (STARTER if path in blueprint.starters else Owner(SIDE_FILES), text.encode())
        for path, text in blueprint.files.items()
    }
    diagnostics: list[Diagnostic] = []
    for target in targets:
        generator = import_module(f"..generators{TARGETS[target]}", __package__)
        output: TargetOutput = generator.generate(blueprint, environments, options)
        owners = {name: Owner(target, name) for name in (None, *environments)}
        diagnostics += output.diagnostics
        for path, (content, environment) in output.files.items():
            files[f"{target}/{path}"] = (owners[environment], content)
    return files, list(dict.fromkeys(diagnostics))


def choose_targets(names: Iterable[str] | None) -> list[str]:
    """The targets that a caller names, each once and in a fixed order, or else the default ones."""
    given = [names] if isinstance(names, str) else names or DEFAULT_TARGETS
    wanted = {require_choice("target", name, TARGETS) for name in given}
    return [name for name in TARGETS if name in wanted]
