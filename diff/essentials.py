"""The summary that `diff` shows for an added resource: its schedule, properties or activities."""

from collections.abc import Iterator

from ..model.kinds import Kind
from ..model.meaning import meaning_of
from ..model.nodes import JsonPath, as_object, format_path
from ..model.resource import Resource
from ..model.secrets import current_mask
from ..model.trigger_text import when
from ..model.view import Activity
from .results import Edit
from .showing import ABSENT, edit_of

# These properties would crowd out what the resource connects to.
_INCIDENTAL = ("annotations", "description", "folder", "parameters", "schema", "structure")
# A flow's sources, sinks and steps say more in a few lines than the start of its script.
_SUMMARISED_ELSEWHERE = {Kind.DATA_FLOW: "script", Kind.TRIGGER: "recurrence"}
_MAX_HEADLINE = 120
# The first of these that an activity has says most about what it does.
_HEADLINES = ("url", "notebookPath", "pythonFile", "storedProcedureName", "variableName", "items")


def essentials_of(resource: Resource) -> Iterator[Edit]:
    if resource.kind is Kind.PIPELINE:
        for activity in resource.view.activities:
            yield Edit("add", activity.name, "", new=_activity_summary(activity))
        return
    if resource.kind is Kind.TRIGGER:
        yield Edit("add", None, "fires", new=current_mask().text(when(resource.view)))
    properties = {k: v for k, v in meaning_of(resource).items() if k not in _INCIDENTAL}
    type_properties = dict(as_object(properties.pop("typeProperties", None)))
    type_properties.pop(_SUMMARISED_ELSEWHERE.get(resource.kind, ""), None)
    for path, value in (*_leaves(properties, ()), *_leaves(type_properties, ())):
        yield edit_of(None, format_path(path), ABSENT, value)


def _activity_summary(activity: Activity) -> str:
    parts = [activity.type]
    headline = next(filter(None, map(activity.type_properties.text, _HEADLINES)), "")
    headline = headline or " ".join(
        s.text("text") for s in activity.type_properties.each("scripts")
    )
    if headline := " ".join(current_mask().text(headline).split()):
        parts.append(headline[:_MAX_HEADLINE] + ("..." if headline[_MAX_HEADLINE:] else ""))
    parts += dict.fromkeys(f"{to.use.value} {to.name}" for to in activity.references)
    if activity.parent:
        parts.append(f'within "{activity.parent.name}"')
    return ", ".join(parts if activity.is_active else [*parts, "inactive"])


def _leaves(value: object, path: JsonPath) -> Iterator[tuple[JsonPath, object]]:
    """Each plain value with its path. A reference stands as its name."""
    if isinstance(value, dict) and "referenceName" in value:
        yield path, value["referenceName"]
        yield from _leaves(value.get("parameters", {}), (*path, "parameters"))
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _leaves(child, (*path, key))
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from _leaves(item, (*path, index))
    else:
        yield path, value
