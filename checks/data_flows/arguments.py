"""Rules for the arguments that an activity passes to a data flow, or a flow to a flowlet."""

import re

from ...model.data_flows.flow import ParsedFlow
from ...model.data_flows.parser import ScriptSyntaxError, parse_argument
from ...model.data_flows.tree import Call, Name
from ...model.nodes import unwrapped
from ...model.resource import Resource
from ...model.view import Declarations, Place, Reference
from ..references.arguments import check_arguments
from ..subject import Subject
from .stores import check_activity

_SLOT = re.compile(r"@\{(?:[^}']|'[^']*')*+\}")


def check_call(subject: Subject, reference: Reference, flow: Resource) -> None:
    script = ParsedFlow(flow.view.data).script
    if reference.activity and flow.view.type == "MappingDataFlow":
        _check_stream_arguments(subject, reference, flow)
        if script:
            declared = {
                p.text: {"defaultValue": None} if p.children[1:] else {} for p in script.parameters
            }
            check_arguments(subject, reference.arguments, reference, flow, Declarations(declared))
    for name in script.text_parameters if script else ():
        if isinstance(text := unwrapped(reference.arguments.get(name)), str) and _is_bare(text):
            message = f'the data flow reads the text for "{name}" as a column or as code'
            place = Place(reference.arguments, name, reference.activity)
            note = "to pass text, put it in single quotes: '@{...}'"
            subject.warn("unquoted-argument", message, place, note)
    if reference.activity:
        check_activity(subject, reference.activity, reference, flow)


def _check_stream_arguments(subject: Subject, reference: Reference, flow: Resource) -> None:
    """Check the arguments of each source's and sink's dataset, or inline linked service."""
    streams = flow.view.type_properties
    for stream in (*streams.each("sources"), *streams.each("sinks")):
        key = "dataset" if "dataset" in stream else "linkedService"
        fixed = stream.reference(key)
        target, call = subject.target(fixed), reference.call
        if fixed and target and target.view.parameters and not call.expression(f"{key}Parameters"):
            passed = call.within(f"{key}Parameters").within(stream.text("name"))
            given = passed if key == "dataset" else passed.within(key)
            declared = target.view.parameters
            check_arguments(subject, given.data, reference, target, declared, fixed.arguments)


def _is_bare(text: str) -> bool:
    """Whether text lacks quotes of its own. A flow reads each argument as code."""
    if text.startswith("@") and not text.startswith(("@{", "@@")):
        # A quote within one of the expression's own strings is doubled.
        return "''" not in text and '"' not in text
    try:
        nodes = {type(node) for node in parse_argument(_SLOT.sub("value", text)).walk()}
    except ScriptSyntaxError:
        return bool(text)
    return Name in nodes and Call not in nodes
