"""For `cost`: looking up durations and counts in the usage file, and reporting bad entries."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Location, suggest, warning
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_object, member
from ..model.resource import Resource
from ..model.values.following import branch_for
from ..model.view import Activity, Branch
from ..readers.validation import closed

_KEYS_OF_KIND = {
    Kind.TRIGGER: ("firings", "started"),
    Kind.PIPELINE: ("runs", "changed"),
    Kind.INTEGRATION_RUNTIME: ("hours", "hourly_price"),
}
_KEYS_OF_TYPE = {
    "ForEach": ("items",),
    "Until": ("items",),
    "IfCondition": ("branches",),
    "Switch": ("branches",),
    "Copy": ("minutes", "billed_minutes", "dius", "queue_minutes"),
    "ExecuteDataFlow": ("minutes", "billed_minutes", "cores"),
}
_OTHER_KEYS = ("minutes", "billed_minutes")
_NUMBER = {"type": "number", "minimum": 0, "maximum": 10**9}
_VALUES: JsonObject = {
    **{key: _NUMBER for keys in (*_KEYS_OF_KIND.values(), *_KEYS_OF_TYPE.values()) for key in keys},
    "changed": _NUMBER | {"maximum": 1},
    "started": {"type": "boolean"},
    "branches": {"type": "object", "additionalProperties": _NUMBER | {"maximum": 1}},
}


def usage_schema(environments: tuple[str, ...]) -> JsonObject:
    """The usage file's JSON Schema. An entry may hold a table of overrides for each environment."""
    overrides = dict.fromkeys(environments, closed(_VALUES))
    return {"type": "object", "additionalProperties": closed(overrides | _VALUES)}


class Usage:
    """The entries of a usage file for one environment. Names ignore case."""

    def __init__(self, table: Mapping[str, JsonObject], environment: str) -> None:
        self._entries = {
            name.lower(): entry | as_object(entry.get(environment)) for name, entry in table.items()
        }

    def of(self, name: str) -> Mapping[str, Any]:
        """The entry of a trigger, a pipeline or a runtime, or of "PIPELINE/ACTIVITY"."""
        return self._entries.get(name.lower(), {})

    def set_defaults(self, name: str, defaults: JsonObject) -> None:
        self._entries[name.lower()] = {**defaults, **self.of(name)}


def entry_name(pipeline: Resource, activity: Activity) -> str:
    return f"{pipeline.name}/{activity.name}"


def branches_of(choice: Activity) -> dict[str, Branch]:
    """Each way out of an If or a Switch, by its name in a usage file. The last is the fallback."""
    if choice.type == "IfCondition":
        return {"true": branch_for(choice, True), "false": branch_for(choice, False)}
    cases = (str(case.value("value")) for case in choice.type_properties.each("cases"))
    named = {"case default" if c == "default" else c: branch_for(choice, c) for c in cases}
    return named | {"default": branch_for(choice)}


def ignored_usage(
    table: Mapping[str, JsonObject], source: Blueprint, file: Location
) -> Iterator[Diagnostic]:
    """A warning for each entry or value that the estimate would pass over, or cannot believe."""
    keys: dict[str, tuple[str, ...]] = {}
    branches: dict[str, list[str]] = {}
    for resource in (r for e in source.environments for r in source.resolve(e).resources):
        # A trigger and a pipeline may have one name.
        own = (*keys.get(resource.name, ()), *_KEYS_OF_KIND.get(resource.kind, ()))
        keys[resource.name] = tuple(dict.fromkeys(own))
        for activity in resource.view.activities:
            name = entry_name(resource, activity)
            own = () if activity.description.is_built_in else _OTHER_KEYS
            keys[name] = _KEYS_OF_TYPE.get(activity.type, own)
            branches[name] = [*branches_of(activity)] if "branches" in keys[name] else []

    def ignored(message: str, *notes: str) -> Diagnostic:
        return warning("ignored-usage", message, file, *notes)

    for name, entry in table.items():
        if not (allowed := member(keys, name)):
            yield ignored(f'the factory has nothing named "{name}" to price', *suggest(name, keys))
            continue
        for values in (entry, *(as_object(entry.get(e)) for e in source.environments)):
            for key in sorted(values.keys() - {*allowed, *source.environments}):
                yield ignored(f'"{name}" takes no "{key}"', f"it takes: {', '.join(allowed)}")
            known, shares = member(branches, name, ()), as_object(values.get("branches"))
            # Measured shares are rounded.
            if (total := round(sum(shares.values()), 2)) > 1:
                yield ignored(f'the shares of "{name}" add up to {total:g}, which is more than 1')
            for key in sorted(shares.keys() - {*known}):
                yield ignored(f'"{name}" has no branch "{key}"', f"it has: {', '.join(known)}")
