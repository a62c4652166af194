"""For `diff`: finding the edits between two versions of a data flow, by step and by column."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from ..model.data_flows import tree
from ..model.data_flows.flow import ParsedFlow
from ..model.data_flows.printer import print_declaration, print_definition, print_node, print_step
from ..model.data_flows.transformations import CLAUSES, PATTERNS
from ..model.data_flows.tree import Call, FlowNode, FlowStep, Pair, Script
from ..model.meaning import meaning_of
from ..model.nodes import as_object
from ..model.resource import Resource
from ..model.view import Members
from .pairing import renames_among
from .results import Edit
from .showing import ABSENT, edit_of

_COLUMN_LISTS = {"output": "column", "input": "target column", "mapColumn": "column"}


class FlowDifference(NamedTuple):
    edits: list[Edit]
    marks: dict[str, str]
    """For a picture: by name, whether a step was added, changed or removed."""


def compare_flows(old: Resource, new: Resource) -> FlowDifference | None:
    """What differs in the script and in the lists of steps. None where a script cannot be read."""
    before, after = _Flow.of(old), _Flow.of(new)
    if before is None or after is None:
        return None
    edits = list(_edits("", before.declarations(), after.declarations()))
    renames = _renames(before, after)
    for was, now in renames.items():
        edits.append(edit_of(None, f"{_title(after.steps[now])}, name", was, now))
    before, marks = before.renamed(renames), dict.fromkeys(renames.values(), "change")
    for name in {**after.steps, **before.steps, **after.entries, **before.entries}:
        step = after.steps.get(name) or before.steps.get(name)
        title = _title(step) if step else f'step "{name}"'
        if (name in before.steps) != (name in after.steps):
            edits.append(edit_of(None, title, before.whole(name), after.whole(name)))
            marks[name] = edits[-1].action
        elif within := list(_edits(f"{title}, ", before.parts(name), after.parts(name))):
            edits += within
            marks |= {name: "change"} if step else {}
    # Scripts differ without an edit only where two steps share a name, which `check` reports.
    return FlowDifference(edits, marks) if edits or before.script == after.script else None


class _Flow(NamedTuple):
    script: Script
    steps: dict[str, FlowStep]
    entries: dict[str, dict[str, Any]]

    @staticmethod
    def of(resource: Resource) -> "_Flow | None":
        flow, written = ParsedFlow(meaning_of(resource)), ParsedFlow(resource.view.data).script
        if flow.script is None or written is None:
            return None
        normal = {step.name: step for step in flow.script.steps}
        steps = {step.name: normal[step.name] for step in written.steps}
        entries = {Members(entry).text("name"): entry for entry in flow.entries()}
        return _Flow(flow.script, steps, entries)

    def declarations(self) -> dict[str, str]:
        parameters = {f'parameter "{p.text}"': print_declaration(p) for p in self.script.parameters}
        functions = {f'function "{f.name}"': print_definition(f) for f in self.script.functions}
        return parameters | functions

    def whole(self, name: str) -> Any:
        if name not in self.steps:
            return ABSENT
        stores = [f"{key}: {value}" for key, value in self._stored(name).items()]
        return "\n".join([print_step(self.steps[name]), *stores])

    def parts(self, name: str) -> dict[str, Any]:
        step = self.steps.get(name)
        return (_parts(step) if step else {"listed": name in self.entries}) | self._stored(name)

    def _stored(self, name: str) -> dict[str, Any]:
        found = {}
        for key, value in sorted(self.entries.get(name, {}).items()):
            members = as_object(value)
            found[key] = members.get("referenceName", value)
            if "referenceName" in members:
                others = members.keys() - {"referenceName", "type"}
                found |= {f"{key}.{other}": members[other] for other in sorted(others)}
        return {key: value for key, value in found.items() if key != "name"}

    def renamed(self, renames: Mapping[str, str]) -> "_Flow":
        """The flow with its steps renamed everywhere, so that a rename shows as one edit."""
        steps = {renames.get(n, n): _renamed_step(s, renames) for n, s in self.steps.items()}
        return _Flow(self.script, steps, {renames.get(n, n): e for n, e in self.entries.items()})


def _title(step: FlowStep) -> str:
    return f'{step.word} "{step.name}"'


def _edits(prefix: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[Edit]:
    for key in {**new, **old}:
        if old.get(key, ABSENT) != new.get(key, ABSENT):
            yield edit_of(None, prefix + key, old.get(key, ABSENT), new.get(key, ABSENT))
    # The order of columns reaches a file, and that of conditions decides where a row goes.
    shared = [[key for key in side if key in old and key in new] for side in (old, new)]
    moved = [[a for a, b in zip(*sides, strict=True) if a != b] for sides in (shared, shared[::-1])]
    if prefix and moved[0]:
        yield edit_of(None, f"{prefix}order", moved[0], moved[1])


def _parts(step: FlowStep) -> dict[str, str]:
    """A step's columns, options and conditions as text, each by the label that edits show."""
    parts = [("transformation", step.word)]
    parts += [("reads", ", ".join(stream.text for stream in step.inputs))] * bool(step.inputs)
    parts += [("outputs", ", ".join(step.outputs))] * bool(step.outputs)
    outputs = iter(step.outputs)
    for node in step.arguments:
        if type(node) is Call and node.text in _COLUMN_LISTS and node.children:
            parts += (_column(_COLUMN_LISTS[node.text], child) for child in node.children)
        elif type(node) is tree.Option:
            parts.append((node.text, print_node(node.children[0])))
        elif type(node) is Pair or (type(node) is Call and node.text in PATTERNS):
            parts.append(_column("column", node))
        elif type(node) is Call and node.text in ("asc", "desc"):
            parts.append(("sort key", print_node(node)))
        elif type(node) is Call and node.text in CLAUSES:
            parts.append((node.text, ", ".join(map(print_node, node.children))))
        else:
            output = next(outputs, None)
            parts.append((f"condition of {output}" if output else "condition", print_node(node)))
    seen = Counter[str]()
    labelled = {}
    for label, text in parts:
        seen[label] += 1
        labelled[label if seen[label] == 1 else f"{label} ({seen[label]})"] = text
    return labelled


def _column(label: str, node: FlowNode) -> tuple[str, str]:
    if type(node) is tree.TypedName:
        return f'{label} "{node.text}"', node.children[0].text
    if type(node) is Pair:
        target, value = node.children
        name = target.text if type(target) is tree.Name else print_node(target)
        return f'{"local" if node.text == ":=" else label} "{name}"', print_node(value)
    return "pattern" if type(node) is Call else f'{label} "{node.text}"', print_node(node)


def _renames(old: _Flow, new: _Flow) -> dict[str, str]:
    """The new name of each step that only one side has, and that is otherwise alike."""
    gone = [name for name in old.steps if name not in new.steps]
    fresh = [name for name in new.steps if name not in old.steps]
    steps, unnamed = old.steps | new.steps, dict.fromkeys(gone + fresh, "")
    return renames_among(gone, fresh, lambda name: print_step(_renamed_step(steps[name], unnamed)))


def _renamed_step(step: FlowStep, renames: Mapping[str, str]) -> FlowStep:
    def renamed(node: FlowNode) -> FlowNode:
        text = node.text
        if type(node) in (tree.StreamName, tree.CacheCall):
            name, at, output = text.partition("@")
            text = renames.get(name, name) + at + output
        return type(node)(text, tuple(map(renamed, node.children)))

    inputs = tuple(tree.StreamName(renamed(stream).text) for stream in step.inputs)
    arguments = tuple(map(renamed, step.arguments))
    return replace(step, name=renames.get(step.name, step.name), inputs=inputs, arguments=arguments)
