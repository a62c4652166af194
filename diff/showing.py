"""For `diff`: turns a property's old and new value into lines to print, with secrets masked."""

import re
from typing import Any

from ..model.json_text import compact_text
from ..model.secrets import Mask, current_mask, masked
from ..model.settings import MASK
from .line_diffs import Line, split_lines, unified
from .results import SIGNS, Action, Edit, only_in

ABSENT: Any = object()
"""Stands for a side that has no value."""

_INLINE_WIDTH = 100
# After a comma or before a clause, so that a long line of SQL or of an expression diffs in pieces.
_BREAK = r"(?i)(?<=,)(?! )|(?<=, )|(?<= )(?=(?:FROM|WHERE|AND|OR|JOIN|GROUP|ORDER)\b)"


def edit_of(activity: str | None, path: str, old: Any, new: Any) -> Edit:
    """The edit, with a line diff if a value is long. A changed secret shows as one, masked."""
    mask = current_mask()
    action: Action = "add" if old is ABSENT else "remove" if new is ABSENT else "change"
    shown = [_without_short_secrets(mask, path, value) for value in (old, new)]
    before, after = (None if side is ABSENT else compact_text(mask.value(side)) for side in shown)
    if before == after:
        return Edit(action, activity, path, new="(a secret changed)")
    if isinstance(old, str) and isinstance(new, str) and split_lines(old) == split_lines(new):
        if len(split_lines(old.strip())) > 1:
            return Edit(action, activity, path, new="(only the line endings changed)")
    if any(text and (len(text) > _INLINE_WIDTH or "\\n" in text) for text in (before, after)):
        hunks = list(unified(_lines(mask, shown[0]), _lines(mask, shown[1]), context=2))
        if lines := tuple("..." if line.startswith("@@") else line for line in hunks[1:]):
            return Edit(action, activity, path, lines=lines)
    return Edit(action, activity, path, before, after)


def edit_lines(edit: Edit) -> list[str]:
    """An edit as lines that start with +, - or ~."""
    heading = f"{SIGNS[edit.action]} {edit.place}{only_in(edit.environments)}"
    if edit.lines:
        return [
            f"{heading}:",
            *(f"{line[0]}   {line[1:]}" if line != "..." else "    ..." for line in edit.lines),
        ]
    return [f"{heading}: {' -> '.join(filter(None, (edit.old, edit.new)))}"]


def _without_short_secrets(mask: Mask, path: str, value: Any) -> Any:
    """Mask secrets too short to search for in text, by the whole value or its property's name."""
    if value is ABSENT or not mask.has_short_secrets:
        return value
    name = re.sub(r"(?:\.(?:value|defaultValue|content))+\Z", "", path).rpartition(".")[2]
    return MASK if isinstance(value, str) and value in mask.secrets else masked({name: value})[name]


def _lines(mask: Mask, value: object) -> list[Line]:
    if value is ABSENT:
        return []
    if isinstance(value, dict):
        texts = [f"{key}: {compact_text(child)}" for key, child in value.items()]
    elif isinstance(value, list):
        texts = [compact_text(item) for item in value]
    else:
        texts = split_lines(value) if isinstance(value, str) else [compact_text(value)]
    lines = []
    for text in texts:
        shown = mask.text(text)
        is_long = isinstance(value, str) and len(shown) > _INLINE_WIDTH
        for piece in re.split(_BREAK, shown) if is_long else [shown]:
            lines.append(Line(piece, (piece, text) if MASK in piece else piece))
    return lines
