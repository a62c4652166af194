"""Turning an offline run into JSON with its secrets masked, for `adfgen run` to print."""

from ..model.nodes import JsonObject
from ..model.secrets import Mask, masked
from ..model.settings import MASK
from .runs import ActivityRun, PipelineRun


def run_as_json(run: PipelineRun) -> JsonObject:
    """The run as JSON. Activities are a flat list with depths, so any nesting can be printed."""
    activities = [
        {
            "depth": depth,
            "pipeline": activity.pipeline,
            "name": activity.name,
            "type": activity.type,
            "status": activity.status,
            "attempts": activity.attempts,
            "reused": activity.is_reused,
            "start": activity.start.isoformat(),
            "end": activity.end.isoformat(),
            "input": MASK if activity.hides_input else activity.input,
            "output": MASK if activity.hides_output else activity.output,
            "error": activity.error,
            "evaluations": [] if activity.hides_input else _evaluations(activity),
        }
        for depth, activity in run.walk()
    ]
    summary = {
        key: getattr(run, key)
        for key in ("pipeline", "run_id", "status", "error", "parameters", "variables", "returned")
    }
    return dict(Mask(run.secrets).value(masked(summary | {"activities": activities})))


def _evaluations(activity: ActivityRun) -> list[JsonObject]:
    return [
        {"expression": text, "steps": [step._asdict() for step in steps]}
        for text, steps in activity.evaluations
    ]
