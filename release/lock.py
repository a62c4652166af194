"""The lock that lets only one `deploy` or `recover` at a time work on a factory.

It is stored as a pipeline, which its holder rewrites every few seconds or else loses the lock.
No clocks are compared: a waiting release only watches whether the pipeline's etag changes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from threading import Event, Thread
from time import monotonic
from uuid import uuid4

from ..model.diagnostics import AdfgenError, fault
from ..model.kinds import Kind
from ..model.live import RECORD_PREFIX
from .record import store, stored_in
from .service import Service

_NAME = f"{RECORD_PREFIX}lock"
_RENEW_SECONDS, _ABANDONED_SECONDS, _POLL_SECONDS, _PATIENCE_SECONDS = 10, 40, 2, 3600


class ReleaseLock:
    def __init__(self, service: Service, on_wait: Callable[[str], None]) -> None:
        self._service, self._on_wait, self._id = service, on_wait, uuid4().hex
        self._etag: str | None = None
        self.is_abandoned = False

    def wait(self) -> bool:
        """Wait until no release is under way. Says whether there was one since the last look."""
        first, waited, silent, began = self._etag, 0.0, 0.0, monotonic()
        while True:
            holder, etag = self._read()
            if etag != self._etag:
                self._etag, silent, self.is_abandoned = etag, waited, False
            if holder is None or self.is_abandoned:
                return etag != first
            if waited > _PATIENCE_SECONDS:
                raise fault("timed-out", "waited an hour for another release to end")
            if not waited:
                self._on_wait("Waiting for another release to this factory")
            self.is_abandoned = waited - silent >= _ABANDONED_SECONDS
            self._service.waiter.sleep(0 if self.is_abandoned else _POLL_SECONDS)
            waited = max(waited + _POLL_SECONDS, monotonic() - began)

    @contextmanager
    def held(self) -> Iterator[bool]:
        """Hold the lock. Gives whether another release has run since `wait`."""
        done = Event()
        renewer = Thread(target=copy_context().run, args=(self._renew, done), daemon=True)
        try:
            is_stale = self.wait()
            while not self._take():
                self.wait()
                is_stale = True
            renewer.start()
            yield is_stale
        finally:
            done.set()
            if renewer.is_alive():
                renewer.join()
            with suppress(AdfgenError):  # then the next release takes the lock over
                self._rewrite(holder=None)

    def _take(self) -> bool:
        if not store(self._service, _NAME, {"holder": self._id}, self._etag):
            return False
        if self._etag:
            return True
        # The API cannot create a pipeline only if it is absent, so a rival may overwrite ours.
        self._service.waiter.sleep(_POLL_SECONDS)
        return self._read()[0] == self._id

    def _renew(self, done: Event) -> None:
        while not done.wait(_RENEW_SECONDS):
            with suppress(AdfgenError):
                if not self._rewrite(self._id):
                    self._service.waiter.interrupt(reason="another release took over the lock")

    def _rewrite(self, holder: str | None) -> bool:
        found, etag = self._read()
        data = {"holder": holder, "renewal": uuid4().hex}
        is_ours = found == self._id or bool(holder and not etag)  # someone may have deleted it
        return is_ours and bool(store(self._service, _NAME, data, etag))

    def _read(self) -> tuple[str | None, str | None]:
        document = self._service.find(Kind.PIPELINE, _NAME)
        return stored_in(document, self._service).get("holder"), document.get("etag")
