"""`Shared`: a base for DSL objects that `deepcopy` and `dataclasses.asdict` must not copy."""

from typing import Self


class Shared:
    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self
