"""A baseline: the diagnostics that a project has accepted, so that only new ones fail or show."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias
from zlib import crc32

from ..model.diagnostics import Diagnostic

Entry: TypeAlias = tuple[str, str]
"""A resource such as "pipeline/pl_load", and what tells one of its diagnostics from the others."""

_WITHOUT_RESOURCE = "factory"


class Baseline:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._counts = Counter(map(_comparable, entries))

    def new_among(self, diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        """The diagnostics that are not accepted. An entry accepts one, so a second is new."""
        left, new = self._counts.copy(), []
        for diagnostic in diagnostics:
            key = _comparable(entry_of(diagnostic))
            left[key] -= 1
            if left[key] < 0:
                new.append(diagnostic)
        return new


def entry_of(found: Diagnostic) -> Entry:
    """A diagnostic's baseline entry. It has no line or wording, which change while a fault stays.

    The names that the message quotes stand as a checksum: one of them may be a secret.
    """
    names = re.findall(r'"([^"]*)"', found.message)
    if found.kind is None:
        owner, place = _WITHOUT_RESOURCE, _file_name(found)
    else:
        # The factory's name differs by environment, and with the choice of `--factory`.
        owner = found.kind if found.kind == _WITHOUT_RESOURCE else f"{found.kind}/{found.name}"
        place, names = _place(found), [name for name in names if name != found.name]
    digest = crc32("\n".join([*names, *found.environments]).lower().encode(errors="replace"))
    parts = (f"{found.severity}[{found.code}]", place, f"#{digest:08x}")
    return str(owner), " ".join(filter(None, parts))


def _place(found: Diagnostic) -> str:
    """The activity and property, from the note that `Resource.diagnostic` puts first."""
    note = next(iter(found.notes), "")
    within = note.partition(f'"{found.name}", ')[2] if note.startswith("in ") else ""
    return re.sub(r"\[\d+\]", "[]", within).replace('"', "'")


def _file_name(found: Diagnostic) -> str:
    file = found.location.file if found.location else ""
    return file.rpartition("/")[2] if file.lower().endswith((".json", ".py", ".toml")) else ""


def _comparable(entry: Entry) -> Entry:
    return entry[0].lower(), entry[1].lower()
