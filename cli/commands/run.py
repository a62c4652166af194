"""`adfgen run`."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ...api.simulate import simulate
from ...model.json_text import dump_json
from ...model.nodes import JsonObject
from ...simulator.report import run_as_json
from .. import options
from ..exit_status import ExitStatus
from ..progress import working
from ..terminal import printable

_COLOURS = {"Succeeded": "green", "Failed": "red"}
_MAX_INDENT, _MAX_VALUE = 20, 160


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def command(
    pipeline: Annotated[str, typer.Argument(help="The pipeline's name.")],
    source: options.Source = Path(),
    env: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the first.")] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An argument, as JSON unless it is text."),
    ] = None,
    global_: Annotated[
        list[str] | None,
        typer.Option("--global", metavar="NAME=VALUE", help="A global parameter's text."),
    ] = None,
    mocks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Outputs and failures of activities.")
    ] = None,
    trigger: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take the arguments from this trigger.")
    ] = None,
    event: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Part of the trigger's event, such as data.id=7."),
    ] = None,
    format: Annotated[Format, typer.Option(help="A tree, or JSON.")] = Format.TEXT,
    now: options.Now = None,
    factory: options.FactoryName = None,
) -> None:
    """Run a pipeline offline, and show each activity with its resolved input.

    Example: adfgen run pl_ingest --env prod --param layer=raw --mocks mocks.json
    """
    with working("Running"):
        run = simulate(
            source,
            pipeline,
            env=env,
            arguments=_pairs(param, "--param"),
            global_parameters=_pairs(global_, "--global"),
            mocks=mocks,
            trigger=trigger,
            event=_nested(_pairs(event, "--event")),
            now=now,
            factory=factory,
        )
        report = run_as_json(run)
    text = dump_json(report).decode() if format is Format.JSON else "".join(_tree(report))
    typer.echo(text, nl=False)
    if not run.succeeded:
        raise typer.Exit(ExitStatus.FAULT)


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    if any("=" not in text for text in texts or ()):
        raise typer.BadParameter("write NAME=VALUE", param_hint=option)
    return dict(text.split("=", 1) for text in texts or ())


def _nested(pairs: dict[str, str]) -> JsonObject:
    data = {key.removeprefix("data."): v for key, v in pairs.items() if key.startswith("data.")}
    rest: JsonObject = {key: value for key, value in pairs.items() if not key.startswith("data.")}
    return rest | {"data": data} if data else rest


def _tree(report: JsonObject) -> Iterator[str]:
    for activity in report["activities"]:
        indent = "  " * min(activity["depth"], _MAX_INDENT)
        tries = f", {activity['attempts']} attempts" if activity["attempts"] > 1 else ""
        title = printable(f"{activity['name']} ({activity['type']}{tries})")
        yield f"{indent}{_status(activity['status'])} {title}\n"
        details = [*_leaves(activity["input"], "")]
        details += [("error", activity["error"]["message"])] if activity["error"] else []
        for path, value in details:
            yield f"{indent}    {printable(f'{path}: {value}')}\n"
    outcome = f": {report['error']}" if report["error"] else ""
    yield f"{_status(report['status'])} {printable(report['pipeline'] + outcome)}\n"


def _status(status: str) -> str:
    return typer.style(status, fg=_COLOURS.get(status, "yellow"), bold=True)


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """One line for each setting. A linked service shows as its name and arguments."""
    if isinstance(value, list) and path in ("inputs", "outputs") and value:
        yield from _leaves(value[0], "from" if path == "inputs" else "to")
    elif isinstance(value, dict):
        hidden = {"type", "parameters"} if path and "linkedServiceName" in value else {"type"}
        if path.endswith("linkedServiceName"):
            hidden = value.keys() - {"parameters"}
        for key, child in value.items():
            if key == "referenceName":
                yield path, child
            elif key not in hidden:
                yield from _leaves(child, f"{path}.{key}".removeprefix("."))
    else:
        text = value if isinstance(value, str) else dump_json(value, compact=True).decode()
        yield path or "input", text if len(text) <= _MAX_VALUE else f"{text[:_MAX_VALUE]}..."
