"""Turning an ARM template's parameters into settings, with one environment per values file."""

import re
from typing import Any

from ...model.blueprint import DEFAULT_ENVIRONMENT
from ...model.diagnostics import Diagnostic
from ...model.nodes import JsonObject, as_object, as_text, member
from ...model.settings import Setting, SettingType, VaultSecret, setting_type, settings_in
from ...model.text_files import FilePath
from ..envelopes import keys
from ..folders import entries, parent_of
from ..json_files import read_json_object
from ..json_formats import USUAL_TEMPLATES
from .language import TemplateContext
from .outline import VALUE, ArmObject

_TYPES: dict[str, SettingType] = {
    "int": "integer",
    "bool": "boolean",
    "array": "array",
    "object": "object",
    "secureobject": "object",
}
# A release names the factory, and the place of linked templates, by itself.
_OF_THE_RELEASE = ("factoryname", "workspacename", "containeruri", "containersastoken")


class ValuesFiles:
    """The values files beside a template."""

    def __init__(self, template: FilePath) -> None:
        self._files = {name: _read(file) for name, file in _find(template).items()}
        self.environments = tuple(self._files) or (DEFAULT_ENVIRONMENT,)
        self.errors: list[Diagnostic] = []

    def setting(self, name: str, context: TemplateContext) -> Any:
        """A parameter's setting. No setting can be null, so a null one gives plain values."""
        declaration = context.template.declarations[name]
        declared = as_text(declaration.get("type")).lower()
        default = None if self.given(name) else context.evaluate(declaration.get("defaultValue"))
        # Such as resourceGroup().location
        needs_deployment = not all(setting.values for setting in settings_in(default))
        has_default = "defaultValue" in declaration and not needs_deployment
        found, in_vault, lacking = {}, {}, []
        for environment in self.environments:
            entry = as_object(member(self._files.get(environment, {}), name))
            if reference := as_object(entry.get("reference")):
                vault = as_text(as_object(reference.get("keyVault")).get("id"))
                in_vault[environment] = VaultSecret(vault, as_text(reference.get("secretName")))
            elif entry.get("value") is not None:
                found[environment] = _as_declared(entry["value"], declared)
            elif has_default:
                value = context.evaluation.in_each(default)[environment]
                found[environment] = _as_declared(value, declared)
            else:
                lacking.append(environment)
        is_secure = declared.startswith("secure") or bool(in_vault)
        if declaration.get("nullable") is True and lacking and not (needs_deployment or in_vault):
            if not (found and is_secure):
                context.evaluation.fixed.add(name)
                return context.evaluation.choice(found)
        is_left = needs_deployment or _is_left_to_release(name, declaration)
        if lacking and not is_secure and (found or not is_left):
            self.errors += [self._lack(name, e) for e in lacking if e in self._files]
        # Studio writes "" where a parameter has no default, for the release to override.
        blanks = [value == "" and not has_default for value in found.values()]
        is_blank = any(blanks) or not any(found.values()) if is_secure else all(blanks)
        if is_blank or len(found) < len(self.environments):
            found = {}
        # Studio declares a number as a string, and gives it a number for a default.
        known = [value for value in found.values() if value != ""]
        kind = setting_type(known[0]) if known else _TYPES.get(declared, "string")
        allows_default = has_default or len(self.environments) > 1
        setting = Setting(
            name, kind, found, is_secure, allows_default=allows_default, in_vault=in_vault
        )
        if needs_deployment and lacking:
            context.evaluation.supplied[name] = setting
        return setting

    def given(self, name: str) -> dict[str, Any]:
        """A value by environment, if every values file has one under this name."""
        found = {e: as_object(member(each, name)).get("value") for e, each in self._files.items()}
        return {} if None in found.values() else found

    def _lack(self, name: str, environment: str) -> Diagnostic:
        origin = self._files[environment].origin
        return Diagnostic(
            "missing-value",
            f'"{origin.file.name}" has no value for the parameter "{name}", which has no default',
            location=origin.locate(),
            notes=(f'add "{name}": {{"value": ...}}',),
        )


def _as_declared(value: object, declared: str) -> object:
    """Convert text to a declared bool or int, since tools often write those as text."""
    if not isinstance(value, str):
        return value
    if declared == "bool":
        return {"true": True, "false": False}.get(value.lower(), value)
    return int(value) if declared == "int" and re.fullmatch("-?[0-9]{1,18}", value) else value


def _is_left_to_release(name: str, declaration: JsonObject) -> bool:
    is_marked = as_object(declaration.get("metadata")).get("suppliedByRelease") is True
    return is_marked or name.lower() in _OF_THE_RELEASE


def _find(template: FilePath) -> dict[str, FilePath]:
    """The values files by environment. One that names an environment hides one that does not."""
    stem = USUAL_TEMPLATES.get(template.name.lower(), f"{template.stem}.parameters")
    pattern = re.compile(rf"{re.escape(stem)}(?:[._-]([A-Za-z0-9][\w-]*))?\.json", re.I | re.ASCII)
    files = {
        match[1] or DEFAULT_ENVIRONMENT: file
        for file in entries(parent_of(template))
        if (match := pattern.fullmatch(file.name))
    }
    if len(files) > 1:
        files.pop(DEFAULT_ENVIRONMENT, None)
    return files


def _read(file: FilePath) -> ArmObject:
    document, origin = read_json_object(file)
    return ArmObject(document, keys("parameters"), origin).parameters(VALUE)
