"""`build --existing`: checking that a user's existing ARM values files fit the new template.

ARM refuses values that lack a required parameter, or include one that the template lacks.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

import orjson

from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, Location, fault, suggest, warning
from ..model.nodes import JsonObject, as_object, member
from ..model.settings import setting_type
from ..readers.json_files import read_json_object
from .writing.manifest import OwnedFiles

_Paths = Iterable[str | os.PathLike[str]]
_TEMPLATES = ("arm/ARMTemplateForFactory.json", "synapse/TemplateForWorkspace.json")
_VALUES_FILE = re.compile(r"(arm_?)?template_?parameters(for.*|[._-].*)?\.json", re.IGNORECASE)
_TYPES = {"int": "integer", "bool": "boolean", "secureString": "string", "secureObject": "object"}


def parameter_differences(
    blueprint: Blueprint, built: OwnedFiles, given: _Paths = ()
) -> Iterator[Diagnostic]:
    """Warn where the `given` values files, or else a Studio folder's, do not fit the template."""
    paths = [given] if isinstance(given, str | os.PathLike) else given
    named = [file for path in paths for file in _files_meant_by(Path(path))]
    is_studio = blueprint.factory.parameter_rules is not None
    files = named or (_values_files(blueprint.folder) if is_studio and blueprint.folder else [])
    template = next((built[path][1] for path in _TEMPLATES if path in built), None)
    if named and not template:
        raise fault("wrong-usage", "only the arm and synapse targets have parameters to compare")
    if files and template:
        declared = orjson.loads(template)["parameters"]
        for file in files:
            # A faulty file that we found, and that the user did not name, must not stop a build.
            with nullcontext() if named else suppress(AdfgenError):
                yield from _differences(declared, file, is_asked_for=bool(named))


def _files_meant_by(path: Path) -> list[Path]:
    found = _values_files(path) if path.is_dir() else [path]
    if not found:
        message = "this folder has no values file, such as ARMTemplateParametersForFactory.json"
        raise fault("unreadable-file", message, Location.of(path))
    return found


def _values_files(top: Path) -> list[Path]:
    """The values files in `top` or one folder down, as Studio exports. adfgen's own lie deeper."""
    found = (file for pattern in ("*", "*/*") for file in top.glob(f"{pattern}[Pp]arameters*.json"))
    return sorted(f for f in found if _VALUES_FILE.fullmatch(f.name) and "_master" not in f.name)


def _differences(declared: JsonObject, file: Path, is_asked_for: bool) -> Iterator[Diagnostic]:
    document, origin = read_json_object(file)
    passed = as_object(member(document, "parameters"))
    if not passed:
        raise fault("invalid-template", "this is no values file or template", origin.locate())

    def differs(name: str, message: str, *notes: str) -> Diagnostic:
        location = origin.locate(("parameters", name))
        return warning("parameter-differs", message, location, *notes)

    only_ours = {name: ours for name, ours in declared.items() if member(passed, name) is None}
    for name, ours in only_ours.items():
        if "defaultValue" not in ours:
            message = f'the template needs the parameter "{name}", which this file lacks'
            yield differs(name, message, "a release fails until it passes a value")
        elif is_asked_for:
            message = f'the template has the parameter "{name}", which this file lacks'
            yield differs(name, message, "it has a default, so a release needs no change")
    for name, theirs in passed.items():
        ours, entry = member(declared, name), as_object(theirs)
        value = member(entry, "value", member(entry, "defaultValue"))
        if ours is None:
            message = f'this file has the parameter "{name}", which the template lacks'
            note = "ARM refuses a release that passes it; take it out of values files and overrides"
            yield differs(name, message, note, *suggest(name, only_ours))
        elif value not in (None, ""):
            wanted, found = _TYPES.get(ours["type"], ours["type"]), setting_type(value)
            if found != wanted and (wanted, found) != ("string", "number"):
                message = f'the parameter "{name}" is of type {wanted}, and here of type {found}'
                yield differs(name, message, f"pass a value of type {wanted}")
