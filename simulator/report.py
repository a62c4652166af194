"""A run as JSON that is safe to print."""

from ..model.nodes import JsonObject
from ..model.secrets import masked, without
from ..model.settings import MASK
from .runs import PipelineRun


def run_as_json(run: PipelineRun) -> JsonObject:
    """Activities are one flat list, each with its depth, so that any nesting can be printed."""
    activities = [
        {
            "depth": depth,
            "pipeline": activity.pipeline,
            "name": activity.name,
            "type": activity.type,
            "status": activity.status,
            "attempts": activity.attempts,
            "start": activity.start.isoformat(),
            "end": activity.end.isoformat(),
            "input": MASK if activity.hides_input else activity.input,
            "output": MASK if activity.hides_output else activity.output,
            "error": activity.error,
        }
        for depth, activity in run.walk()
    ]
    summary = {
        key: getattr(run, key)
        for key in ("pipeline", "status", "error", "parameters", "variables", "returned")
    }
    return dict(without(run.secrets, masked(summary | {"activities": activities})))
