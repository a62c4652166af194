"""For `diff --base`: using git to copy a revision and its submodules into a temporary folder."""

import os
import subprocess
from itertools import chain
from pathlib import Path

from ...model.diagnostics import Location, fault

# A hook sets these, and they would lead git in the copy back to the real work tree and index.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
)
_SUBMODULE, _LINK = "160000", "120000"
# The user's own configuration must not leave files out of the copy.
_WHOLE_TREE = (
    "-c core.sparseCheckout=false -c core.fsmonitor=false -c core.splitIndex=false".split()
)


class Checkout:
    """A commit's files in the folder `copy`. It is like a linked work tree, but not registered."""

    def __init__(self, root: Path, repository: Path, commit: str, copy: Path) -> None:
        self.root, self.commit, self.copy = root, commit, copy
        self.missing_submodules: list[str] = []
        self._repository = repository
        (copy / ".git").mkdir(parents=True)
        (copy / ".git/commondir").write_bytes(os.fsencode(repository.as_posix()) + b"\n")
        (copy / ".git/HEAD").write_bytes(f"{commit}\n".encode())
        self._git("read-tree", "--no-recurse-submodules", commit)
        rows = (row.split("\t", 1) for row in self._git("ls-files", "-sz").split("\0") if row)
        self._unwritten = {path: details.split()[:2] for details, path in rows}
        self.paths = list(self._unwritten)
        """Every file and submodule of the revision, with forward slashes."""

    @classmethod
    def of(cls, source: Path, revision: str, temporary: Path) -> "Checkout":
        root = _root_of(source)
        return cls(root, _repository_of(root), _commit(root, revision), temporary / "tree")

    def write(self, scope: Path) -> None:
        """Write the files at or below a path. If one is a link, write all: it may lead anywhere."""
        prefix = "".join(f"{part}/" for part in scope.parts)
        wanted = [
            p for p in self._unwritten if f"{p}/".startswith(prefix) or prefix.startswith(f"{p}/")
        ]
        if any(self._unwritten[path][0] == _LINK for path in wanted):
            wanted = list(self._unwritten)
        entries = {path: self._unwritten.pop(path) for path in wanted}
        if files := [path for path, (mode, _) in entries.items() if mode != _SUBMODULE]:
            self._git("checkout-index", "-z", "--stdin", given="\0".join(files))
        for path, (mode, commit) in entries.items():
            if mode == _SUBMODULE:
                self._write_submodule(path, commit)

    def renames(self) -> dict[str, str]:
        """The former path of each file that git takes for moved."""
        listing = git(
            self.root, "diff", "-M", "--diff-filter=R", "--name-status", "-z", self.commit
        )
        fields = (listing or "").split("\0")
        return dict(zip(fields[2::3], fields[1::3], strict=False))

    def commits_ahead(self) -> int:
        """How many commits the revision has that the work tree lacks."""
        return int(git(self.root, "rev-list", "--count", f"HEAD..{self.commit}") or 0)

    def _write_submodule(self, path: str, commit: str) -> None:
        folder = self.root / path
        is_there = (folder / ".git").exists()
        # One that was moved or removed since is still in the superproject's own folder.
        modules = (head.parent for head in (self._repository / "modules").glob("**/objects"))
        for repository in chain([_repository_of(folder)] if is_there else [], modules):
            within = f"--git-dir={repository}", "--work-tree=."
            if git(self.copy, *within, "cat-file", "-e", commit) is not None:
                inner = Checkout(folder, repository, commit, self.copy / path)
                inner.write(Path())
                self.missing_submodules += (f"{path}/{p}" for p in inner.missing_submodules)
                return
        # A submodule that is not checked out is empty on both sides: no loss, if its commit stays.
        if is_there or commit not in (git(self.root, "ls-files", "-s", "--", path) or ""):
            self.missing_submodules.append(path)

    def _git(self, *arguments: str, given: str = "") -> str:
        output = git(self.copy, *_WHOLE_TREE, *arguments, given=given)
        if output is None:
            raise fault("git-error", f"git could not read the files of commit {self.commit}")
        return output


def git(folder: Path, *arguments: str, given: str = "") -> str | None:
    """The output, or None where git fails."""
    environment = {k: v for k, v in os.environ.items() if k not in REPOSITORY_VARIABLES}
    try:
        result = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env=environment,
            input=os.fsencode(given),
            capture_output=True,
            check=False,
        )
    except OSError as error:
        raise fault("git-error", f"cannot run git: {error.strerror}") from None
    return None if result.returncode else os.fsdecode(result.stdout).strip()


def _root_of(source: Path) -> Path:
    """The root of the source's repository, or of its superproject if the user is working there."""
    folder = next(parent for parent in (source, *source.parents) if parent.is_dir())
    top = git(folder, "rev-parse", "--show-toplevel")
    if top is None:
        message = "--base needs a source within a git repository"
        raise fault("git-error", message, Location.of(source))
    own = root = Path(top).resolve()
    while not Path.cwd().resolve().is_relative_to(root):
        if not (outer := git(root, "rev-parse", "--show-superproject-working-tree")):
            return own
        root = Path(outer).resolve()
    return root


def _repository_of(root: Path) -> Path:
    return (root / (git(root, "rev-parse", "--git-common-dir") or ".git")).resolve()


def _commit(folder: Path, revision: str) -> str:
    commit = git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit is not None:
        return commit
    notes = ["fetch it first, such as with: git fetch origin main:refs/remotes/origin/main"]
    if git(folder, "rev-parse", "--is-shallow-repository") == "true":
        notes.insert(0, "this clone is shallow: run git fetch --unshallow, or set fetch-depth: 0")
    raise fault("git-error", f'git has no revision "{revision}"', None, *notes)
