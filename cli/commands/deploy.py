"""`adfgen deploy`: release a source to a live factory."""

import sys
from collections import Counter
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from ...api.release import deploy
from ...diff.operations import Stage
from ...release.results import Deployment, ReleasePlan
from .. import options
from ..diagnostics import print_diagnostics
from ..terminal import ExitStatus, echo, printable, working
from .plan import print_plan


def command(
    source: options.Source = Path(),
    env: options.ReleaseEnvironment = None,
    to: options.To = None,
    delete: options.Delete = False,
    only: options.Only = None,
    exclude: options.Exclude = None,
    overwrite: options.Overwrite = None,
    rotate: options.Rotate = None,
    recreate: Annotated[
        list[str] | None,
        options.named("Allow a tumbling window to replay, or an endpoint to be recreated."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before writing.")] = False,
    full: options.Full = False,
    no_check: options.NoCheck = False,
    no_sql: Annotated[
        bool,
        typer.Option("--no-sql", help="Do not set up a metadata-driven copy's control tables."),
    ] = False,
    stage: Annotated[
        Stage | None, typer.Option(help="Only the steps before or after another tool's deployment.")
    ] = None,
    journal: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the factory's address, for `adfgen recover FILE`."),
    ] = None,
    factory: options.FactoryName = None,
) -> None:
    """Release a source or a build folder to a live factory: only what changed.

    Example: adfgen deploy --env dev --only pl_ingest
    """
    spinner, total, numbers = ExitStack(), 0, count(1)

    def confirm(planned: ReleasePlan) -> None:
        nonlocal total
        spinner.close()
        print_plan(planned, "text", full=full)
        total = len(planned.scripts) + len(planned.operations)
        if total or planned.has_work:
            echo()
            if not yes:
                _ask(f"Deploy to {planned.factory}?")

    def advance(what: str) -> None:
        echo(printable(f"[{next(numbers):>{len(str(total))}}/{total}] {what}"), err=True)

    with spinner:
        spinner.enter_context(working("Reading the factory"))
        result = deploy(
            source,
            env=env,
            to=to,
            delete=delete,
            only=only or (),
            exclude=exclude or (),
            overwrite=overwrite or (),
            rotate=rotate or (),
            recreate=recreate or (),
            check=not no_check,
            sql=not no_sql,
            stage=stage,
            journal=journal,
            factory=factory,
            on_plan=confirm,
            on_progress=advance,
            on_wait=partial(echo, err=True),
        )
    print_diagnostics(result.warnings)
    echo(printable(_summary(result)))


def _ask(question: str) -> None:
    if not _can_ask():
        raise typer.BadParameter("there is no terminal to ask on, so pass --yes")
    if not typer.confirm(question, err=True):
        echo("Nothing was written.", err=True)
        raise typer.Exit(ExitStatus.FAULT)


def _can_ask() -> bool:
    return sys.stdin.isatty()


def _summary(result: Deployment) -> str:
    counts = Counter(operation.verb for operation in result.operations)
    done = ", ".join(f"{times:,} {verb}" for verb, times in counts.items())
    done = ", ".join(filter(None, (done, *(f"ran {path}" for path in result.planned.scripts))))
    return f"Deployed to {result.planned.factory}: {done}" if done else "Nothing to write."
