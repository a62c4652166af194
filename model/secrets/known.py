"""Remembering the secrets that a command or API call has met, so that its output is masked."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ..blueprint import Blueprint
from ..diagnostics import AdfgenError
from .leaves import leaves_of
from .masking import Mask
from .search import secrets_of
from .spans import inspect


class _Known:
    def __init__(self) -> None:
        self.values: set[str] = set()
        self.unsearched: list[Blueprint] = []
        self.mask = Mask()


_known: ContextVar[_Known | None] = ContextVar("known_secrets", default=None)


@contextmanager
def hiding_secrets() -> Iterator[None]:
    """Collect secrets until the outermost such block ends, and mask the errors that leave it."""
    token = _known.set(_known.get() or _Known())
    try:
        yield
    except AdfgenError as error:
        error.args = error.diagnostics = tuple(map(current_mask().diagnostic, error.diagnostics))
        raise
    finally:
        _known.reset(token)


def remember(*secrets: str) -> None:
    """Mask these texts from now on, such as the values that a release is given."""
    if known := _known.get():
        known.values.update(secrets)


def remember_secrets_of(*blueprints: Blueprint) -> None:
    """Mask these sources' secrets from now on. The search waits until there is output."""
    if known := _known.get():
        known.unsearched += blueprints


def remember_secrets_in(document: object) -> None:
    """Mask the secrets of JSON that is read without the rest of its factory."""
    for leaf in leaves_of(document):
        if isinstance(leaf.value, str) and not leaf.names_secret:
            remember(*(span.value for span in inspect(leaf.value, leaf.suspicion).spans))


def current_mask() -> Mask:
    known = _known.get() or _Known()
    while known.unsearched:
        known.values |= secrets_of(known.unsearched.pop()).values
    if len(known.values) != len(known.mask.secrets):
        known.mask = Mask(known.values)
    return known.mask
