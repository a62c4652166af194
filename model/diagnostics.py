"""What is wrong with a factory, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from .kinds import Kind


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True, slots=True)
class Location:
    file: str
    line: int | None = None

    @classmethod
    def of(cls, file: str | Path, line: int | None = None) -> "Location":
        """A location whose file is relative to the working directory, where it lies inside."""
        path, here = Path(file), Path.cwd()
        return cls((path.relative_to(here) if path.is_relative_to(here) else path).as_posix(), line)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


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

    def __str__(self) -> str:
        where = f"{self.location}: " if self.location else ""
        notes = "".join(f"\n  {note}" for note in self.notes)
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


def suggest(name: str, candidates: Iterable[str]) -> tuple[str, ...]:
    """A "did you mean" note, or no note when nothing is close."""
    from difflib import get_close_matches

    spellings = {candidate.lower(): candidate for candidate in candidates}
    longer = [spelling for spelling in spellings if len(name) > 3 and name.lower() in spelling]
    matches = get_close_matches(name.lower(), spellings, n=1, cutoff=0.7)
    matches = matches or sorted(longer, key=lambda spelling: (len(spelling), spelling))[:1]
    return tuple(f'did you mean "{spellings[match]}"?' for match in matches)
