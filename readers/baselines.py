"""Reading and writing the baseline file, which lists a project's accepted diagnostics."""

from collections.abc import Iterable
from pathlib import Path

from ..checks.baseline import Baseline, Entry
from ..model.blueprint import Blueprint
from ..model.diagnostics import Location, fault
from ..model.json_text import dump_json
from .folders import BASELINE_FILE
from .json_files import read_json_object

VERSION = 1


def baseline_file(blueprint: Blueprint) -> Path | None:
    if file := blueprint.source_file:
        return file.with_name(f"{file.stem}.{BASELINE_FILE}")
    return blueprint.folder / BASELINE_FILE if blueprint.folder else None


def read_baseline(blueprint: Blueprint) -> Baseline | None:
    file = baseline_file(blueprint)
    if file is None or not file.exists():
        return None
    document, _ = read_json_object(file)
    version, accepted = document.get("version"), document.get("accepted")
    if isinstance(version, int) and version > VERSION:
        message = "a newer adfgen wrote this baseline; upgrade, or record it again"
        raise fault("invalid-baseline", message, Location.of(file))
    if not isinstance(accepted, dict) or not all(map(_is_texts, accepted.values())):
        message, note = "this is not a baseline", "record it again: adfgen baseline"
        raise fault("invalid-baseline", message, Location.of(file), note)
    return Baseline((owner, line) for owner, lines in accepted.items() for line in lines)


def dump_baseline(entries: Iterable[Entry]) -> bytes:
    """Sorted, with a line for each entry, so that it diffs and merges well."""
    accepted: dict[str, list[str]] = {}
    for owner, line in sorted(entries):
        accepted.setdefault(owner, []).append(line)
    return dump_json({"version": VERSION, "accepted": accepted})


def _is_texts(lines: object) -> bool:
    return isinstance(lines, list) and all(isinstance(line, str) for line in lines)
