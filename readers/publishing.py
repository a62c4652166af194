"""Reading from a Studio folder what its ARM template includes, and which values are parameters."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..model.diagnostics import AdfgenError, Diagnostic, Severity, warning
from ..model.nodes import JsonObject, JsonPath, as_object, format_path, member
from ..model.text_files import FilePath, read_text
from .json_files import JsonOrigin, read_json_object
from .parameter_definitions import DEFAULT_DEFINITION

_DEFINITIONS = ("arm-template-parameters-definition.json", "template-parameters-definition.json")
# Some teams start their definition from a template, and keep its heading.
_OF_A_TEMPLATE = ("$schema", "contentVersion")


class Publishing:
    """A folder's export options, where a fault only warns. `at_top` is from `folders.by_name`."""

    def __init__(self, at_top: Mapping[str, FilePath]) -> None:
        self.warnings: list[Diagnostic] = []
        self.parameter_rules = DEFAULT_DEFINITION
        file = next(filter(None, map(at_top.get, _DEFINITIONS)), None)
        if definition := self._read(file, "Studio's default definition is used instead"):
            document, origin = definition
            self.parameter_rules = {
                name.rpartition("/")[2].lower(): self._usable(rules, origin, (name,))
                for name, rules in document.items()
                if name not in _OF_A_TEMPLATE
            }
        config = self._read(at_top.get("publish_config.json"), "Studio's defaults are used")
        flags = {k: str(v).lower() == "true" for k, v in config[0].items()} if config else {}
        self.includes_globals: bool | None = member(flags, "includeGlobalParamsTemplate")
        """Whether a release sets the global parameters. None where no file says."""
        self.includes_factory: bool = member(flags, "includeFactoryTemplate", False)

    def _read(self, file: "FilePath | None", instead: str) -> tuple[JsonObject, JsonOrigin] | None:
        try:
            return read_json_object(file) if file else None
        except AdfgenError as error:
            found = replace(error.diagnostics[0], severity=Severity.WARNING)
        if file and found.code == "duplicate-key":
            self.warnings.append(replace(found, notes=("the last one counts",)))
            text = read_text(file)
            return as_object(json.loads(text)), JsonOrigin(file, text)
        self.warnings.append(replace(found, notes=(instead,)))
        return None

    def _usable(self, rule: object, origin: JsonOrigin, path: JsonPath) -> Any:
        """A part of the folder's parameter rules, with each invalid rule dropped and warned of."""
        if isinstance(rule, dict):
            return {key: self._usable(child, origin, (*path, key)) for key, child in rule.items()}
        if isinstance(rule, list) and len(path) > 1:
            return [self._usable(rule[0], origin, (*path, 0)), *rule[1:]] if rule else []
        if isinstance(rule, str) and rule[:1] in ("", "=", "-", "|") and len(path) > 1:
            return rule
        message = f'{format_path(path)} is no object, and no rule that starts with "=", "-" or "|"'
        self.warnings.append(warning("stray-rule", message, origin.locate(path), "it is ignored"))
        return {}
