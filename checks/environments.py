"""Applying every rule to one resource, in every environment.

A rule runs for the first environment. It runs again for the others if it has read anything that
differs there. The `Subject` notes each such read, so a rule need not know of environments.
"""

from collections.abc import Sequence

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic
from ..model.resource import Resource
from .configuration import Configuration
from .resolved_factory import ResolvedFactory
from .rules import RULES
from .subject import Rule, Subject
from .text_settings import has_only_text_settings, resolve_texts, restore_texts


def resolved_factories(blueprint: Blueprint, configuration: Configuration) -> list[ResolvedFactory]:
    return [ResolvedFactory(blueprint, name, configuration) for name in blueprint.environments]


def findings(resource: Resource, factories: Sequence[ResolvedFactory]) -> list[Diagnostic]:
    """One resource's diagnostics. One that holds in only some environments names them."""
    if resource.environments:
        factories = [factory for factory in factories if resource.is_in(factory.environment)]
    if not factories:
        return []
    view = resource.view
    if view.deferred and not has_only_text_settings(view, [f.environment for f in factories]):
        return [d for f in factories for d in findings(resource.resolve(f.environment), [f])]
    subject, rules = Subject(resource, factories), RULES[resource.kind]
    try:
        for factory in factories:
            subject.resolved = factory
            resolve_texts(subject)
            if not (rules := _apply(rules, subject, is_again=factory is not factories[0])):
                break
    finally:
        restore_texts(view)
    return subject.found


def _apply(rules: Sequence[Rule], subject: Subject, is_again: bool) -> list[Rule]:
    """Run the rules, and give back those that must run for the next environment too."""
    again = []
    for rule in rules:
        subject.varies_by_environment = is_again
        rule(subject)
        if subject.varies_by_environment:
            again.append(rule)
    return again
