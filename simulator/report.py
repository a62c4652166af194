"""A run as JSON that is safe to print."""

from typing import Any

from ..model.nodes import JsonObject
from ..model.secrets import masked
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
    report = masked(summary | {"activities": activities})
    return dict(
        _without(report, sorted(run.secrets, key=len, reverse=True)) if run.secrets else report
    )


def _without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(child, secrets) for key, child in value.items()}
    if isinstance(value, list):
        return [_without(child, secrets) for child in value]
    for secret in secrets if isinstance(value, str) else ():
        value = value.replace(secret, MASK)
    return value
