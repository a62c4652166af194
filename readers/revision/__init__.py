"""`diff --base`: reading a source as a git revision has it, without touching the work tree."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from ..folders import ENTRY_FILE
from .git import Checkout
from .moves import former_place
from .old_side import OldSide
from .parent_process import Waiting, reading_apart
from .pins import changed_pins


@contextmanager
def reading_base(source: Path, revision: str, factory: str | None) -> Iterator[Waiting]:
    """Start reading the old side. If that is Python, it runs while the caller reads the new."""
    with TemporaryDirectory(prefix="adfgen-base-", ignore_cleanup_errors=True) as temporary:
        checkout = Checkout.of(source.resolve(), revision, Path(temporary).resolve())
        place = source.resolve().relative_to(checkout.root)
        former = former_place(place, checkout)
        old = OldSide(revision, checkout, place, former, factory)
        if former != place:
            old.notes.append(f'at {revision}, the source was "{former.as_posix()}"')
        if ahead := checkout.commits_ahead():
            lack = f"1 commit of {revision}" if ahead == 1 else f"{ahead:,} commits of {revision}"
            old.notes.append(f"the work tree lacks {lack}, whose changes show here as undone")
        checkout.write(former)
        for folder in former.parents:
            for name in ("adfgen.toml", "pyproject.toml"):
                checkout.write(folder / name)
        old_source = checkout.copy / former
        is_python = old_source.suffix.lower() == ".py" or (old_source / ENTRY_FILE).is_file()
        if is_python:
            # Python may import, or include, anything in the repository.
            checkout.write(Path())
            old.not_compared += changed_pins(checkout, former, place)
        for path in checkout.missing_submodules:
            lack = f'the submodule "{path}" lacks its commit of {revision}'
            old.not_compared.append(f"{lack}: fetch it there")
        with reading_apart(old) if is_python else nullcontext(old.read) as wait:
            yield wait
