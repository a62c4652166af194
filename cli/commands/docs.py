"""`adfgen docs`: write Markdown pages that describe a user's factory."""

from pathlib import Path
from typing import Annotated

import typer

from ...api.document import document
from ...lineage.docs import Host
from .. import options
from ..terminal import counted, echo, working


def command(
    source: options.Source = Path(),
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the pages.")] = Path(
        "build", "docs"
    ),
    host: Annotated[
        Host, typer.Option(help="Where they will be read: GitHub, or an Azure DevOps wiki.")
    ] = Host.GITHUB,
    env: options.EnvironmentName = None,
    factory: options.FactoryName = None,
    replace: options.Replace = False,
) -> None:
    """Write the factory's documentation: pipelines, tables, schedule, settings and access.

    Example: adfgen docs --env prod --out wiki --host azure
    """
    with working("Documenting"):
        pages = document(source, out, env=env, host=host.value, factory=factory, replace=replace)
    echo(f"Wrote {counted(len(pages), 'page')}. Start at {out / 'README.md'}")
