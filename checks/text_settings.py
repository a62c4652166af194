"""Speeds up checking a pipeline in which only plain texts, such as a path, vary by environment.

Building a view for each environment takes longer than all the rules. So one view is kept, and each
environment's texts are swapped into it. Only the rules that read one of them have to run again.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ..model.catalogue import shape
from ..model.nodes import JsonObject, Node
from ..model.settings import DeployTimeValue
from ..model.view import View
from ..model.view.layouts import layout_of
from .subject import Subject


class _Watched(Node):
    """An activity's resolved `typeProperties`, which tells the subject when a setting is read."""

    def __init__(self, written: JsonObject, subject: Subject) -> None:
        super().__init__(written)
        self.origin = getattr(written, "origin", None)
        self._subject = subject
        self._keys = [key for key, value in written.items() if isinstance(value, DeployTimeValue)]
        for key in self._keys:
            self[key] = written[key].resolve(subject.resolved.environment)

    def __getitem__(self, key: str) -> Any:
        self._subject.varies_by_environment |= key in self._keys
        return super().__getitem__(key)

    # A dict's own versions of the rest would bypass `__getitem__`.
    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    items, values = Mapping.items, Mapping.values  # type: ignore[assignment]


def has_only_text_settings(view: View, environments: Sequence[str]) -> bool:
    """Whether each setting is plain text, in a property of an activity that takes any text."""
    for container, key, activity in view.deferred:
        if not activity or activity.data is not activity.node:
            return False
        texts = map(container[key].resolve, environments)
        if (
            container is not activity.type_properties.data
            or key not in _free_texts(activity.type)
            or not all(isinstance(text, str) and "@" not in text for text in texts)
            or any(place.container is container for place in view.expressions)
        ):
            return False
    return True


@cache
def _free_texts(activity_type: str) -> set[str]:
    kind = shape("Activity").variants.get(activity_type)
    own = layout_of(kind).slots.get("typeProperties") if kind else None
    slots = own.nested.slots if own and own.nested else {}
    return {name for name, slot in slots.items() if slot.takes_any_text}


def resolve_texts(subject: Subject) -> None:
    """Put the current environment's text into the shared view, until `restore_texts`."""
    for written, _, activity in subject.view.deferred:
        if activity:
            resolved = _Watched(written, subject)
            activity.node["typeProperties"] = activity.type_properties.data = resolved


def restore_texts(view: View) -> None:
    for written, _, activity in view.deferred:
        if activity:
            activity.node["typeProperties"] = activity.type_properties.data = written
