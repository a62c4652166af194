"""A sign of life, on a terminal, for work that takes over a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0


@contextmanager
def working(label: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that changes the label. Quick work never pays for importing rich."""
    labels = [label]
    if not sys.stderr.isatty():
        yield labels.append
        return

    from threading import Event, Thread

    done = Event()

    def show() -> None:
        if done.wait(_QUIET_SECONDS):
            return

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
