"""`adfgen run`: simulate a pipeline, or start it in a live factory."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from ...api.load import load
from ...api.mocks import write_mocks as write_mock_file
from ...api.simulate import refuse_errors, simulate
from ...model.nodes import JsonObject
from ...simulator.report import run_as_json
from .. import options
from ..run_tree import run_tree
from ..terminal import ExitStatus, counted, echo, echo_json, working


def command(
    pipeline: Annotated[str, typer.Argument(help="The pipeline's name.")],
    source: options.Source = Path(),
    env: options.SingleEnvironment = None,
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A pipeline parameter: text, or else JSON."),
    ] = None,
    global_: Annotated[
        list[str] | None,
        typer.Option("--global", metavar="NAME=VALUE", help="Override a global parameter."),
    ] = None,
    mocks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A JSON file of made-up outputs and failures."),
    ] = None,
    trigger: Annotated[str | None, options.named("Take the arguments from this trigger.")] = None,
    event: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Part of the trigger's event, such as data.id=7."),
    ] = None,
    write_mocks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Make up the missing mocks and arguments, and use them."),
    ] = None,
    rerun: Annotated[
        bool, typer.Option("--rerun", help="After a failure, run again from what failed.")
    ] = False,
    explain: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ACTIVITY", help="Show how this activity's expressions are evaluated."
        ),
    ] = None,
    no_check: options.NoCheck = False,
    live: Annotated[
        bool, typer.Option("--live", help="Start the deployed pipeline in Azure, and follow it.")
    ] = False,
    to: options.To = None,
    format: Annotated[Literal["text", "json"], typer.Option(help="A tree, or JSON.")] = "text",
    now: options.Now = None,
    factory: options.FactoryName = None,
) -> None:
    """Simulate a pipeline's run and show each activity's input, or start it with --live.

    Example: adfgen run pl_ingest --env prod --param layer=raw --write-mocks mocks.json
    """
    if to and not live:
        raise typer.BadParameter("only a run with --live goes to a factory", param_hint="--to")
    if live:
        if any((global_, mocks, trigger, event, now, write_mocks, rerun, explain)):
            raise typer.BadParameter("only --env, --to and --param shape a live run")
        from ...api.run_live import run_live
        from ..live_run import follow_live_run

        start = partial(run_live, source, pipeline, env=env, to=to, factory=factory)
        follow_live_run(partial(start, arguments=_pairs(param, "--param")), format == "json")
        return
    if mocks and write_mocks:
        raise typer.BadParameter(
            "it also reads that file, so leave out --mocks", param_hint="--write-mocks"
        )
    with working("Running"):
        blueprint = load(source, factory=factory)
        if not no_check:
            refuse_errors(blueprint, pipeline, env)
        added = write_mock_file(blueprint, pipeline, write_mocks, env=env) if write_mocks else []
        run = simulate(
            blueprint,
            pipeline,
            env=env,
            arguments=_pairs(param, "--param"),
            global_parameters=_pairs(global_, "--global"),
            mocks=mocks or write_mocks,
            trigger=trigger,
            event=_event(_pairs(event, "--event")),
            explain=explain or (),
            rerun=rerun,
            now=now,
        )
    if write_mocks:
        echo(f"Added {counted(len(added), 'key')} to {write_mocks}", err=True)
    if format == "json":
        echo_json(run_as_json(run))
    else:
        if run.earlier:
            echo("\n".join(run_tree(run_as_json(run.earlier))))
            echo(f"\nRerun from what failed, as run {run.run_id}")
        echo("\n".join(run_tree(run_as_json(run))))
    if not run.succeeded:
        raise typer.Exit(ExitStatus.FAULT)


def _pairs(texts: list[str] | None, option: str) -> dict[str, str]:
    if any("=" not in text for text in texts or ()):
        raise typer.BadParameter("write NAME=VALUE", param_hint=option)
    return dict(text.split("=", 1) for text in texts or ())


def _event(pairs: dict[str, str]) -> JsonObject:
    data = {key.removeprefix("data."): v for key, v in pairs.items() if key.startswith("data.")}
    rest: JsonObject = {key: value for key, value in pairs.items() if not key.startswith("data.")}
    return rest | {"data": data} if data else rest
