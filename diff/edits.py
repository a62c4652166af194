"""The differences within one resource. Activities pair by name; deepdiff gets the rest."""

import re
from collections.abc import Collection, Iterator
from difflib import unified_diff
from typing import Any

from ..model.json_text import dump_json, fingerprint
from ..model.kinds import Kind
from ..model.meaning import meaning_of
from ..model.nodes import JsonObject, as_list, as_object, as_text, format_path
from ..model.resource import Resource
from ..model.scan import BRANCH_KEYS, Activity, Scan, with_branches
from ..model.secrets import secret_texts, without
from .results import Action, Edit

_INLINE_WIDTH = 100
# After a comma or before a clause, so that a long line of SQL or of an expression diffs in pieces.
_BREAK = re.compile(r"(?<=, )|(?<= )(?=(?:FROM|WHERE|AND|OR|JOIN|GROUP|ORDER)\b)", re.IGNORECASE)
_BRANCH_NAMES = {
    "ifTrueActivities": "true",
    "ifFalseActivities": "false",
    "defaultActivities": "default",
}


def edits_between(old: Resource, new: Resource) -> Iterator[Edit]:
    editor = _Editor(secret_texts(old.properties) | secret_texts(new.properties))
    before, after = meaning_of(old), meaning_of(new)
    if old.key == new.key and old.name != new.name:
        yield editor.edit(None, "name", old.name, new.name)
    if new.kind is Kind.PIPELINE:
        order = {activity.name: index for index, activity in enumerate(new.scan.activities)}
        edits = editor.of_activities(_flattened(before), _flattened(after))
        yield from sorted(edits, key=lambda edit: order.get(edit.activity or "", len(order)))
        before, after = (
            {k: v for k, v in side.items() if k != "activities"} for side in (before, after)
        )
    yield from editor.of_values(None, before, after)


def line_diff(old: list[str], new: list[str]) -> tuple[str, ...]:
    lines = list(unified_diff(old, new, n=2, lineterm=""))[2:]
    return tuple("..." if line.startswith("@@") else line for line in lines[1:])


class _Editor:
    def __init__(self, secrets: Collection[str]) -> None:
        self._secrets = secrets

    def of_activities(
        self, old: dict[str, JsonObject], new: dict[str, JsonObject]
    ) -> Iterator[Edit]:
        renames = _renamed_activities(old, new)
        old = {
            renames.get(key, key): _following(renames, node, old, new) for key, node in old.items()
        }
        for key in {**new, **old}:
            name = as_text(new.get(key, old.get(key, {})).get("name"))
            if key in old and key in new:
                yield from self.of_values(name, old[key], new[key])
            else:
                described = (
                    self._described(side[key]) if key in side else ... for side in (old, new)
                )
                yield self.edit(name, "", *described)

    def of_values(self, activity: str | None, old: JsonObject, new: JsonObject) -> Iterator[Edit]:
        if fingerprint(old) == fingerprint(new):
            return

        from deepdiff import DeepDiff
        from deepdiff.helper import notpresent

        # An object that only one side has would be reported whole, hiding what is in it.
        old, new = ({"typeProperties": {}, "policy": {}} | side for side in (old, new))
        difference = DeepDiff(
            old,
            new,
            view="tree",
            threshold_to_diff_deeper=0,
            zip_ordered_iterables=True,
            custom_operators=[_UnevenLists()],
            ignore_private_variables=False,
        )
        edits = []
        for level in (level for levels in difference.values() for level in levels):
            path = tuple(level.path(output_format="list"))
            path = path[1:] if path[0] == "typeProperties" and path[1:] else path
            values = (... if value is notpresent else value for value in (level.t1, level.t2))
            edits.append(self.edit(activity, format_path(path), *values))
        yield from sorted(edits, key=lambda edit: edit.path)

    def edit(self, activity: str | None, path: str, old: Any, new: Any) -> Edit:
        """`...` stands for a side that has no value."""
        action: Action = "add" if old is ... else "remove" if new is ... else "change"
        values = [None if value is ... else without(self._secrets, value) for value in (old, new)]
        texts = [
            None if raw is ... else _compact(v) for raw, v in zip((old, new), values, strict=True)
        ]
        if texts[0] == texts[1]:
            return Edit(action, activity, path, new="(a secret changed)")
        is_long = any(text and (len(text) > _INLINE_WIDTH or "\\n" in text) for text in texts)
        sides = [_lines(value) if text else [] for value, text in zip(values, texts, strict=True)]
        if is_long and (lines := line_diff(*sides)):
            return Edit(action, activity, path, lines=lines)
        return Edit(action, activity, path, texts[0], texts[1])

    def _described(self, activity: JsonObject) -> JsonObject:
        settings = as_object(activity.get("typeProperties"))
        return {k: v for k, v in activity.items() if k not in ("name", "typeProperties")} | settings


class _UnevenLists:
    """deepdiff would pair items by position, so one insertion would change all after it."""

    def match(self, level: Any) -> bool:
        are_lists = isinstance(level.t1, list) and isinstance(level.t2, list)
        return are_lists and len(level.t1) != len(level.t2)

    def give_up_diffing(self, level: Any, diff_instance: Any) -> bool:
        diff_instance.custom_report_result("values_changed", level)
        return True

    def normalize_value_for_hashing(self, parent: Any, obj: Any) -> Any:
        return obj


def _flattened(pipeline: JsonObject) -> dict[str, JsonObject]:
    """Each activity without those within it, and with its place. Duplicates get a number."""
    found: dict[str, JsonObject] = {}
    for activity in Scan(Kind.PIPELINE, pipeline).activities:
        node = dict(with_branches(activity.node, lambda _: None))
        if activity.type in BRANCH_KEYS:
            settings = {
                k: v for k, v in as_object(node.get("typeProperties")).items() if v is not None
            }
            cases = [as_object(case).get("value") for case in as_list(settings.get("cases"))]
            node["typeProperties"] = settings | ({"cases": cases} if cases else {})
        if activity.parent:
            node["within"] = [activity.parent.name, *_branch_name(activity, activity.parent)]
        if edges := as_list(node.pop("dependsOn", None)):
            node["after"] = [
                [e.get("activity"), *as_list(e.get("dependencyConditions"))]
                for e in map(as_object, edges)
            ]
        key = activity.name.lower()
        found[f"{key} {len(found)}" if key in found else key] = node
    return found


def _branch_name(activity: Activity, parent: Activity) -> list[object]:
    settings = parent.type_properties
    cases = map(as_object, as_list(settings.get("cases")))
    names = [case.get("value") for case in cases if case.get("activities") is activity.branch]
    return names + [
        name for key, name in _BRANCH_NAMES.items() if settings.get(key) is activity.branch
    ]


def _renamed_activities(old: dict[str, JsonObject], new: dict[str, JsonObject]) -> dict[str, str]:
    def by_content(
        side: dict[str, JsonObject], other: dict[str, JsonObject]
    ) -> dict[bytes, list[str]]:
        groups: dict[bytes, list[str]] = {}
        for key in (key for key in side if key not in other):
            content = {k: v for k, v in side[key].items() if k not in ("name", "after", "within")}
            groups.setdefault(fingerprint(content), []).append(key)
        return groups

    gone, fresh = by_content(old, new), by_content(new, old)
    return {
        keys[0]: fresh[c][0] for c, keys in gone.items() if len(keys) == len(fresh.get(c, ())) == 1
    }


def _following(
    renames: dict[str, str],
    node: JsonObject,
    old: dict[str, JsonObject],
    new: dict[str, JsonObject],
) -> JsonObject:
    """An old activity with the new names of its neighbours, so that a rename is said once."""

    def renamed(place: list[Any]) -> list[Any]:
        key = renames.get(str(place[0]).lower())
        return [new[key]["name"], *place[1:]] if key else place

    node = dict(node)
    if "within" in node:
        parent, *branch = node["within"]
        before, after = (
            as_list(as_object(side.get(key, {}).get("typeProperties")).get("cases"))
            for side, key in (
                (old, parent.lower()),
                (new, renames.get(parent.lower(), parent.lower())),
            )
        )
        if len(before) == len(after) and branch and branch[0] in before and branch[0] not in after:
            branch = [after[before.index(branch[0])]]
        node["within"] = renamed([parent, *branch])
    if "after" in node:
        node["after"] = sorted(map(renamed, node["after"]), key=lambda edge: str(edge[0]).lower())
    return node


def _compact(value: object) -> str:
    return dump_json(value, compact=True).decode()


def _lines(value: object) -> list[str]:
    if isinstance(value, str):
        lines = value.split("\n")
        return [
            piece
            for line in lines
            for piece in (_BREAK.split(line) if len(line) > _INLINE_WIDTH else [line])
        ]
    if isinstance(value, dict):
        return [f"{key}: {_compact(child)}" for key, child in value.items()]
    return [_compact(item) for item in value] if isinstance(value, list) else [_compact(value)]
