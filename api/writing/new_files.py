"""Writing a new project, for `init` and `import`. No file is overwritten; a failure leaves none."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from ...model.diagnostics import AdfgenError, Diagnostic, Location, fault

_MOST_NAMED = 10


def refuse_existing(folder: Path, paths: Iterable[str]) -> None:
    message, notes = "this file exists, and is never overwritten", ("choose another folder",)
    existing = [Location.of(folder / path) for path in paths if os.path.lexists(folder / path)]
    if errors := [Diagnostic("foreign-file", message, location=at, notes=notes) for at in existing]:
        raise AdfgenError(*errors[:_MOST_NAMED])


def write_new_files(folder: Path, files: Mapping[str, bytes]) -> None:
    refuse_existing(folder, files)
    try:
        with ExitStack() as undo:
            for path, content in files.items():
                _make_folder((folder / path).parent, undo)
                with (folder / path).open("xb") as stream:
                    undo.callback((folder / path).unlink)
                    stream.write(content)
            undo.pop_all()
    except OSError as error:
        message, note = f"cannot write the project: {error.strerror}", "nothing was written"
        raise fault("unwritable-output", message, Location.of(folder), note) from None


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for step in (*reversed(folder.parents), folder):
        if not step.exists():
            step.mkdir()
            undo.callback(step.rmdir)
