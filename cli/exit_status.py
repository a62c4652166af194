"""What the program's exit status means."""

from enum import IntEnum


class ExitStatus(IntEnum):
    SUCCESS = 0
    FAULT = 1
    """The factory or the input is at fault."""
    USAGE = 2
    CHANGES = 3
    """`diff --exit-code` found changes."""
