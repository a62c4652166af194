"""Finding the user's line that called the DSL, to locate errors and to resolve relative paths."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from ..model.diagnostics import AdfgenError, fault, suggest
from ..model.nodes import CallSite, PythonOrigin

_DSL_FOLDER = __file__.rpartition(os.sep)[0] + os.sep
_OWN_PACKAGE = __name__.partition(".")[0]
_STANDARD_LIBRARY = os.__file__.rpartition(os.sep)[0] + os.sep
_CONFUSED_WITH = {"parameters": "arguments", "arguments": "parameters"}


def caller(depth: int = 1) -> FrameType:
    """The nearest frame outside the DSL, from `depth` levels up."""
    frame = sys._getframe(depth)
    # Test the module's file, since the `__init__` that a dataclass generates has no file.
    while str(frame.f_globals.get("__file__")).startswith(_DSL_FOLDER) and frame.f_back:
        frame = frame.f_back
    return frame


def call_site(depth: int = 1) -> CallSite:
    """The place of the nearest caller outside the DSL. The search starts `depth` frames up."""
    frame = sys._getframe(depth)
    if (code := frame.f_code).co_filename.startswith(_DSL_FOLDER):
        frame = caller(depth + 2)
        code = frame.f_code
    return code, frame.f_lasti


def is_own(module: object) -> bool:
    """Whether a module's name is that of a part of adfgen."""
    return isinstance(module, str) and module.partition(".")[0] == _OWN_PACKAGE


def is_standard(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of Python's standard library."""
    if str(namespace.get("__name__")).partition(".")[0] not in sys.stdlib_module_names:
        return False
    file: str = namespace.get("__file__") or _STANDARD_LIBRARY
    return file.startswith(_STANDARD_LIBRARY) or not file.endswith(".py")


def direct_call_site(depth: int) -> CallSite | None:
    """The place `depth` frames above the caller, or None in the DSL. Cheaper than `call_site`."""
    frame = sys._getframe(depth + 1)
    code = frame.f_code
    return None if code.co_filename.startswith(_DSL_FOLDER) else (code, frame.f_lasti)


def misuse(code: str, message: str, *notes: str) -> AdfgenError:
    """The error to raise for a wrong use of the DSL, located at the user's line."""
    frame = caller()
    while is_standard(frame.f_globals) and frame.f_back:
        frame = frame.f_back
    return fault(code, message, PythonOrigin((frame.f_code, frame.f_lasti)).locate(), *notes)


def unknown_keyword(keyword: str, known: Iterable[str]) -> AdfgenError:
    """The error to raise for an unknown keyword argument that a helper's `**options` caught."""
    helper = frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_DSL_FOLDER):
        # The helper that the user called is the outermost function with `**options`.
        helper = frame if "options" in frame.f_code.co_varnames else helper
        frame = frame.f_back
    code = helper.f_code
    names = (*known, *code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    name = type(helper.f_locals["self"]).__name__ if code.co_name == "__init__" else code.co_name
    meant = _CONFUSED_WITH[keyword] if _CONFUSED_WITH.get(keyword) in names else keyword
    return misuse("unknown-property", f'{name}() takes no "{keyword}"', *suggest(meant, names))


def beside_caller(path: str | os.PathLike[str]) -> Path:
    """Resolve a relative path from the folder of the user's file, wherever the build is run."""
    return Path(caller().f_code.co_filename).parent / path
