"""`adf.system` and `adf.trigger`: Data Factory's system variables, as expressions."""

from typing import Any

from .expressions import Expr


def _text(source: str) -> Expr[str]:
    return Expr(source, "string")


class System:
    """Readable anywhere in a pipeline. Times are ISO 8601 text in UTC."""

    factory_name = _text("pipeline().DataFactory")
    pipeline_name = _text("pipeline().Pipeline")
    run_id = _text("pipeline().RunId")
    group_id = _text("pipeline().GroupId")
    trigger_type = _text("pipeline().TriggerType")
    trigger_id = _text("pipeline().TriggerId")
    trigger_name = _text("pipeline().TriggerName")
    trigger_time = _text("pipeline().TriggerTime")
    parent_pipeline_name = _text("pipeline()?.TriggeredByPipelineName")
    """Null unless another pipeline started this run."""
    parent_run_id = _text("pipeline()?.TriggeredByPipelineRunId")
    """Null unless another pipeline started this run."""


class TriggerValues:
    """Readable only in the arguments that a trigger passes to its pipeline."""

    start_time = _text("trigger().startTime")
    scheduled_time = _text("trigger().scheduledTime")
    window_start = _text("trigger().outputs.windowStartTime")
    window_end = _text("trigger().outputs.windowEndTime")
    file_name = _text("triggerBody().fileName")
    folder_path = _text("triggerBody().folderPath")
    """The folder of a storage event's file. It begins with the container."""
    event_type = _text("triggerBody().event.eventType")
    event_subject = _text("triggerBody().event.subject")
    event_data: Expr[dict[str, Any]] = Expr("triggerBody().event.data", "object")


system = System()
trigger = TriggerValues()
