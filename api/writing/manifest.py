"""Reading and writing an output folder's manifest: the list of files that adfgen may change."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ...model.diagnostics import Location, fault
from ...model.json_text import dump_json
from ...readers.json_files import read_json_object
from .factory_identity import FactoryIdentity

NAME = ".adfgen-manifest.json"
VERSION = 1

# Relative, with no way up, no drive and no hidden folder at the top.
_SAFE_PATH = re.compile(r"(?!\.)(?:(?!\.\.?(?:/|\Z))[^/\\:\x00]+(?:/(?!\Z)|\Z))+")


class Owner(NamedTuple):
    """The target and environment of a file. A file for all environments names none."""

    target: str
    environment: str | None = None


OwnedFiles: TypeAlias = dict[str, tuple[Owner, bytes]]
"""Each file's owner and content, by its path in the output folder."""

SIDE_FILES = "side-files"
"""The target of files such as SQL, which every build writes whatever its targets."""

STARTER = Owner("starter")
"""Marks a file that is the user's once it is written. No manifest lists one."""


def is_safe_path(path: str) -> bool:
    return _SAFE_PATH.fullmatch(path) is not None


def read_manifest(out: Path) -> tuple[dict[str, Owner], FactoryIdentity]:
    file = out / NAME
    if not file.exists():
        return {}, FactoryIdentity()
    with suppress(AttributeError, KeyError, TypeError):  # the file has another shape
        document, _ = read_json_object(file)
        if document["version"] > VERSION:
            message = "a newer adfgen wrote this folder; upgrade, or build into another folder"
            raise fault("newer-output", message, Location.of(file))
        owners = {
            path: Owner(str(group["target"]), group["environment"] and str(group["environment"]))
            for group in document["groups"]
            for path in group["files"]
        }
        factory = document.get("factory", {})
        names = [str(name) for name in factory.get("names", ())]
        pipelines = [str(name) for name in factory.get("pipelines", ())]
        if all(map(is_safe_path, owners)):
            return owners, FactoryIdentity(names, pipelines)
    note = "delete it and the generated files beside it, or build into another folder"
    raise fault("damaged-manifest", "adfgen did not write this manifest", Location.of(file), note)


def dump_manifest(owners: dict[str, Owner], identity: FactoryIdentity) -> bytes:
    groups: dict[Owner, list[str]] = {}
    for path in sorted(owners):
        groups.setdefault(owners[path], []).append(path)
    listed = [{**owner._asdict(), "files": paths} for owner, paths in groups.items()]
    key, marks = ("names", identity.names) if identity.names else ("pipelines", identity.pipelines)
    factory = {key: sorted(marks)} if marks else {}
    return dump_json({"version": VERSION, "factory": factory, "groups": listed})
