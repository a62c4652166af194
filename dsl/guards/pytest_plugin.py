"""A plugin for pytest, so that the guards also hold in a factory that a test imports or defines.

pytest finds it through an entry point, wherever adfgen is installed. `-p no:adfgen` turns it off.
"""

import sys
import warnings
from functools import cache, partial
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook, rewrite_asserts

from . import runs
from .loading import GuardingLoader, spec_to_guard
from .rewriting import rewritten


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    sys.meta_path.insert(0, finder := _Finder())
    early_config.add_cleanup(partial(sys.meta_path.remove, finder))


class _Finder:
    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        if spec := spec_to_guard(name, path, self, lambda file: _is_in_project(file.parent)):
            spec.loader = _Loader(spec)
        return spec


@cache
def _is_in_project(folder: Path) -> bool:
    if "site-packages" in folder.parts or folder == folder.parent:
        return False
    entry = folder / "factory.py"
    return (entry.is_file() and b"adfgen" in entry.read_bytes()) or _is_in_project(folder.parent)


class _Loader(GuardingLoader):
    def __init__(self, spec: ModuleSpec) -> None:
        super().__init__(spec.name, str(spec.origin))
        self._spec, self._usual_loader = spec, spec.loader

    def get_code(self, fullname: str) -> CodeType:
        if not isinstance(self._usual_loader, AssertionRewritingHook):
            return super().get_code(fullname)
        source, config = self.get_data(self.path), self._usual_loader.config
        return rewritten(source, self.path, lambda t: rewrite_asserts(t, source, self.path, config))

    def exec_module(self, module: ModuleType) -> None:
        """Run a module. The outermost import gets replays, as a project does in `adfgen build`."""
        run = partial(super().exec_module, module)
        found = run() if runs.current.can_replay else runs.run_guarded(run, self._run_again)[1]
        for warning in found or ():
            warnings.warn(str(warning), stacklevel=2)

    def _run_again(self) -> None:
        originals = _unload_guarded()
        try:
            module = sys.modules[self.name] = module_from_spec(self._spec)
            super().exec_module(module)
        finally:
            for name in _unload_guarded():
                package, _, member = name.rpartition(".")
                if package in sys.modules and name in originals:
                    setattr(sys.modules[package], member, originals[name])
            sys.modules.update(originals)


def _unload_guarded() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in runs.guarded_modules & sys.modules.keys()}
