"""For `diff`: finding the edits between two versions of one resource, property by property."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..model.json_text import fingerprint
from ..model.kinds import Kind
from ..model.meaning import meaning_of
from ..model.nodes import JsonObject, as_object, format_path
from ..model.resource import Resource
from .activities import activity_pairs
from .results import Edit
from .showing import ABSENT, edit_of

_STEPS = ("script", "sources", "sinks", "transformations")


class EditFinder:
    """Finds the edits between two resources. A difference that repeats is worked out once."""

    def __init__(self) -> None:
        self._seen: dict[tuple[bytes, bytes], list[Edit]] = {}

    def between(self, old: Resource, new: Resource) -> Iterator[Edit]:
        before, after = meaning_of(old), meaning_of(new)
        if old.key == new.key and old.name != new.name:
            yield edit_of(None, "name", old.name, new.name)
        if new.kind is Kind.PIPELINE:
            order = {activity.name: index for index, activity in enumerate(new.view.activities)}
            edits = self._of_activities(before, after)
            yield from sorted(edits, key=lambda edit: order.get(edit.activity or "", len(order)))
            before, after = before | {"activities": None}, after | {"activities": None}
        elif new.kind is Kind.DATA_FLOW:
            from .data_flows import compare_flows

            if difference := compare_flows(old, new):
                yield from difference.edits
                before, after = _without_steps(before), _without_steps(after)
        yield from self.of_values(None, before, after)

    def of_values(self, activity: str | None, old: JsonObject, new: JsonObject) -> list[Edit]:
        if fingerprint(old) == fingerprint(new):
            return []
        # An object that only one side has would be reported whole, hiding what is in it.
        blank: JsonObject = {"typeProperties": {}, "policy": {}}
        old, new = _differing(blank | old, blank | new)
        key = fingerprint(old), fingerprint(new)
        if key not in self._seen:
            self._seen[key] = sorted(self._deep(old, new), key=lambda edit: edit.path)
        return [replace(edit, activity=activity) for edit in self._seen[key]]

    def _of_activities(self, old: JsonObject, new: JsonObject) -> Iterator[Edit]:
        for name, before, after in activity_pairs(old, new):
            if before is not None and after is not None:
                yield from self.of_values(name, before, after)
            else:
                yield edit_of(name, "", _described(before), _described(after))

    def _deep(self, old: JsonObject, new: JsonObject) -> Iterator[Edit]:
        from deepdiff import DeepDiff
        from deepdiff.helper import notpresent

        difference = DeepDiff(
            old,
            new,
            view="tree",
            threshold_to_diff_deeper=0,
            zip_ordered_iterables=True,
            custom_operators=[_ComparedWhole()],
            ignore_private_variables=False,
        )
        for level in (level for levels in difference.values() for level in levels):
            path = tuple(level.path(output_format="list"))
            path = path[1:] if path[0] == "typeProperties" and path[1:] else path
            values = (ABSENT if value is notpresent else value for value in (level.t1, level.t2))
            yield edit_of(None, format_path(path), *values)


def _differing(old: JsonObject, new: JsonObject) -> tuple[JsonObject, JsonObject]:
    """Both objects without the members that they share, at any depth."""
    old, new = dict(old), dict(new)
    for key in old.keys() & new.keys():
        if fingerprint(old[key]) == fingerprint(new[key]):
            del old[key], new[key]
        elif isinstance(old[key], dict) and isinstance(new[key], dict):
            old[key], new[key] = _differing(old[key], new[key])
    return old, new


def _without_steps(flow: JsonObject) -> JsonObject:
    properties = as_object(flow.get("typeProperties"))
    return flow | {"typeProperties": {k: v for k, v in properties.items() if k not in _STEPS}}


def _described(activity: JsonObject | None) -> object:
    if activity is None:
        return ABSENT
    own = {key: value for key, value in activity.items() if key not in ("name", "typeProperties")}
    return own | as_object(activity.get("typeProperties"))


class _ComparedWhole:
    """Has deepdiff report texts and resized lists whole, for `edit_of` to diff by line.

    deepdiff would pair the items of lists by position, so that one insertion changed all after it,
    and would make a diff of its own of each text, in quadratic time.
    """

    def match(self, level: Any) -> bool:
        old, new = level.t1, level.t2
        if isinstance(old, list) and isinstance(new, list):
            return len(old) != len(new)
        return isinstance(old, str) and isinstance(new, str)

    def give_up_diffing(self, level: Any, diff_instance: Any) -> bool:
        if level.t1 != level.t2:
            diff_instance.custom_report_result("values_changed", level)
        return True
