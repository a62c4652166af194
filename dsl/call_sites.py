"""Finding the user's own line."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FrameType

from ..model.diagnostics import AdfgenError, fault, suggest
from ..model.nodes import CallSite, PythonOrigin

_DSL_FOLDER = __file__.rpartition(os.sep)[0] + os.sep
_OTHER_WORD = {"parameters": "arguments", "arguments": "parameters"}


def call_site() -> CallSite | None:
    """The nearest caller outside the DSL."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_filename.startswith(_DSL_FOLDER):
        frame = frame.f_back
    return (frame.f_code, frame.f_lasti) if frame else None


def direct_call_site(depth: int) -> CallSite | None:
    """The frame `depth` levels above the caller, unless it is the DSL's. Cheaper than a search."""
    frame = sys._getframe(depth + 1)
    code = frame.f_code
    return None if code.co_filename.startswith(_DSL_FOLDER) else (code, frame.f_lasti)


def misuse(code: str, message: str, *notes: str) -> AdfgenError:
    """An error at the user's line, to raise."""
    return fault(code, message, PythonOrigin(call_site()).locate(), *notes)


def unknown_keyword(keyword: str, known: Iterable[str]) -> AdfgenError:
    """An error for a name that `**options` let through, to raise."""
    helper = sys._getframe(1)
    while helper.f_back and helper.f_back.f_code.co_filename.startswith(_DSL_FOLDER):
        helper = helper.f_back
    code = helper.f_code
    names = (*known, *code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    name = code.co_qualname.removesuffix(".__init__").rpartition(".")[2]
    meant = _OTHER_WORD[keyword] if _OTHER_WORD.get(keyword) in names else keyword
    return misuse("unknown-property", f'{name}() takes no "{keyword}"', *suggest(meant, names))


def beside_caller(path: str | os.PathLike[str]) -> Path:
    """A relative path starts at the folder of the user's file, wherever the build is run from."""
    site = call_site()
    return (Path(site[0].co_filename).parent if site else Path()) / path
