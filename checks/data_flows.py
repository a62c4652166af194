"""A data flow's script against the sources and sinks that it lists."""

from ..model.data_flow_script import outline, script_of
from ..model.diagnostics import suggest
from ..model.nodes import as_list, as_object, as_text
from ..model.scan import Place
from .subject import Subject


def check(subject: Subject) -> None:
    if subject.resource.type != "MappingDataFlow":
        return
    properties = subject.resource.type_properties
    steps = outline(script_of(properties)).steps
    # Old data flows keep a piece of the script in each step.
    if any("script" in as_object(source) for source in as_list(properties.get("sources"))):
        return
    names = [name for name, _ in steps]
    for name in dict.fromkeys(name for name in names if names.count(name) > 1):
        subject.error("duplicate-name", f'two steps of the script are named "{name}"')
    for role in ("source", "sink"):
        streams = [as_object(stream) for stream in as_list(properties.get(f"{role}s"))]
        listed = [as_text(stream.get("name")) for stream in streams]
        for stream, name in zip(streams, listed, strict=True):
            if name not in names:
                message = f'the script has no {role} "{name}"'
                subject.error("unknown-stream", message, Place(stream), *suggest(name, names))
        for name, found in steps:
            if found == role and name not in listed:
                message = f"the script's {role} \"{name}\" is not among the data flow's {role}s"
                subject.error("unknown-stream", message)
