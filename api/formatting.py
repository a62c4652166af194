"""Formatting the Python that `import` and `pull` write, with ruff."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ..generators.python.syntax.height import LINE_LENGTH
from ..model.diagnostics import fault
from .writing.new_files import write_new_files


def formatted(texts: dict[str, str], folder: Path | None = None) -> dict[str, bytes]:
    """The files as ruff formats them, and their `ruff.toml`. They stay in `folder`, if given."""
    if folder is None:
        with TemporaryDirectory(prefix="adfgen-import-") as temporary:
            return formatted(texts, Path(temporary))
    texts = texts | {"ruff.toml": f"line-length = {LINE_LENGTH}\n"}
    write_new_files(folder, {path: text.encode() for path, text in texts.items()})
    ruff = [sys.executable, "-P", "-m", "ruff"]
    for step in (["check", "--select", "I", "--fix-only"], ["format"]):
        command = [*ruff, *step, "--no-cache", "--no-respect-gitignore"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if result.returncode:
            message = f"ruff could not format the project: {result.stderr[:300]}"
            raise fault("inexact-import", message)
    return {path: (folder / path).read_bytes() for path in sorted(texts)}
