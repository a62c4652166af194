"""Updating the output folder of `build` or `document`, touching only files that adfgen wrote."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from locket import LockError, lock_file  # type: ignore[import-untyped]

from ...model.diagnostics import AdfgenError, Diagnostic, Location, fault, stop_on_errors
from . import manifest, transaction
from .factory_identity import FactoryIdentity
from .manifest import SIDE_FILES, STARTER, OwnedFiles, Owner

_LOCK = ".adfgen-lock"
_LOCK_SECONDS = 600
_ANYONE = FactoryIdentity()


class Coverage(NamedTuple):
    """The targets and the environment that a build writes. Earlier files of any other stay."""

    targets: Collection[str]
    environment: str | None

    def covers(self, owner: Owner) -> bool:
        is_chosen = self.environment is None or owner.environment in (None, self.environment)
        return is_chosen and owner.target in self.targets


class Changes(NamedTuple):
    written: list[str]
    removed: list[str]


def environments_in(out: Path, target: str) -> set[str]:
    """The environments whose files in `out` depend on that target's shared files."""
    owners = {each for each in manifest.read_manifest(out)[0].values() if each.target == target}
    return {each.environment for each in owners if each.environment and Owner(target) in owners}


def write_output(
    out: Path,
    files: OwnedFiles,
    scope: Coverage,
    identity: FactoryIdentity = _ANYONE,
    replace: bool = False,
) -> Changes:
    """Write what has changed, and remove the files in `scope` that are no longer generated.

    With `replace`, the folder may hold another factory's files, which are all removed.
    """
    with _locked(out):
        listed, earlier_factory = manifest.read_manifest(out)
        if not identity.is_same_as(earlier_factory):
            if not replace:
                raise _occupied(out, earlier_factory)
            scope = Coverage({owner.target for owner in listed.values()}, None)
        earlier = {p: owner for p, owner in listed.items() if not _is_starter(p, owner, files)}
        stale = {path for path in earlier if path not in files and scope.covers(earlier[path])}
        writes, removals = _plan(out, files, earlier, sorted(stale))
        during = earlier | {p: owner for p, (owner, _) in files.items() if owner is not STARTER}
        after = manifest.dump_manifest({p: during[p] for p in during.keys() - stale}, identity)
        if writes or not _holds(f"{out}/{manifest.NAME}", after):
            meanwhile = manifest.dump_manifest(during, identity) if stale else after
            transaction.apply(str(out), writes, removals, (manifest.NAME, meanwhile, after))
    return Changes(list(writes), removals)


@contextmanager
def _locked(out: Path) -> Iterator[None]:
    """Lock the output folder against other builds. A failure to write becomes a diagnostic."""
    if (out / _LOCK).is_symlink():  # taking the lock would empty the file behind it
        raise AdfgenError(_in_the_way(out / _LOCK, "a link"))
    try:
        out.mkdir(parents=True, exist_ok=True)
        with lock_file(out / _LOCK, timeout=_LOCK_SECONDS):
            yield
    except (OSError, LockError) as error:
        reason = error.strerror if isinstance(error, OSError) else "another build is writing there"
        message = f"cannot write the output: {reason}"
        raise fault("unwritable-output", message, Location.of(out), "nothing was changed") from None


def _is_starter(path: str, listed_as: Owner, files: OwnedFiles) -> bool:
    """Whether a listed file is the user's. adfgen's first release listed starter notebooks too."""
    if path in files:
        return files[path][0] is STARTER
    return listed_as.target == SIDE_FILES and path.startswith("notebooks/") and path.endswith(".py")


def _plan(
    out: Path, files: OwnedFiles, earlier: Collection[str], stale: list[str]
) -> tuple[dict[str, bytes], list[str]]:
    """The files to write and to remove. It refuses to overwrite what someone else wrote."""
    folders = _existing_folders(out, [*files, *stale])
    removals = [path for path in stale if os.path.isfile(f"{out}/{path}")]
    leaving = {path.lower(): out / path for path in removals}
    writes, foreign = {}, []
    for path, (owner, content) in files.items():
        file = f"{out}/{path}"
        exists = path.rpartition("/")[0] in folders and os.path.lexists(file)
        # Where the file system ignores case, a resource renamed in case alone meets its old file.
        if not exists or ((old := leaving.get(path.lower())) and os.path.samefile(file, old)):
            writes[path] = content
        elif owner is not STARTER and not _holds(file, content):
            if path not in earlier or os.path.isdir(file):
                foreign.append(_in_the_way(out / path, "a file that adfgen did not write"))
            writes[path] = content
    stop_on_errors(foreign)
    return writes, removals


def _existing_folders(out: Path, paths: list[str]) -> set[str]:
    """The folders of these paths that exist, "" among them. No path may lead out of `out`."""
    for path in paths:
        if not manifest.is_safe_path(path):
            raise fault("invalid-name", f'"{path}" is not a path within the output folder')
    existing = {f for f in transaction.folders_of(paths) if os.path.lexists(out / f)}
    for folder in sorted(existing):
        if (out / folder).is_symlink() or not (out / folder).is_dir():
            raise AdfgenError(_in_the_way(out / folder, "a file or a link where a folder belongs"))
    return existing | {""}


def _holds(file: str, content: bytes) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, "rb", buffering=0) as stream:
        return stream.readall() == content


def _occupied(out: Path, identity: FactoryIdentity) -> AdfgenError:
    note = "build each factory into its own folder with --out; after a rename, use --replace"
    message = f"this folder holds the output of {identity}"
    return fault("foreign-output", message, Location.of(out), note)


def _in_the_way(path: Path, what: str) -> Diagnostic:
    message, note = f"{what} is in the way", "move it away, or build into another folder with --out"
    return Diagnostic("foreign-file", message, location=Location.of(path), notes=(note,))
