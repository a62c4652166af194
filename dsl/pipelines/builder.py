"""The `p` of a pipeline function, and the decorator that runs such a function."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Unpack, overload

from ...model.kinds import Kind
from ...model.resource import Resource
from .. import types
from ..definitions import Surroundings
from ..signatures import Parameterized, Signature
from ..typed_nodes import merged
from .data_movement import DataMovement
from .databricks import DatabricksActivities
from .error_handling import ErrorHandling
from .hdinsight import HDInsightActivities
from .jobs import Jobs
from .options import with_default_policy
from .sql import Sql
from .variables import Variables
from .web import Web

if TYPE_CHECKING:
    from ..types import keywords

P = ParamSpec("P")


class Pipeline(
    ErrorHandling,
    Variables,
    DataMovement,
    Sql,
    Web,
    DatabricksActivities,
    HDInsightActivities,
    Jobs,
):
    """Adds activities to a pipeline, in statement order."""


class PipelineDefinition(Parameterized[P, "types.PipelineReference"]):
    kind = Kind.PIPELINE

    def __init__(self, name: str, function: Callable[..., None], options: dict[str, Any]) -> None:
        signature = Signature(function, "pipeline().parameters", skip=1)
        p = Pipeline()
        signature.run(p)
        p._blocks.clear()
        properties = {"activities": p._activities, **signature.declarations()}
        if p._variables:
            properties["variables"] = p._variables
        if options:
            properties = merged(properties, types.Pipeline.make(options))
        super().__init__(name, properties, signature)
        self._completions = p._completions
        self._attachments = p._attachments

    def companions(self) -> Iterable[object]:
        return self._attachments

    def to_resource(self, factory: Surroundings) -> Resource:
        for complete in self._completions:
            complete(factory)
        resource = super().to_resource(factory)
        if not factory.default_policy:
            return resource
        activities = with_default_policy(self.properties["activities"], factory.default_policy)
        return replace(resource, properties={**self.properties, "activities": activities})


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

    def define(function: Callable[..., None]) -> PipelineDefinition[...]:
        return PipelineDefinition(name or function.__name__, function, options)

    return define(function) if function else define
