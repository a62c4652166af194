"""`adfgen check`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...api.check import check
from .. import diagnostic_formats, options
from ..diagnostics import print_diagnostics
from ..exit_status import ExitStatus
from ..progress import working


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    AZURE = "azure"
    SARIF = "sarif"


_PRINTERS = {
    Format.JSON: diagnostic_formats.as_json,
    Format.GITHUB: diagnostic_formats.for_github,
    Format.AZURE: diagnostic_formats.for_azure_pipelines,
    Format.SARIF: diagnostic_formats.as_sarif,
}


def command(
    source: options.Source = Path(),
    format: Annotated[Format, typer.Option(help="For people, or for a program.")] = Format.TEXT,
    strict: options.Strict = False,
    ignore: options.Ignore = None,
    factory: options.FactoryName = None,
    now: options.Now = None,
) -> None:
    """Find what the service would refuse, and what would fail in a run.

    Example: adfgen check factory.py --strict --format github
    """
    with working("Checking"):
        diagnostics = check(source, ignore=ignore or (), factory=factory, now=now)
    if format is not Format.TEXT:
        typer.echo(_PRINTERS[format](diagnostics), nl=False)
    elif diagnostics:
        print_diagnostics(diagnostics, err=False)
    else:
        typer.echo("No problems found")
    if any(strict or diagnostic.is_error for diagnostic in diagnostics):
        raise typer.Exit(ExitStatus.FAULT)
