"""Importing a project's modules with the guards' checks added, and caching the rewritten code."""

import _imp
import marshal
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import source_hash
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace

from ..call_sites import is_own
from . import calls, operators, runs

_CHECKS = SimpleNamespace(**vars(operators), call=calls.call)
_SUFFIX = ".adfgen-code"
_CACHE_SECONDS = 30 * 24 * 3600


class GuardingLoader(SourceFileLoader):
    """Loads a module with the guards in it, and writes no bytecode into the project."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)[runs.GUARDS] = _CHECKS
        runs.guarded_modules.add(module.__name__)
        if runs.current.is_replay:
            runs.current.markers.append(vars(module))
        super().exec_module(module)

    def get_code(self, fullname: str) -> CodeType:
        """The rewritten code. It is cached by content, so a git revision's copy finds it too."""
        source, (folder, version) = self.get_data(self.path), _cache()
        key = source_hash(version + bytes([runs.current.is_replay]) + source)
        entry = folder / f"{key.hex()}{_SUFFIX}"
        # A folder that cannot be read or written costs only time.
        with suppress(OSError):
            # `marshal` trusts its input: one changed byte could alter the factory, or crash Python.
            stored = entry.read_bytes()
            if stored[: len(key)] == source_hash(stored[len(key) :]):
                cached: CodeType = marshal.loads(stored[len(key) :])
                # As importlib does for a .pyc that has moved.
                _imp._fix_co_filename(cached, self.path)  # type: ignore[attr-defined]
                return cached
        from .rewriting import rewritten

        stored = marshal.dumps(code := rewritten(source, self.path))
        with suppress(OSError):
            _create_and_prune(folder)
            entry.write_bytes(source_hash(stored) + stored)
        return code


@cache
def _cache() -> tuple[Path, bytes]:
    """The folder for rewritten code, and a digest of the guards' own source."""
    sources = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = os.environ.get("ADFGEN_CACHE_DIR") or os.path.expanduser(f"{caches}/adfgen")  # noqa: PTH111 - it never raises
    return Path(folder, "python"), source_hash(b"".join(sources))


@cache
def _create_and_prune(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for entry in folder.glob(f"*{_SUFFIX}"):
        if entry.stat().st_mtime < time.time() - _CACHE_SECONDS:
            entry.unlink(missing_ok=True)


def spec_to_guard(
    name: str, path: Sequence[str] | None, asker: object, is_in_project: Callable[[Path], bool]
) -> ModuleSpec | None:
    """A module's spec from the finders after `asker`, if it is in the project or uses adfgen."""
    package = name.partition(".")[0]
    if is_own(name) or package in sys.stdlib_module_names:
        return None
    later = sys.meta_path[[*map(id, sys.meta_path)].index(id(asker)) + 1 :]
    specs = (finder.find_spec(name, path) for finder in later if hasattr(finder, "find_spec"))
    spec = next(filter(None, specs), None)
    if not spec or (file := Path(spec.origin or "")).suffix != ".py" or not file.is_file():
        return None
    if package in runs.guarded_modules or is_in_project(file):
        return spec
    source = file.read_bytes()
    return spec if b"import adfgen" in source or b"from adfgen" in source else None
