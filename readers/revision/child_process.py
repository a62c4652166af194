"""The subprocess of `diff --base`. It runs the old project, redirecting reads to the old files."""

import builtins
import gc
import io
import json
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import unquote, urlsplit

from ...model.diagnostics import AdfgenError
from .git import REPOSITORY_VARIABLES
from .old_side import OldSide
from .pickling import PlainPickler

_OWN_NAME, _OWN_FOLDER = __name__.partition(".")[0], Path(__file__).resolve().parents[2]
_INSTALLED = {"site-packages", "dist-packages", ".git"}


def main(request: str) -> None:
    gc.disable()
    old: OldSide = pickle.loads(Path(request).read_bytes())
    redirection = _WorkTreeRedirection(old)
    redirection.install()
    result: OldSide | AdfgenError
    try:
        result, seen = old.read(), sorted(redirection.seen)
        old.not_compared += (f'the old side looked at "{path}" in the work tree' for path in seen)
    except AdfgenError as error:
        result = error
    with Path(request).with_name("answer").open("wb") as answer:
        PlainPickler(answer, pickle.HIGHEST_PROTOCOL).dump(result)
    gc.freeze()


class _WorkTreeRedirection:
    def __init__(self, old: OldSide) -> None:
        self._root, self._copy = old.checkout.root, old.checkout.copy
        self._source_path, self._old_source_path = old.place, old.former
        outside = (sys.prefix, sys.base_prefix, self._copy.parent)
        self._exempt = [
            p for p in (Path(p).resolve() for p in outside) if not self._root.is_relative_to(p)
        ]
        self.seen: set[str] = set()
        """The paths in the work tree that were read in a way that cannot be redirected."""

    def install(self) -> None:
        sys.path[:] = [*self._local_projects(), *map(self._moved_if_absolute, sys.path)]
        for name, value in list(os.environ.items()):
            paths = map(self._moved_if_absolute, value.split(os.pathsep))
            os.environ[name] = os.pathsep.join(paths)
        for name in REPOSITORY_VARIABLES:
            os.environ.pop(name, None)
        if folder := self._moved(Path.cwd()):
            folder.mkdir(parents=True, exist_ok=True)
            os.chdir(folder)
        builtins.open = io.open = self._in_copy(io.open)
        # A file's size, and whether it exists at all, belong to its revision too.
        os.stat = self._in_copy(os.stat)
        sys.meta_path.insert(0, self)
        sys.addaudithook(self._audit)

    def _in_copy(self, function: Callable[..., Any]) -> Any:
        def redirected(path: Any, *arguments: Any, **options: Any) -> Any:
            moved = None if options.get("dir_fd") else self._moved(path)
            return function(moved or path, *arguments, **options)

        return redirected

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """The import system's hook. An editable install may have a finder of its own."""
        if name.partition(".")[0] == _OWN_NAME:
            return None
        sys.path[:] = map(self._moved_if_absolute, sys.path)
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        finders = (finder for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, (f.find_spec(name, path, target) for f in finders)), None)
        if spec and spec.has_location and (file := self._moved(spec.origin)):
            if file.is_file():
                return spec_from_file_location(name, file)
            beside = file.parent.parent if spec.submodule_search_locations else file.parent
            if not (spec := PathFinder.find_spec(name, [str(beside)])):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record reads of the work tree that cannot be redirected, such as a folder's listing."""
        if event in ("open", "os.listdir", "os.scandir", "sqlite3.connect"):
            path = Path.cwd() if arguments[0] is None else arguments[0]
            if moved := self._moved(path):
                self.seen.add(moved.relative_to(self._copy).as_posix())

    def _local_projects(self) -> Iterator[str]:
        """The old sources of packages that were installed from this repository."""
        for folder in sys.path:
            for record in Path(folder).glob("*.dist-info/direct_url.json"):
                address = urlsplit(json.loads(record.read_bytes()).get("url", ""))
                if address.scheme == "file" and not record.parent.name.startswith(f"{_OWN_NAME}-"):
                    path = unquote(address.path).removeprefix("/" if os.name == "nt" else "")
                    if project := self._moved(path):
                        yield from (str(project / "src"), str(project))

    def _moved_if_absolute(self, path: str) -> str:
        return str(self._moved(path) or path) if Path(path).is_absolute() else path

    def _moved(self, path: object) -> Path | None:
        """The copy's counterpart of a path in the work tree, and None for any other."""
        if not isinstance(path, str | bytes | os.PathLike):
            return None
        real = Path(os.path.realpath(os.fsdecode(path)))
        if not real.is_relative_to(self._root) or any(map(real.is_relative_to, self._exempt)):
            return None
        relative = real.relative_to(self._root)
        if _INSTALLED & {*relative.parts} or _is_adfgen(real):
            return None
        if relative.is_relative_to(self._source_path) and not (self._copy / relative).exists():
            return self._copy / self._old_source_path / relative.relative_to(self._source_path)
        return self._copy / relative


def _is_adfgen(path: Path) -> bool:
    """Whether a path is adfgen's own code, which is not redirected: one version reads both."""
    return path.is_relative_to(_OWN_FOLDER) and not path.is_relative_to(_OWN_FOLDER / "examples")
