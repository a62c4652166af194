"""The `@adf.pipeline` decorator, and `Pipeline`: the `p` to which its function adds activities."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Generator, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Concatenate, ParamSpec, Unpack, overload

from ...model.kinds import Kind
from ...model.nodes import JsonObject
from ...model.resource import Resource
from .. import keywords, types
from ..call_sites import misuse
from ..definitions import FactoryContext
from ..expressions import Expr
from ..guards import runs
from ..scopes import PipelineScope, running_pipeline
from ..signatures import Parameterized, Signature
from ..typed_nodes import merged
from .data_movement import TYPE_CONVERSION, DataMovement
from .databricks import DatabricksActivities
from .error_handling import ErrorHandling
from .hdinsight import HDInsightActivities
from .jobs import Jobs
from .options import default_policy_of, with_changes
from .run_time_secrets import RunTimeSecrets
from .sql import Sql
from .variables import Variables

P = ParamSpec("P")


class Pipeline(
    ErrorHandling,
    Variables,
    DataMovement,
    Sql,
    RunTimeSecrets,
    DatabricksActivities,
    HDInsightActivities,
    Jobs,
):
    """Adds activities to a pipeline, in statement order."""


class PipelineDefinition(Parameterized[P, "types.PipelineReference"]):
    """A pipeline. Call it with arguments, for `p.execute` or a trigger."""

    kind = Kind.PIPELINE

    def __init__(self, name: str, function: Callable[..., None], options: dict[str, Any]) -> None:
        self.scope = PipelineScope(name)
        signature = Signature(function, "pipeline().parameters", 1, (self.scope,))
        p = self._p = self._run(signature)
        properties = {"activities": p._activities, **signature.declarations()}
        if p._variables:
            properties["variables"] = p._variables
        if options:
            properties = merged(properties, types.Pipeline.make(options))
        super().__init__(name, properties, signature)

    def _run(self, signature: Signature) -> Pipeline:
        token, run = running_pipeline.set((self.scope,)), runs.current
        earlier, outer_blocks, run.open_blocks = len(run.refusals), run.open_blocks, []
        p = Pipeline()
        try:
            if (result := signature.run(p)) is not None:
                _check_result(result, signature.function)
            if len(run.refusals) > earlier:
                raise run.refusals[earlier]
            p._finish()
        except Exception:
            # A replay that leaves a block out goes on with the other pipelines.
            if not run.skipped and not run.doubled:
                raise
            run.cut_short.add(self.scope.name)
        finally:
            running_pipeline.reset(token)
            run.open_blocks = outer_blocks
            if not run.can_replay:
                run.refusals.clear()
        return p

    def companions(self) -> Iterable[object]:
        return self._p._attachments

    def to_resource(self, factory: FactoryContext) -> Resource:
        for complete in self._p._completions:
            complete(factory)
        resource = super().to_resource(factory)
        if not factory.default_policy and not factory.converts_types:
            return resource

        def defaults(activity: JsonObject) -> JsonObject:
            changes = default_policy_of(activity, factory.default_policy, self._p._without_timeout)
            if factory.converts_types and activity["name"] in self._p._undecided_copies:
                properties = activity["typeProperties"]
                if properties["source"].get("type") != "BinarySource":
                    translator = TYPE_CONVERSION | properties.get("translator", {})
                    changes["typeProperties"] = {"translator": translator}
            return changes

        activities = with_changes(self.properties["activities"], defaults)
        return replace(resource, properties={**self.properties, "activities": activities})


def _check_result(result: object, function: object) -> None:
    if isinstance(result, Generator | Coroutine):
        result.close()
        message = "a pipeline's function cannot yield or be async: its body would never run"
        raise misuse("unsupported-value", message, "make each step a plain statement")
    is_lambda = getattr(function, "__name__", "") == "<lambda>"
    if isinstance(result, Expr | Mapping | str) and not is_lambda:
        message = "what a pipeline's function returns reaches nothing"
        raise misuse("dropped-result", message, "hand values to the parent with p.return_()")


@overload
def pipeline(function: Callable[Concatenate[Pipeline, P], None], /) -> PipelineDefinition[P]: ...
@overload
def pipeline(
    *, name: str | None = None, **options: Unpack[keywords.Pipeline]
) -> Callable[[Callable[Concatenate[Pipeline, P], None]], PipelineDefinition[P]]: ...
def pipeline(
    function: Callable[..., None] | None = None, /, *, name: str | None = None, **options: Any
) -> Any:
    """Make a pipeline from a function, which runs at once.

    The parameters after `p` become the pipeline's, and the docstring its description.
    """
    if function is None:
        return partial(pipeline, name=name, **options)
    return PipelineDefinition(name or function.__name__, function, options)
