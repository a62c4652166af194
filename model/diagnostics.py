"""`Diagnostic`, an error or warning with its location; how to raise one; "did you mean" notes."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from .kinds import Kind


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, eq=False)
class Location:
    file: str
    line: int | None = None

    @classmethod
    def of(cls, file: str | Path, line: int | None = None) -> "Location":
        """A location whose file is relative to the working directory, where it lies inside."""
        return cls(_relative(file, os.getcwd()), line)  # noqa: PTH109

    @property
    def order(self) -> tuple[str, ...]:
        """A key that sorts the locations within one file."""
        return (f"{self.line or 0:09}",)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Location) and self.file == other.file and self.line == other.line

    def __hash__(self) -> int:
        # Not the line, which a location in JSON finds only when it is asked for.
        return hash(self.file)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@lru_cache(maxsize=4096)
def _relative(file: str | Path, here: str) -> str:
    path = Path(file)
    return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


@dataclass(frozen=True, slots=True)
class Diagnostic:
    code: str
    message: str
    severity: Severity = Severity.ERROR
    location: Location | None = None
    kind: Kind | None = None
    name: str | None = None
    notes: tuple[str, ...] = ()
    environments: tuple[str, ...] = ()
    """The environments that it holds for, when it does not hold for all."""

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def all_notes(self) -> tuple[str, ...]:
        only = [f"only in: {', '.join(self.environments)}"] if self.environments else []
        return *self.notes, *only

    def to_json(self) -> dict[str, object]:
        return {
            "code": self.code,
            "severity": self.severity.value,
            "message": self.message,
            "kind": self.kind and self.kind.value,
            "name": self.name,
            "file": self.location and self.location.file,
            "line": self.location and self.location.line,
            "notes": self.notes,
            "environments": self.environments,
        }

    def __str__(self) -> str:
        where = f"{self.location}: " if self.location else ""
        notes = "".join(f"\n  {note}" for note in self.all_notes)
        return f"{where}{self.severity}[{self.code}]: {self.message}{notes}"


class AdfgenError(Exception):
    """The factory or the input is at fault. `diagnostics` says how."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def fault(code: str, message: str, location: Location | None = None, *notes: str) -> AdfgenError:
    """An error with one diagnostic, to raise."""
    return AdfgenError(Diagnostic(code, message, location=location, notes=notes))


def stop_on_errors(diagnostics: Iterable[Diagnostic], strict: bool = False) -> None:
    """Raise all of the diagnostics if one is an error, or under `strict` if there is any."""
    found = list(diagnostics)
    if any(strict or diagnostic.is_error for diagnostic in found):
        raise AdfgenError(*found)


def warning(code: str, message: str, location: Location | None = None, *notes: str) -> Diagnostic:
    return Diagnostic(code, message, Severity.WARNING, location, notes=notes)


def suggest(name: str, candidates: Iterable[str]) -> tuple[str, ...]:
    """A "did you mean" note, or no note when nothing is close."""
    from difflib import get_close_matches

    spellings = {candidate.lower(): candidate for candidate in candidates}
    longer = [spelling for spelling in spellings if len(name) > 3 and name.lower() in spelling]
    matches = get_close_matches(name.lower(), spellings, n=1, cutoff=0.7)
    matches = matches or sorted(longer, key=lambda spelling: (len(spelling), spelling))[:1]
    return tuple(f'did you mean "{spellings[match]}"?' for match in matches)


def require_choice(noun: str, name: str, choices: Collection[str]) -> str:
    if name not in choices:
        notes = (*suggest(name, choices), f"the {noun}s are: {', '.join(choices)}")
        raise fault("unknown-choice", f'there is no {noun} "{name}"', None, *notes)
    return name


def misspelling_of(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is almost certainly a typo of, or None."""
    from difflib import SequenceMatcher

    lower = name.lower()
    best, found = 0.0, None
    for candidate in candidates:
        other = candidate.lower()
        if abs(len(other) - len(lower)) <= 2:
            blocks = SequenceMatcher(None, lower, other).get_matching_blocks()
            edits = max(len(lower), len(other)) - sum(block.size for block in blocks)
            is_slip = edits <= 1 + (len(other) > 9) or sorted(other) == sorted(lower)
            if is_slip and (closeness := 1 - edits / len(other)) > best:
                best, found = closeness, candidate
    return found
