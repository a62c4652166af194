"""Warning of pipelines and triggers left out of `adf.Factory`, and listing unused externals."""

import ast
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..dsl import public
from ..dsl.definitions import Definition
from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic, Location, Severity
from ..model.kinds import Key, Kind, key_of
from ..model.nodes import PythonOrigin
from ..model.resource import Resource
from .folders import ENTRY_FILE
from .project_modules import Project

_CODE = "unreached-resource"
_FIX = "pass it, or its module, to adf.Factory(); a release that cleans up would delete it"
_NOT_SOURCE = frozenset(("tests", "test", "build", "dist", "node_modules", "site-packages"))


def unreached(
    definitions: Iterable[Definition[object]], blueprint: Blueprint, project: Project
) -> Iterator[Diagnostic]:
    for definition in definitions:
        kind, name, site = definition.kind, definition.name, definition.call_site
        if kind not in (Kind.PIPELINE, Kind.TRIGGER) or _is_reached(definition, blueprint):
            continue
        is_meant = definition.external_in is None or _CODE in definition.ignored
        if site and site[0].co_filename in project.loaded_files and not is_meant:
            message = f'{kind.label} "{name}" is left out, since the factory does not lead to it'
            location = PythonOrigin(site).locate()
            yield Diagnostic(_CODE, message, Severity.WARNING, location, kind, name, (_FIX,))
    if project.entry.name == ENTRY_FILE:
        for file in _source_files(project.entry.parent):
            if str(file) not in project.loaded_files:
                yield from _in_unimported(file)


def _is_reached(definition: Definition[object], blueprint: Blueprint) -> bool:
    """Whether the factory has the definition, and not just its name for other environments."""
    found = blueprint.find_anywhere(definition.kind, definition.name)
    environments = definition.narrowed(definition.environments) or frozenset()
    own = environments.difference(definition.external_in or ())
    return found is not None and (definition.is_used or all(map(found.is_in, own)))


def unreached_externals(
    definitions: Iterable[Definition[object]], blueprint: Blueprint
) -> list[Resource]:
    """The external resources that nothing refers to. A release must spare those too."""
    known = {*blueprint.index, *(resource.key for resource in blueprint.externals)}
    found: dict[Key, Resource] = {}
    for definition in definitions:
        key = key_of(definition.kind, definition.name)
        where = definition.narrowed(definition.external_in)
        is_included = getattr(definition, "home", None) is not None
        if where != frozenset() and not is_included and key not in known:
            origin = PythonOrigin(definition.call_site)
            found[key] = Resource(definition.kind, definition.name, {}, origin, environments=where)
    return list(found.values())


def _source_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        if parent != str(folder) and (ENTRY_FILE in files or "pyvenv.cfg" in files):
            folders.clear()  # another project, or a virtual environment
            continue
        folders[:] = sorted(filter(str.isidentifier, {*folders} - _NOT_SOURCE))
        for name in sorted(files):
            if name.endswith(".py") and not name.startswith(("test_", "conftest", ".")):
                yield Path(parent, name)


def _in_unimported(file: Path) -> Iterator[Diagnostic]:
    """Warn of definitions in an unimported module. It may be any script, so it is not run."""
    try:
        source = file.read_bytes()
        statements = ast.parse(source).body if b"adfgen" in source else []
    except (OSError, SyntaxError, ValueError):
        return
    called = [(statement, _called_names(statement)) for statement in statements]
    if any("Factory" in names for _, names in called):
        return
    for statement, names in called:
        if kind := next(filter(None, map(_kind_made_by, names)), None):
            message = f"nothing imports this module, so the factory lacks this {kind.label}"
            location = Location.of(file, statement.lineno)
            yield Diagnostic(_CODE, message, Severity.WARNING, location, kind, notes=(_FIX,))


def _called_names(statement: ast.stmt) -> list[str]:
    """The decorators of a function, or the function that a statement calls."""
    value = getattr(statement, "value", None)
    nodes = [value] if isinstance(value, ast.Call) else getattr(statement, "decorator_list", [])
    callees = [node.func if isinstance(node, ast.Call) else node for node in nodes]
    return [getattr(callee, "attr", None) or getattr(callee, "id", "") for callee in callees]


def _kind_made_by(name: str) -> Kind | None:
    if name == "pipeline":
        return Kind.PIPELINE
    is_trigger = getattr(getattr(public, name, None), "kind", None) is Kind.TRIGGER
    return Kind.TRIGGER if is_trigger else None
