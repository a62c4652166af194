"""Replacing the activities within a container's JSON, for the DSL, `diff` and `import`."""

from collections.abc import Callable

from .activity_types import ACTIVITY_TYPES, UNDESCRIBED
from .nodes import JsonObject, as_object


def with_branches(activity: JsonObject, change: Callable[[object], object]) -> JsonObject:
    """A copy of an activity with each of its lists of inner activities changed."""
    keys = ACTIVITY_TYPES.get(str(activity.get("type")), UNDESCRIBED).branches
    if not keys or not isinstance(activity.get("typeProperties"), dict):
        return activity
    properties = {k: change(v) if k in keys else v for k, v in activity["typeProperties"].items()}
    if isinstance(cases := properties.get("cases"), list):
        properties["cases"] = [
            {**case, "activities": change(case["activities"])}
            if "activities" in as_object(case)
            else case
            for case in cases
        ]
    return {**activity, "typeProperties": properties}
