"""`adfgen run --live`: starting a pipeline in a live factory, and printing its progress."""

import gc
from collections.abc import Callable

import typer

from ..release.runs import LiveActivity, LiveRun
from .terminal import ExitStatus, echo, echo_json, printable, status_line

_INTERRUPTED = 130


def follow_live_run(start: Callable[..., LiveRun], as_json: bool) -> None:
    """Print a run as it goes on. `start` is `run_live` with all arguments but the callbacks."""
    # Unlike the other commands, this one may go on for hours.
    gc.enable()
    started: list[LiveRun] = []

    def announce(run: LiveRun) -> None:
        started.append(run)
        echo(printable(f"Started {run.pipeline}, run {run.run_id}"), err=True)

    try:
        run = start(on_start=announce, on_activity=lambda each: echo(_line(each), err=as_json))
    except KeyboardInterrupt:
        for run in started:
            echo(printable(f"Run {run.run_id} goes on. Cancel it in Studio's monitor."), err=True)
        raise typer.Exit(_INTERRUPTED) from None
    if as_json:
        echo_json(run.to_json())
    else:
        echo(status_line(run.status, run.pipeline, run.error))
    if not run.succeeded:
        raise typer.Exit(ExitStatus.FAULT)


def _line(activity: LiveActivity) -> str:
    time = f", {activity.seconds:,.0f} s" if activity.seconds else ""
    name = f"{activity.pipeline}: {activity.name}" if activity.depth else activity.name
    title = f"{name} ({activity.type}{time})"
    return "  " * activity.depth + status_line(activity.status, title, activity.error)
