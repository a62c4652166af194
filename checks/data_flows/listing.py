"""Rules that a data flow's JSON lists its script's steps, and each source and sink has a store."""

from ...model.data_flows.flow import LISTS
from ...model.data_flows.transformations import TRANSFORMATIONS
from ...model.diagnostics import suggest
from ...model.nodes import as_text
from ...model.view import Members
from ..subject import Reporter, Where
from .flow_subject import FlowSubject

_LIST_OF = {"source": "sources", "sink": "sinks"}
# A flowlet, or an end of one, can stand in for a source or a sink.
_IN_ONE_LIST = TRANSFORMATIONS.keys() - {"compose", "input", "output"}


def check(flow: FlowSubject) -> None:
    listed = {key: {as_text(e.get("name")): e for e in flow.parsed.entries(key)} for key in LISTS}
    scripted: dict[str, list[str]] = {key: [] for key in LISTS}
    for step in flow.steps:
        key = _LIST_OF.get(step.word, "transformations")
        homes = (key,) if step.word in _IN_ONE_LIST else LISTS
        for home in homes:
            scripted[home].append(step.name)
        if not any(step.name in listed[home] for home in homes):
            message = f"the script's \"{step.name}\" is not among the data flow's {key}"
            _report(flow, key, message, step)
        elif step.word in _LIST_OF and "dataset" not in (entry := listed[key][step.name]):
            if not (step.option("store") or step.option("format")):
                message = f'the {step.word} "{step.name}" has no dataset and no inline format'
                flow.subject.suspect("missing-store", message, Members(entry).place())
    for key, entries in listed.items():
        for name in sorted(entries.keys() - scripted[key]):
            message, notes = f'the script has no {key[:-1]} "{name}"', suggest(name, scripted[key])
            _report(flow.subject, key, message, Members(entries[name]).place(), *notes)


def _report(reporter: Reporter[Where], key: str, message: str, where: Where, *notes: str) -> None:
    """Report a mismatch. It is an error only for a source or sink, whose entry holds its store."""
    if key == "transformations":
        reporter.warn("unlisted-step", message, where, *notes)
    else:
        reporter.error("unknown-stream", message, where, *notes)
