"""`diff --format markdown`: writing a comparison as a pull request comment of limited size."""

import re

from ..templates import render
from .folding import FoldedChange, FoldedComparison, Limits, folded, listed
from .results import SIGNS, Comparison

MARKER = "<!-- adfgen-diff -->"
# GitHub takes 65,536 characters, and Azure DevOps 150,000.
MAX_CHARACTERS = 60_000
_LIMITS = Limits(names=20, lines=80)
_MAX_WIDTH, _MAX_PICTURE = 300, 6000


def as_markdown(comparison: Comparison) -> str:
    """The comment's text. If it would be too long, changes are left out first, and risks last."""
    if not comparison.has_changes and not comparison.diagnostics:
        return ""
    report, room = FoldedComparison(comparison, _LIMITS), MAX_CHARACTERS - 2000
    details = report.changes + [
        FoldedChange(f"{SIGNS[file.action]} file {file.path}", folded(file.lines, _LIMITS.lines))
        for file in comparison.files
    ]
    sections = {
        "not_compared": map(_escaped, report.not_compared),
        "risks": map(_escaped, report.risks),
        "notes": map(_escaped, report.notes),
        "tables": map(_escaped, report.tables),
        "plans": map(_plan, report.plans, report.plans.values()),
        "details": map(_details, details[: _LIMITS.changes]),
    }
    kept: dict[str, list[str]] = {name: [] for name in sections}
    for name, parts in sections.items():
        for part in parts:
            if len(part) + 4 <= room:
                kept[name].append(part)
                room -= len(part) + 4
    several = comparison.environments if len(comparison.environments) > 1 else ()
    return render(
        "reports/comment.md",
        marker=MARKER,
        summary=comparison.summary,
        cost="".join(_escaped(change.message) for change in comparison.costs[:1]),
        environments=_escaped(listed(several, _LIMITS.names)),
        risks_left_out=len(report.risks) - len(kept["risks"]),
        details_left_out=len(details) - len(kept["details"]),
        **kept,
    )


def _plan(title: str, steps: list[tuple[str, str]]) -> str:
    steps = [(phase, _escaped(names)) for phase, names in steps]
    return render("reports/plan.md", title=_escaped(title), steps=steps)


def _details(entry: FoldedChange) -> str:
    lines = [re.sub(r"[\r\n]", " ", line) for line in entry.lines]
    lines = [line if len(line) <= _MAX_WIDTH else f"{line[:_MAX_WIDTH]}..." for line in lines]
    longest_run = max(map(len, re.findall("`+", "\n".join(lines))), default=0)
    return render(
        "reports/change.md",
        title=_escaped(entry.title),
        lines=lines,
        fence="`" * max(3, longest_run + 1),
        picture=entry.picture if len(entry.picture or "") <= _MAX_PICTURE else None,
        impact=_escaped(entry.impact),
        affected_data=_escaped(entry.affected_data),
    )


def _escaped(text: str) -> str:
    """Escape text for Markdown and HTML. `<!---->` keeps it from becoming a link or a mention."""
    pieces = re.split(r"(?<=[@#!])|(?<=:)(?=//|\w+:)|(?<=www)(?=\.)", text)
    special = re.compile(r"""[^\w ,.:/'"()-]|(?<![^\W_])_|_(?![^\W_])|^[-\d]""")
    return "<!---->".join(
        special.sub(lambda match: f"&#{ord(match[0])};", piece) for piece in pieces
    )
