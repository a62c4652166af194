"""The base class of expressions, settings and columns: what the guards ask of such a value."""

from collections.abc import Hashable
from typing import ClassVar

from ..model.diagnostics import AdfgenError
from .call_sites import misuse


class Symbolic:
    """Subclass it to have `is None`, `case None` and use as a key refused at the user's line."""

    __slots__ = ()

    _null_test: ClassVar[str] = "use fn.empty(), fn.coalesce() or fn.equals(value, None)"
    """What to write instead of `is None`."""

    def _identity(self) -> Hashable:
        """What two objects share if they stand for the same value."""
        return id(self), repr(self)

    def _may_be(self, constant: object) -> bool | None:
        """Whether the real value can be this None, True or False. None where nothing tells."""
        return None

    def _real_types(self) -> tuple[type, ...]:
        """The types for which `isinstance` would say something else of the real value."""
        return ()

    def _unknown_yet(self, verb: str, fix: str) -> AdfgenError:
        return misuse("not-known-at-build", f"Python cannot {verb} what has no value yet", fix)
