"""`adfgen import`."""

from pathlib import Path
from shlex import quote
from typing import Annotated

import typer

from ...api.to_python import to_python
from .. import options
from ..progress import working
from ..terminal import counted, printable


def command(
    source: Annotated[
        Path, typer.Argument(help="A Studio git folder or an ARM template.", readable=False)
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder of the new project.")],
    factory: options.FactoryName = None,
) -> None:
    """Turn an existing factory into a Python project, and prove that it means the same.

    Example: adfgen import ../adf-repository --out factory
    """
    with working("Reading") as report:
        result = to_python(source, out, factory=factory, on_progress=report)
    what = f"{counted(result.resources, 'resource')} as {counted(len(result.files), 'file')}"
    lines = [f"Imported {what} in {out}. Rebuilt, they equal the source."]
    for title, names in (
        ("Each release must supply these secrets:", result.secrets),
        (
            "These parameters only passed an argument on, so override them no more:",
            result.dropped_parameters,
        ),
    ):
        lines += ["", title, *(f"  {name}" for name in names)] if names else []
    typer.echo("\n".join(map(printable, [*lines, "", f"Next: adfgen check {quote(str(out))}"])))
