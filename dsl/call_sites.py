"""Finding the line of the user's code that called the DSL, so that errors can point to it."""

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
_OTHER_WORD = {"parameters": "arguments", "arguments": "parameters"}


def caller(depth: int = 1) -> FrameType:
    """The nearest frame outside the DSL, from `depth` levels up."""
    frame = sys._getframe(depth)
    # By its module's file, since the `__init__` that a dataclass generates has none of its own.
    while str(frame.f_globals.get("__file__")).startswith(_DSL_FOLDER) and frame.f_back:
        frame = frame.f_back
    return frame


def call_site(depth: int = 1) -> CallSite:
    """The nearest caller outside the DSL. No level below `depth` is the user's."""
    frame = sys._getframe(depth)
    if (code := frame.f_code).co_filename.startswith(_DSL_FOLDER):
        frame = caller(depth + 2)
        code = frame.f_code
    return code, frame.f_lasti


def is_own(module: object) -> bool:
    """Whether a module's name is that of a part of adfgen."""
    return isinstance(module, str) and module.partition(".")[0] == _OWN_PACKAGE


def is_standard(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of a module of Python itself."""
    if str(namespace.get("__name__")).partition(".")[0] not in sys.stdlib_module_names:
        return False
    file: str = namespace.get("__file__") or _STANDARD_LIBRARY
    return file.startswith(_STANDARD_LIBRARY) or not file.endswith(".py")


def direct_call_site(depth: int) -> CallSite | None:
    """The frame `depth` levels above the caller, unless it is the DSL's. Cheaper than a search."""
    frame = sys._getframe(depth + 1)
    code = frame.f_code
    return None if code.co_filename.startswith(_DSL_FOLDER) else (code, frame.f_lasti)


def misuse(code: str, message: str, *notes: str) -> AdfgenError:
    """An error at the user's line, to raise."""
    frame = caller()
    while is_standard(frame.f_globals) and frame.f_back:
        frame = frame.f_back
    return fault(code, message, PythonOrigin((frame.f_code, frame.f_lasti)).locate(), *notes)


def unknown_keyword(keyword: str, known: Iterable[str]) -> AdfgenError:
    """An error for a name that `**options` let through, to raise."""
    helper = frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_DSL_FOLDER):
        # The helper that the user called is the outermost function with `**options`.
        helper = frame if "options" in frame.f_code.co_varnames else helper
        frame = frame.f_back
    code = helper.f_code
    names = (*known, *code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    name = type(helper.f_locals["self"]).__name__ if code.co_name == "__init__" else code.co_name
    meant = _OTHER_WORD[keyword] if _OTHER_WORD.get(keyword) in names else keyword
    return misuse("unknown-property", f'{name}() takes no "{keyword}"', *suggest(meant, names))


def beside_caller(path: str | os.PathLike[str]) -> Path:
    """A relative path starts at the folder of the user's file, wherever the build is run from."""
    return Path(caller().f_code.co_filename).parent / path
