"""`run --live`: starting a deployed pipeline in Azure, and following it to its end."""

from collections.abc import Callable, Mapping

from azure.core.credentials import TokenProvider

from ..model.diagnostics import fault, suggest
from ..model.evaluation import EvaluationError
from ..model.kinds import Kind
from ..model.nodes import JsonObject
from ..model.resource import Resource
from ..model.secrets import hiding_secrets, remember, remember_secrets_of
from ..release.reading import read_live
from ..release.runs import LiveActivity, LiveRun, follow_run, start_run
from ..simulator.inputs import typed_arguments
from .destination import service_for
from .load import Source


@hiding_secrets()
def run_live(
    source: Source,
    pipeline: str,
    *,
    env: str | None = None,
    to: str | None = None,
    arguments: Mapping[str, object] | None = None,
    factory: str | None = None,
    credential: TokenProvider | None = None,
    on_start: Callable[[LiveRun], None] = lambda _: None,
    on_activity: Callable[[LiveActivity], None] = lambda _: None,
) -> LiveRun:
    """Start the pipeline as it is deployed, and wait for its end. The source says only where."""
    service = service_for(source, env, to, factory, credential)
    live = read_live(service)
    # A run's errors and outputs may quote a secret of any resource that it uses.
    remember_secrets_of(live)
    if (deployed := live.find(Kind.PIPELINE, pipeline)) is None:
        notes = suggest(pipeline, (each.name for each in live.of_kind(Kind.PIPELINE)))
        message = f'the factory has no pipeline "{pipeline}"'
        raise fault("unknown-reference", message, live.factory.locate(), *notes, "deploy it first")
    run = start_run(service, deployed.name, _checked_arguments(deployed, arguments or {}))
    on_start(run)
    follow_run(service, run, on_activity)
    return run


def _checked_arguments(pipeline: Resource, arguments: Mapping[str, object]) -> JsonObject:
    """Convert arguments to their declared types. Refuse unknown ones, which the service ignores."""
    parameters, typed = pipeline.view.parameters, JsonObject()
    for name, value in arguments.items():
        if (declared := parameters.get(name)) is None:
            message = f'{pipeline}, as it is deployed, has no parameter "{name}"'
            raise fault("unknown-parameter", message, None, *suggest(name, parameters.names))
        if declared.is_secure:
            remember(str(value))
        try:
            typed |= typed_arguments(pipeline, {name: value})
        except EvaluationError as error:
            raise fault("wrong-type", error.reason) from None
    return typed
