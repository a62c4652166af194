"""A base class for the DSL's objects that must stay the same object when users copy their data."""

from typing import Self


class Shared:
    """A base for objects that stay the same one after `deepcopy` or `dataclasses.asdict`."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
