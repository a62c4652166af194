"""Diagnostics as people read them."""

import linecache
from collections.abc import Iterator, Sequence

import typer

from ..model.diagnostics import Diagnostic
from ..model.secrets import masked_text
from .terminal import counted, printable

_MAX_SOURCE_WIDTH = 200
_SECRET = "plaintext-secret"


def print_diagnostics(diagnostics: Sequence[Diagnostic], *, err: bool = True) -> None:
    if not diagnostics:
        return
    errors = sum(diagnostic.is_error for diagnostic in diagnostics)
    counts = {"error": errors, "warning": len(diagnostics) - errors}
    summary = ", ".join(counted(count, noun) for noun, count in counts.items() if count)
    secret_files = {d.location.file for d in diagnostics if d.code == _SECRET and d.location}
    blocks = ["\n".join(_lines(diagnostic, secret_files)) for diagnostic in diagnostics]
    typer.echo("\n\n".join([*blocks, summary]), err=err)


def _lines(diagnostic: Diagnostic, secret_files: set[str]) -> Iterator[str]:
    """No line is quoted from a file that holds a secret."""
    colour = "red" if diagnostic.is_error else "yellow"
    heading = typer.style(f"{diagnostic.severity}[{diagnostic.code}]", fg=colour, bold=True)
    yield f"{heading}: {printable(diagnostic.message)}"
    location = diagnostic.location
    number = str(location.line) if location and location.line else ""
    margin = " " * max(len(number), 1)
    if location:
        yield f"{margin}--> {printable(str(location))}"
    if location and location.line and location.file not in secret_files:
        source = _source_line(location.file, location.line)
        yield from [f"{number} | {printable(source[:_MAX_SOURCE_WIDTH])}"] * bool(source)
    for note in diagnostic.all_notes:
        yield f"{margin} = {printable(note)}"


def _source_line(file: str, line: int) -> str:
    """In JSON, the note's path says more than one line would."""
    linecache.checkcache(file)
    return masked_text(linecache.getline(file, line).rstrip()) if file.endswith(".py") else ""
