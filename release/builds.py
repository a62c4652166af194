"""Gathering the inputs of `plan` and `deploy`: the blueprint, SQL scripts and configuration.

For the output of `build`, it reads the build notes too, and refuses files of different builds.
"""

import fnmatch
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZipFile

from ..checks.configuration import ReleaseConfiguration
from ..generators.arm.deployment_script import NOTES_KEY, NOTES_VERSION, script_file
from ..model.blueprint import Blueprint
from ..model.copies import MetadataCopy
from ..model.diagnostics import AdfgenError, Diagnostic, Location, fault
from ..model.json_text import digest, fingerprint
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_list, as_object
from ..model.resource import Resource
from ..model.text_files import read_text
from ..model.typed_json import from_json
from ..readers.json_files import read_json_object
from ..readers.validation import validate
from .build_notes import gaps_in

_TEXTS = {"type": "object", "additionalProperties": {"type": "string"}}
_NO_STATE = {"runtimeState": None}
_NAMES = {"type": "array", "items": {"type": "string"}}
_NOTES = {
    "required": ["externals", "scripts", "setsGlobals"],
    "properties": {
        "externals": {
            "type": "object",
            "propertyNames": {"enum": [kind.value for kind in Kind]},
            "additionalProperties": _NAMES,
        },
        "scripts": _TEXTS | {"propertyNames": {"pattern": r"^sql/[^/\\]+$"}},
        "setsGlobals": {"type": "boolean"},
        "project": {"type": "string"},
        "external": _NAMES,
        "gaps": _TEXTS,
        "scriptDigests": _TEXTS,
    },
}


@dataclass(frozen=True, eq=False)
class ScriptToRun:
    path: str
    text: str
    linked_service: str
    """The linked service of the script's database."""
    copies: tuple[MetadataCopy, ...]


@dataclass(frozen=True)
class ReleaseSource:
    blueprint: Blueprint
    environment: str
    configuration: ReleaseConfiguration
    scripts: list[ScriptToRun]
    gaps: dict[str, str]
    """For each pattern of names, why the source may lack such resources by accident."""
    warnings: Sequence[Diagnostic] = ()


def release_source(
    source: Blueprint, environment: str, configuration: ReleaseConfiguration
) -> ReleaseSource:
    folders = (source.folder / "arm", source.folder) if source.is_template and source.folder else ()
    for folder in folders:
        if any(folder.glob(script_file("*"))):
            return _from_build(source, environment, configuration, folder)
    if source.source_file and source.source_file.suffix.lower() == ".zip":
        _refuse_zipped_build(source.source_file)
    copies = source.resolve(environment).copies
    databases = {copy.script: copy.control.linked_service for copy in copies}
    scripts = [_script(path, source.files[path], name, copies) for path, name in databases.items()]
    return ReleaseSource(source, environment, configuration, scripts, gaps_in(source))


def _refuse_zipped_build(file: Path) -> None:
    """Raise for a zipped build, which would be released without its notes and control SQL."""
    with ZipFile(file) as archive:
        if fnmatch.filter(archive.namelist(), f"*{script_file('*')}"):
            raise fault("stale-build", "this build is zipped", Location.of(file), "unzip it first")


def _script(path: str, text: str, database: str, copies: list[MetadataCopy]) -> ScriptToRun:
    return ScriptToRun(path, text, database, tuple(c for c in copies if c.script == path))


def _from_build(
    source: Blueprint, environment: str, configuration: ReleaseConfiguration, folder: Path
) -> ReleaseSource:
    file, template = folder / script_file(environment), folder / "ARMTemplateForFactory.json"
    if not file.is_file() or not template.is_file():
        raise _stale(folder, f"this build lacks {file.name} or its template")
    document, origin = read_json_object(file)
    notes: JsonObject = as_object(as_object(document.get("metadata")).get(NOTES_KEY))
    if notes.get("version") != NOTES_VERSION:
        raise _stale(file, "another version of adfgen made this build")
    validate(notes, _NOTES, "stale-build", origin.within("metadata", NOTES_KEY).locate)
    if not _is_made_from(document, read_json_object(template)[0]):
        raise _stale(file, "this environment's files and the template are of different builds")
    copies = []
    with suppress(TypeError):  # another version's description: the plan then names no tables
        copies = [from_json(MetadataCopy, copy) for copy in notes.get("copies", ())]
    scripts = [
        _script(path, read_text(folder.parent / path), linked_service, copies)
        for path, linked_service in notes["scripts"].items()
    ]
    for script in scripts:
        noted = notes.get("scriptDigests", {}).get(script.path)
        if noted and noted != digest(script.text.splitlines()):
            raise _stale(file, f"{script.path} and the template are of different builds")
    externals = source.externals + [
        Resource(Kind(kind), name, {}, origin)
        for kind, names in notes["externals"].items()
        for name in names
    ]
    configuration = configuration._replace(
        project=notes.get("project", configuration.project),
        external=list(dict.fromkeys([*configuration.external, *notes.get("external", ())])),
    )
    built = replace(source, externals=externals, declares_globals=notes["setsGlobals"])
    gaps = notes.get("gaps", {}) | gaps_in(source)
    return ReleaseSource(built, environment, configuration, scripts, gaps)


def _is_made_from(script_input: JsonObject, template: JsonObject) -> bool:
    """Whether both files are of one build: alike but for trigger states and conditions."""

    def bodies(document: JsonObject, with_conditional: bool) -> set[bytes]:
        return {
            fingerprint([entry.get("name"), as_object(entry.get("properties")) | _NO_STATE])
            for entry in map(as_object, as_list(document.get("resources")))
            if with_conditional or "condition" not in entry
        }

    return bodies(template, False) <= bodies(script_input, False) <= bodies(template, True)


def _stale(path: Path, message: str) -> AdfgenError:
    return fault("stale-build", message, Location.of(path), "build it again, without --env")
