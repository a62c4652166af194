"""Printing the result of `diff` in the format that was asked for."""

from collections.abc import Iterable, Iterator

import typer

from ..diff import Comparison
from ..diff.folding import UNLIMITED, FoldedComparison, Limits, folded, listed
from .options import ReportFormat
from .terminal import counted, echo, echo_json, printable

_COLOURS = {"+": "green", "-": "red", "~": "yellow"}


def print_comparison(comparison: Comparison, format: ReportFormat, *, full: bool = False) -> None:
    if format == "json":
        echo_json(comparison.to_json())
    elif format == "markdown":
        echo(comparison.to_markdown(), nl=False)
    else:
        echo("\n".join(_report(comparison, UNLIMITED if full else Limits())))


def print_files(comparison: Comparison) -> None:
    """Only the unified diff goes to standard output."""
    for line in comparison.not_compared:
        echo(printable(f"not compared: {line}"), err=True)
    echo("".join(f"{line}\n" for line in _files(comparison, UNLIMITED)), nl=False)


def _report(comparison: Comparison, limits: Limits) -> Iterator[str]:
    report = FoldedComparison(comparison, limits)
    yield _heading(comparison.summary)
    yield from (printable(change.message) for change in comparison.costs[:1])
    yield from _section("Not compared", "?", report.not_compared)
    yield from _section("Risks", "!", report.risks, "red")
    yield from _section("Tables", "*", report.tables)
    for entry in report.changes[: limits.changes]:
        yield f"\n{_signed(entry.title)}"
        yield from (f"    {_signed(line)}" for line in entry.lines)
        if entry.impact:
            yield printable(f"    used by: {entry.impact}")
        if entry.affected_data:
            yield printable(f"    affects: {entry.affected_data}")
    if rest := report.changes[limits.changes :]:
        yield f"\n... and {counted(len(rest), 'more change')}; --full shows them"
    if any(change.has_more_impact for change in comparison.changes):
        yield ""
        yield printable(f"In all, this reaches: {listed(comparison.impact, limits.names)}")
    yield from ["", *_files(comparison, limits)] if comparison.files else ()
    yield from _section("Notes", "*", report.notes)
    for title, steps in report.plans.items():
        yield f"\n{_heading(title)}"
        for number, (phase, names) in enumerate(steps, 1):
            yield printable(f"  {number}. {phase}: {names}")


def _section(title: str, bullet: str, lines: Iterable[str], colour: str | None = None) -> list[str]:
    items = [typer.style(f"  {bullet} {printable(line)}", fg=colour) for line in lines]
    return [f"\n{_heading(title)}", *items] if items else []


def _files(comparison: Comparison, limits: Limits) -> Iterator[str]:
    for file in comparison.files:
        yield _heading(f"--- {'/dev/null' if file.action == 'add' else f'a/{file.path}'}")
        yield _heading(f"+++ {'/dev/null' if file.action == 'remove' else f'b/{file.path}'}")
        limit = limits.lines if file.action == "change" else limits.essentials
        yield from map(_signed, folded(file.lines, limit))


def _heading(text: str) -> str:
    return typer.style(printable(text), bold=True)


def _signed(line: str) -> str:
    return typer.style(printable(line), fg=_COLOURS.get(line[:1]))
