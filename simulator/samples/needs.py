"""For `run --write-mocks`: collecting the requirements on a value, and making up one that fits."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...model.declared_types import type_of
from ...model.nodes import member
from ...model.value_types import UNKNOWN, ValueType
from ...model.values.origins import ValuePath, Within

# The ranks of wants. Where two conflict, the lower rank wins.
ENDS_LOOP, AVOIDS_FAILURE, ORDINARY = range(3)
_NO_VALUE = object()
# As a wanted value: no text, no item or no row.
NOTHING = ""


class Want(NamedTuple):
    """One requirement on a value: its type, and perhaps its exact value or least length."""

    kind: str = "any"
    """A type of the expression language, or a kind of text in `_OF_KIND`."""
    value: object = _NO_VALUE
    rank: int = ORDINARY
    separator: str = ""
    """The separator at which the text is split. It then needs at least `length` parts."""
    length: int = 0
    instead_of: object = _NO_VALUE
    """Set where any value but this one will do."""

    @property
    def has_value(self) -> bool:
        return self.value is not _NO_VALUE


# A sample of each kind. Where several kinds are wanted, the first here wins.
_OF_KIND: dict[str, Any] = {
    "boolean": True,
    "integer": 1,
    "float": 1.5,
    "time": "2027-01-01T00:00:00Z",
    "zone": "UTC",
    "unit": "Day",
    "format": "yyyy-MM-dd",
    "numeral": "1",
    "truth": "true",
    "base64": "dmFsdWU=",
    "xml": "<root/>",
}
_AS_TEXT = {"integer": "numeral", "float": "numeral", "boolean": "truth"}
_MAX_ITEMS = 100


@dataclass(eq=False)
class Need:
    """All the wants on one value and on its members, from which `sample` makes up a value."""

    wants: list[Want] = field(default_factory=list)
    members: "dict[str, Need]" = field(default_factory=dict)
    inner: "dict[Within, Need]" = field(default_factory=dict)
    count: int = 1

    def member(self, name: str) -> "Need":
        found: Need | None = member(self.members, name)
        return found or self.members.setdefault(name, Need())

    def add(self, path: ValuePath, want: Want) -> None:
        need = self
        for step in path:
            if isinstance(step, int):
                need.count, step = max(need.count, min(step + 1, _MAX_ITEMS)), Within.ITEM
            need = (
                need.member(step) if isinstance(step, str) else need.inner.setdefault(step, Need())
            )
        need.wants.append(want)

    @property
    def chosen(self) -> object:
        """The first wanted value that no other use rules out."""
        ruled_out = [want.instead_of for want in self.wants]
        wants = sorted(self.wants, key=lambda want: want.instead_of is not _NO_VALUE)
        values = [want.value for want in wants if want.has_value]
        return next((value for value in (*values, _NO_VALUE) if value not in ruled_out), _NO_VALUE)

    def sample(self, name: str, known: ValueType | None = None) -> Any:
        known, kinds = known or UNKNOWN, {want.kind for want in self.wants}
        if Within.JSON in self.inner and known.name in ("any", "string"):
            return json.dumps(self.inner[Within.JSON].sample(name), separators=(",", ":"))
        chosen = self.chosen
        is_used_as_array = Within.ITEM in self.inner or "array" in kinds
        if known.name == "array" or (is_used_as_array and known.name != "object"):
            item = self.inner.get(Within.ITEM, Need())
            return [] if chosen == NOTHING else [item.sample(name, known.item)] * self.count
        if self.members or known.name == "object" or "object" in kinds:
            return {key: need.sample(key, known.member(key)) for key, need in self.members.items()}
        return self._scalar(name, {known.name, *kinds}) if chosen is _NO_VALUE else chosen

    def _scalar(self, name: str, kinds: set[str]) -> Any:
        if "string" in kinds:
            kinds = {_AS_TEXT.get(kind, kind) for kind in kinds}
        value = next((value for kind, value in _OF_KIND.items() if kind in kinds), name)
        for want in self.wants if value is name else ():
            if want.separator:
                value += f"{want.separator}1" * (want.length - 1 - value.count(want.separator))
            else:
                value = value.ljust(want.length, "1")
        return value

    def is_met_by(self, default: object) -> bool:
        """Whether a parameter's default has all that is read of it, and so is no placeholder."""
        if Within.JSON in self.inner and isinstance(default, str):
            try:
                return self.inner[Within.JSON].is_met_by(json.loads(default))
            except ValueError:
                return False
        if self.members:
            return isinstance(default, dict) and all(
                (value := member(default, name, ...)) is not ... and need.is_met_by(value)
                for name, need in self.members.items()
            )
        if item := self.inner.get(Within.ITEM):
            return isinstance(default, list) and all(map(item.is_met_by, default))
        is_particular = any(want.kind in _OF_KIND or want.length for want in self.wants)
        return not is_particular or (default != "" and type_of(default) != "null")
