"""`diff --base`: reading a source as a git revision has it, without touching the work tree."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...model.blueprint import Blueprint
from ...model.diagnostics import AdfgenError, Diagnostic, Location
from ...model.nodes import JsonObject
from ..configuration import find_configuration
from ..folders import ENTRY_FILE
from ..sources import read_source
from .git import Checkout
from .moves import former_place
from .parent_process import Relocation, reading_apart
from .pins import changed_pins


@dataclass
class Base:
    blueprint: Blueprint | None
    """None where the revision has no factory."""
    not_compared: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    configuration: JsonObject = field(default_factory=dict)


@contextmanager
def reading_base(source: Path, revision: str, factory: str | None) -> Iterator[Callable[[], Base]]:
    """Gives a function that waits for the old side, whose Python runs in the meantime."""
    source = source.resolve()
    with ExitStack() as stack:
        temporary = TemporaryDirectory(prefix="adfgen-base-", ignore_cleanup_errors=True)
        checkout = Checkout.of(source, revision, Path(stack.enter_context(temporary)).resolve())
        place = source.relative_to(checkout.root)
        former = former_place(place, checkout)
        base = Base(None)
        if former != place:
            base.notes.append(f'at {revision}, the source was "{former.as_posix()}"')
        if ahead := checkout.commits_ahead():
            commits = "1 commit" if ahead == 1 else f"{ahead:,} commits"
            base.notes.append(
                f"the work tree lacks {commits} of {revision}, whose changes show here as undone"
            )
        # Python may import, or include, anything in the repository.
        checkout.write(former)
        for folder in former.parents:
            for name in ("adfgen.toml", "pyproject.toml"):
                checkout.write(folder / name)
        old_source = checkout.copy / former
        is_python = former.suffix.lower() == ".py" or (old_source / ENTRY_FILE).is_file()
        if is_python:
            checkout.write(Path())
            relocation = Relocation(checkout.root, checkout.copy, place, former)
            base.not_compared += changed_pins(checkout, former, place)
            wait = stack.enter_context(reading_apart(relocation, factory))
        base.not_compared += (
            f'the submodule "{path}" lacks its commit of {revision}: fetch it there'
            for path in checkout.missing_submodules
        )

        def finish() -> Base:
            try:
                base.blueprint, seen = (
                    wait() if is_python else (read_source(old_source, factory), [])
                )
                found = find_configuration(old_source, checkout.copy)
                base.configuration = found[0] if found else {}
            except AdfgenError as error:
                first = error.diagnostics[0]
                has_line = first.location and first.location.line
                is_absent = first.code == "no-factory" and not has_line
                if not is_absent or checkout.missing_submodules:
                    raise _at_revision(error, checkout, revision, base.not_compared) from None
                absence = f'{revision} has no factory at "{place.as_posix()}"'
                base.notes.append(f"{absence}, so all is new")
            else:
                base.not_compared += (
                    f'the old side looked at "{p}" in the work tree' for p in seen
                )
            return base

        yield finish


def _at_revision(
    error: AdfgenError, checkout: Checkout, revision: str, causes: list[str]
) -> AdfgenError:
    """The copy is gone by the time that anyone reads this, so name each file as git does."""

    def named(text: str) -> str:
        for prefix in (f"{checkout.copy}{os.sep}", f"{checkout.copy.as_posix()}/"):
            text = text.replace(prefix, f"{revision}:")
        return text

    def moved(found: Diagnostic) -> Diagnostic:
        place = found.location
        location = place and Location(named(Path(place.file).absolute().as_posix()), place.line)
        where = f"this is the factory at {revision}, which has only the files that git tracked then"
        notes = (*map(named, found.notes), where, *causes)
        return replace(found, message=named(found.message), location=location, notes=notes)

    return AdfgenError(*map(moved, error.diagnostics))
