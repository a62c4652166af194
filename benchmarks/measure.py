"""The CPU time and peak memory of whole processes."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"
ADFGEN = Path(sys.executable).with_name("adfgen")

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def median_costs(
    commands: Sequence[Command], runs: int, variables: Mapping[str, str] | None = None
) -> list[Cost]:
    """Run the commands in turn, so that a busy machine slows all alike. One round warms up."""
    rounds = [[_cost(command, variables or {}) for command in commands] for _ in range(runs + 1)]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*rounds[1:], strict=True)
    ]


def _cost(command: Command, variables: Mapping[str, str]) -> Cost:
    """Each run starts in an empty folder, so that it finds no earlier output."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        # An installed package has its bytecode, so the round that warms up must write it.
        environment = {**os.environ, **variables, "PYTHONDONTWRITEBYTECODE": ""}
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read()[-2000:].decode()}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
