"""Turning an exception in the user's Python into a short diagnostic at their line."""

import inspect
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import replace

from ..dsl.guards.refusals import FOR_SETTINGS, located
from ..dsl.guards.runs import users_lines
from ..dsl.markers import readable
from ..model.diagnostics import AdfgenError, Diagnostic, Location, fault, suggest
from ..model.secrets import masked_text
from .project_modules import PACKAGE, Project

_UNEXPECTED_KEYWORD = re.compile(r"([\w.]+)\(\) got an unexpected keyword argument '(\w+)'")
_MISSING_ARGUMENT = re.compile(r"([\w.]+)\(\) missing \d+ required [\w-]+ arguments?: (.+)")


def explain(error: BaseException, project: Project) -> AdfgenError:
    lines = users_lines(reversed([*traceback.walk_tb(error.__traceback__)]))
    lines = lines or (Location.of(project.entry),)
    if isinstance(error, AdfgenError):
        return AdfgenError(*(_with_callers(found, lines) for found in error.diagnostics))
    if isinstance(error, SyntaxError) and error.filename in project.loaded_files:
        location = Location.of(error.filename or project.entry, error.lineno)
        return fault("python-error", f"{type(error).__name__}: {error.msg}", location)
    code, message, notes = _describe(error, project)
    return AdfgenError(located(code, message, lines, *notes, *getattr(error, "__notes__", ())))


def _with_callers(found: Diagnostic, lines: tuple[Location, ...]) -> Diagnostic:
    here = located(found.code, found.message, lines, *found.notes)
    if found.location and found.location != here.location:
        return found
    # A guard's own error names its callers already.
    notes = tuple(dict.fromkeys(here.notes))
    return replace(found, location=found.location or here.location, notes=notes)


def _describe(error: BaseException, project: Project) -> tuple[str, str, tuple[str, ...]]:
    # There is no factory yet whose secrets could be known.
    text = masked_text(readable(str(error).replace(f"{PACKAGE}.", "")))
    if isinstance(error, TypeError):
        if (match := _UNEXPECTED_KEYWORD.match(text)) and (keywords := _keywords_of(match[1])):
            message = f'{match[1].removesuffix(".__init__")} has no property "{match[2]}"'
            return "unknown-property", message, suggest(match[2], keywords)
        if (match := _MISSING_ARGUMENT.match(text)) and _keywords_of(match[1]):
            message = f"{match[1].removesuffix('.__init__')} needs {match[2]}"
            return "missing-property", message.replace("'", '"'), ()
    return "python-error", f"{type(error).__name__}: {text}", _hints(error, project)


def _hints(error: BaseException, project: Project) -> tuple[str, ...]:
    name = getattr(error, "name", None)
    if "'SettingExpr'" in str(error):
        return FOR_SETTINGS
    if "cannot contain null bytes" in str(error):
        return ("a module is probably UTF-16, as PowerShell's > writes it: save it as UTF-8",)
    if isinstance(error, AttributeError) and name:
        return suggest(name, (member for member in dir(error.obj) if not member.startswith("_")))
    is_hidden = name in sys.stdlib_module_names and (project.entry.parent / f"{name}.py").exists()
    if isinstance(error, ImportError) and is_hidden:
        return (f'"{name}" is a module of Python itself; for your own, write "from .{name}"',)
    return ()


def _keywords_of(qualified_name: str) -> Iterable[str]:
    """The parameters of the DSL's function with this name. Empty for the user's own functions."""
    modules = [m for name, m in [*sys.modules.items()] if name.startswith("adfgen.dsl.")]
    for module in modules:
        found: object = module
        for name in qualified_name.split("."):
            found = getattr(found, "__dict__", {}).get(name)
        if callable(found):
            return list(inspect.signature(found).parameters)
    return ()
