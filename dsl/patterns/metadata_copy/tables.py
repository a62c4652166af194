"""One row of the table list."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from ...call_sites import misuse
from ...markers import fixed_text

_MAX_NAME, _MAX_FILTER = 128, 2000


@dataclass(frozen=True)
class Table:
    """A table to copy: whole each time, or with a `watermark` only the rows that are new."""

    schema: str
    name: str
    _: KW_ONLY
    watermark: str | None = None
    """A column whose value rises whenever a row is added or changed."""
    watermark_type: Literal["datetime", "integer"] = "datetime"
    keys: Sequence[str] = ()
    """With these, a SQL sink updates the rows that it has already."""
    columns: Sequence[str] = ()
    filter: str | None = None
    """A condition in the source's SQL. Unlike the rest, it is code."""
    partition_by: str | None = None
    """A number or date column whose range is read in parallel."""
    enabled: bool = True
    order: int = 0
    """All tables of a lower order end before one of a higher order starts."""
    group: str | None = None
    target: str | None = None
    """Its name in the sink, where that differs."""

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise misuse("invalid-table", f'the table "{self.name}" {problem}')

    def _problem(self) -> str | None:
        if isinstance(self.keys, str) or isinstance(self.columns, str):
            return "takes a list for its keys and its columns"
        optional = (self.watermark, self.partition_by, self.group, self.target)
        names = [self.name, *self.keys, *self.columns, *(n for n in optional if n is not None)]
        lengths = [
            len(fixed_text(name, "a table's name").encode("utf-16-le")) // 2
            for name in (*names, self.schema)
        ]
        needed = [name for name in self.keys if self.columns and name not in self.columns]
        problems = {
            f"has a name that is empty, or longer than {_MAX_NAME} characters": not all(names)
            or max(lengths) > _MAX_NAME,
            "has a name with a line break or another control character": re.search(
                r"[\x00-\x1f]", "".join(names) + self.schema
            ),
            'has a watermark type other than "datetime" and "integer"': self.watermark_type
            not in ("datetime", "integer"),
            "has a key that is not among its columns": needed,
            # The service puts this name into SQL by itself, so adfgen cannot quote it.
            "has a partition column with other than letters, digits and _": not re.fullmatch(
                r"\w*", self.partition_by or "", re.ASCII
            ),
            f"has a filter longer than {_MAX_FILTER:,} characters": len(
                fixed_text(self.filter or "", "a filter")
            )
            > _MAX_FILTER,
            "has an order that is no 32-bit integer": type(self.order) is not int
            or abs(self.order) >= 2**31,
        }
        return next((problem for problem, holds in problems.items() if holds), None)
