"""Reading an ARM template's parameters and resources, or a values file, before any evaluation."""

from typing import Any

from ...model.diagnostics import fault
from ...model.expressions.printer import print_literal
from ...model.nodes import as_object, as_text, format_path
from ..envelopes import RESOURCE, Outline, in_usual_case, keys
from ..json_files import JsonOrigin

ENTRY_KEYS = "apiVersion dependsOn condition comments copy resources existing metadata"
"""What an entry of `resources` says to ARM, rather than about the resource."""
VALUE: Outline = {"value": {}, "reference": {"keyVault": keys("id"), "secretName": {}}}
_DECLARATION = keys("type defaultValue nullable metadata")
_TEMPLATE = keys("parameters variables functions resources definitions")
_ENTRY = RESOURCE | keys(ENTRY_KEYS)
_TYPES: dict[str, Any] = {"an object": dict, "text": str, "an array or an object": list | dict}


class ArmObject(dict[str, Any]):
    """A JSON object of a template or values file, with its location and its keys' usual case."""

    def __init__(self, written: Any, outline: Outline, origin: JsonOrigin) -> None:
        self.origin = origin
        super().__init__(in_usual_case(self.require(written, "an object"), outline, origin))

    def require(self, value: Any, what: str, *path: str) -> Any:
        """Return `value`, or raise unless it is `what`. jsonschema is too slow to import here."""
        if not isinstance(value, _TYPES[what]):
            message = f"{format_path(self.origin.root + path) or 'the top level'} must be {what}"
            raise fault("invalid-template", message, self.origin.locate(path))
        return value

    def parameters(self, outline: Outline) -> "ArmObject":
        found = ArmObject(self.get("parameters"), {"*": outline}, self.origin.within("parameters"))
        for name, parameter in found.items():
            found.require(parameter, "an object", name)
        return found

    def entries(self) -> dict[Any, "ArmObject"]:
        """The `resources` by position or, in version 2.0 of the language, by symbolic name."""
        listed = self.require(self.get("resources"), "an array or an object", "resources")
        found = {}
        for key, written in listed.items() if isinstance(listed, dict) else enumerate(listed):
            entry = found[key] = ArmObject(written, _ENTRY, self.origin.within("resources", key))
            azure_type, name = (entry.require(entry.get(k), "text", k) for k in ("type", "name"))
            # Within its parent, a resource may give only the last part of its type and its name.
            if "." not in azure_type and not isinstance(self, ArmDocument):
                entry["type"] = f"{self['type']}/{azure_type}"
                entry["name"] = f"[concat({_code(self['name'])}, '/', {_code(name)})]"
        return found


class ArmDocument(ArmObject):
    """A whole template: the main one, or that of a module."""

    def __init__(self, written: Any, origin: JsonOrigin) -> None:
        super().__init__(written, _TEMPLATE, origin)
        self.setdefault("parameters", {})
        definitions = as_object(self.get("definitions"))
        self.declarations = {
            name: as_object(definitions.get(as_text(own.get("$ref")).rpartition("/")[2])) | own
            for name, own in self.parameters(_DECLARATION).items()
        }
        """The parameters, each with what the definition of its type says."""
        self.variables = self.require(self.get("variables", {}), "an object", "variables")


def _code(text: str) -> str:
    return text[1:-1] if text.startswith("[") and text.endswith("]") else print_literal(text)
