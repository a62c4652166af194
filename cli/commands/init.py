"""`adfgen init`: start a project from a template."""

import sys
from pathlib import Path
from shlex import quote
from typing import Annotated, Literal, get_args

import typer

from ...api.init import BUILT_IN, DEFAULT_ENVIRONMENTS, ROUTES, Route, default_name, init
from ..options import named
from ..terminal import counted, echo, printable

CiService = Literal["github", "azure", "none"]


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The new project's folder.")],
    template: Annotated[
        str | None, named(f"{', '.join(BUILT_IN)}, or a folder of your own.")
    ] = None,
    name: Annotated[
        str | None, named("The factory's name. Each environment adds its own to it.")
    ] = None,
    env: Annotated[
        list[str] | None, named("An environment, in the order of a release. Repeat it.")
    ] = None,
    ci: Annotated[CiService | None, typer.Option(help="Add workflows for this service.")] = None,
    target: Annotated[
        Route | None,
        typer.Option(help="What deploys the factory. Default: direct, which is `adfgen deploy`."),
    ] = None,
    adfgen_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Where the project installs adfgen from.")
    ] = None,
) -> None:
    """Start a project, with tests and workflows. On a terminal, it asks for what is not given.

    Example: adfgen init sales --template lakehouse --ci github
    """
    template = template or _ask(f"Template ({', '.join(BUILT_IN)})", BUILT_IN[0])
    name = name or _ask("Factory name", default_name(folder))
    listed = " ".join(env or ()) or _ask("Environments", " ".join(DEFAULT_ENVIRONMENTS))
    service = ci or _ask(f"CI ({', '.join(get_args(CiService))})", "none")
    release = target or _ask(f"Target ({', '.join(ROUTES)})", ROUTES[0])
    project = init(
        folder,
        template=template,
        name=name,
        environments=listed.replace(",", " ").split(),
        ci=None if service == "none" else service,
        target=release,
        adfgen_url=adfgen_url,
    )
    lines = [f"Created {counted(len(project.files), 'file')} in {folder}."]
    if project.adfgen_url.startswith("file:"):
        lines.append(
            "It installs adfgen from this machine. "
            "For others and for CI, put a git URL in pyproject.toml."
        )
    steps = (f"cd {quote(str(folder))}", "pip install -e .", "adfgen build --strict", "pytest")
    echo("\n".join(map(printable, [*lines, "", "Next:", *(f"  {step}" for step in steps)])))


def _ask(question: str, default: str) -> str:
    return str(typer.prompt(question, default, err=True)) if sys.stdin.isatty() else default
