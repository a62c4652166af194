"""Finding where a source lay in an old revision, if it has moved since, for `diff --base`."""

from pathlib import Path, PurePosixPath

from ...model.kinds import Kind
from ..folders import ENTRY_FILE
from .git import Checkout

_ENTRY_FILES = (ENTRY_FILE, "ARMTemplateForFactory.json")
_STUDIO_FOLDERS = frozenset(Kind)


def former_place(place: Path, checkout: Checkout) -> Path:
    """The source's path in the revision, or `place` if it has not moved. Both are from the root."""
    written = PurePosixPath(place.as_posix())
    factories = _files_by_factory(checkout.paths)
    in_submodule = {*map(str, written.parents)} & {*checkout.paths}
    if written in factories or str(written) in checkout.paths or in_submodule:
        return place
    if former := checkout.renames().get(str(written)):
        return Path(former)
    root = checkout.root
    folder = root / (place.parent if (root / place).is_file() else place)
    gone = {
        factory: files
        for factory, files in factories.items()
        if not any((root / factory / file).exists() for file in files)
    }
    # Of several that are gone, take the one with most files that the source has now.
    votes = {factory: sum((folder / file).exists() for file in gone[factory]) for factory in gone}
    best = [factory for factory in gone if votes[factory] == max(votes.values())]
    return Path(best[0]) if len(best) == 1 else place


def _files_by_factory(paths: list[str]) -> dict[PurePosixPath, list[str]]:
    """Each folder that is a source, with the files that make it one."""
    found: dict[PurePosixPath, list[str]] = {}
    for path in (PurePosixPath(path) for path in paths if path.endswith((".py", ".json"))):
        if path.name in _ENTRY_FILES:
            found.setdefault(path.parent, []).append(path.name)
        elif path.suffix == ".json" and path.parent.name in _STUDIO_FOLDERS:
            found.setdefault(path.parent.parent, []).append(f"{path.parent.name}/{path.name}")
    return found
