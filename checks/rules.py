"""The list of all rules that the checks run, by the kind of resource that each applies to."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic
from ..model.kinds import Kind
from . import data_flows
from .copies import metadata_copies, sources_and_sinks
from .expressions import each_expression
from .pipelines import compute, control_flow, failure_paths, file_activities, loops, requests
from .properties import limits, names, policies, secrets, shapes
from .references import arguments, targets, unused
from .resources import datasets, linked_services, runtimes, triggers
from .subject import Rule

_OF_EVERY_KIND = (
    shapes.check,
    names.check,
    each_expression.check,
    targets.check,
    arguments.check_defaults,
    policies.check,
)
_OF_KIND: Mapping[Kind, Sequence[Rule]] = {
    Kind.PIPELINE: (
        limits.check_pipeline,
        control_flow.check,
        loops.check,
        failure_paths.check,
        sources_and_sinks.check,
        file_activities.check,
        requests.check,
        compute.check,
        compute.check_notebooks,
        runtimes.check_requests,
        runtimes.check_data_flows,
    ),
    Kind.DATASET: (datasets.check,),
    Kind.LINKED_SERVICE: (linked_services.check,),
    Kind.DATA_FLOW: (data_flows.check,),
    Kind.TRIGGER: (triggers.check,),
    Kind.MANAGED_PRIVATE_ENDPOINT: (runtimes.check_endpoint,),
    Kind.FACTORY: (limits.check_factory,),
}
RULES: Mapping[Kind, Sequence[Rule]] = {
    kind: (*_OF_EVERY_KIND, *_OF_KIND.get(kind, ())) for kind in Kind
}

# These judge all resources together. A diagnostic for only some environments names them.
RULES_OF_BLUEPRINT: Sequence[Callable[[Blueprint], Iterable[Diagnostic]]] = (
    Blueprint.duplicates,
    targets.cycles,
    unused.resources,
    secrets.of_factory,
    metadata_copies.of_factory,
)
