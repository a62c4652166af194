"""The options that all activities share, and a factory's defaults for them."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import timedelta
from typing import Any, Literal, TypedDict

from ...model.catalogue import Shape, shape
from ...model.nodes import JsonObject, as_list
from ...model.scan import with_branches
from .. import types
from ..call_sites import misuse
from ..environments import whole
from ..expressions import Value
from ..typed_nodes import Raw, merged
from .steps import After


class StepOptions(TypedDict, total=False):
    after: After
    """What to wait for, in place of the statement before. `[]` waits for nothing."""
    description: str
    inactive: bool | Literal["Succeeded", "Failed", "Skipped"]
    """Do not run it, and go on as if it had this status. True means "Succeeded"."""
    user_properties: Mapping[str, Value[str]]
    """Columns to show in monitoring."""
    raw: Raw


class SecureInputOptions(StepOptions, total=False):
    secure_input: bool


class SecureOptions(SecureInputOptions, total=False):
    secure_output: bool


class RunOptions(SecureOptions, total=False):
    timeout: Value[timedelta] | Value[str]
    retries: Value[int]
    retry_interval: Value[timedelta]


_POLICY_KEYWORDS = {
    "timeout": "timeout",
    "retries": "retry",
    "retry_interval": "retry_interval_in_seconds",
    "secure_input": "secure_input",
    "secure_output": "secure_output",
}


class Policy:
    """How long activities may run, and how often they are tried again."""

    def __init__(
        self,
        *,
        timeout: Value[timedelta] | None = None,
        retries: Value[int] | None = None,
        retry_interval: Value[timedelta] | None = None,
    ) -> None:
        interval = whole("seconds", retry_interval)
        self.wire = types.ActivityPolicy(
            timeout=timeout, retry=retries, retry_interval_in_seconds=interval
        )


def class_keywords(options: Mapping[str, Any], activity: Shape) -> dict[str, Any]:
    """A step's options as keywords of its generated class."""
    keywords = {key: value for key, value in options.items() if key != "after"}
    if inactive := keywords.pop("inactive", False):
        keywords["state"] = "Inactive"
        keywords["on_inactive_mark_as"] = "Succeeded" if inactive is True else inactive
    if properties := keywords.pop("user_properties", None):
        pairs = properties.items()
        keywords["user_properties"] = [types.UserProperty(name=k, value=v) for k, v in pairs]
    given = [key for key in _POLICY_KEYWORDS if key in keywords and key not in activity.fields]
    if given:
        keywords["policy"] = _policy({key: keywords.pop(key) for key in given}, activity)
    return keywords


def _policy(options: dict[str, Any], activity: Shape) -> JsonObject:
    field = activity.fields.get("policy")
    for option in options:
        if not field or _POLICY_KEYWORDS[option] not in shape(field.type).fields:
            raise misuse("unknown-property", f'a {activity.tag} activity takes no "{option}"')
    options["retry_interval"] = whole("seconds", options.get("retry_interval"))
    return types.ActivityPolicy.make({_POLICY_KEYWORDS[k]: v for k, v in options.items()})


def takes_run_policy(activity_type: str) -> bool:
    """Whether it can time out and be tried again."""
    found = shape("Activity").variants.get(activity_type)
    field = found.fields.get("policy") if found else None
    return field is not None and field.type == "ActivityPolicy"


def with_default_policy(activities: object, defaults: JsonObject) -> list[Any]:
    """Copies of these activities and of those within them, each with the defaults that it lacks."""

    def completed(activity: JsonObject) -> JsonObject:
        if takes_run_policy(activity["type"]):
            return merged(activity, {"policy": {**defaults, **activity.get("policy", {})}})
        inner = with_branches(activity, lambda branch: with_default_policy(branch, defaults))
        return merged(activity, inner)

    return [completed(activity) for activity in as_list(activities)]
