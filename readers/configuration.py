"""A project's `adfgen.toml`, or the `[tool.adfgen]` of its `pyproject.toml`."""

import re
from pathlib import Path
from typing import Any

from ..checks.configuration import Configuration, Limits, Policy
from ..model.diagnostics import Location, Severity, fault
from ..model.kinds import Kind
from ..model.text_files import read_text
from .documents import require
from .json_files import read_json_object

_CODES = {"type": "array", "items": {"type": "string"}}
_SCHEMA = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "ignore": _CODES,
        "ignore-in": {"type": "object", "additionalProperties": _CODES},
        "limits": {
            "type": "object",
            "additionalProperties": False,
            "properties": {name: {"type": "integer", "minimum": 1} for name in Limits._fields},
        },
        "policies": {
            "type": "array",
            "items": {
                "type": "object",
                "additionalProperties": False,
                "required": ["schema"],
                "anyOf": [{"required": ["kind"]}, {"required": ["activity"]}],
                "properties": {
                    "schema": {"type": "string"},
                    "kind": {"enum": [kind.value for kind in Kind]},
                    "type": {"type": "string"},
                    "activity": {"type": "string"},
                    "severity": {"enum": [severity.value for severity in Severity]},
                },
            },
        },
    },
}


def read_configuration(folder: Path | None) -> Configuration:
    """The nearest one in this folder or above it, within the git repository."""
    for parent in (folder, *folder.parents) if folder else ():
        if (file := parent / "adfgen.toml").is_file():
            return _configuration(_read_toml(file), file)
        if (file := parent / "pyproject.toml").is_file() and "tool.adfgen" in read_text(file):
            return _configuration(_read_toml(file).get("tool", {}).get("adfgen", {}), file)
        if (parent / ".git").exists():
            break
    return Configuration()


def _read_toml(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(file))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        location = Location.of(file, int(line[1]) if line else None)
        raise fault("invalid-configuration", f"this is not valid TOML: {error}", location) from None


def _configuration(table: dict[str, Any], file: Path) -> Configuration:
    require(table, _SCHEMA, "invalid-configuration", lambda _: Location.of(file))
    return Configuration(
        ignore=frozenset(table.get("ignore", ())),
        ignore_in=table.get("ignore-in", {}),
        limits=Limits(**table.get("limits", {})),
        policies=[_policy(entry, file.parent) for entry in table.get("policies", ())],
    )


def _policy(entry: dict[str, str], folder: Path) -> Policy:
    from jsonschema.validators import Draft202012Validator, validator_for

    schema, origin = read_json_object(folder / entry["schema"])
    dialect = {"$schema": str(schema.get("$schema"))}
    meta_schema = validator_for(dialect, default=Draft202012Validator).META_SCHEMA
    require(schema, dict(meta_schema), "invalid-configuration", origin.locate)
    kind = Kind.PIPELINE if "activity" in entry else Kind(entry["kind"])
    severity = Severity(entry.get("severity", Severity.ERROR))
    return Policy(entry["schema"], schema, kind, entry.get("activity", entry.get("type")), severity)
