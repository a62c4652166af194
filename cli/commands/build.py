"""`adfgen build`: check a factory, and write its targets."""

from pathlib import Path
from typing import Annotated

import typer

from ...api.build import build
from ...api.generating import TargetName
from ...generators.targets import DEFAULT_TARGETS, Provider
from .. import options
from ..diagnostics import print_diagnostics
from ..terminal import counted, echo, printable, working


def command(
    source: options.Source = Path(),
    target: Annotated[
        list[TargetName] | None,
        typer.Option(
            help=f"What to write. May be repeated. Default: {', '.join(DEFAULT_TARGETS)}."
        ),
    ] = None,
    env: options.EnvironmentName = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The output folder. Default: build.")
    ] = None,
    replace: options.Replace = False,
    no_check: options.NoCheck = False,
    strict: options.Strict = False,
    ignore: options.Ignore = None,
    unused: options.Unused = False,
    factory: options.FactoryName = None,
    with_factory: Annotated[
        bool, typer.Option("--with-factory", help="Deploy the factory resource itself too.")
    ] = False,
    provider: Annotated[Provider, typer.Option(help="Terraform's provider.")] = Provider.AZAPI,
    adopt: Annotated[
        bool, typer.Option("--adopt", help="For Terraform: import the resources that exist.")
    ] = False,
    linked: Annotated[
        bool,
        typer.Option(
            "--linked", help="Split the ARM template into linked ones, whatever its size."
        ),
    ] = False,
    existing: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Studio's export, or a values file of your release: list each parameter that "
            "differs. May be repeated.",
        ),
    ] = None,
) -> None:
    """Check a factory, and write its ARM template, Terraform module and JSON.

    Example: adfgen build factory.py --target arm --out build
    """
    with working("Building"):
        result = build(
            source,
            out=out,
            targets=target,
            env=env,
            check=not no_check,
            strict=strict,
            ignore=ignore or (),
            unused=unused,
            factory=factory,
            replace=replace,
            with_factory=with_factory,
            provider=provider,
            adopt=adopt,
            linked=linked,
            existing=existing or (),
        )
    print_diagnostics(result.warnings)
    written, removed = result.changes
    echo(
        f"Built {counted(len(result.files), 'file')} in {printable(str(result.out))}: "
        f"{len(written):,} written, {len(removed):,} removed"
    )
