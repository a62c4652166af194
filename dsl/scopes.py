"""Scopes, which let the build refuse an expression used outside its own pipeline or loop.

Used elsewhere, the expression would silently read another step, parameter or item of the same name.
"""

from contextvars import ContextVar

from ..model.view import Place
from .shared import Shared


class ExpressionScope(Shared):
    """A part of a factory. An expression that is valid only there has it among its `uses`."""

    def fault_at(self, place: Place, pipeline: "ExpressionScope") -> tuple[str, ...]:
        """An error's message and notes, if the expression is wrong at `place` in `pipeline`."""
        return ()


class PipelineScope(ExpressionScope):
    """The scope of a pipeline's parameters, variables and steps."""

    def __init__(self, name: str) -> None:
        self.name = name

    def fault_at(self, place: Place, pipeline: ExpressionScope) -> tuple[str, ...]:
        message = f'this reads a step, a parameter or a variable of the pipeline "{self.name}"'
        return message, "pass values down as arguments, and back up with p.return_()"


class ItemScope(ExpressionScope):
    """The scope of the item of a ForEach or a Filter. Data Factory calls every one `item()`."""

    def __init__(self, activity: str, pipeline: PipelineScope) -> None:
        self.activity = activity
        self.pipeline = pipeline

    def fault_at(self, place: Place, pipeline: ExpressionScope) -> tuple[str, ...]:
        reader = place.activity
        if reader and reader.type == "Filter" and reader.name == self.activity:
            return ()
        containers = reader.containers() if reader else ()
        loops = [outer.name for outer in containers if outer.type == "ForEach"]
        # The checks report an item outside any loop, and a loop within a loop.
        if not loops or (self.activity in loops and pipeline is self.pipeline):
            return ()
        message = f'the item of "{self.activity}" is read in "{loops[0]}", which has its own'
        return message, "an item exists only within its own loop"


running_pipeline: ContextVar[tuple[PipelineScope, ...]] = ContextVar("pipeline", default=())
"""The scope of the pipeline function that is running, if any. A tuple, to serve as `uses`."""
