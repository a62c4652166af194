"""A comparison as a pull request comment."""

import re

from ..templates import render
from .lines import edit_lines
from .results import SIGNS, Change, Comparison, FileChange, only_in

MARKER = "<!-- adfgen-diff -->"
# GitHub takes 65,536 characters, and Azure DevOps 150,000.
MAX_CHARACTERS = 60_000
_MAX_LINES, _MAX_WIDTH, _MAX_NAMES, _MAX_PICTURE = 80, 300, 30, 6000


def as_markdown(comparison: Comparison) -> str:
    """Details give way first, then the plan. Risks come last, and only past what any host takes."""
    if not comparison.has_changes and not comparison.diagnostics:
        return ""
    risks = [_text(risk.message + only_in(risk.environments)) for risk in comparison.risks]
    risks += [
        _text(f"new {d.severity} {d.code} at {d.location}: {d.message}")
        for d in comparison.diagnostics
    ]
    if sum(map(len, risks)) > MAX_CHARACTERS // 2:
        risks = _removals_joined(risks)
    plans = [
        render(
            "reports/plan.md",
            title=_text(f"Release plan{only_in(plan.environments)}"),
            steps=[(title, _listed(names)) for title, names in plan.steps()],
        )
        for plan in comparison.plans
    ]
    details = [*map(_details, comparison.changes), *map(_file_details, comparison.files)]
    room = MAX_CHARACTERS - 1000
    kept: list[list[str]] = []
    for parts in (risks, plans, details):
        kept.append([])
        for part in parts:
            if len(part) + 4 <= room:
                kept[-1].append(part)
                room -= len(part) + 4
    return render(
        "reports/comment.md",
        marker=MARKER,
        summary=comparison.summary,
        environments=_text(", ".join(comparison.environments))
        if len(comparison.environments) > 1
        else "",
        risks=kept[0],
        plans=kept[1],
        details=kept[2],
        risks_left_out=len(risks) - len(kept[0]),
        details_left_out=len(details) - len(kept[2]),
    )


def _removals_joined(risks: list[str]) -> list[str]:
    """Only the names, fifty to a line, so that the removal of a whole factory fits."""
    removal = re.compile(r'(.+?) "(.*)" is removed(.*)')
    groups: dict[tuple[str, str], list[str]] = {}
    for match in filter(None, map(removal.fullmatch, risks)):
        groups.setdefault((match[1], match[3]), []).append(match[2])
    joined = [
        f"removed{rest}, each a {kind}: {', '.join(names[start : start + 50])}"
        for (kind, rest), names in groups.items()
        for start in range(0, len(names), 50)
    ]
    return [risk for risk in risks if not removal.fullmatch(risk)] + joined


def _details(change: Change) -> str:
    lines = [line for edit in change.edits for line in edit_lines(edit)]
    picture = change.picture if change.picture and len(change.picture) <= _MAX_PICTURE else None
    title = f"{SIGNS[change.action]} {change.title}{only_in(change.environments)}"
    return _folded(title, lines, picture, _listed(change.impact))


def _file_details(file: FileChange) -> str:
    return _folded(f"{SIGNS[file.action]} file {file.path}", list(file.lines), None, "")


def _folded(title: str, lines: list[str], picture: str | None, impact: str) -> str:
    shown = [
        re.sub(r"[\r\n]", " ", line[:_MAX_WIDTH]) + "..." * (len(line) > _MAX_WIDTH)
        for line in lines[:_MAX_LINES]
    ]
    shown += [f"... and {len(lines) - _MAX_LINES:,} more lines"] * (len(lines) > _MAX_LINES)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", "\n".join(shown)))])
    return render(
        "reports/change.md",
        title=_text(title),
        lines=shown,
        fence=fence,
        picture=picture,
        impact=impact,
    )


def _listed(names: tuple[str, ...]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return _text(", ".join(names[:_MAX_NAMES])) + more


def _text(text: str) -> str:
    """Entities mean the same in Markdown and HTML. An empty comment breaks links and mentions."""
    pieces = re.split(r"(?<=[@#!])|(?<=:)(?=//|\w+:)|(?<=www)(?=\.)", text)
    special = re.compile(r"""[^\w ,.:/'"()-]|(?<![^\W_])_|_(?![^\W_])|^[-\d]""")
    return "<!---->".join(
        special.sub(lambda match: f"&#{ord(match[0])};", piece) for piece in pieces
    )
