"""A call of a helper, while its arguments are being found."""

from typing import Any

from ...model.catalogue import Shape
from ...model.nodes import JsonObject
from .syntax import InexactError
from .values import Values, fields_of


class Draft:
    """A call in the making. Each member of the activity is taken once, and the rest are options."""

    def __init__(self, node: JsonObject, found: Shape, values: Values) -> None:
        self.members, self.raw = fields_of(node, found)
        self.shape = found
        self.values = values
        self.positional: list[str] = []
        self.keywords: dict[str, str | None] = {}

    def take(self, keyword: str) -> str | None:
        if keyword not in self.members:
            return None
        return self.values.field(self.members.pop(keyword), self.shape.fields[keyword])

    def need(self, keyword: str) -> Any:
        if keyword not in self.members:
            raise InexactError
        return self.members.pop(keyword)

    def pass_on(self, *keywords: str) -> None:
        for keyword in keywords:
            self.positional.append(
                self.values.field(self.need(keyword), self.shape.fields[keyword])
            )

    def rest(self) -> dict[str, str | None]:
        """What is left, as the keywords that the helper passes on to the generated class."""
        fields = self.shape.fields
        if any(not fields[keyword].nested or fields[keyword].required for keyword in self.members):
            raise InexactError
        options = {keyword: self.take(keyword) for keyword in list(self.members)}
        return options | {
            "raw": self.values.code(self.raw, evaluated=False).text if self.raw else None
        }


def only(references: Any) -> Any:
    if not isinstance(references, list) or len(references) != 1:
        raise InexactError
    return references[0]
