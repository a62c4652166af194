"""A blueprint in, diagnostics out. Each family of rules has a module with a function `check`."""

from collections.abc import Callable
from dataclasses import replace

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic
from ..model.resource import Resource
from . import (
    arguments,
    compute,
    connectors,
    control_flow,
    data_flows,
    expressions,
    failure_paths,
    limits,
    names,
    policies,
    references,
    retired,
    secrets,
    shapes,
    triggers,
    unused,
)
from .configuration import Configuration
from .subject import Subject

__all__ = ["Configuration", "run_checks"]

# What these find in a resource that holds no setting is the same in every environment.
_WITHIN_RESOURCE: tuple[Callable[[Subject], None], ...] = (
    shapes.check,
    names.check,
    limits.check,
    control_flow.check,
    failure_paths.check,
    expressions.check,
    data_flows.check,
    secrets.check,
    retired.check,
    policies.check,
)
_BETWEEN_RESOURCES: tuple[Callable[[Subject], None], ...] = (
    references.check,
    arguments.check,
    connectors.check,
    compute.check,
    triggers.check,
)


def run_checks(blueprint: Blueprint, configuration: Configuration) -> list[Diagnostic]:
    """Check every environment. Errors come first, and a finding that all share stands once."""
    found: dict[Diagnostic, list[str]] = {}
    within: dict[Resource, list[Diagnostic]] = {}
    for environment in blueprint.environments:
        factory = blueprint.resolve(environment)
        diagnostics = [*references.cycles(factory), *limits.of_factory(factory, configuration)]
        for resource in (factory.factory, *factory.resources):
            subject = Subject(resource, factory, configuration)
            if resource not in within:
                within[resource] = subject.apply(_WITHIN_RESOURCE)
            diagnostics += within[resource] + subject.apply(_BETWEEN_RESOURCES)
        for diagnostic in dict.fromkeys(diagnostics):
            found.setdefault(diagnostic, []).append(environment)
    everywhere = [*blueprint.diagnostics, *blueprint.duplicates(), *unused.resources(blueprint)]
    merged = [_naming_environments(d, where, blueprint) for d, where in found.items()]
    kept = [d for d in everywhere + merged if not configuration.silences(d, blueprint)]
    return sorted(kept, key=_order)


def _naming_environments(found: Diagnostic, where: list[str], blueprint: Blueprint) -> Diagnostic:
    is_everywhere = len(where) == len(blueprint.environments)
    return found if is_everywhere else replace(found, environments=tuple(where))


def _order(diagnostic: Diagnostic) -> tuple[bool, str, int]:
    location = diagnostic.location
    return (
        not diagnostic.is_error,
        location.file if location else "",
        (location and location.line) or 0,
    )
