"""A template's parameters as settings. Each values file beside it is an environment."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...model.blueprint import DEFAULT_ENVIRONMENT
from ...model.nodes import JsonObject, as_object, as_text, member
from ...model.settings import Setting, SettingType, VaultSecret, setting_type
from ..documents import require
from ..json_files import read_json_object

_TYPES: dict[str, SettingType] = {
    "int": "integer",
    "bool": "boolean",
    "array": "array",
    "object": "object",
    "secureobject": "object",
}
_VALUES_FILE = {
    "required": ["parameters"],
    "properties": {"parameters": {"type": "object", "additionalProperties": {"type": "object"}}},
}
_STEMS = {
    "armtemplateforfactory": "ARMTemplateParametersForFactory",
    "templateforworkspace": "TemplateParametersForWorkspace",
    "armtemplate_master": "ArmTemplateParameters_master",
    "arm_template": "arm_template_parameters",
}


def read_values(template: Path) -> dict[str, JsonObject]:
    """Each environment's entries. A file with an environment in its name hides one without."""
    stem = _STEMS.get(template.stem.lower(), f"{template.stem}.parameters")
    pattern = re.compile(rf"{re.escape(stem)}(?:[._-]([A-Za-z0-9][\w-]*))?\.json", re.I | re.ASCII)
    files = {
        match[1] or DEFAULT_ENVIRONMENT: file
        for file in sorted(template.parent.iterdir())
        if (match := pattern.fullmatch(file.name))
    }
    if len(files) > 1:
        files.pop(DEFAULT_ENVIRONMENT, None)
    return {name: _entries(file) for name, file in files.items()} or {DEFAULT_ENVIRONMENT: {}}


def as_setting(
    name: str, declaration: JsonObject, values: dict[str, JsonObject], default: Callable[[str], Any]
) -> Setting:
    """`default` evaluates the parameter's default for an environment."""
    declared = as_text(declaration.get("type")).lower()
    found, in_vault = {}, {}
    for environment, entries in values.items():
        entry = as_object(member(entries, name))
        if reference := as_object(entry.get("reference")):
            vault = as_text(as_object(reference.get("keyVault")).get("id"))
            in_vault[environment] = VaultSecret(vault, as_text(reference.get("secretName")))
        # Studio writes "" where a parameter has no default, for the release to override.
        elif entry.get("value") is not None and (
            entry["value"] != "" or "defaultValue" in declaration
        ):
            found[environment] = entry["value"]
        elif "defaultValue" in declaration:
            found[environment] = default(environment)
    is_secure = declared.startswith("secure") or bool(in_vault)
    if not is_secure and found:
        found = {environment: found.get(environment, "") for environment in values}
    elif len(found) < len(values) or not any(found.values()):
        found = {}
    # Studio declares a number as a string, and gives it a number for a default.
    kind = setting_type(next(iter(found.values()))) if found else _TYPES.get(declared, "string")
    allows_default = "defaultValue" in declaration or len(values) > 1
    return Setting(name, kind, found, is_secure, allows_default=allows_default, in_vault=in_vault)


def _entries(file: Path) -> JsonObject:
    document, origin = read_json_object(file)
    require(document, _VALUES_FILE, "invalid-template", origin.locate)
    return as_object(document["parameters"])
