"""For `diff`: finding new or changed settings, and properties that now read another setting."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeAlias

from ..generators.studio_parameters import parameterized
from ..model.blueprint import Blueprint
from ..model.kinds import Key
from ..model.nodes import JsonObject, as_object, format_path, path_to
from ..model.resource import Resource
from ..model.settings import Choice, JoinedText, Setting, settings_in
from .results import Change, Risk
from .showing import ABSENT, edit_of

Wiring: TypeAlias = dict[tuple[str | None, str], object]
"""Each value of a resource that is made from settings, by its activity and its path."""


class Parameters:
    """The settings that one side's release is given, and the resources that read them."""

    def __init__(self, source: Blueprint) -> None:
        self.source = source
        blueprint = parameterized(source)
        self.resources = {r.key: r for r in (blueprint.factory, *blueprint.resources)}
        self.users: dict[str, tuple[Setting, set[Key | None]]] = {}
        """By name, each setting with the resources that read it. None stands for the factory."""
        envelope = blueprint.factory.envelope if blueprint.owns_factory else {}
        uses = [(each, blueprint.factory) for each in settings_in([envelope, blueprint.carried])]
        uses += ((setting, user) for setting, user, place in blueprint.setting_uses() if place)
        for setting, user in uses:
            key = None if user is blueprint.factory else user.key
            self.users.setdefault(setting.name, (setting, set()))[1].add(key)


def declarations(side: Parameters, other: Parameters, with_values: bool) -> JsonObject:
    """A side's parameters as JSON, except those that are added or removed with a whole resource."""
    return {
        name: _declaration(setting, with_values)
        for name, (setting, users) in side.users.items()
        if name in other.users or any(user is None or user in other.resources for user in users)
    }


def rewirings(
    old: Parameters, new: Parameters, changed: set[Key]
) -> Iterator[tuple[Resource, Change]]:
    """A change for each resource that now reads other settings, which its values may not show.

    In a resource that has `changed` anyway, only a swap of settings that a release supplies counts.
    """
    for resource, before, after in _wirings(old, new):
        change, edits = Change("change", resource.kind, resource.name), []
        for place in before | after:
            sides = before.get(place), after.get(place)
            is_swap = all(sides) and _supplied(sides[0]) != _supplied(sides[1])
            was, now = (_formula(side) or ABSENT for side in sides)
            if was != now and (is_swap or change.key not in changed):
                edits.append(edit_of(place[0], f"{place[1]} (its settings)", was, now))
        if edits:
            yield resource, replace(change, edits=tuple(edits))


def swapped_secrets(old: Parameters, new: Parameters) -> dict[Key, Risk]:
    """The resources in which a secret takes another's place. Their masked values show no edit."""
    risks = {}
    for resource, before, after in _wirings(old, new):
        names: set[str] = set()
        for place in before.keys() & after.keys():
            earlier, now = _secrets(before[place]), _secrets(after[place])
            if earlier and earlier != now:
                names.update(now)
        if names:
            message = f"{resource} takes another secret: {', '.join(sorted(names))}"
            risks[resource.key] = Risk("authentication", message)
    return risks


def new_parameters(old: Parameters, new: Parameters) -> Iterator[Risk]:
    """A risk for each parameter that a release must supply from now on."""
    for name, (setting, _) in sorted(new.users.items()):
        was_needed = name in old.users and _must_be_supplied(old.users[name][0])
        if _must_be_supplied(setting) and not was_needed:
            what = "secret" if setting.secure else "parameter"
            yield Risk("new-parameter", f'the release must supply the new {what} "{name}"')


def _must_be_supplied(setting: Setting) -> bool:
    return not (setting.values and setting.allows_default) and not setting.in_vault


def _wirings(old: Parameters, new: Parameters) -> Iterator[tuple[Resource, Wiring, Wiring]]:
    """Each resource that both sides have, with its old and its new wiring."""
    for key, after in new.resources.items():
        if before := old.resources.get(key):
            yield after, _wiring(before), _wiring(after)


def _declaration(setting: Setting, with_values: bool) -> JsonObject:
    members = {
        "type": setting.type,
        "secure": setting.secure,
        "required": not (setting.values and setting.allows_default),
        "description": setting.description,
        "keyVault": {name: "/secrets/".join(at) for name, at in setting.in_vault.items()},
        "values": with_values and dict(setting.values),
    }
    return {key: value for key, value in members.items() if value}


def _wiring(resource: Resource) -> Wiring:
    found: Wiring = {}
    for container, key, activity in resource.view.deferred:
        root = activity.node if activity else resource.properties
        path = (*(path_to(container, root) or ()), key)
        steps = tuple(step for step in path if step not in ("typeProperties", "value", None))
        found[activity.name if activity else None, format_path(steps)] = container[key]
    return found


def _supplied(value: object) -> list[str]:
    return [setting.name for setting in settings_in(value) if not setting.values]


def _secrets(value: object) -> list[str]:
    return [setting.name for setting in settings_in(value) if setting.secret]


def _formula(value: Any) -> Any:
    """How a value is made from settings, as JSON: "{server}.database.windows.net".

    What holds no setting is left out, since the comparison of each environment sees all of it.
    """
    if isinstance(value, Setting):
        return f"{{{value.name}}}"
    if isinstance(value, JoinedText):
        return "".join(p if isinstance(p, str) else str(_formula(p)) for p in value.parts)
    if isinstance(value, Choice):
        value = {name: option for names, option in value.options for name in names}
    elif is_dataclass(value):
        members = (getattr(value, field.name) for field in fields(value))
        return {type(value).__name__: [m if isinstance(m, str) else _formula(m) for m in members]}
    children = dict(enumerate(value)) if isinstance(value, list) else as_object(value)
    return {str(key): formula for key, child in children.items() if (formula := _formula(child))}
