"""Rules for resources, parameters and variables that nothing uses."""

from collections.abc import Iterator

from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic
from ...model.kinds import Kind
from ..expressions.scopes import ReadableNames
from ..subject import Subject

# These kinds are useless unless referred to. Other kinds start from outside, or work alone.
_SERVING_KINDS = (Kind.DATASET, Kind.LINKED_SERVICE, Kind.DATA_FLOW, Kind.CREDENTIAL)


def resources(blueprint: Blueprint) -> Iterator[Diagnostic]:
    """Warn of unused resources, unless an external pipeline or a Synapse notebook may use them."""
    has_other_users = any(resource.kind is Kind.PIPELINE for resource in blueprint.externals)
    if has_other_users or blueprint.carried:
        return
    users = (blueprint.factory, *blueprint.resources)
    used = {key for user in users for key in user.view.referenced}
    for resource in blueprint.resources:
        if resource.kind in _SERVING_KINDS and resource.key not in used:
            message = f"nothing uses {resource}"
            yield resource.warning("unused-resource", message)


def declarations(subject: Subject, names: ReadableNames) -> None:
    for what, declared, used in (
        ("parameter", subject.view.parameters, names.used_parameters),
        ("variable", subject.view.variables, names.used_variables),
    ):
        for name in declared.names:
            if name.lower() not in used and None not in used:
                message = f'{subject.resource} never uses its {what} "{name}"'
                subject.warn(f"unused-{what}", message, declared.place(name))
