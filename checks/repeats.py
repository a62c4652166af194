"""Shortens the report of `check`: of many like warnings it keeps the first, with a count."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..model.diagnostics import Diagnostic

# A cause with no more warnings than this shows them all.
_FEW = 3
_NAMES_LISTED = 3
# What may differ between the messages of one cause. For most codes, only the column.
_COLUMN = r" \((?:line \d+, )?column \d+\)\Z"
_VARYING_PARTS = {"missing-argument": " needs an argument .*", "mismatched-connector": '"[^"]*"'}


def without_repeats(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Keep the first of many like warnings, and count the rest. Every error stays."""
    causes: dict[object, list[Diagnostic]] = {}
    for found in diagnostics:
        if not found.is_error:
            message = re.sub(_VARYING_PARTS.get(found.code, _COLUMN), "", found.message)
            causes.setdefault((found.code, message, found.environments), []).append(found)
    groups = [group for group in causes.values() if len(group) > _FEW]
    firsts = {id(first): _standing_for(first, rest) for first, *rest in groups}
    repeats = {id(found) for group in groups for found in group[1:]}
    return [firsts.get(id(found), found) for found in diagnostics if id(found) not in repeats]


def _standing_for(first: Diagnostic, rest: list[Diagnostic]) -> Diagnostic:
    names = list({found.name: None for found in rest if found.name})
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    where = f", in {', '.join(names[:_NAMES_LISTED])}{more}" if names else ""
    note = f"the same {len(rest):,} more times{where}; adfgen check --all shows each"
    return replace(first, notes=(*first.notes, note))
