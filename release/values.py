"""Filling in the secrets and required values of a release, from `ADF_*` variables or Key Vault."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import quote

import orjson

from ..diff.live import is_deployed
from ..generators.deployment import sets_globals
from ..generators.studio_parameters import parameterized
from ..model.blueprint import DEFAULT_ENVIRONMENT, Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, fault, stop_on_errors, suggest, warning
from ..model.json_text import digest
from ..model.kinds import Key, Kind
from ..model.nodes import JsonObject, as_object, as_text
from ..model.resource import Resource
from ..model.secrets import remember
from ..model.settings import MASK, Setting, VaultSecret, resolve, setting_type
from .address import CLOUDS
from .connection import AzureConnection
from .hidden_values import is_encrypted_by, may_hide_secrets, texts_by_place
from .selection import by_label, global_items, label_of
from .service import Service

_VAULT_ID = re.compile(r".*/vaults/([A-Za-z0-9-]+)/?", re.IGNORECASE)


def variable_for(setting: Setting) -> str:
    return "ADF_" + re.sub("[^A-Za-z0-9]", "_", setting.name).upper()


def variable_text(setting: Setting) -> str | None:
    """The variable's text. None if unset, which GitHub passes as "" and Azure as "$(NAME)"."""
    text = os.environ.get(variable_for(setting), "")
    return None if re.fullmatch(r"(\$\([\w.-]+\))?", text) else text


class ReleaseValues:
    """The secrets and required values that a release needs in one environment."""

    def __init__(
        self, source: Blueprint, environment: str, live: Blueprint, service: Service
    ) -> None:
        self._environment, self._service = environment, service
        self.warnings: dict[object, Diagnostic] = {}
        # Variables cannot override a source's values by environment. They can override Studio's.
        uses = source.setting_uses() if environment != DEFAULT_ENVIRONMENT else ()
        self._fixed = {setting.name for setting, _, _ in uses}
        self._fetched: dict[VaultSecret, JsonObject] = {}
        self._vaults: dict[str, AzureConnection] = {}
        wired = parameterized(source)
        self._wired_items = by_label(wired)
        self._unresolved = dict(self._deployable(source, wired, live))
        self._needs = {key: self._needed_by(r) for key, r in self._unresolved.items()}

    def masked(self) -> list[Resource]:
        """The factory and then its resources as a plan sees them, with a mask for each secret."""
        self._require(s for needs in self._needs.values() for s in needs if not s.secure)
        return [
            self._filled(resource, lambda s: MASK if s.secure else self._value(s))
            for resource in self._unresolved.values()
        ]

    def complete(self, keys: Sequence[Key]) -> dict[Key, Resource]:
        """The resources with these keys, with their real secrets filled in."""
        self._require(setting for key in keys for setting in self._needs[key])
        return {key: self._filled(self._unresolved[key], self._value) for key in keys}

    def secrets_of(self, key: Key) -> list[Setting]:
        return [setting for setting in self._needs[key] if setting.secure]

    def secret_places(self, item: Resource) -> dict[str, str]:
        """For each place that holds secrets in a resource or a global parameter, their names."""
        wired = self._wired_items.get(label_of(item).lower())
        if not wired or not wired.view.deferred:
            return {}
        marked = self._filled(wired, lambda s: f"\0{s.name}\0" if s.secure else "")
        texts = (entry for entry in texts_by_place(marked.properties) if "\0" in entry[1])
        return {place: ", ".join(text.lower().split("\0")[1::2]) for place, text in texts}

    def holders_of(self, patterns: Iterable[str], among: Iterable[Key]) -> Iterator[Key]:
        """The resources that hold a secret whose name matches."""
        uses = [(setting.name, key) for key in among for setting in self.secrets_of(key)]
        for pattern in patterns:
            keys = [key for name, key in uses if fnmatchcase(name.lower(), pattern.lower())]
            if not keys and pattern != "*":
                notes = suggest(pattern, (name for name, _ in uses))
                raise fault("unknown-reference", f'no secret matches "{pattern}"', None, *notes)
            yield from keys

    def is_supplied_anew(self, key: Key, found: Resource) -> bool:
        """Whether a variable supplies a secret that the live resource is not known to have."""
        supplied = [variable_text(setting) is not None for setting in self.secrets_of(key)]
        if not (supplied and all(supplied)) or may_hide_secrets(found):
            return any(supplied)
        complete = self._filled(self._unresolved[key], self._value)
        if found.kind is Kind.FACTORY:
            own = global_items(complete.properties["globalParameters"], complete)
            complete = next(item for item in own if item.key == found.key)
        return not is_deployed(complete, found)

    def vault_versions(self, keys: Iterable[Key]) -> dict[Key, str]:
        """For each resource, a digest of its secrets' version ids, which give no secret away."""
        versions = {}
        for key in sorted(keys):
            unset = (setting for setting in self.secrets_of(key) if not variable_text(setting))
            vaulted = [setting.in_vault.get(self._environment) for setting in unset]
            ids = [self._version_of(secret) for secret in vaulted if secret]
            if ids and all(ids):
                versions[key] = digest(ids)
        return versions

    def _deployable(
        self, source: Blueprint, wired: Blueprint, live: Blueprint
    ) -> Iterator[tuple[Key, Resource]]:
        """What to deploy, with settings for masked secrets and those another factory encrypted."""
        own = dict(wired.factory.properties)
        if not sets_globals(source):
            own.pop("globalParameters", None)
        yield live.factory.key, replace(wired.factory, properties=own)
        for original, resource in zip(source.resources, wired.resources, strict=True):
            if resource.is_in(self._environment):
                is_own = is_encrypted_by(original.resolve(self._environment), live)
                keeps = is_own and not any(map(variable_text, self._needed_by(resource)))
                yield resource.key, original if keeps else resource

    def _needed_by(self, resource: Resource) -> list[Setting]:
        needed: dict[str, Setting] = {}
        self._filled(resource, lambda setting: needed.setdefault(setting.name, setting) and MASK)
        return list(needed.values())

    def _version_of(self, secret: VaultSecret) -> str:
        if secret not in self.warnings:
            try:
                return as_text(self._from_vault(secret, repeatable=False).get("id"))
            except AdfgenError as error:
                failure = error.diagnostics[0]
                note = "so nothing shows whether it has changed since it was released"
                self.warnings[secret] = warning(failure.code, failure.message, None, note)
        return ""

    def _require(self, settings: Iterable[Setting]) -> None:
        """Raise one error that names each setting for which there is no value."""
        by_variable: dict[str, Setting] = {}
        for setting in settings:
            first = by_variable.setdefault(variable_for(setting), setting)
            if first.name != setting.name:
                message = f'"{first.name}" and "{setting.name}" would share {variable_for(first)}'
                raise fault("duplicate-name", message, None, "rename one of them")
        missing = [
            Diagnostic(
                "missing-value",
                f'the release needs the {"secret" if setting.secure else "value"} "{setting.name}"',
                notes=(f"set the variable {variable}",),
            )
            for variable, setting in by_variable.items()
            if variable_text(setting) is None and self._environment not in setting.in_vault
        ]
        stop_on_errors(missing)

    def _filled(self, resource: Resource, find: Callable[[Setting], Any]) -> Resource:
        """The resource with what `find` gives for each setting that takes a variable."""

        def supply(setting: Setting) -> Any:
            takes_variable = self._takes_variable(setting)
            return find(setting) if takes_variable else setting.resolve(self._environment)

        # A factory's location and tags may be settings too.
        if not resource.view.deferred and resource.kind is not Kind.FACTORY:
            return resource
        parts = [resource.properties, resource.envelope]
        properties, envelope = resolve(parts, self._environment, supply)
        return replace(resource, properties=properties, envelope=envelope)

    def _takes_variable(self, setting: Setting) -> bool:
        if not setting.values or (text := variable_text(setting)) is None:
            return not setting.values
        if setting.name in self._fixed and text != str(setting.values[self._environment]):
            message = f"{variable_for(setting)} is not used: the source has its own value"
            self.warnings[setting.name] = warning("ignored-variable", message)
        return setting.name not in self._fixed

    def _value(self, setting: Setting) -> Any:
        if (text := variable_text(setting)) is None:
            text = as_text(self._from_vault(setting.in_vault[self._environment]).get("value"))
        if setting.secure:
            remember(text)
        if setting.secure and MASK in text:
            raise fault("missing-value", f'"{setting.name}" is a mask, and not the secret itself')
        return text if setting.type == "string" else _typed(text, setting)

    def _from_vault(self, secret: VaultSecret, repeatable: bool = True) -> JsonObject:
        if secret not in self._fetched:
            what = f'read the secret "{secret.name}" from Key Vault'
            vault = self._vault(secret.vault_id)
            url = f"{vault.url}/secrets/{quote(secret.name, safe='')}"
            self._fetched[secret] = as_object(vault.send(what, "GET", url, repeatable=repeatable))
        return self._fetched[secret]

    def _vault(self, vault_id: str) -> AzureConnection:
        if not (match := _VAULT_ID.fullmatch(vault_id)):
            raise fault("invalid-address", f'"{vault_id}" is not the resource id of a Key Vault')
        if vault_id not in self._vaults:
            service, domain = self._service, CLOUDS[self._service.cloud].vault_domain
            url, scope = f"https://{match[1]}.{domain}", f"https://{domain}/.default"
            self._vaults[vault_id] = AzureConnection(
                url, "7.4", scope, service.credential, service.waiter
            )
        return self._vaults[vault_id]


def _typed(text: str, setting: Setting) -> Any:
    try:
        value = orjson.loads(text.lower() if setting.type == "boolean" else text)
    except orjson.JSONDecodeError:
        value = text
    if (setting.type, setting_type(value)) not in ((setting.type,) * 2, ("number", "integer")):
        raise fault("wrong-type", f"{variable_for(setting)} must be JSON of type {setting.type}")
    return value
