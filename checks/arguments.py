"""The arguments of each reference against the parameters of its target."""

from collections.abc import Mapping

from ..model.data_flow_script import outline, script_of
from ..model.declared_types import declared_type, type_of
from ..model.diagnostics import suggest
from ..model.kinds import Kind
from ..model.nodes import JsonObject, as_list, as_object, as_text, member, unwrapped
from ..model.resource import Resource
from ..model.scan import Activity, Place, Reference
from .expression_types import describe, result_of
from .subject import Subject, a
from .values import expression_text, fits

_COLLECTIONS = frozenset(("array", "object"))


def check(subject: Subject) -> None:
    resource = subject.resource
    for reference in resource.scan.references:
        target = subject.factory.find_anywhere(reference.kind, reference.name)
        # Of a resource that is known only by name, the parameters are not known.
        if target is None or target.properties.keys() <= {"type"}:
            continue
        if reference.kind is Kind.DATA_FLOW:
            _check_data_flow(subject, reference, target)
            continue
        holder = _holder(resource, reference)
        if target.parameters or "parameters" in holder:
            # The activity that runs a data flow supplies what its datasets need.
            may_omit = resource.kind in (Kind.DATA_FLOW, Kind.CHANGE_DATA_CAPTURE)
            place = Place(holder, "parameters", reference.activity)
            _check(subject, place, target, target.parameters, may_omit)
    for declared in (resource.parameters, as_object(resource.properties.get("variables"))):
        for name, specification in declared.items():
            if "defaultValue" in as_object(specification):
                _check_value(subject, Place(specification, "defaultValue"), name, specification)


def _holder(resource: Resource, reference: Reference) -> JsonObject:
    """A pipeline's arguments stand beside the reference to it, and all others within."""
    if reference.kind is not Kind.PIPELINE:
        return reference.node
    if reference.activity:
        return reference.activity.type_properties
    runs = [resource.properties.get("pipeline"), *as_list(resource.properties.get("pipelines"))]
    holders = (
        run for run in map(as_object, runs) if run.get("pipelineReference") is reference.node
    )
    return next(holders, reference.node)


def _check(
    subject: Subject, place: Place, target: Resource, declared: JsonObject, may_omit: bool = False
) -> None:
    given = as_object(place.container.get(place.key))
    if given.get("type") == "Expression":
        return
    for name in given:
        specification = member(declared, name)
        if specification is None:
            message, notes = f'{target} has no parameter "{name}"', suggest(name, declared)
            subject.error("unknown-argument", message, Place(given, name, place.activity), *notes)
        elif not _is_sure_to_fit(given[name], specification):
            _check_value(subject, Place(given, name, place.activity), name, specification)
    if may_omit or declared.keys() <= given.keys():
        return
    missing = [
        f'"{name}"'
        for name, specification in declared.items()
        if "defaultValue" not in as_object(specification) and member(given, name, ...) is ...
    ]
    if missing:
        # A pipeline starts without an argument and reads it as null, which some factories rely on.
        called = place.container.get("pipeline") or place.container.get("pipelineReference")
        is_python_call = getattr(called, "uses", None) and not getattr(called, "is_partial", False)
        is_certain = target.kind is not Kind.PIPELINE or bool(is_python_call)
        message = f"{target} needs an argument for {', '.join(missing)}"
        where = Place(place.container, None, place.activity)
        subject.report(is_certain, "missing-argument", message, where)


def _is_sure_to_fit(value: object, specification: object) -> bool:
    """Most arguments are text, or an expression, for a parameter that takes text."""
    return isinstance(unwrapped(value), str) and as_object(specification).get("type") == "String"


def _check_value(subject: Subject, place: Place, name: str, specification: object) -> None:
    wanted, value = declared_type(specification), unwrapped(place.value)
    if wanted is None or value is None or value == "" or as_object(value).get("type"):
        return
    if text := expression_text(value):
        result = result_of(text)
        is_wrong = result <= _COLLECTIONS if wanted not in ("string", *_COLLECTIONS) else False
        is_wrong |= wanted in _COLLECTIONS and not result & {wanted, "string", "null"}
        found = describe(result)
    else:
        is_wrong = not fits(value, "number" if wanted == "float" else wanted)
        found = "other text" if isinstance(value, str) else a(type_of(value))
    if is_wrong:
        message = f'"{name}" is declared as {a(wanted)}, and is given {found}'
        # The service prints a collection that is given for text.
        subject.report(wanted not in ("string", "object"), "wrong-argument-type", message, place)


def _check_data_flow(subject: Subject, reference: Reference, flow: Resource) -> None:
    activity = reference.activity
    if activity is None or flow.type != "MappingDataFlow":
        return
    parameters = outline(script_of(flow.type_properties)).parameters
    declared = {
        name: {} if p.required else {"defaultValue": None} for name, p in parameters.items()
    }
    _check(subject, Place(reference.node, "parameters", activity), flow, declared)
    streams = [
        *as_list(flow.type_properties.get("sources")),
        *as_list(flow.type_properties.get("sinks")),
    ]
    for stream in map(as_object, streams):
        _check_stream(subject, stream, reference.node, activity)


def _check_stream(
    subject: Subject, stream: Mapping[str, object], reference: JsonObject, activity: Activity
) -> None:
    dataset = subject.target(stream.get("dataset"))
    by_stream = reference.get("datasetParameters", {})
    if (
        dataset
        and dataset.parameters
        and isinstance(by_stream, dict)
        and not expression_text(by_stream)
    ):
        fixed = as_object(as_object(stream["dataset"]).get("parameters"))
        declared = {
            name: as_object(specification) | ({"defaultValue": None} if name in fixed else {})
            for name, specification in dataset.parameters.items()
        }
        name = as_text(stream.get("name"))
        place = (
            Place(by_stream, name, activity)
            if name in by_stream
            else Place(reference, "", activity)
        )
        _check(subject, place, dataset, declared)
