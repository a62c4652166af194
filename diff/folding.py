"""Turning a comparison into the lines that `diff` prints, with long lists grouped or cut short."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.diagnostics import Diagnostic
from .results import SIGNS, Change, Comparison, Edit, only_in
from .showing import edit_lines

# Fewer than this are clearer one by one.
_FEWEST_GROUPED = 6
_NAMES_IN_A_LINE = 50


class Limits(NamedTuple):
    """How many of each thing are shown before the rest is only counted."""

    names: int = 10
    lines: int = 120
    essentials: int = 20  # lines of an added resource's summary
    changes: int = 100
    environments: int = 5
    affected_data: int = 5


UNLIMITED = Limits(*[sys.maxsize] * len(Limits._fields))


class FoldedChange(NamedTuple):
    """A change, or several that are alike."""

    title: str
    lines: list[str]
    impact: str = ""
    picture: str | None = None
    affected_data: str = ""


class FoldedComparison:
    """The plain text of each section, for terminal and Markdown. No risk or removal is dropped."""

    def __init__(self, comparison: Comparison, limits: Limits) -> None:
        self._limits = limits
        risks = [risk.message + only_in(risk.environments) for risk in comparison.risks]
        tables = [table.message + only_in(table.environments) for table in comparison.tables]
        self.not_compared = folded(comparison.not_compared, limits.essentials)
        self.risks = risks if limits is UNLIMITED else list(_merged_by_name(risks))
        self.risks += self._diagnostic_lines([d for d in comparison.diagnostics if _is_risk(d)])
        self.tables = folded(tables, limits.lines)
        harmless = [d for d in comparison.diagnostics if not _is_risk(d)]
        self.notes = [*comparison.notes, *self._diagnostic_lines(harmless)]
        self.changes = list(self._grouped(comparison.changes))
        self.plans: dict[str, list[tuple[str, str]]] = {}
        """By its title, each release plan's phases with what they work on."""
        for plan in comparison.plans:
            steps = [(phase, listed(names, limits.names)) for phase, names in plan.steps()]
            self.plans[f"Release plan{only_in(plan.environments)}"] = steps

    def _grouped(self, changes: list[Change]) -> Iterator[FoldedChange]:
        """Many resources that change alike get one entry, with the first as its example."""
        groups: dict[object, list[Change]] = {}
        for change in changes:
            groups.setdefault(_likeness(change), []).append(change)
        for group in groups.values():
            if self._limits is UNLIMITED or len(group) < _FEWEST_GROUPED:
                yield from map(self._folded, group)
                continue
            first, names = group[0], listed([change.name for change in group], self._limits.names)
            title = f"{len(group):,} {first.kind.label}s{only_in(first.environments)}: {names}"
            lines = self._folded(first).lines
            example = [f'  each as "{first.name}":', *lines] if lines else []
            yield FoldedChange(f"{SIGNS[first.action]} {title}", example)

    def _folded(self, change: Change) -> FoldedChange:
        limits, sign, where = self._limits, SIGNS[change.action], only_in(change.environments)
        renamed = f', renamed from "{change.renamed_from}"' if change.renamed_from else ""
        title = f'{sign} {change.kind.label} "{change.name}"{renamed}{where}'
        lines = folded(list(self._edit_lines(change.essentials)), limits.essentials)
        lines += self._edit_lines(change.edits)
        impact = listed(change.impact, limits.names)
        if change.has_more_impact:
            impact = f"{', '.join(change.impact[: limits.names])} and many more"
        data = listed(change.affected_data, limits.affected_data)
        return FoldedChange(title, folded(lines, 3 * limits.lines), impact, change.picture, data)

    def _edit_lines(self, edits: Sequence[Edit]) -> Iterator[str]:
        """The edits as lines. Of a value that differs by environment, only the first few show."""
        places: dict[str, list[Edit]] = {}
        for edit in edits:
            places.setdefault(edit.place, []).append(edit)
        most = self._limits.environments
        for variants in places.values():
            for edit in variants[:most]:
                yield from folded(edit_lines(edit), self._limits.lines)
            if rest := [name for edit in variants[most:] for name in edit.environments]:
                yield f"  ... and otherwise in {listed(rest, most)}"

    def _diagnostic_lines(self, diagnostics: list[Diagnostic]) -> Iterator[str]:
        groups: dict[str, list[Diagnostic]] = {}
        for found in diagnostics:
            groups.setdefault(f"{found.severity}[{found.code}]", []).append(found)
        for heading, group in groups.items():
            for found in group[: self._limits.names]:
                where = f" at {found.location}" if found.location else ""
                yield f"new {heading}{where}: {found.message}{only_in(found.environments)}"
            if rest := group[self._limits.names :]:
                yield f"new {heading} in {len(rest):,} more places"


def listed(names: Sequence[str], limit: int) -> str:
    rest = len(names) - limit
    return f"{', '.join(names[:limit])} and {rest:,} more" if rest > 1 else ", ".join(names)


def folded(lines: Sequence[str], limit: int) -> list[str]:
    rest = len(lines) - limit
    return [*lines[:limit], f"... and {rest:,} more lines"] if rest > 1 else list(lines)


def _likeness(change: Change) -> object:
    """A key that is equal for changes with the same edits, whatever their activities are called."""
    edits = tuple(replace(edit, activity=None) for edit in change.edits if edit.path)
    if len(edits) < len(change.edits) or change.renamed_from or change.essentials:
        return change
    return change.action, change.kind, change.environments, edits


def _merged_by_name(risks: list[str]) -> Iterator[str]:
    """Risks that differ only in a name are said once, with every name."""
    groups: dict[tuple[str, str], list[str]] = {}
    for line in risks:
        match = re.fullmatch(r'([^"]*)"([^"]+)"(.*)', line, re.DOTALL)
        before, name, after = match.groups() if match else (line, "", "")
        groups.setdefault((before, after), []).append(name)
    for (before, after), names in groups.items():
        if len(names) < _FEWEST_GROUPED:
            yield from (f'{before}"{name}"{after}' if name else before for name in names)
            continue
        for start in range(0, len(names), _NAMES_IN_A_LINE):
            some = names[start : start + _NAMES_IN_A_LINE]
            yield f"{before}X{after}, where X is each of: {', '.join(some)}"


def _is_risk(diagnostic: Diagnostic) -> bool:
    return diagnostic.is_error or not diagnostic.code.startswith("unused-")
