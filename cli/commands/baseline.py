"""`adfgen baseline`: accept today's diagnostics, so that only new ones show."""

from pathlib import Path
from typing import Annotated

import typer

from ...api.baseline import baseline
from ...checks.properties.secrets import SECRET_CODE
from ...model.diagnostics import AdfgenError, Diagnostic, Location
from .. import options
from ..diagnostics import summary
from ..terminal import ExitStatus, counted, echo, printable, working

_SECRETS_ADVICE = (
    "Move each to Key Vault or env.secret(). To deploy one as it is, name its resource: "
    'adfgen baseline --accept-secret NAME, or "*" for all.'
)


def command(
    source: options.Source = Path(),
    factory: options.FactoryName = None,
    accept_secret: Annotated[
        list[str] | None,
        typer.Option(
            metavar="RESOURCE",
            help='Also accept the secrets in plain text in this resource. "pl_old_*" names many.',
        ),
    ] = None,
) -> None:
    """Accept today's errors and warnings, so that only new ones fail or show.

    Example: adfgen baseline path/to/repository --factory adf-shop-dev
    """
    with working("Checking"):
        result = baseline(source, factory=factory, accept_secrets=accept_secret or ())
    if result.accepted:
        echo(summary(result.accepted), err=True)
    file = printable(str(Location.of(result.file)))
    echo(f"Recorded {counted(len(result.accepted), 'diagnostic')} in {file}")
    if secrets := [found for found in result.accepted if found.code == SECRET_CODE]:
        count = counted(len(secrets), "secret")
        effect = "A build writes each into its output, and a release deploys it"
        echo(f"\nThis accepts {count} in plain text. {effect}:\n{_places(secrets)}", err=True)
    if result.secrets:
        count = counted(len(result.secrets), "secret")
        echo(f"\nThis leaves out {count} in plain text, so a build still stops:", err=True)
        echo(f"{_places(result.secrets)}\n{_SECRETS_ADVICE}", err=True)
    if result.remaining:
        echo("\nNo baseline can accept these, since the output would be wrong:\n", err=True)
        raise AdfgenError(*result.remaining)
    if result.secrets:
        raise typer.Exit(ExitStatus.FAULT)


def _places(secrets: list[Diagnostic]) -> str:
    places = (" ".join(map(str, filter(None, (s.location, *s.notes[:1])))) for s in secrets)
    return "\n".join(f"  {printable(place)}" for place in places)
