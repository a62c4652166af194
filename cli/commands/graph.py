"""`adfgen graph`."""

from pathlib import Path
from typing import Annotated

import typer

from ...api.graph import graph
from .. import options
from ..progress import working


def command(
    source: options.Source = Path(),
    pipeline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Draw this pipeline's activities.")
    ] = None,
    env: options.EnvironmentName = None,
    factory: options.FactoryName = None,
) -> None:
    """Draw the factory's lineage, or one pipeline, as Mermaid.

    Example: adfgen graph --pipeline pl_ingest > pl_ingest.mmd
    """
    with working("Drawing"):
        text = graph(source, pipeline=pipeline, env=env, factory=factory)
    typer.echo(text, nl=False)
