"""Formats a simulated run for `adfgen run`: a tree of activities with status, input and error."""

from collections.abc import Iterator
from typing import Any

from ..model.json_text import compact_text
from ..model.nodes import JsonObject
from .terminal import printable, shortened, status_line

_MAX_INDENT, _MAX_VALUE = 20, 160


def run_tree(report: JsonObject) -> Iterator[str]:
    for activity in report["activities"]:
        indent = "  " * min(activity["depth"], _MAX_INDENT)
        tries = f", {activity['attempts']} attempts" if activity["attempts"] > 1 else ""
        kept = ", kept from the earlier run" if activity["reused"] else ""
        title = f"{activity['name']} ({activity['type']}{tries}{kept})"
        yield indent + status_line(activity["status"], title)
        details = [] if kept else [*_leaves(activity["input"], "")]
        details += [f"error: {activity['error']['message']}"] if activity["error"] else []
        details += _explanations(activity["evaluations"])
        yield from (f"{indent}    {printable(line)}" for line in details)
    yield status_line(report["status"], report["pipeline"], report["error"])


def _leaves(value: Any, path: str) -> Iterator[str]:
    """One line for each property. A linked service shows as its name and arguments."""
    if isinstance(value, list) and path in ("inputs", "outputs") and value:
        yield from _leaves(value[0], "from" if path == "inputs" else "to")
    elif isinstance(value, dict):
        hidden = {"type", "parameters"} if path and "linkedServiceName" in value else {"type"}
        if path.endswith("linkedServiceName"):
            hidden = value.keys() - {"parameters"}
        for key, child in value.items():
            if key == "referenceName":
                yield f"{path}: {child}"
            elif key not in hidden:
                yield from _leaves(child, f"{path}.{key}".removeprefix("."))
    else:
        text = value if isinstance(value, str) else compact_text(value)
        yield f"{path or 'input'}: {shortened(text, _MAX_VALUE)}"


def _explanations(evaluations: list[JsonObject]) -> Iterator[str]:
    for evaluation in evaluations:
        yield shortened(evaluation["expression"], _MAX_VALUE)
        for step in evaluation["steps"]:
            error = step["error"]
            result = f"fails: {error}" if error else f"= {compact_text(step['value'])}"
            yield f"  {shortened(step['source'], _MAX_VALUE)} {shortened(result, _MAX_VALUE)}"
