"""Printing to a terminal or a build log, with secrets masked: text, JSON and a spinner."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from threading import Event, Thread

import typer

from ..model.json_text import dump_json
from ..model.secrets import current_mask

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STATUS_COLOURS = {"Succeeded": "green", "Failed": "red"}
_QUIET_SECONDS = 1.0


class ExitStatus(IntEnum):
    FAULT = 1
    """The factory or the input is at fault."""
    CHANGES = 3
    """`--exit-code` found changes."""


def echo(text: str = "", *, err: bool = False, nl: bool = True) -> None:
    typer.echo(current_mask().text(text), err=err, nl=nl)


def echo_json(value: object) -> None:
    """Strings are masked before they are printed, so that the document stays JSON."""
    typer.echo(dump_json(current_mask().value(value)).decode(), nl=False)


def printable(text: str) -> str:
    """Users' text on one line, with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], current_mask().text(text))


def shortened(text: str, width: int) -> str:
    """The text cut to a width. It is masked first: a mask would not know half a secret."""
    text = current_mask().text(text)
    return text if len(text) <= width else f"{text[:width]}..."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def status_line(status: str, subject: str, error: str | None = None) -> str:
    """How a pipeline or an activity has fared in a run: "Failed pl_a: the reason"."""
    coloured = typer.style(printable(status), fg=_STATUS_COLOURS.get(status, "yellow"), bold=True)
    return f"{coloured} {printable(f'{subject}: {error}' if error else subject)}"


@contextmanager
def working(label: str) -> Iterator[Callable[[str], None]]:
    """A spinner for work that takes over a second. Gives a function that changes the label."""
    labels, done = [label], Event()

    def show() -> None:
        if not sys.stderr.isatty() or done.wait(_QUIET_SECONDS):
            return  # quick work never pays for importing rich

        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(labels[-1])) as status:
            while not done.wait(0.1):
                status.update(Text(labels[-1]))

    thread = Thread(target=show, daemon=True)
    thread.start()
    try:
        yield labels.append
    finally:
        done.set()
        thread.join()
