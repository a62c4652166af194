"""`OldSide`: reads the base revision's factory for `diff --base`, from a temporary checkout."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from ...model.blueprint import Blueprint
from ...model.diagnostics import AdfgenError, Diagnostic, Location
from ...model.nodes import JsonObject
from ..configuration import find_configuration
from ..sources import read_source
from .git import Checkout


@dataclass
class OldSide:
    revision: str
    checkout: Checkout
    place: Path
    """Where the source is within the work tree."""
    former: Path
    """Where the source was within the revision."""
    factory: str | None
    not_compared: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    blueprint: Blueprint | None = None
    """None until it is read, and where the revision has no factory."""
    configuration: JsonObject = field(default_factory=dict)

    def read(self) -> Self:
        checkout = self.checkout
        try:
            self.blueprint = read_source(checkout.copy / self.former, self.factory)
            found = find_configuration(checkout.copy / self.former, checkout.copy)
            self.configuration = found[0] if found else {}
        except AdfgenError as error:
            first = error.diagnostics[0]
            has_line = first.location and first.location.line
            if first.code != "no-factory" or has_line or checkout.missing_submodules:
                raise AdfgenError(*map(self.at_revision, error.diagnostics)) from None
            absence = f'{self.revision} has no factory at "{self.place.as_posix()}"'
            self.notes.append(f"{absence}, so all is new")
        return self

    def at_revision(self, found: Diagnostic) -> Diagnostic:
        """The diagnostic with each path as REVISION:PATH, since the copy will be gone."""
        copy, revision = self.checkout.copy, self.revision

        def named(text: str) -> str:
            for prefix in (f"{copy}{os.sep}", f"{copy.as_posix()}/"):
                text = text.replace(prefix, f"{revision}:")
            return text

        place = found.location
        location = place and Location(named(Path(place.file).absolute().as_posix()), place.line)
        where = f"this is the factory at {revision}, which has only the files that git tracked then"
        notes = (*map(named, found.notes), where, *self.not_compared)
        return replace(found, message=named(found.message), location=location, notes=notes)
