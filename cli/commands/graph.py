"""`adfgen graph`: draw the lineage of tables, a pipeline or a data flow."""

from pathlib import Path
from typing import Annotated

import typer

from ...api.graph import GraphFormat, graph, usage_problem
from ...lineage import Direction
from .. import options
from ..options import named
from ..terminal import echo, working


def command(
    source: options.Source = Path(),
    table: Annotated[str | None, named("Around this table or path. * matches anything.")] = None,
    column: Annotated[str | None, named("Follow this column of the table.")] = None,
    resource: Annotated[str | None, named("Around what this resource reads and writes.")] = None,
    folder: Annotated[str | None, named("Around the resources in this folder of Studio.")] = None,
    direction: Annotated[
        Direction, typer.Option(help="Up to the sources, or down to what is made from it.")
    ] = Direction.BOTH,
    depth: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="At most so many steps away.")
    ] = None,
    full: options.Full = False,
    format: Annotated[GraphFormat, typer.Option(help="Text and JSON list everything.")] = "mermaid",
    pipeline: Annotated[str | None, named("Draw this pipeline's activities instead.")] = None,
    flow: Annotated[str | None, named("Draw this data flow's steps instead.")] = None,
    env: options.SingleEnvironment = None,
    factory: options.FactoryName = None,
) -> None:
    """Show where tables come from and what is made from them, or draw a pipeline.

    Example: adfgen graph --table sales.Orders --direction down
    """
    subjects = sum(name is not None for name in (pipeline, flow, table, resource, folder))
    if problem := usage_problem(subjects, bool(pipeline or flow), table, column, format):
        raise typer.BadParameter(problem)
    with working("Drawing"):
        text = graph(
            source,
            pipeline=pipeline,
            flow=flow,
            table=table,
            column=column,
            resource=resource,
            folder=folder,
            direction=direction.value,
            depth=depth,
            full=full,
            format=format,
            env=env,
            factory=factory,
        )
    echo(text, nl=False)
