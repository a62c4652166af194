"""The real tables, paths and procedures that lineage follows, and the stores that hold them."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ..model.values.unknowns import has_unknown, shown

AssetKind = Literal["table", "path", "procedure"]

# A part of a name, in any dialect's quotes or in none.
_PART = re.compile(r'\[((?:[^\]]|\]\])*)\]|"([^"]*)"|`([^`]*)`|([^.]+)')


@dataclass(frozen=True)
class Store:
    """A database or an account. Linked services with one address are one store."""

    key: str
    title: str = field(compare=False)
    """Such as "server/database". Without a known address, it names the linked service."""
    type: str = field(compare=False)
    database: str = field(default="", compare=False)

    def __str__(self) -> str:
        return shown(self.title)


@dataclass(frozen=True)
class Asset:
    store: Store
    kind: AssetKind
    key: tuple[str, ...]
    """The `parts` in a spelling that is equal for equal assets."""
    parts: tuple[str, ...] = field(compare=False)
    """Schema and table, or the folders and file of a path."""
    owner: str = ""
    """The activity that uses it, if too little of its name is known to match it with others."""
    is_folder: bool = field(default=False, compare=False)

    @cached_property
    def name(self) -> str:
        """An unknown part stands as `{?origin}`."""
        return shown(("/" if self.kind == "path" else ".").join(self.parts)) or "/"

    @property
    def depth(self) -> int:
        """The number of parts in the path of this file, or of a file right in this folder."""
        return len(self.parts) + 1 if self.is_folder else len(self.parts)

    def lies_within(self, depth: int | None) -> bool:
        return depth is None or self.depth <= depth

    @property
    def is_known(self) -> bool:
        return not has_unknown(list(self.parts))

    def __str__(self) -> str:
        return f"{self.name} in {self.store}"


def name_parts(name: str) -> list[str]:
    """`[sales].[Order Lines]` as its two parts."""
    return [
        (match[match.lastindex or 0]).replace("]]", "]").strip() for match in _PART.finditer(name)
    ]
