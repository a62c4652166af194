"""For `diff --base`: starting a subprocess that reads the base revision, and getting its result."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

from ...model.diagnostics import AdfgenError, Diagnostic
from .old_side import OldSide

Waiting: TypeAlias = Callable[[], OldSide]
"""A function that waits until the old side is read, and gives it."""

_START = f"""
import sys
sys.path[:] = sys.argv[2:]
from {__package__}.child_process import main
main(sys.argv[1])
"""


@contextmanager
def reading_apart(old: OldSide) -> Iterator[Waiting]:
    request, answer, log = map(old.checkout.copy.with_name, ("request", "answer", "log"))
    request.write_bytes(pickle.dumps(old))
    python = [sys.executable, "-B", "-X", f"utf8={sys.flags.utf8_mode}"]
    command = [*python, "-c", _START, str(request), *map(str, sys.path)]
    # What the old side prints is not shown: the new side has said the same.
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)

    def wait() -> OldSide:
        if (status := process.wait()) or not answer.exists():
            last_line = tuple(log.read_text(errors="replace").strip().splitlines()[-1:])
            found = Diagnostic("git-error", f"Python ended with status {status}", notes=last_line)
            raise AdfgenError(old.at_revision(found))
        result: OldSide | AdfgenError = pickle.loads(answer.read_bytes())
        if isinstance(result, AdfgenError):
            raise result
        return result

    try:
        yield wait
    finally:
        process.kill()
        process.wait()
