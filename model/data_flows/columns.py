"""Classes for a data flow's columns: checks look them up by name, and lineage traces origins."""

from collections.abc import Container, Iterable
from dataclasses import dataclass

from ..digraph import reachable


@dataclass(eq=False, slots=True)
class StreamColumn:
    """A column, as one step defined it."""

    name: str
    stream: str
    """The stream that qualifies the column in a script: `stream@name`."""
    parents: "tuple[StreamColumn, ...]" = ()
    is_traced: bool = True
    """False where the column also comes from columns that are found only at run time."""

    def origins(self, sources: Container[str]) -> list[tuple[str, str]] | None:
        """The columns of these `sources` that this column comes from, as (source, name).

        None where `byName`, a pattern, a flowlet or an undeclared column may add to them.
        """
        reached = [self, *reachable([self], lambda column: column.parents)]
        found = {(column.stream, column.name) for column in reached if column.stream in sources}
        return sorted(found) if all(column.is_traced for column in reached) else None


class Columns:
    def __init__(self, fields: Iterable[StreamColumn] = (), is_open: bool = False) -> None:
        self.fields = list(fields)
        self.is_open = is_open
        """Whether an expression may name further columns. Drifted ones need `byName`."""
        self._by_lower_case: dict[str, list[StreamColumn]] = {}

    @classmethod
    def distinct(cls, fields: Iterable[StreamColumn], is_open: bool) -> "Columns":
        """The columns without duplicates: the first of each name is kept."""
        by_name: dict[str, StreamColumn] = {}
        for field in fields:
            by_name.setdefault(field.name, field)
        return cls(by_name.values(), is_open)

    def named(self, name: str) -> list[StreamColumn]:
        """The columns of a name, several after a join. Another case counts if none is exact."""
        if not self._by_lower_case:
            for field in self.fields:
                self._by_lower_case.setdefault(field.name.lower(), []).append(field)
        alike = self._by_lower_case.get(name.lower(), [])
        if len(alike) < 2:
            return alike
        return [field for field in alike if field.name == name] or alike[:1]

    def beside(self, other: "Columns") -> "Columns":
        return Columns(self.fields + other.fields, self.is_open or other.is_open)

    def overlaid(self, other: "Columns") -> "Columns":
        """A copy in which `other`'s columns replace those of the same name, or come last."""
        fresh = {field.name: field for field in other.fields}
        replaced = set(fresh)
        kept = [
            fresh.pop(field.name, field)
            for field in self.fields
            if field.name in fresh or field.name not in replaced
        ]
        return Columns([*kept, *fresh.values()], self.is_open or other.is_open)

    def renamed_to(self, stream: str) -> "Columns":
        return Columns([StreamColumn(f.name, stream, (f,)) for f in self.fields], self.is_open)


UNKNOWN = Columns(is_open=True)
