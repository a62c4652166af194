"""Rules for a data flow's column names: each must exist, be unambiguous, and not hide another."""

from ...model.data_flows.following import Unresolved
from ...model.data_flows.printer import print_name, print_node
from ...model.data_flows.tree import Name, Pair, TypedName
from ...model.diagnostics import suggest
from .flow_subject import FlowSubject


def check(flow: FlowSubject) -> None:
    reported = set()
    for found in flow.streams.unresolved:
        step, node = found.step, found.node
        name = print_node(node) if type(node) is Name and node.children else node.text
        if (step.name, name) in reported:
            continue
        reported.add((step.name, name))
        if found.candidates:
            # Published flows do map ambiguous names, so the service may take the first column.
            message = f'"{step.name}" gets {len(found.candidates)} columns named "{name}"'
            flow.suspect("ambiguous-column", message, node, _how_to_choose(found, flow.is_python))
        else:
            message = f'no column "{name}" reaches "{step.name}"'
            is_certain = type(node) is not TypedName and not _is_made_here(found)
            flow.suspect("unknown-column", message, node, *_hints(found), is_certain=is_certain)
    for step in flow.steps:
        if lost := dict.fromkeys(f'"{name}"' for at, name in flow.streams.lost if at is step):
            names = ", ".join(lost)
            message = f'"{step.name}" keeps only the first of the columns with one name: {names}'
            note = "pick one of each with select, or give the others names of their own"
            if flow.streams.outer_keys:
                note += "; merge the keys of an outer join with coalesce()"
            flow.suspect("ambiguous-column", message, step, note)


def _how_to_choose(found: Unresolved, is_python: bool) -> str:
    name, streams = found.node.text, dict.fromkeys(field.stream for field in found.candidates)
    if len(streams) == 1:
        return "both have one origin: before the join, rename one of them with select"
    note = "say which: " + " or ".join(f"{stream}@{print_name(name)}" for stream in streams)
    return f'{note}; in Python, stream["{name}"]' if is_python else note


def _is_made_here(found: Unresolved) -> bool:
    is_computing = found.step.word in ("derive", "window", "aggregate")
    pairs = (node for node in found.step.arguments if type(node) is Pair)
    return is_computing and any(pair.children[0] == found.node for pair in pairs)


def _hints(found: Unresolved) -> tuple[str, ...]:
    name = found.node.text
    if same := found.columns.named(name):
        return (f'did you mean "{same[0].stream}@{print_name(name)}"?',)
    if _is_made_here(found):
        return ("a step cannot read a column that it makes: use a local, or a further step",)
    near = suggest(name, [field.name for field in found.columns.fields])
    return near or ("declare it in the source, or read a drifted column with byName()",)
