"""Changing many files in a folder so that a failure or an interrupt leaves it as it was.

Everything slow or likely to fail happens in a staging folder. Only renames touch the real files,
and they are undone if one fails.
"""

import errno
import os
import shutil
import signal
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

_STAGING = ".adfgen-staging"


def apply(
    out: str,
    writes: Mapping[str, bytes],
    removals: Collection[str],
    index: tuple[str, bytes, bytes],
) -> None:
    """Write and remove files within `out`.

    `index` is the name of a file that lists the others, its content while they change, and its
    final content. If the process is killed outright, the next build still knows every file.
    """
    index_name, during, after = index
    staging = f"{out}/{_STAGING}"
    # Windows deletes no read-only file, so an earlier build's backups may still be there.
    backups = f"{staging}/old-{os.urandom(4).hex()}"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        _write_all(f"{staging}/new", writes)
        _write_all(staging, {"during": during, "after": after})
        os.mkdir(backups)
        renames = [
            (f"{staging}/during", f"{out}/{index_name}"),
            *((f"{out}/{path}", f"{backups}/removed-{n}") for n, path in enumerate(removals)),
            *((f"{staging}/new/{path}", f"{out}/{path}") for path in _paths_to_rename(out, writes)),
            (f"{staging}/after", f"{out}/{index_name}"),
        ]
        _rename_all(renames, backups)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    for folder in sorted(folders_of(removals), reverse=True):
        with suppress(OSError):  # it holds other files
            os.rmdir(f"{out}/{folder}")


def folders_of(paths: Collection[str]) -> set[str]:
    folders = {path.rpartition("/")[0] for path in paths} - {""}
    return folders | folders_of(folders) if folders else folders


def _write_all(root: str, files: Mapping[str, bytes]) -> None:
    for folder in ("", *folders_of(files)):
        os.makedirs(f"{root}/{folder}", exist_ok=True)
    for path, content in files.items():
        # A buffer would cost more than the write. Without one, a full disk takes only a part.
        with open(f"{root}/{path}", "wb", buffering=0) as stream:
            if stream.write(content) != len(content):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _paths_to_rename(out: str, paths: Collection[str]) -> list[str]:
    """The files and folders to move out of staging. A new folder moves whole, with its files."""
    new_folders = {folder for folder in folders_of(paths) if not os.path.isdir(f"{out}/{folder}")}
    units = (*sorted(new_folders), *paths)
    return [path for path in units if path.rpartition("/")[0] not in new_folders]


def _rename_all(renames: list[tuple[str, str]], backups: str) -> None:
    """Rename each source to its destination. If one fails, all are undone, last first."""
    with _signals_deferred(), ExitStack() as undo:
        for number, (source, destination) in enumerate(renames):
            way_back = destination, source
            if os.path.lexists(destination):
                # A copy, not a move, so that the file is never absent.
                backup = shutil.copy2(destination, f"{backups}/{number}", follow_symlinks=False)
                way_back = backup, destination
            os.replace(source, destination)
            undo.callback(os.replace, *way_back)
        undo.pop_all()


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Hold back Ctrl-C and a CI runner's cancellation until the block ends."""
    is_main = threading.current_thread() is threading.main_thread()
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for pending in received:
            signal.raise_signal(pending)
