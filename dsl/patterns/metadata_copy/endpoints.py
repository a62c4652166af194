"""Works out as text where a metadata-driven copy reads and writes: its addresses and folders.

The control database keeps each watermark under these addresses, so a linked service can be
renamed. An address may hold settings. A time in a sink's folder stands as "{date}".
"""

import re
from typing import Any

from ....model.addresses import address_of
from ....model.copies import Deployed, Endpoint
from ....model.nodes import PythonOrigin, as_object, transform_json, unwrapped
from ....model.resource import Resource
from ....model.settings import DeployTimeValue, settings_in
from ....model.values.knowledge import Knowledge
from ....model.values.unknowns import has_unknown
from ...call_sites import call_site
from ...expressions import Expr, PlainText, Value
from ...global_parameters import GlobalParameter
from ...markers import split_markers
from ...public import Database, LinkedService
from ...references import definition_of
from ...settings import SettingExpr, deployed_text

# A placeholder, which the control database replaces with the factory's name.
THIS_FACTORY = "{factory}"

_WORD = re.compile(r"adfgen(\d+)setting", re.IGNORECASE)
_CLOCK = re.compile(r"utcNow\(|get(Past|Future)Time\(|guid\(|\.(TriggerTime|RunId|GroupId)", re.I)


def stored_address(service: LinkedService) -> str:
    """A service's "server/database". Where that is unknown, the factory's and service's names."""
    given = as_object(service.properties.get("typeProperties"))
    if service.properties["type"] == "AmazonS3" and "serviceUrl" not in given:
        return "s3"
    secret = as_object(given.get("connectionString") or given.get("sasUri"))
    settings, vault = _SettingsAsWords(), definition_of(secret.get("store"))
    resource = settings.resource(service.original)
    known = Knowledge().within(resource, transform_json(arguments_of(service), settings.word))
    found = address_of(resource, known, lambda _: vault and settings.resource(vault))
    parts = [found.host or found.secret, found.database if isinstance(service, Database) else ""]
    if not parts[0] or has_unknown(parts):
        parts = [THIS_FACTORY, service.name, *map(str, known.parameters.values())]
    return settings.restored("/".join(part for part in parts if part and not has_unknown(part)))


class _SettingsAsWords:
    """Swaps each setting for a made-up word and back, since the evaluator knows no settings."""

    def __init__(self) -> None:
        self._settings: list[DeployTimeValue] = []

    def resource(self, service: Any) -> Resource:
        properties = transform_json(service.properties, self.word)
        return Resource(service.kind, service.name, properties, PythonOrigin(call_site()))

    def word(self, node: object) -> object:
        if not isinstance(node, DeployTimeValue) or any(s.secure for s in settings_in(node)):
            return node
        if parts := getattr(node, "parts", None):
            return "".join(str(self.word(part)) for part in parts)
        self._settings.append(node)
        return f"adfgen{len(self._settings) - 1}setting"

    def restored(self, text: str) -> str:
        return _WORD.sub(lambda m: f"{SettingExpr(self._settings[int(m[1])], 'string')}", text)


def arguments_of(service: LinkedService) -> dict[str, Any]:
    """What a linked service with parameters is called with, its defaults included."""
    declared = as_object(service.original.properties.get("parameters"))
    defaults = {name: as_object(found).get("defaultValue") for name, found in declared.items()}
    return defaults | as_object(service.reference().get("parameters"))


def endpoint_of(service: LinkedService) -> Endpoint:
    given = as_object(service.reference().get("parameters"))
    arguments = tuple((name, unwrapped(value)) for name, value in given.items())
    return Endpoint(service.name, as_deployed(stored_address(service)), arguments)


def as_deployed(text: Value[str]) -> Deployed:
    """Text for the blueprint: a global parameter becomes its value, other expressions `{...}`."""

    def known(value: Expr[object]) -> Expr[object]:
        if isinstance(value, SettingExpr | PlainText):
            return value
        if isinstance(value, GlobalParameter):
            given = value.declaration.specification["value"]
            is_deferred = isinstance(given, DeployTimeValue)
            return SettingExpr(given, "string") if is_deferred else PlainText(str(given))
        return PlainText("{" + " ".join(split_markers(value.source)[0]) + "}")

    texts, values = split_markers(f"{text}")
    return deployed_text(texts, [known(value) for value in values]) or ""


def reads_clock(text: Value[str]) -> bool:
    return any(map(_is_clock, split_markers(f"{text}")[1]))


def without_clock(text: Value[str]) -> str:
    """The text with "{date}" for each time in it, so that a dated folder counts as one place."""
    texts, values = split_markers(f"{text}")
    steady = ("{date}" if _is_clock(value) else f"{value}" for value in values)
    return "".join(text + value for text, value in zip(texts, (*steady, ""), strict=True))


def _is_clock(value: Expr[object]) -> bool:
    return not isinstance(value, SettingExpr | PlainText) and bool(_CLOCK.search(value.source))
