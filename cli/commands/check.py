"""`adfgen check`: report a factory's errors and warnings."""

from pathlib import Path
from typing import Annotated

import typer

from ...api.check import Findings, check
from .. import options
from ..diagnostic_formats import PRINTERS, CheckFormat
from ..diagnostics import print_diagnostics
from ..terminal import ExitStatus, counted, echo, working


def command(
    source: options.Source = Path(),
    format: Annotated[CheckFormat, typer.Option(help="For people, or for a program.")] = "text",
    strict: options.Strict = False,
    ignore: options.Ignore = None,
    factory: options.FactoryName = None,
    now: options.Now = None,
    unused: options.Unused = False,
    everything: Annotated[
        bool,
        typer.Option("--all", help="Report every finding in full, even those in the baseline."),
    ] = False,
) -> None:
    """Find what the service would refuse, and what would fail in a run.

    Example: adfgen check factory.py --strict --format github
    """
    with working("Checking"):
        found = check(
            source,
            ignore=ignore or (),
            factory=factory,
            now=now,
            unused=unused or everything,
            baseline=not everything,
            repeats=everything,
        )
    if format == "text":
        _print(found, in_full=everything)
    else:
        echo("".join(PRINTERS[format](found)), nl=False)
    if any(strict or diagnostic.is_error for diagnostic in found):
        raise typer.Exit(ExitStatus.FAULT)


def _print(found: Findings, in_full: bool) -> None:
    print_diagnostics(found, err=False, in_full=in_full)
    if not found:
        echo("No new problems found" if found.accepted else "No problems found")
    if found.accepted:
        echo(f"The baseline holds {found.accepted:,} more; --all shows them", err=True)
    if found.quiet:
        echo(f"{counted(found.quiet, 'unused item')} not shown; --unused shows them", err=True)
