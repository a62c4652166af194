"""Pictures in Mermaid: a factory's lineage, and one pipeline."""

import re
from collections.abc import Iterator, Mapping

from ..model.blueprint import Blueprint
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text
from ..model.outcomes import SUCCEEDED, edges_of
from ..model.resource import Resource
from ..model.scan import BRANCH_KEYS, Activity, Reference

_SHAPES = {
    Kind.TRIGGER: "([{}])",
    Kind.PIPELINE: "[{}]",
    Kind.DATA_FLOW: "[[{}]]",
    Kind.DATASET: "[({})]",
    Kind.LINKED_SERVICE: "{{{{{}}}}}",
}
_STYLES = {
    "add": "fill:#dafbe1,stroke:#1a7f37,color:#000",
    "change": "fill:#fff8c5,stroke:#9a6700,color:#000",
    "remove": "fill:#ffebe9,stroke:#cf222e,color:#000,stroke-dasharray:4",
}
_BRANCH_LABELS = {
    "ifTrueActivities": "true",
    "ifFalseActivities": "false",
    "defaultActivities": "default",
}


def lineage(blueprint: Blueprint) -> str:
    """Data flows from left to right. Dotted lines lead to the linked services."""
    resources = [r for r in (*blueprint.resources, *blueprint.externals) if r.kind in _SHAPES]
    ids = {resource.key: f"r{number}" for number, resource in enumerate(resources)}
    lines = [ids[r.key] + _SHAPES[r.kind].format(_label(r.name)) for r in resources]
    for resource in resources:
        for reference in resource.scan.references:
            if other := ids.get((reference.kind, reference.name.lower())):
                lines.append(_arrow(resource, reference).format(own=ids[resource.key], other=other))
    return _diagram(dict.fromkeys(lines))


def pipeline_picture(pipeline: Resource, marks: Mapping[str, str] | None = None) -> str:
    """`marks` says, by name, which activities were added, changed or removed."""
    activities, marks = pipeline.scan.activities, marks or {}
    ids = {activity.name.lower(): f"a{number}" for number, activity in enumerate(activities)}
    nodes = {id(activity.node): activity for activity in activities}
    lines = list(_branch(pipeline.properties.get("activities"), ids, nodes))
    for name, mark in marks.items():
        if name.lower() not in ids:
            ids[name.lower()] = f"a{len(activities) + len(ids)}"
            lines.append(f"{ids[name.lower()]}[{_label(name)}]")
        lines.append(f"style {ids[name.lower()]} {_STYLES[mark]}")
    return _diagram(lines)


def _diagram(lines: "Mapping[str, None] | list[str]") -> str:
    return "graph LR\n" + "".join(f"  {line}\n" for line in lines)


def _arrow(user: Resource, reference: Reference) -> str:
    if reference.kind is Kind.LINKED_SERVICE:
        return "{own} -.- {other}"
    written = reference.activity.node.get("outputs") if reference.activity else None
    if user.kind is Kind.DATA_FLOW:
        written = [
            as_object(sink).get("dataset") for sink in as_list(user.type_properties.get("sinks"))
        ]
    is_read = reference.kind is Kind.DATASET and not any(
        n is reference.node for n in as_list(written)
    )
    return "{other} --> {own}" if is_read else "{own} --> {other}"


def _branch(branch: object, ids: Mapping[str, str], nodes: Mapping[int, Activity]) -> Iterator[str]:
    activities = [nodes[id(node)] for node in as_list(branch) if id(node) in nodes]
    for activity in activities:
        own = ids[activity.name.lower()]
        if activity.type not in BRANCH_KEYS:
            yield f"{own}[{_label(activity.name, activity.type)}]"
            continue
        yield f"subgraph {own}[{_label(f'{activity.type}: {activity.name}')}]"
        for number, (title, inner) in enumerate(
            _branches_of(activity.type_properties, activity.type)
        ):
            body = [f"  {line}" for line in _branch(inner, ids, nodes)]
            opening = [f"  subgraph {own}b{number}[{_label(title)}]"] if title and body else []
            yield from (*opening, *body, *["  end"] * len(opening))
        yield "end"
    for activity in activities:
        for edge in edges_of(activity.node):
            if edge.upstream in ids:
                statuses = " or ".join(sorted(edge.statuses)).lower()
                arrow = "-->" if edge.statuses <= {SUCCEEDED} else f"-. {statuses} .->"
                yield f"{ids[edge.upstream]} {arrow} {ids[activity.name.lower()]}"


def _branches_of(settings: JsonObject, activity_type: str) -> Iterator[tuple[str, object]]:
    for case in map(as_object, as_list(settings.get("cases"))):
        yield f"case {as_text(case.get('value'))}", case.get("activities")
    for key in BRANCH_KEYS[activity_type]:
        yield _BRANCH_LABELS.get(key, ""), settings.get(key)


def _label(*lines: str) -> str:
    """Whatever Mermaid, Markdown or HTML could act on is written as its code."""
    escaped = (
        re.sub(r"[^\w ,-]|(?<![^\W_])_|_(?![^\W_])", lambda m: f"#{ord(m[0])};", line)
        for line in lines
    )
    return f'"{"<br>".join(escaped) or " "}"'
