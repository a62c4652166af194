"""`adfgen import`: generating the Python, and proving that it rebuilds to the source factory."""

import gc
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..diff.edits import EditFinder
from ..diff.pairing import factory_pair
from ..diff.showing import edit_lines
from ..generators.python.project.preparation import PreparedFactory
from ..generators.python.project.writer import PythonProject
from ..generators.python.syntax.tree import InexactError
from ..generators.python.values.trial import inexact_pairs
from ..model.blueprint import Blueprint
from ..model.diagnostics import AdfgenError, Diagnostic, fault
from ..model.json_text import fingerprint
from ..model.kinds import Key
from ..model.resource import Resource
from .formatting import formatted
from .load import load

_BETWEEN_COLLECTIONS = 100


def proven(
    prepared: PreparedFactory, on_progress: Callable[[str], None], unfactored: Collection[Key] = ()
) -> tuple[PythonProject, dict[str, bytes], Blueprint]:
    """Generate the project, and return it with its files and the blueprint that they build.

    Only this proof checks factoring. Resources that differ are written once more, `unfactored`.
    """
    source = prepared.blueprint

    def report(done: int) -> None:
        on_progress(f"Converting {done:,} of {len(source.resources):,}")
        if not done % _BETWEEN_COLLECTIONS:
            # Garbage collection is paused, and each trial leaves cycles: collect the new objects.
            gc.collect(0)

    try:
        project = PythonProject(source, report, unfactored)
        on_progress("Rebuilding, to compare")
        with TemporaryDirectory(prefix="adfgen-import-") as temporary:
            files = formatted(project.files(), Path(temporary))
            rebuilt = load(temporary)
    except InexactError:
        message = "a resource's very structure differs by environment, which import cannot write"
        note = "import the JSON of one environment instead"
        raise fault("inexact-import", message, None, note, "nothing was written") from None
    except AdfgenError:
        if unfactored:
            raise
        return proven(prepared, on_progress, {source.factory.key, *source.index})
    inexact = list(differences(prepared, rebuilt))
    if inexact and unfactored:
        raise AdfgenError(*(diagnostic for _, diagnostic in inexact))
    return proven(prepared, on_progress, dict(inexact)) if inexact else (project, files, rebuilt)


def differences(prepared: PreparedFactory, rebuilt: Blueprint) -> Iterator[tuple[Key, Diagnostic]]:
    """An error for each resource that the rebuild changed, once its secrets are put back."""
    source, secrets = prepared.blueprint, prepared.secrets
    for key, either in (rebuilt.index | source.index).items():
        before, after = source.index.get(key), rebuilt.index.get(key)
        if not (before and after) or before.name != after.name:
            yield key, _would_change(str(either))
        elif any(before.is_in(name) != after.is_in(name) for name in source.environments):
            yield key, _would_change(f"where {before} is deployed")
        else:
            where = filter(before.is_in, source.environments)
            pairs = (secrets.put_back(before, after, environment) for environment in where)
            if sides := next(inexact_pairs(pairs, {}), None):
                yield key, _would_change(str(before), *sides)
    for environment in source.environments:
        owner, restored = secrets.put_back(source.factory, rebuilt.factory, environment)
        old = replace(source, factory=owner, resources=[]).resolve(environment)
        new = replace(rebuilt, factory=restored, resources=[]).resolve(environment)
        for pair in factory_pair(old, new):
            yield owner.key, _would_change("the factory", *filter(None, (pair.old, pair.new)))
        for name in sorted({name for name, _ in _carried(old) ^ _carried(new)}):
            yield owner.key, _would_change(name)


def _would_change(what: str, *sides: Resource) -> Diagnostic:
    edits = EditFinder().between(*sides) if sides else ()
    lines = [line for edit in edits for line in edit_lines(edit)]
    notes = (*lines[:10], "nothing was written")
    return Diagnostic("inexact-import", f"the Python would change {what}", notes=notes)


def _carried(blueprint: Blueprint) -> set[tuple[str, bytes]]:
    return {(path, fingerprint(found["properties"])) for path, found in blueprint.carried.items()}
