"""Rules that a reference names a resource that exists, has valid arguments and forms no cycle."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic
from ...model.expressions.parser import is_expression
from ...model.kinds import BUILT_IN_RUNTIME, SINGLETON_NAME, Kind, key_of
from ...model.view import Reference
from ..subject import Subject
from .arguments import check_arguments

_BUILT_IN_RUNTIME = key_of(Kind.INTEGRATION_RUNTIME, BUILT_IN_RUNTIME)
_MANAGED_NETWORK = key_of(Kind.MANAGED_VIRTUAL_NETWORK, SINGLETON_NAME)
# The activity that runs a data flow supplies what its datasets need.
_COMPLETED_LATER = (Kind.DATA_FLOW, Kind.CHANGE_DATA_CAPTURE)


def check(subject: Subject) -> None:
    own, is_completed_later = subject.resource.key, subject.resource.kind in _COMPLETED_LATER
    for reference in subject.view.references:
        target = subject.find(reference.key)
        if target is None or reference.key == own:
            _report(subject, reference)
        if target and reference.kind is Kind.DATA_FLOW:
            from ..data_flows.arguments import check_call

            check_call(subject, reference, target)
        # Of a resource that is known only by name and type, the parameters are not known.
        elif target and len(target.properties) > ("type" in target.properties):
            declared = target.view.parameters
            excused = declared.names if is_completed_later else ()
            check_arguments(subject, reference.arguments, reference, target, declared, excused)


def _report(subject: Subject, reference: Reference) -> None:
    kind, name, place = reference.kind, reference.name, reference.place
    if reference.key == subject.resource.key:
        subject.error("reference-cycle", f"{subject.resource} refers to itself", place)
    # The shape check reports a name that is an expression.
    elif reference.key != _BUILT_IN_RUNTIME and not is_expression(name):
        notes = subject.resolved.suggestion(kind, name)
        # Older versions of Studio saved no file for the network that a factory was made with.
        report = subject.suspect if reference.key == _MANAGED_NETWORK else subject.error
        report("unknown-reference", f'the factory has no {kind.label} "{name}"', place, *notes)


def cycles(blueprint: Blueprint) -> Iterator[Diagnostic]:
    """An error for each cycle, whose resources no release can put in order."""
    # The unresolved graph has all environments' edges, so it shows whether any can have a cycle.
    is_ambiguous = len(blueprint.index) < len(blueprint.resources)
    for environment in blueprint.environments if is_ambiguous or blueprint.graph.cycles() else ():
        for first, second, *others in blueprint.resolve(environment).graph.cycles():
            names = " -> ".join(member.name for member in (first, second, *others))
            place = next((r.place for r in first.view.references if r.key == second.key), None)
            message = f"these refer to each other: {names}"
            found = first.diagnostic("reference-cycle", message, place)
            yield replace(found, environments=(environment,))
