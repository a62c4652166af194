"""A blueprint in, diagnostics out. Each family of rules has a module."""

from collections.abc import Collection

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic


def run_checks(blueprint: Blueprint, *, ignore: Collection[str] = ()) -> list[Diagnostic]:
    found = (*blueprint.diagnostics, *blueprint.duplicates())
    return [diagnostic for diagnostic in found if diagnostic.code not in ignore]
