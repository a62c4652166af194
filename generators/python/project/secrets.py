"""For `import`: keeping secrets out of the Python as settings, and restoring them for the proof."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ....model.blueprint import Blueprint
from ....model.diagnostics import fault
from ....model.kinds import Key
from ....model.nodes import JsonPath, format_path
from ....model.resource import Resource
from ....model.secrets import WrittenSecret, secrets_of
from ....model.settings import DeployTimeValue, JoinedText, Replacement, Setting, resolve
from ...studio_parameters import ParameterNames
from ..values.trial import ResolvedPair


class LiftedSecrets:
    """A factory's resources with a secret setting in place of each literal secret."""

    def __init__(self, source: Blueprint, released: Blueprint) -> None:
        """`released` is the source with Studio's parameters, which hide some secrets already."""
        taken = (setting.name for setting, *_ in released.setting_uses())
        self._names = ParameterNames(source.environments, taken)
        self._by_value: dict[str, Setting] = {}
        self._values: dict[str, Mapping[str, Any]] = {}
        """What each secret setting stands for in each environment, by its name."""
        self._originals: dict[Key, Resource] = {}
        """The resources of the source that had literal secrets."""
        sides = ([side.factory, *side.resources] for side in (source, released))
        pairs = list(zip(*sides, strict=True))
        for before, after in pairs:
            if after is not before:
                self._note_hidden(before.properties, after.properties)
        # Search the parameterized resources too: a setting's name may show that it is a secret.
        changed = [after for before, after in pairs[1:] if after is not before]
        found, named = secrets_of(source), secrets_of(replace(released, resources=changed))
        self.resources = [
            self._lifted(before, after, [*named.within(after), *found.within(before)])
            for before, after in pairs
        ]
        """The factory, and then the others."""
        self.texts = {text for secret in (*found.found, *named.found) for text in secret.values}

    def put_back(self, prepared: Resource, rebuilt: Resource, environment: str) -> ResolvedPair:
        """A resource of the source and what its Python builds, both with their secrets."""

        def supply(setting: Setting) -> object:
            lifted = self._values.get(setting.name)
            return lifted[environment] if lifted else setting.resolve(environment)

        if original := self._originals.get(prepared.key):
            properties = resolve(rebuilt.properties, environment, supply)
            return original.resolve(environment), replace(rebuilt, properties=properties)
        return prepared.resolve(environment), rebuilt.resolve(environment)

    def _note_hidden(self, before: Any, after: Any) -> None:
        if isinstance(after, Setting) and after.secret and after is not before:
            self._note(after, before)
        elif isinstance(after, dict) and isinstance(before, dict):
            for key in after.keys() & before.keys():
                self._note_hidden(before[key], after[key])
        elif isinstance(after, list) and isinstance(before, list):
            for pair in zip(before, after, strict=False):
                self._note_hidden(*pair)

    def _note(self, setting: Setting, value: object) -> Setting:
        self._values[setting.name] = {e: resolve(value, e) for e in self._names.environments}
        if isinstance(value, str) and value.strip("* "):
            self._by_value.setdefault(value, setting)
        return setting

    def _lifted(self, before: Resource, after: Resource, secrets: list[WrittenSecret]) -> Resource:
        by_path = {secret.path: secret for secret in secrets}
        holders = {path[:length] for path in by_path for length in range(len(path) + 1)}

        def visit(value: Any, path: JsonPath) -> Any:
            if path not in holders:
                return value
            if isinstance(value, dict):
                return {key: visit(child, (*path, key)) for key, child in value.items()}
            if isinstance(value, list):
                return [visit(child, (*path, index)) for index, child in enumerate(value)]
            if isinstance(value, Setting):
                hidden = replace(value, values={}, secure=True)
                return value if value.secret else self._note(hidden, value)
            if isinstance(value, DeployTimeValue):
                return self._new(f"{after.name}_{path[-1]}", value)
            if isinstance(value, int | float) and path in by_path:
                return self._number(value, by_path[path])
            return self._text(value, by_path[path]) if path in by_path else value

        if secrets:
            after = replace(after, properties=visit(after.properties, ()), parameter_rules=None)
        if any(s.name in self._values for p in after.view.deferred for s in p.value.settings()):
            self._originals[before.key] = before
        return after

    def _number(self, number: float, secret: WrittenSecret) -> Setting:
        """A secret setting for a number. Refused in a body or default, as it would become text."""
        if {"body", "defaultvalue"} & {str(step).lower() for step in secret.path}:
            message = f"{secret.resource} has a secret as a number: {format_path(secret.path)}"
            note = "a release supplies only text: put it in quotes, and import again"
            raise fault("plaintext-secret", message, None, note, "nothing was written")
        return self._new(f"{secret.resource.name}_{secret.name}", number)

    def _text(self, text: str, secret: WrittenSecret) -> str | DeployTimeValue:
        parts: list[str | DeployTimeValue] = []
        offset = 0
        for span in secret.spans:
            title = f"{secret.resource.name}_{secret.name}"
            setting = self._by_value.get(span.value) or self._new(title, span.value)
            # Only an apostrophe that is doubled stays within an expression's quotes.
            value = Replacement(setting, "'", "''") if span.is_quoted else setting
            parts += (text[offset : span.start], value)
            offset = span.end
        parts = [part for part in (*parts, text[offset:]) if part != ""]
        return parts[0] if len(parts) == 1 else JoinedText(tuple(parts))

    def _new(self, wanted: str, value: object) -> Setting:
        return self._note(Setting(self._names.claim(wanted), "string", {}, secure=True), value)
