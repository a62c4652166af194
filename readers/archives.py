"""Opening a zip file that Studio exported, so that it reads like a source folder in memory."""

import zipfile
import zlib
from io import BytesIO
from pathlib import Path

from ..model.diagnostics import Location, fault

_MAX_BYTES = 256 * 2**20
_MAX_FILES = 20_000


def open_archive(file: Path) -> zipfile.Path:
    """The archive's JSON files, in memory."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [m for m in archive.infolist() if m.filename.lower().endswith(".json")]
            if len(members) > _MAX_FILES or sum(m.file_size for m in members) > _MAX_BYTES:
                limit = f"{_MAX_FILES:,} files or {_MAX_BYTES // 2**20} MB of JSON"
                raise fault("input-too-large", f"this zip holds over {limit}", Location.of(file))
            # Windows PowerShell writes backslashes, against the format's rules.
            files = {m.filename.replace("\\", "/").lstrip("/"): archive.read(m) for m in members}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        message = "this zip file is damaged, has a password, or is packed in an unusual way"
        raise fault("unreadable-file", message, Location.of(file), "unpack it yourself") from None
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as copy:
        for name, content in files.items():
            copy.writestr(name, content)
    opened = zipfile.ZipFile(buffer)
    opened.filename = str(file)
    return zipfile.Path(opened)
