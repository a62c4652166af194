"""Printing errors and warnings for people, with their source line and a count by code."""

import linecache
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import typer

from ..model.diagnostics import Diagnostic, Location
from ..model.secrets import current_mask, masked_source
from .terminal import counted, echo, printable, shortened

_MAX_SOURCE_WIDTH = 200
# Up to so many warnings of one cause each get a block of their own.
_FEW = 3
_REPEATS_LISTED = 4
# Never shortened: each names a value that a release must pass, and `build` has no --all.
_LISTED_WHOLE = ("masked-secret", "parameter-differs")
_NAMES_AND_NUMBERS = re.compile(r'"[^"]*"|\d+')


def print_diagnostics(
    diagnostics: Sequence[Diagnostic], *, err: bool = True, in_full: bool = False
) -> None:
    """Print each diagnostic, and a summary. Those of one cause share a block, unless `in_full`."""
    if diagnostics:
        groups = [[found] for found in diagnostics] if in_full else _groups(diagnostics)
        blocks = ["\n".join([*_lines(first), *_repeats(first, rest)]) for first, *rest in groups]
        echo("\n\n".join([*blocks, summary(diagnostics)]), err=err)


def summary(diagnostics: Sequence[Diagnostic]) -> str:
    """A count by code, the worst and commonest first, and the totals."""
    errors = sum(found.is_error for found in diagnostics)
    totals = {"error": errors, "warning": len(diagnostics) - errors}
    counts = Counter((not found.is_error, _heading(found)) for found in diagnostics)
    rows = sorted(counts.items(), key=lambda row: (row[0][0], -row[1], row[0][1]))
    width = len(f"{max(counts.values(), default=0):,}")
    table = [f"{count:>{width},} {heading}" for (_, heading), count in rows]
    total = ", ".join(counted(count, noun) for noun, count in totals.items() if count)
    return "\n".join([*table, total]) if len(diagnostics) > 1 else total


def _groups(diagnostics: Sequence[Diagnostic]) -> list[list[Diagnostic]]:
    """The diagnostics that share a block: equal errors, and many warnings that differ in names."""
    alike = Counter(_pattern(found) for found in diagnostics if not found.is_error)
    groups: dict[Hashable, list[Diagnostic]] = {}
    for found in diagnostics:
        is_common = not found.is_error and alike[_pattern(found)] > _FEW
        same = (found.severity, found.code, found.message, _advice(found))
        groups.setdefault(_pattern(found) if is_common else same, []).append(found)
    return list(groups.values())


def _pattern(found: Diagnostic) -> tuple[str, str]:
    return found.code, _NAMES_AND_NUMBERS.sub("", found.message)


def _advice(found: Diagnostic) -> tuple[str, ...]:
    """The notes, without the one that says where in its resource the diagnostic is."""
    return found.all_notes[1:] if found.kind else found.all_notes


def _heading(found: Diagnostic) -> str:
    colour = "red" if found.is_error else "yellow"
    return typer.style(f"{found.severity}[{found.code}]", fg=colour, bold=True)


def _lines(found: Diagnostic) -> Iterator[str]:
    yield f"{_heading(found)}: {printable(found.message)}"
    location, margin = found.location, _margin(found)
    if location:
        yield f"{margin}--> {printable(str(location))}"
    if location and (source := _source_line(location, found.message)):
        yield f"{location.line} | {printable(source)}"
    for note in found.all_notes:
        yield f"{margin} = {printable(note)}"


def _repeats(first: Diagnostic, rest: list[Diagnostic]) -> Iterator[str]:
    """A line for each further diagnostic of a block. Of warnings, only the first few."""
    is_whole = first.is_error or first.code in _LISTED_WHOLE
    listed, margin = rest if is_whole else rest[:_REPEATS_LISTED], _margin(first)
    for found in listed:
        place = found.notes[0] if found.kind and found.notes else ""
        detail = place if found.message == first.message else found.message
        parts = filter(None, (str(found.location or ""), detail))
        yield f"{margin} = also {printable(': '.join(parts))}"
    if len(rest) > len(listed):
        yield f"{margin} = and {len(rest) - len(listed):,} more; adfgen check --all shows each"


def _margin(found: Diagnostic) -> str:
    return " " * len(str((found.location and found.location.line) or 0))


def _source_line(location: Location, message: str) -> str:
    """The line of Python to show. Empty once a secret is known, as it may be there in pieces."""
    if not location.file.endswith(".py") or not location.line or current_mask().secrets:
        return ""
    linecache.checkcache(location.file)
    line = linecache.getline(location.file, location.line).rstrip()
    return shortened(masked_source(line, message), _MAX_SOURCE_WIDTH)
