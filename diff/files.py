"""For `diff`: line diffs of side files, Synapse artifacts and, with `--target`, generated files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..model.blueprint import Blueprint
from ..model.json_text import dump_json
from ..model.secrets import current_mask, masked_text
from .line_diffs import Line, split_lines, unified
from .results import Action, FileChange, TableChange

_SEE_TABLES = " (it holds the tables above; --target json shows its lines)"


def file_changes(old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[FileChange]:
    """A diff of each changed file. Masking follows comparing, so that a changed secret shows."""
    for path in sorted({*old, *new}):
        if old.get(path) != new.get(path):
            action = _action(old.get(path), new.get(path))
            lines = list(unified(_lines(old.get(path)), _lines(new.get(path)), context=3))
            if lines or action != "change":
                shown = (line[0] + masked_text(current_mask().text(line[1:])) for line in lines)
                yield FileChange(action, path, tuple(shown))


def other_changes(
    old: Blueprint, new: Blueprint, with_side_files: bool, tables: list[TableChange]
) -> Iterator[FileChange]:
    """Diffs of side files and artifacts. A copy's SQL is not shown if `tables` explains it."""
    before, after = (
        _carried_files(side) | dict(side.files if with_side_files else {}) for side in (old, new)
    )
    for copy in (*old.copies, *new.copies):
        if any(f'"{copy.name}"' in table.message for table in tables):
            first, second = before.pop(copy.script, None), after.pop(copy.script, None)
            if first != second:
                yield FileChange(_action(first, second), copy.script, (_SEE_TABLES,))
    yield from file_changes(before, after)


def _action(old: str | None, new: str | None) -> Action:
    return "add" if old is None else "remove" if new is None else "change"


def _carried_files(blueprint: Blueprint) -> dict[str, str]:
    """Each carried document as JSON text by its path, and again for an environment that differs."""
    files: dict[str, str] = {}
    for environment in blueprint.environments if blueprint.carried else ():
        resolved = replace(blueprint, resources=[]).resolve(environment)
        for path, document in resolved.carried.items():
            text = dump_json(document["properties"]).decode()
            if files.setdefault(path, text) != text:
                files[f"{path} in {environment}"] = text
    return files


def _lines(text: str | None) -> list[Line]:
    lines = split_lines(text) if text else [""]
    return [Line(line, line) for line in (lines if lines[-1] else lines[:-1])]
