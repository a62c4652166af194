"""Reading a project's configuration (`adfgen.toml` or `[tool.adfgen]`) and `cost`'s usage file."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..checks.configuration import (
    Configuration,
    CostConfiguration,
    ReleaseConfiguration,
    ServiceLimits,
    TeamPolicy,
)
from ..model.blueprint import Blueprint
from ..model.codes import all_codes, codes_matching
from ..model.diagnostics import AdfgenError, Diagnostic, Location, Severity, fault, suggest, warning
from ..model.kinds import Kind
from ..model.text_files import read_text
from .json_files import read_json_object
from .validation import closed, validate

USAGE_FILE = "adfgen-usage.toml"

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_COUNT = {"type": "integer", "minimum": 1}
_RELEASE = {
    "cloud": {"enum": ["AzureCloud", "AzureUSGovernment", "AzureChinaCloud"]},
    "factories": {"type": "object", "additionalProperties": _TEXT},
    "external": _TEXTS,
    "project": {"type": "string", "minLength": 1, "maxLength": 100},
    "overwrite": _TEXTS,
}
_DOLLARS = {"type": "number", "minimum": 0}
_RUNTIME = closed(dict.fromkeys(("thousand_runs", "copy", "pipeline", "external"), _DOLLARS))
_DATA_FLOW = closed(dict.fromkeys(("General", "MemoryOptimized", "ComputeOptimized"), _DOLLARS))
_PRICES = dict.fromkeys(("azure", "managed", "self-hosted"), _RUNTIME) | {"data-flow": _DATA_FLOW}
_BUDGET = _DOLLARS | {"type": ["number", "object"], "additionalProperties": _DOLLARS}
_POLICY = {
    **dict.fromkeys(("schema", "type", "activity"), _TEXT),
    "kind": {"enum": [kind.value for kind in Kind]},
    "severity": {"enum": [severity.value for severity in Severity]},
}
_SUBJECTS = [{"required": ["kind"]}, {"required": ["activity"]}]
_TABLE = {
    "ignore": _TEXTS,
    "ignore-in": {"type": "object", "additionalProperties": _TEXTS},
    "unused": {"type": "boolean"},
    "release": closed(_RELEASE),
    "cost": closed({"risky_rise": _DOLLARS, "budget": _BUDGET, "prices": closed(_PRICES)}),
    "limits": closed(dict.fromkeys(ServiceLimits._fields, _COUNT)),
    "policies": {"type": "array", "items": closed(_POLICY, required=["schema"], anyOf=_SUBJECTS)},
}


def read_configuration(folder: Path | None) -> Configuration:
    if not (found := find_configuration(folder)):
        return Configuration()
    table, file = found
    location = Location.of(file)
    validate(table, closed(_TABLE), "invalid-configuration", lambda _: location)
    ignore, ignore_in = table.get("ignore", []), table.get("ignore-in", {})
    unknown = _unknown([*ignore, *(code for codes in ignore_in.values() for code in codes)])
    return Configuration(
        ignore=frozenset(_expanded(ignore)),
        ignore_in={pattern: _expanded(codes) for pattern, codes in ignore_in.items()},
        unused=table.get("unused", False),
        release=ReleaseConfiguration(**table.get("release", {})),
        cost=CostConfiguration(location, **table.get("cost", {})),
        warnings=[warning(d.code, d.message, location, *d.notes) for d in unknown],
        limits=ServiceLimits(**table.get("limits", {})),
        policies=[_policy(entry, file.parent) for entry in table.get("policies", ())],
    )


def find_configuration(
    folder: Path | None, top: Path | None = None
) -> tuple[dict[str, Any], Path] | None:
    """The nearest configuration and its file, from this folder up to `top` or git's root."""
    for parent in (folder, *folder.parents) if folder else ():
        if (file := parent / "adfgen.toml").is_file():
            return _read_toml(file), file
        if (file := parent / "pyproject.toml").is_file() and "tool.adfgen" in read_text(file):
            return _read_toml(file).get("tool", {}).get("adfgen", {}), file
        if parent == top or (parent / ".git").exists():
            break
    return None


def read_usage(file: Path, schema: dict[str, Any]) -> dict[str, Any]:
    table = _read_toml(file)
    validate(table, schema, "invalid-configuration", lambda _: Location.of(file))
    return table


def codes_to_ignore(patterns: Collection[str]) -> frozenset[str]:
    """The codes that a caller names, each by itself or as in "unused-*"."""
    if unknown := _unknown(patterns):
        raise AdfgenError(*unknown)
    return frozenset(_expanded(patterns))


def unknown_in_resources(blueprint: Blueprint) -> Iterator[Diagnostic]:
    """A warning for each code that a resource ignores and no diagnostic has."""
    for resource in blueprint.resources:
        for found in map(_no_such_code, sorted(c for c in resource.ignore if c not in all_codes())):
            yield resource.warning(found.code, found.message, None, *found.notes)


def _expanded(patterns: Iterable[str]) -> list[str]:
    return [code for pattern in patterns for code in codes_matching(pattern)]


def _unknown(patterns: Iterable[str]) -> list[Diagnostic]:
    return [_no_such_code(each) for each in dict.fromkeys(patterns) if not codes_matching(each)]


def _no_such_code(code: str) -> Diagnostic:
    notes = ("name each code by itself",) if "," in code else suggest(code, all_codes())
    return Diagnostic("unknown-code", f'no diagnostic has the code "{code}"', notes=notes)


def _read_toml(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(read_text(file), parse_float=_number)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        location = Location.of(file, int(line[1]) if line else None)
        raise fault("invalid-configuration", f"this is not valid TOML: {error}", location) from None


def _number(text: str) -> float:
    if "nan" in text:
        raise ValueError("nan is no number")
    return float(text)


def _policy(entry: dict[str, str], folder: Path) -> TeamPolicy:
    from jsonschema.validators import Draft202012Validator, validator_for

    schema, origin = read_json_object(folder / entry["schema"])
    dialect = {"$schema": str(schema.get("$schema"))}
    meta_schema = validator_for(dialect, default=Draft202012Validator).META_SCHEMA
    validate(schema, dict(meta_schema), "invalid-configuration", origin.locate)
    kind = Kind.PIPELINE if "activity" in entry else Kind(entry["kind"])
    severity = Severity(entry.get("severity", Severity.ERROR))
    return TeamPolicy(
        entry["schema"], schema, kind, entry.get("activity", entry.get("type")), severity
    )
