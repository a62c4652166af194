"""Starting the process that runs the old Python for `diff --base`, and taking its blueprint."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ...model.blueprint import Blueprint
from ...model.diagnostics import AdfgenError, fault

_START = f"""
import sys
sys.path[:] = sys.argv[2:]
from {__package__}.child_process import main
main(sys.argv[1])
"""


class Relocation(NamedTuple):
    root: Path
    copy: Path
    place: Path
    """Where the source is within `root`."""
    former: Path
    """Where the source was within `copy`."""


@contextmanager
def reading_apart(
    relocation: Relocation, factory: str | None
) -> Iterator[Callable[[], tuple[Blueprint, list[str]]]]:
    """Gives a function that waits for the blueprint, and for what it saw of the work tree."""
    exchange, log = (relocation.copy.with_name(name) for name in ("exchange", "log"))
    exchange.write_bytes(pickle.dumps((relocation, factory)))
    python = [sys.executable, "-B", "-X", f"utf8={sys.flags.utf8_mode}"]
    command = [*python, "-c", _START, str(exchange), *map(str, sys.path)]
    # What the old side prints is not shown: the new side has said the same.
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def wait() -> tuple[Blueprint, list[str]]:
        status, answer = process.wait(), exchange.with_name("answer")
        if status or not answer.exists():
            last_line = log.read_text(errors="replace").strip().splitlines()[-1:]
            raise fault("git-error", f"Python ended with status {status}", None, *last_line)
        result, seen = pickle.loads(answer.read_bytes())
        if isinstance(result, Blueprint):
            return result, seen
        raise AdfgenError(*result)

    try:
        yield wait
    finally:
        process.kill()
        process.wait()
