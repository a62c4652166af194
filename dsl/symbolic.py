"""`Symbolic`: the base of expressions, settings and data flow columns, which have no value yet.

The guards use its methods to refuse Python that needs the real value, such as `is None`.
"""

from collections.abc import Hashable
from typing import ClassVar

from ..model.diagnostics import AdfgenError
from .call_sites import misuse


class Symbolic:
    __slots__ = ()

    _null_test: ClassVar[str] = "use fn.empty(), fn.coalesce() or fn.equals(value, None)"
    """What to write instead of `is None`."""

    def _identity(self) -> Hashable:
        """A key that is equal for two objects that stand for the same value."""
        return id(self), repr(self)

    def _may_be(self, constant: object) -> bool | None:
        """Whether the real value can be `constant` (None, True or False). None if unknown."""
        return None

    def _real_types(self) -> tuple[type, ...]:
        """The Python types that the real value may have, for which `isinstance` would mislead."""
        return ()

    def _unknown_yet(self, verb: str, fix: str) -> AdfgenError:
        return misuse("not-known-at-build", f"Python cannot {verb} what has no value yet", fix)
