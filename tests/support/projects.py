"""Small projects on disk, and the command line to run on them."""

import json
from textwrap import dedent

from typer.testing import CliRunner

from adfgen.cli.app import app


def write_files(folder, files):
    """Write text (dedented), bytes or JSON values by relative path, and return the folder."""
    for path, content in files.items():
        if isinstance(content, str):
            content = dedent(content).lstrip("\n").encode()
        elif not isinstance(content, bytes):
            content = json.dumps(content, indent=2).encode()
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


def read_files(folder):
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def run_cli(*arguments, **options):
    """The result has `exit_code`, `stdout` and `stderr`. An unexpected exception fails the test."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)
