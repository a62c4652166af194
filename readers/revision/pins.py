"""For `diff --base`: naming the Python packages whose pinned version changed since the base."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .git import Checkout

_LISTS = ("*requirements*.txt", "*requirements*.in", "requirements/*.txt", "*constraints*.txt")
_CONDA = ("environment.yml", "environment.yaml")
_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml")
_REQUIREMENT = r"(?:-e\s+)?([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*((?:[=<>~!@(].*)?)"
_ADDRESS = r"\w+://\S*/([\w.-]+?)(?:\.git)?(@[^#\s]+)"


def changed_pins(checkout: Checkout, former: Path, place: Path) -> Iterator[str]:
    """The pins that differ, in the files beside the source and in each folder above it."""
    old, new = _pins(checkout.copy, former), _pins(checkout.root, place)
    for name in sorted(old.keys() & new.keys()):
        if old[name] != new[name]:
            before = " and ".join(sorted(old[name] - new[name] or old[name]))
            after = " and ".join(sorted(new[name] - old[name] or new[name]))
            yield (
                f'the package "{name}" changes from {before} to {after}, '
                "and both sides ran with the version that is installed"
            )


def _pins(root: Path, source: Path) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for folder in (root / path for path in (source, *source.parents)):
        for name, version in _pins_in(folder) if folder.is_dir() else ():
            # Drop a URL's user part, which may hold a token.
            version = re.sub(r"(?<=://)[^/@]*@", "", version.strip()) or "any version"
            found.setdefault(re.sub(r"[-_.]+", "-", name).lower(), set()).add(version)
    return found


def _pins_in(folder: Path) -> Iterator[tuple[str, str]]:
    lines = [
        re.split(r"\s#|\s--|\\", line)[0].strip().removeprefix("- ")
        for pattern in (*_LISTS, *_CONDA)
        for file in folder.glob(pattern)
        for line in _text(file).splitlines()
    ]
    project = _document(folder / "pyproject.toml")
    groups = [
        project.get("project", {}).get("dependencies", []),
        *project.get("project", {}).get("optional-dependencies", {}).values(),
        *project.get("dependency-groups", {}).values(),
    ]
    for line in (*lines, *(item for group in groups for item in group if isinstance(item, str))):
        if match := re.fullmatch(_REQUIREMENT, line) or re.search(_ADDRESS, line):
            yield match[1], match[2]
    tools = project.get("tool", {})
    for table in (tools.get("poetry", {}).get("dependencies"), tools.get("uv", {}).get("sources")):
        yield from ((name, str(version)) for name, version in (table or {}).items())
    for lock in (_document(folder / name) for name in _LOCKS):
        for package in lock.get("package", lock.get("packages", [])):
            source = package.get("source", {})
            if not {"editable", "virtual", "directory"} & {*source}:
                revision = source.get("git") or source.get("resolved_reference")
                yield package["name"], revision or f"=={package.get('version')}"
    for name, package in _document(folder / "Pipfile.lock").get("default", {}).items():
        yield name, package.get("version") or package.get("ref", "")


def _text(file: Path) -> str:
    """A file's text, also from UTF-16, which PowerShell's `pip freeze >` writes."""
    data = file.read_bytes()
    return data.decode(json.detect_encoding(data), "replace")


def _document(file: Path) -> dict[str, Any]:
    parse = json.loads if file.name == "Pipfile.lock" else tomllib.loads
    try:
        return dict(parse(_text(file)))
    except (OSError, ValueError):
        return {}
