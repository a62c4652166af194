"""Finding the user's own line."""

import os
import sys
from types import FrameType

from ..model.diagnostics import AdfgenError, fault
from ..model.nodes import CallSite, PythonOrigin

_DSL_FOLDER = __file__.rpartition(os.sep)[0] + os.sep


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
