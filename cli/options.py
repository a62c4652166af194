"""Declares the command-line arguments and options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

ReportFormat = Literal["text", "markdown", "json"]


def named(purpose: str) -> typer.models.OptionInfo:
    """An option whose value is a name. Its flag is the name of its parameter."""
    option: typer.models.OptionInfo = typer.Option(metavar="NAME", help=purpose)
    return option


Source = Annotated[
    Path,
    typer.Argument(
        help="A .py file, a project or Studio folder, an ARM template, a resource's JSON or a zip. "
        "Default: the nearest project.",
        readable=False,
        metavar="SOURCE",
        show_default=False,
    ),
]
FactoryName = Annotated[str | None, named("Which factory, where the source has several.")]
EnvironmentName = Annotated[str | None, named("Only this environment.")]
SingleEnvironment = Annotated[str | None, named("The environment. Default: the first.")]
Format = Annotated[
    ReportFormat, typer.Option(help="Markdown is for a pull request or a job's summary.")
]
Full = Annotated[bool, typer.Option("--full", help="Show everything, however long it is.")]
ExitCode = Annotated[bool, typer.Option("--exit-code", help="Exit with 3 if anything changes.")]
Replace = Annotated[
    bool, typer.Option("--replace", help="Replace another factory's files in the output folder.")
]
NoCheck = Annotated[bool, typer.Option("--no-check", help="Skip the checks.")]
Unused = Annotated[
    bool, typer.Option("--unused", help="Report unused resources, parameters and variables.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Fail on warnings too.")]
Ignore = Annotated[
    list[str] | None,
    typer.Option(metavar="CODE", help="Silence an error or a warning. May be repeated."),
]
Now = Annotated[
    datetime | None,
    typer.Option(
        metavar="TIME",
        parser=datetime.fromisoformat,
        help="Act as if it were this time, such as 2027-01-31T02:00:00Z.",
    ),
]

# The options of the commands for a live factory.
ReleaseEnvironment = Annotated[str | None, named("The environment, if the source has several.")]
To = Annotated[
    str | None,
    typer.Option(
        metavar="FACTORY",
        help="azure://SUBSCRIPTION/GROUP/NAME. Default: the one in the project's configuration.",
    ),
]
Delete = Annotated[
    bool, typer.Option("--delete", help="Delete what this project released, and no longer has.")
]
Only = Annotated[
    list[str] | None, named("A resource or folder/PATH, with what it needs. May be repeated.")
]
Exclude = Annotated[list[str] | None, named("Leave this resource or folder/PATH as it is.")]
Overwrite = Annotated[
    list[str] | None, named("Write this resource, though someone else made or changed it.")
]
Rotate = Annotated[
    list[str] | None,
    typer.Option(metavar="SECRET", help="Write the resources with this secret, even if unchanged."),
]
