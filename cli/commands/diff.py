"""`adfgen diff`."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ...api.compare import compare
from ...diff import Comparison
from ...diff.lines import edit_lines
from ...diff.results import SIGNS, only_in
from ...generators.targets import Target
from ...model.json_text import dump_json
from .. import options
from ..exit_status import ExitStatus
from ..progress import working
from ..terminal import printable

_COLOURS = {"+": "green", "-": "red", "~": "yellow"}


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


def command(
    sources: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="OLD NEW | [SOURCE]", help="Two sources, or with --base one.", readable=False
        ),
    ] = None,
    base: Annotated[
        str | None, typer.Option(metavar="GIT_REF", help="Compare with this git revision.")
    ] = None,
    env: options.EnvironmentName = None,
    format: Annotated[Format, typer.Option(help="Markdown is for a pull request.")] = Format.TEXT,
    target: Annotated[
        list[Target] | None, typer.Option(help="Show the diff of this target's files.")
    ] = None,
    exit_code: Annotated[
        bool, typer.Option("--exit-code", help="Exit with 3 if anything changes.")
    ] = False,
    now: options.Now = None,
    factory: options.FactoryName = None,
) -> None:
    """Show what a release would change: the risks, each edit, and the order of steps.

    Example: adfgen diff --base origin/main --format markdown
    """
    paths = sources or [Path()]
    if len(paths) != (2 if base is None else 1):
        raise typer.BadParameter("give two sources, or --base and at most one")
    with working("Comparing"):
        comparison = compare(
            *paths, base=base, env=env, targets=target or (), now=now, factory=factory
        )
    if format is Format.JSON:
        text = dump_json(comparison.to_json()).decode()
    elif format is Format.MARKDOWN:
        text = comparison.to_markdown()
    else:
        text = "".join(
            f"{line}\n" for line in (_files(comparison) if target else _report(comparison))
        )
    typer.echo(text, nl=False)
    if exit_code and comparison.has_changes:
        raise typer.Exit(ExitStatus.CHANGES)


def _report(comparison: Comparison) -> Iterator[str]:
    yield _heading(comparison.summary if comparison.has_changes else "No changes")
    risks = [risk.message + only_in(risk.environments) for risk in comparison.risks]
    risks += [
        f"new {d.severity}[{d.code}] at {d.location}: {d.message}" for d in comparison.diagnostics
    ]
    if risks:
        yield f"\n{_heading('Risks')}"
        yield from (typer.style(f"  ! {printable(risk)}", fg="red") for risk in risks)
    for change in comparison.changes:
        yield f"\n{_signed(f'{SIGNS[change.action]} {change.title}{only_in(change.environments)}')}"
        yield from (f"    {_signed(line)}" for edit in change.edits for line in edit_lines(edit))
        if change.impact:
            yield printable(f"    used by: {', '.join(change.impact)}")
    yield from ["", *_files(comparison)] if comparison.files else ()
    for plan in comparison.plans:
        yield f"\n{_heading(f'Release plan{only_in(plan.environments)}')}"
        for number, (title, names) in enumerate(plan.steps(), 1):
            yield printable(f"  {number}. {title}: {', '.join(names)}")


def _files(comparison: Comparison) -> Iterator[str]:
    for file in comparison.files:
        yield _heading(f"--- {'/dev/null' if file.action == 'add' else f'a/{file.path}'}")
        yield _heading(f"+++ {'/dev/null' if file.action == 'remove' else f'b/{file.path}'}")
        yield from map(_signed, file.lines)


def _heading(text: str) -> str:
    return typer.style(printable(text), bold=True)


def _signed(line: str) -> str:
    return typer.style(printable(line), fg=_COLOURS.get(line[:1]))
