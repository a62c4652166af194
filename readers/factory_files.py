"""Reads a Studio folder's `factory/` as one factory: the chosen file, or what all files share."""

from dataclasses import replace
from typing import Any

from ..model.diagnostics import Diagnostic, fault, suggest, warning
from ..model.kinds import Kind
from ..model.nodes import as_object
from ..model.resource import Resource
from ..model.settings import Setting, setting_type, settings_in
from ..model.text_files import FilePath, location_of
from .json_files import JsonOrigin

_SET_BY_AZURE = ("principalId", "tenantId")


def pick_factory(
    candidates: list[Resource], wanted: str | None, folder: FilePath, is_owned: bool
) -> tuple[str | None, Resource, list[Diagnostic]]:
    """The factory's name where that is certain, its properties, and warnings."""
    if not candidates:
        return wanted, Resource(Kind.FACTORY, wanted or "factory", {}, JsonOrigin(folder)), []
    names = [candidate.name for candidate in candidates]
    listing = f"factory/ holds: {', '.join(names)}"
    if wanted is not None:
        candidates = [c for c in candidates if c.name.lower() == wanted.lower()][:1]
        if not candidates:
            message, notes = f'this folder has no factory "{wanted}"', suggest(wanted, names)
            raise fault("unknown-factory", message, location_of(folder), *notes, listing)
    if len(candidates) == 1:
        return candidates[0].name, candidates[0], []
    common = _common_factory(candidates, is_owned)
    if all(other.properties == common.properties for other in candidates):
        return None, common, []
    message = "this folder holds several factories that differ; pick one with --factory NAME"
    note = "until then, each value on which they disagree is left for a release to supply"
    return None, common, [warning("ambiguous-factory", message, location_of(folder), listing, note)]


def _common_factory(candidates: list[Resource], is_owned: bool) -> Resource:
    """One factory of the values that all agree on. Others become settings, named as in Studio."""
    all_constants = [as_object(c.properties.get("globalParameters")) for c in candidates]
    prefix = "dataFactory_properties_globalParameters" if is_owned else "default_properties"
    properties = _common([c.properties for c in candidates], "dataFactory_properties")
    envelope = _common([c.envelope for c in candidates], "dataFactory")
    if not is_owned:
        properties, envelope = (
            {key: value for key, value in members.items() if not any(settings_in(value))}
            for members in (properties, envelope)
        )
    if any(all_constants):
        properties["globalParameters"] = _common(all_constants, prefix)
    return replace(candidates[0], properties=properties, envelope=envelope)


def _common(values: list[Any], name: str) -> Any:
    first = values[0]
    if all(value == first for value in values):
        return dict(first) if isinstance(first, dict) else first
    if name.endswith("_value") or not all(isinstance(value, dict) for value in values):
        return Setting(name, setting_type(first), {})
    keys = dict.fromkeys(key for value in values for key in value if key not in _SET_BY_AZURE)
    return {key: _common([v[key] for v in values if key in v], f"{name}_{key}") for key in keys}
