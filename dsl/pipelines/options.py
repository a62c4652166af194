"""Declares the options that steps share, such as `retries=`, and applies them and `adf.Policy`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, TypeAlias, TypedDict

from ...model.activity_types import DECLARED_READS, DECLARED_WRITES
from ...model.branches import with_branches
from ...model.catalogue import Shape, shape
from ...model.nodes import JsonObject, as_list
from ...model.settings import Choice
from .. import types
from ..call_sites import misuse
from ..durations import whole
from ..environments import converted
from ..expressions import Expr, Value
from ..markers import plain_text
from ..references import as_reference
from ..settings import Varying
from ..spellings import agreed
from ..typed_nodes import Raw, merged
from ..variation import by_environment
from .steps import After

DeclaredTables: TypeAlias = (
    "Value[str] | Sequence[Value[str]] | Mapping[Any, Value[str] | Sequence[Value[str]]]"
)
"""Tables or paths of the step's own linked service, or by linked service: `{lake: "raw/sales"}`."""


class StepOptions(TypedDict, total=False):
    after: After
    """What to wait for, in place of the statement before. `[]` waits for nothing."""
    description: str
    inactive: Value[bool] | Literal["Succeeded", "Failed", "Skipped"] | Expr[str]
    """Do not run it, and go on as if it had this status. True means "Succeeded"."""
    user_properties: Mapping[str, Value[str]]
    """Columns to show in monitoring."""
    reads: DeclaredTables
    writes: DeclaredTables
    """For lineage, what a notebook, a job or a procedure reads and writes."""
    raw: Raw


class SecureInputOptions(StepOptions, total=False):
    secure_input: bool


class SecureOptions(SecureInputOptions, total=False):
    secure_output: bool


class RunOptions(SecureOptions, total=False):
    timeout: Value[timedelta] | Value[str] | Literal[False]
    """False writes none, and takes none from the factory's defaults."""
    retries: Value[int]
    retry_interval: Value[timedelta]


POLICY_KEYWORDS = {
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
        type_conversion: bool = False,
    ) -> None:
        """`type_conversion` is the default for that option of `p.copy`."""
        self.converts_types = type_conversion
        interval = whole("Second", retry_interval)
        self.wire = types.ActivityPolicy(
            timeout=timeout, retry=retries, retry_interval_in_seconds=interval
        )


def class_keywords(options: Mapping[str, Any], activity: Shape) -> dict[str, Any]:
    """Convert a step's options, such as `retries=`, to the keywords of its class in `adf.types`."""
    keywords = {key: value for key, value in options.items() if key != "after"}
    if "inactive" in keywords and (status := _inactive_as(keywords.pop("inactive"))) is not None:
        state = converted(status, lambda _: "Inactive")
        keywords["state"] = agreed(keywords, "state", "inactive", state)
        keywords.setdefault("on_inactive_mark_as", status)
    properties = dict(keywords.pop("user_properties", None) or {})
    for keyword, name in (("reads", DECLARED_READS), ("writes", DECLARED_WRITES)):
        if keyword in keywords and (entries := _table_entries(keywords.pop(keyword))):
            properties[name] = "; ".join(entries)
    if properties:
        pairs = properties.items()
        keywords["user_properties"] = [types.UserProperty(name=k, value=v) for k, v in pairs]
    given = [key for key in POLICY_KEYWORDS if key in keywords and key not in activity.fields]
    if given:
        policy = _policy({key: keywords.pop(key) for key in given}, activity)
        written = keywords.get("policy") or {}
        keywords["policy"] = policy
        for name, value in written.items():
            policy[name] = agreed(policy, name, "policy", value)
    return keywords


def _table_entries(tables: object) -> list[str]:
    if isinstance(tables, Mapping):
        return [
            f"{name} in {as_reference(service)['referenceName']}"
            for service, names in tables.items()
            for name in _table_entries(names)
        ]
    return [
        f"{plain_text(name)}" for name in (tables if isinstance(tables, list | tuple) else [tables])
    ]


def _inactive_as(inactive: object) -> object:
    """The status that an inactive step reports. None where the step is active."""
    if (values := by_environment(inactive)) is None:
        return "Succeeded" if inactive is True else inactive or None
    statuses = {environment: _inactive_as(value) for environment, value in values.items()}
    return Varying(statuses) if any(statuses.values()) else None


def _policy(options: dict[str, Any], activity: Shape) -> JsonObject:
    field = activity.fields.get("policy")
    for option in options:
        if not field or POLICY_KEYWORDS[option] not in shape(field.type).fields:
            raise misuse("unknown-property", f'a {activity.tag} activity takes no "{option}"')
    if "retry_interval" in options:
        options["retry_interval"] = whole("Second", options["retry_interval"])
    return types.ActivityPolicy.made_of({}, {POLICY_KEYWORDS[k]: v for k, v in options.items()})


def takes_run_policy(activity_type: str) -> bool:
    """Whether an activity of this type can time out and be tried again."""
    found = shape("Activity").variants.get(activity_type)
    field = found.fields.get("policy") if found else None
    return field is not None and field.type == "ActivityPolicy"


def with_changes(activities: object, change: Callable[[JsonObject], JsonObject]) -> list[Any]:
    """Copies of these activities and of those within them, each with some changes laid over it."""

    def changed(activity: JsonObject) -> JsonObject:
        inner = with_branches(activity, lambda branch: with_changes(branch, change))
        changes = change(activity) if inner is activity else inner
        return merged(activity, changes) if changes else activity

    return [changed(activity) for activity in as_list(activities)]


def default_policy_of(
    activity: JsonObject, defaults: JsonObject, without_timeout: Collection[str]
) -> JsonObject:
    """The changes that give an activity the defaults that it lacks."""
    if not defaults or not takes_run_policy(activity["type"]):
        return {}
    if activity["name"] in without_timeout:
        defaults = {name: value for name, value in defaults.items() if name != "timeout"}
    policy = {**defaults, **activity.get("policy", {})}
    for name, default in defaults.items():
        if isinstance(own := policy[name], Choice) and not own.is_total:
            lacking = tuple(filter(own.lacks, own.environments))
            policy[name] = Choice((*own.options, (lacking, default)), own.environments)
    return {"policy": policy}
