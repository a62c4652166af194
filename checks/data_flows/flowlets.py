"""Rules for a data flow step that calls a flowlet: its inputs, outputs and arguments must match."""

from ...model.data_flows.flow import ParsedFlow
from ...model.diagnostics import suggest
from .flow_subject import FlowSubject


def check(flow: FlowSubject) -> None:
    for step in (step for step in flow.steps if step.word == "compose"):
        reference = flow.entries[step.name].reference("flowlet")
        flowlet = flow.subject.target(reference)
        if not (reference and flowlet and (script := ParsedFlow(flowlet.view.data).script)):
            continue
        if (wanted := sum(inner.word == "input" for inner in script.steps)) != len(step.inputs):
            message = f"{flowlet} has {wanted} inputs, and is given {len(step.inputs)}"
            flow.suspect("invalid-transformation", message, step)
        outputs = [inner.name for inner in script.steps if inner.word == "output"]
        for name in (name for name in step.outputs if name not in outputs):
            message = f'{flowlet} has no output "{name}"'
            flow.suspect("unknown-stream", message, step, *suggest(name, outputs))
        declared = {node.text: node for node in script.parameters}
        for name in (name for name in reference.arguments if name not in declared):
            message = f'{flowlet} has no parameter "{name}"'
            flow.suspect("unknown-argument", message, step, *suggest(name, declared))
        for name, node in declared.items():
            if name not in reference.arguments and len(node.children) == 1:
                flow.suspect("missing-argument", f'{flowlet} needs an argument for "{name}"', step)
