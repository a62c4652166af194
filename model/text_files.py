"""Reading and writing a user's files, with a diagnostic for each way in which that fails."""

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from .diagnostics import Location, fault

if TYPE_CHECKING:
    import zipfile

FilePath: TypeAlias = "Path | zipfile.Path"
"""A file or folder, on the disk or within a zip file."""

# The largest real files seen, ARM exports, are near 10 MB.
MAX_FILE_BYTES = 64 * 2**20

_CONFLICT = re.compile(r"^<{7} .*?^={7}\s.*?^>{7} ", re.MULTILINE | re.DOTALL)


def location_of(file: FilePath, line: int | None = None) -> Location:
    return Location.of(str(file), line)


def read_text(file: FilePath) -> str:
    """A file's text, from UTF-8, or from UTF-16 as Windows tools save it."""
    try:
        size = file.stat().st_size if isinstance(file, Path) else MAX_FILE_BYTES
        with file.open("rb") as stream:
            data = stream.read(min(size, MAX_FILE_BYTES) + 1)
        if len(data) > MAX_FILE_BYTES:
            message = f"this file is larger than the limit of {MAX_FILE_BYTES // 2**20} MB"
            raise fault("input-too-large", message, location_of(file))
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        message = f"cannot read this file: {error.strerror}"
        raise fault("unreadable-file", message, location_of(file)) from None
    except UnicodeDecodeError as error:
        location = location_of(file, error.object.count(b"\n", 0, error.start) + 1)
        raise fault(
            "unreadable-file", "this file is not UTF-8; save it as UTF-8", location
        ) from None
    start = text.find("<<<<<<< ")
    if start >= 0 and _CONFLICT.match(text, start):
        location = location_of(file, text.count("\n", 0, start) + 1)
        raise fault("merge-conflict", "this file holds an unresolved merge conflict", location)
    return text


def write_file(file: Path, content: bytes, code: str = "unwritable-output") -> None:
    try:
        file.write_bytes(content)
    except OSError as error:
        raise fault(code, f"cannot write this file: {error.strerror}", Location.of(file)) from None
