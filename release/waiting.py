"""Waiting during a release: interruptible pauses, polling, rate limits, and the thread pool."""

import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from threading import Event, Lock, current_thread, main_thread
from time import monotonic
from typing import TypeVar

from ..model.diagnostics import AdfgenError, fault

Found = TypeVar("Found")

WORKERS = 16
"""How many requests are under way at once."""
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 15.0
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def new_pool() -> ThreadPoolExecutor:
    """A pool whose threads know the caller's secrets, which they must mask."""
    context = dict(copy_context())
    return ThreadPoolExecutor(WORKERS, initializer=lambda: [v.set(context[v]) for v in context])


class Waiter:
    """Sleeps and polls for a release, so that one Ctrl-C or other signal ends every pause."""

    def __init__(self) -> None:
        self._interrupted = Event()
        self._heeds_signals = True
        self.interruption: AdfgenError | None = None

    def interrupt(self, *_: object, reason: str = "the release was interrupted") -> None:
        if self._heeds_signals:
            self.interruption = fault("interrupted", reason)
            self._interrupted.set()

    def stop_heeding_signals(self) -> None:
        """Ignore signals from now on, so that restarting the triggers is not interrupted."""
        self._heeds_signals, self.interruption = False, None
        self._interrupted.clear()

    def sleep(self, seconds: float) -> None:
        if seconds > 0 and self._interrupted.wait(seconds) and self.interruption:
            raise self.interruption

    def until(self, look: Callable[[], Found | None], minutes: float, awaited: str) -> Found:
        """Look again and again, ever further apart, until something is found."""
        waited, pause = 0.0, _FIRST_PAUSE
        while not (found := look()):
            if waited >= minutes * 60:
                raise fault("timed-out", f"waited {minutes:g} minutes for {awaited}")
            self.sleep(pause)
            waited, pause = waited + pause, min(pause * 2, _LONGEST_PAUSE)
        return found

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Make a signal end the pauses, and not the process. Only the main thread can do so."""
        names = _STOP_SIGNALS if current_thread() is main_thread() else ()
        numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
        # Under nohup, a hang-up is meant to be ignored.
        heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
        previous = {number: signal.signal(number, self.interrupt) for number in heeded}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


class Pacer:
    """Keeps requests to one of Azure's rate limits, once the service has throttled one."""

    def __init__(self, size: int, per_second: int) -> None:
        self._gap, self._refill_time = 1 / per_second, size / per_second
        self._next_token: float | None = None
        self._closed_until = 0.0
        self._lock = Lock()

    def take(self) -> float:
        """The seconds to wait before sending one request."""
        with self._lock:
            if self._next_token is None:
                return 0
            now = monotonic()
            self._next_token = max(self._next_token, now - self._refill_time) + self._gap
            return max(self._next_token, self._closed_until) - now

    def close_for(self, seconds: float) -> None:
        with self._lock:
            now = monotonic()
            self._next_token = max(self._next_token or now, now)
            self._closed_until = max(self._closed_until, now + seconds)
