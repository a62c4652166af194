"""The `adfgen` program: it loads the command that is asked for, and prints its errors."""

import gc
import sys
from importlib import import_module
from importlib.util import find_spec
from keyword import iskeyword
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from ..model.diagnostics import AdfgenError
from ..model.secrets import hiding_secrets
from . import commands
from .diagnostics import print_diagnostics
from .plain_arguments import convert_without_pydantic
from .terminal import ExitStatus, echo


class _Commands(TyperGroup):
    """Loads each command from its module in `commands`. A keyword's module ends in "_"."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        convert_without_pydantic(self, ctx)
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: Any) -> list[str]:
        from pkgutil import iter_modules

        return [module.name.rstrip("_") for module in iter_modules(commands.__path__)]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        module_name = f"{commands.__name__}.{cmd_name}{'_' * iskeyword(cmd_name)}"
        if not cmd_name.isalpha() or not find_spec(module_name):
            return None
        single = typer.Typer(add_completion=False, rich_markup_mode=None)
        single.command(cmd_name)(import_module(module_name).command)
        command = typer.main.get_command(single)
        command.short_help = (command.help or "").partition("\n")[0]
        convert_without_pydantic(command, ctx)
        return command

    def invoke(self, ctx: Any) -> Any:
        with hiding_secrets():
            try:
                return super().invoke(ctx)
            except AdfgenError as error:
                print_diagnostics(error.diagnostics)
                raise typer.Exit(ExitStatus.FAULT) from None


app = typer.Typer(
    cls=_Commands,
    name="adfgen",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Azure Data Factory in typed Python, built to ARM, Terraform or JSON."""
    if version:
        from importlib import metadata

        echo(f"adfgen {metadata.version('adfgen')}")
        raise typer.Exit


def main() -> None:
    # The process is short, and keeps nearly all that it allocates.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    finally:
        # Python collects once more as it exits, but not what is frozen.
        gc.freeze()
