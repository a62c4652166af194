"""A source as a git revision has it. The checkout and its index are never touched."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..model.diagnostics import Location, fault
from .project_modules import ENTRY_FILE


@contextmanager
def at_revision(source: Path, revision: str) -> Iterator[Path]:
    """Where the source lies in a temporary copy. It is absent if the revision lacks it."""
    source = source.resolve()
    folder = next(parent for parent in (source, *source.parents) if parent.is_dir())
    top = _git(folder, "rev-parse", "--show-toplevel")
    if top is None:
        raise fault(
            "git-error", "--base needs a source within a git repository", Location.of(source)
        )
    root, commit = Path(top).resolve(), _commit(folder, revision)
    relative = source.relative_to(root)
    # Python may import, or include, anything in the repository.
    is_python = source.suffix == ".py" or (source / ENTRY_FILE).exists()
    scope = Path() if is_python else folder.relative_to(root)
    with TemporaryDirectory(prefix="adfgen-base-") as temporary:
        copy, index = Path(temporary, "tree").resolve(), f"{temporary}/index"
        (copy / ".git").mkdir(parents=True)
        tree = _git(root, "rev-parse", "--verify", f"{commit}:{'/'.join(scope.parts)}")
        prefix = f"--prefix={(copy / scope).as_posix()}/"
        for step in (("read-tree", tree), ("checkout-index", "--all", prefix)) if tree else ():
            if _git(root, "-c", "core.sparseCheckout=false", *step, index=index) is None:
                raise fault("git-error", f'git could not read the files of "{revision}"')
        yield copy / relative


def _commit(folder: Path, revision: str) -> str:
    commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit is not None:
        return commit
    notes = ["fetch it first, such as with: git fetch origin main:refs/remotes/origin/main"]
    if _git(folder, "rev-parse", "--is-shallow-repository") == "true":
        notes.insert(0, "this clone is shallow: run git fetch --unshallow, or set fetch-depth: 0")
    raise fault("git-error", f'git has no revision "{revision}"', None, *notes)


def _git(folder: Path, *arguments: str, index: str | None = None) -> str | None:
    """The output, or None where git fails."""
    environment = os.environ | ({"GIT_INDEX_FILE": index} if index else {})
    try:
        result = subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, check=False
        )
    except OSError as error:
        raise fault("git-error", f"cannot run git: {error.strerror}") from None
    return None if result.returncode else os.fsdecode(result.stdout).strip()
