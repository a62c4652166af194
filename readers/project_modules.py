"""Importing a user's Python project in isolation, with its modules rewritten for the guards.

The project is imported as one package, so relative imports work. An absolute import of one of its
modules is an alias of the same module, so each runs once however it is named. Nothing stays in
`sys.modules`, so two revisions of a project never mix. The import system belongs to the whole
process, so loads take turns.
"""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO, cast

from ..dsl.call_sites import is_own
from ..dsl.guards.loading import GuardingLoader, spec_to_guard

PACKAGE = "_adfgen_project"
import_lock = threading.RLock()  # held while a project is imported


class Project:
    """The modules around an entry file. `root` is the first folder upward that is no package."""

    def __init__(self, entry: Path) -> None:
        self.entry = entry
        self.root = next((f for f in entry.parents if not _is_package(f)), entry.parent)
        self.loaded_files: set[str] = set()
        self._modules: dict[str, ModuleType] = {}
        """Keeps the modules alive, and so the settings and expressions behind their markers."""
        self._libraries: set[str] = set()
        self._search_path = list(sys.path)
        self._package = ".".join((PACKAGE, *entry.parent.relative_to(self.root).parts))
        self._aliases = _top_names(self.root, PACKAGE) | _top_names(entry.parent, self._package)

    def run(self) -> ModuleType:
        """Run the entry file. What it imports is forgotten afterwards."""
        with (
            import_lock,
            self._installed(),
            redirect_stdout(cast(TextIO, _StdoutToStderr(sys.stdout))),
        ):
            import_module(self._package)
            name = f"{self._package}.{self.entry.stem.replace('.', '_')}"
            if name in sys.modules:
                return sys.modules[name]
            loader = GuardingLoader(name, str(self.entry))
            spec = spec_from_file_location(name, self.entry, loader=loader)
            assert spec  # a loader is given
            module = sys.modules[name] = module_from_spec(spec)
            self.loaded_files.add(str(self.entry))
            loader.exec_module(module)
            return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """The import system's hook."""
        top, dot, rest = name.partition(".")
        if name == PACKAGE:
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = [str(self.root)]
            return package
        if top == PACKAGE:
            spec = PathFinder.find_spec(name, path)
            if spec and isinstance(spec.loader, SourceFileLoader):
                spec.loader = GuardingLoader(name, spec.loader.path)
                self.loaded_files.add(spec.loader.path)
            return spec
        if top in self._aliases:
            real_name = self._aliases[top] + dot + rest
            if real_name in sys.modules or self.find_spec(real_name, path or self._home(top)):
                return ModuleSpec(name, _AliasLoader(real_name))  # type: ignore[arg-type]
        return self._find_library(name, path)

    def _find_library(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Find a package of shared components, to guard it and later unload it like the project."""
        added = {*sys.path} - {*self._search_path, ""}
        spec = spec_to_guard(name, path, self, lambda f: str(f).startswith((*added,)))
        if spec:
            spec.loader = GuardingLoader(name, str(spec.origin))
            self._libraries.add(name)
        return spec

    def _home(self, top: str) -> list[str]:
        is_at_root = self._aliases[top] == f"{PACKAGE}.{top}"
        import_module(PACKAGE if is_at_root else self._package)
        return [str(self.root if is_at_root else self.entry.parent)]

    @contextmanager
    def _installed(self) -> Iterator[None]:
        hidden = self._take_modules()
        sys.meta_path.insert(0, self)
        invalidate_caches()
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._modules = self._take_modules()
            sys.modules.update(hidden)
            sys.path[:] = self._search_path

    def _take_modules(self) -> dict[str, ModuleType]:
        tops = {PACKAGE, *self._aliases}
        names = [name for name in [*sys.modules] if name.partition(".")[0] in tops]
        names += self._libraries & sys.modules.keys() - {*names}
        return {name: sys.modules.pop(name) for name in names}


class _StdoutToStderr:
    """Sends what a project prints to standard error, since standard output is for results.

    Threads that were running before the load keep their output.
    """

    def __init__(self, original: TextIO) -> None:
        self._original = original
        self._others = set(threading.enumerate()) - {threading.current_thread()}

    def __getattr__(self, name: str) -> Any:
        is_other = threading.current_thread() in self._others
        return getattr(self._original if is_other else sys.stderr, name)


class _AliasLoader:
    def __init__(self, real_name: str) -> None:
        self._real_name = real_name

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        # Were the placeholder to stay while the module runs, a circular import would get it.
        del sys.modules[placeholder.__name__]
        sys.modules[placeholder.__name__] = import_module(self._real_name)


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")  # noqa: PTH113 - False where it is unreadable


def _top_names(folder: Path, package: str) -> dict[str, str]:
    """Map a folder's importable names into `package`, but not the standard library's or adfgen."""
    names = [
        entry.stem
        for entry in folder.iterdir()
        if entry.stem.isidentifier() and (entry.suffix == ".py" or _is_importable_folder(entry))
    ]
    taken = {*sys.stdlib_module_names, "__main__"}
    return {name: f"{package}.{name}" for name in names if name not in taken and not is_own(name)}


def _is_importable_folder(entry: Path) -> bool:
    if entry.suffix or not entry.is_dir():
        return False
    # As in Python, a plain folder gives way to an installed package of the same name.
    return _is_package(entry) or not getattr(PathFinder.find_spec(entry.name), "loader", None)
