"""`adfgen plan`: show what `deploy` would do to a live factory."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import typer

from ...api.release import plan
from ...diff.folding import UNLIMITED, Limits, listed
from ...diff.operations import Verb
from ...diff.results import Risk
from ...release.results import ReleasePlan
from .. import options
from ..comparison import print_comparison
from ..diagnostics import print_diagnostics
from ..terminal import ExitStatus, echo, echo_json, printable, working


def command(
    source: options.Source = Path(),
    env: options.ReleaseEnvironment = None,
    to: options.To = None,
    delete: options.Delete = False,
    only: options.Only = None,
    exclude: options.Exclude = None,
    overwrite: options.Overwrite = None,
    rotate: options.Rotate = None,
    no_check: options.NoCheck = False,
    format: options.Format = "text",
    exit_code: options.ExitCode = False,
    full: options.Full = False,
    now: options.Now = None,
    factory: options.FactoryName = None,
) -> None:
    """Show what a deploy would do to a live factory. It writes nothing.

    Example: adfgen plan --env prod --to azure://SUBSCRIPTION/GROUP/NAME
    """
    with working("Reading the factory"):
        planned = plan(
            source,
            env=env,
            to=to,
            delete=delete,
            only=only or (),
            exclude=exclude or (),
            overwrite=overwrite or (),
            rotate=rotate or (),
            check=not no_check,
            factory=factory,
            now=now,
        )
    print_plan(planned, format, full=full)
    if exit_code and planned.has_work:
        raise typer.Exit(ExitStatus.CHANGES)


def print_plan(planned: ReleasePlan, format: options.ReportFormat, *, full: bool) -> None:
    print_diagnostics(planned.warnings)
    if format == "json":
        echo_json(planned.to_json())
        return
    is_text = format == "text"
    echo(printable(f"{planned.factory} ({planned.environment})"), err=not is_text)
    # Whoever approves a release reads only the Markdown.
    refusals = [] if is_text else [d for d in planned.warnings if d.code == "needs-consent"]
    found = planned.comparison
    risks = [*(Risk(d.code, f"deploy will refuse: {d.message}") for d in refusals), *found.risks]
    print_comparison(replace(found, risks=risks, notes=planned.remarks), format, full=full)
    for line in _remarks(planned, (UNLIMITED if full else Limits()).names):
        echo(printable(line), err=not is_text)


def _remarks(planned: ReleasePlan, limit: int) -> Iterator[str]:
    # Name every deletion, even past the limit, so that nobody approves one unseen.
    deleted = planned.plan.subjects_of(Verb.DELETE)
    if len(deleted) > limit:
        yield from ["", f"Deleted: {', '.join(deleted)}"]
    for title, names in (
        ("Every deploy first runs", planned.scripts),
        (
            "Written on every deploy, since Azure hides their secrets from a comparison",
            planned.unreadable,
        ),
        ("Not in the source, and kept", planned.kept),
    ):
        if names:
            yield from ["", f"{title}: {listed(names, limit)}"]
