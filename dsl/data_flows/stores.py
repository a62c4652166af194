"""Turns the dataset or linked service given to a data flow's source or sink into a reference."""

from __future__ import annotations

from typing import Any, TypeAlias

from ...model.nodes import as_object, as_text
from .. import types
from ..call_sites import misuse
from ..references import Ref, as_reference, definition_of

Store: TypeAlias = "Ref[types.DatasetReference] | Ref[types.LinkedServiceReference] | None"
Service: TypeAlias = "Ref[types.LinkedServiceReference]"

_KEYWORDS = {"DatasetReference": "dataset", "LinkedServiceReference": "linked_service"}


def store_entry(store: Store) -> dict[str, Any]:
    """A dataset, or the linked service of an inline format, by its keyword in the step's entry."""
    if store is None:
        return {}
    reference: Any = as_reference(store)
    keyword = _KEYWORDS.get(as_text(as_object(reference).get("type")))
    if keyword is None:
        raise misuse(
            "unsupported-value",
            "a source or a sink takes a named dataset, or a linked service",
            'name a dataset with adf.dataset(..., name="..."), or pass its service and format=',
        )
    return {keyword: reference}


def store_type(store: Store) -> str:
    """The type of a dataset or a linked service. Empty where only its name is known."""
    definition = None if store is None else definition_of(as_reference(store))
    return as_text(definition.properties.get("type")) if definition else ""
