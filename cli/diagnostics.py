"""Diagnostics as people read them."""

import linecache
from collections.abc import Iterator, Sequence

import typer

from ..model.diagnostics import Diagnostic
from .terminal import counted, printable

_MAX_SOURCE_WIDTH = 200


def print_diagnostics(diagnostics: Sequence[Diagnostic], *, err: bool = True) -> None:
    if not diagnostics:
        return
    errors = sum(diagnostic.is_error for diagnostic in diagnostics)
    counts = {"error": errors, "warning": len(diagnostics) - errors}
    summary = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    blocks = ["\n".join(_lines(diagnostic)) for diagnostic in diagnostics]
    typer.echo("\n\n".join([*blocks, summary]), err=err)


def _lines(diagnostic: Diagnostic) -> Iterator[str]:
    colour = "red" if diagnostic.is_error else "yellow"
    heading = typer.style(f"{diagnostic.severity}[{diagnostic.code}]", fg=colour, bold=True)
    yield f"{heading}: {printable(diagnostic.message)}"
    location = diagnostic.location
    number = str(location.line) if location and location.line else ""
    margin = " " * max(len(number), 1)
    if location:
        yield f"{margin}--> {printable(str(location))}"
    if location and location.line and location.file.endswith(".py"):
        source = linecache.getline(location.file, location.line).rstrip()
        yield f"{number} | {printable(source[:_MAX_SOURCE_WIDTH])}"
    for note in diagnostic.notes:
        yield f"{margin} = {printable(note)}"
    if diagnostic.environments:
        yield f"{margin} = only in: {', '.join(diagnostic.environments)}"
