"""`adf.Paging`: how a copy gets from one page of a REST API to the next."""

from typing import Any, Self

from ...model.nodes import JsonObject, as_object, unwrapped
from ..call_sites import misuse
from ..expressions import Value
from ..markers import plain_text
from ..references import definition_of


class Paging:
    """For `p.copy(paging=...)`. A `path` is a JSONPath into the response, such as "$.next"."""

    def __init__(self, rules: dict[str, object], slot: str | None = None) -> None:
        self._rules = rules
        self._slot = slot

    @classmethod
    def next_link(cls, path: str) -> Self:
        """The response holds the address of the next page. Paging ends where that is null."""
        return cls({"AbsoluteUrl": _json_path(path)})

    @classmethod
    def link_header(cls) -> Self:
        """The response's `Link` header names the next page, as RFC 5988 has it."""
        return cls({"supportRFC5988": "true"})

    @classmethod
    def cursor(cls, parameter: str, path: str) -> Self:
        """The response holds a token, which the next request sends as a query parameter."""
        return cls({f"QueryParameters['{plain_text(parameter)}']": _json_path(path)})

    @classmethod
    def counting(
        cls, slot: str, *, until_empty: str, start: Value[int] = 0, step: Value[int] = 1
    ) -> Self:
        """A page number or offset fills `{slot}` in the address, until a list comes back empty."""
        slot = plain_text(slot)
        rules: dict[str, object] = {
            f"AbsoluteUrl.{{{slot}}}": f"RANGE:{start}::{step}",
            f"EndCondition:{_json_path(until_empty)}": "Empty",
        }
        return cls(rules, slot)

    def rules_for(self, dataset: JsonObject) -> dict[str, object]:
        slot = f"{{{self._slot}}}"
        if self._slot and slot not in (address := _address_of(dataset)) and "@" not in address:
            message = f'the address has no "{slot}", so every page would be the first'
            note = f'write it into the dataset\'s path: "items?{self._slot}={slot}"'
            raise misuse("missing-property", message, note)
        return self._rules


def _json_path(path: str) -> str:
    if not path.startswith("$"):
        note = 'such as "$.next", or "$[\'@odata.nextLink\']"'
        raise misuse("unsupported-value", f'"{path}" is no JSONPath', note)
    return plain_text(path)


def _address_of(reference: JsonObject) -> str:
    """The texts that make a dataset's address. They hold an "@" where a part is unknown."""
    dataset: Any = definition_of(reference)
    service = dataset and definition_of(dataset.properties.get("linkedServiceName"))
    if not service or not service.properties:
        return "@"
    path = as_object(dataset.properties.get("typeProperties")).get("relativeUrl", "")
    parts = (unwrapped(path), unwrapped(service.properties["typeProperties"].get("url", "")))
    return " ".join(map(repr, parts))
