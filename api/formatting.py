"""Formatting generated Python, with ruff."""

import subprocess
import sys
from pathlib import Path

from ..model.diagnostics import fault


def format_python(folder: Path) -> None:
    """Sort the imports of each file in the folder, and lay it out as its `ruff.toml` says."""
    for step in (["check", "--select", "I", "--fix-only"], ["format"]):
        command = [
            sys.executable,
            "-P",
            "-m",
            "ruff",
            *step,
            "--no-cache",
            "--no-respect-gitignore",
        ]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if result.returncode:
            raise fault(
                "inexact-import", f"ruff could not format the project: {result.stderr[:300]}"
            )
