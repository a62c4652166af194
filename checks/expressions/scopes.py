"""Checks that each name an expression reads, such as a parameter, exists there; gives its type."""

from ...model.diagnostics import misspelling_of, suggest
from ...model.expressions.functions import ANY
from ...model.expressions.printer import print_member
from ...model.expressions.reads import SYSTEM_VARIABLES, Read, whole_read
from ...model.kinds import Kind
from ...model.nodes import path_to
from ...model.value_types import UNKNOWN, ValueType
from ...model.view import Activity, Declaration, Declarations, Place
from ..subject import Subject, a
from .outputs import check_output, follow, warn_if_exposed
from .types import STRING, Types

_KINDS = {"dataset": Kind.DATASET, "linkedservice": Kind.LINKED_SERVICE}
_START_OF_PARAMETER = {Kind.PIPELINE: "@pipeline().parameters", Kind.DATASET: "@dataset()"}
_SYSTEM_VARIABLES = frozenset(map(str.lower, SYSTEM_VARIABLES))
_TRIGGER_TYPES_WITH = {
    "scheduledtime": ("ScheduleTrigger", "TumblingWindowTrigger"),
    "windowstarttime": ("TumblingWindowTrigger",),
    "windowendtime": ("TumblingWindowTrigger",),
    "filename": ("BlobEventsTrigger",),
    "folderpath": ("BlobEventsTrigger",),
    "event": ("CustomEventsTrigger",),
}
_TYPES: dict[str | None, Types] = {kind: frozenset((kind,)) for kind in ANY}
_TYPES["float"] = frozenset(("integer", "float"))


class ReadableNames:
    """Checks the reads of one resource, gives their types, and notes which names are used."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._resource = subject.resource
        self._view = subject.view
        self._is_pipeline = subject.resource.kind is Kind.PIPELINE
        self.used_parameters: set[str | None] = set()
        """The names, in lower case. None means that one was read by a computed name."""
        self.used_variables: set[str | None] = set()
        self._items: dict[Activity, ValueType] = {}

    def check(self, read: Read, place: Place) -> Types:
        accessor = read.accessor
        if accessor == "pipeline" and self._is_pipeline:
            return self._pipeline(read, place)
        if accessor.startswith("trigger"):
            self._trigger(read, place)
        elif self._resource.kind is not _KINDS.get(accessor, Kind.PIPELINE):
            self._out_of_scope(read, place)
        elif accessor in _KINDS:
            return self._parameter(read, 0, place)
        elif accessor == "variables":
            return self._read_variable(read, place)
        elif accessor == "item":
            return _TYPES.get(self._item(read, place).name, ANY)
        else:
            return _TYPES.get(check_output(self._subject, read, place).name, ANY)
        return ANY

    def plain_parameters(self) -> dict[str, Declaration]:
        """Each parameter that is not secure, keyed by the expression that just reads it."""
        start = _START_OF_PARAMETER.get(self._resource.kind)
        plain = (each for each in self._view.parameters if start and not each.is_secure)
        return {f"{start}{print_member(each.name)}": each for each in plain}

    def use(self, parameter: Declaration) -> Types:
        """Mark a parameter as used, and return its type. A dataset's can have any type."""
        self.used_parameters.add(parameter.name.lower())
        return _TYPES.get(parameter.type, ANY) if self._is_pipeline else ANY

    def variable(self, name: str, place: Place) -> Declaration | None:
        self.used_variables.add(name.lower())
        variables = self._view.variables
        declared = variables.get(name)
        if declared is None:
            message = f'{self._resource} has no variable "{name}"'
            self._subject.error("unknown-variable", message, place, *suggest(name, variables.names))
        return declared

    def _out_of_scope(self, read: Read, place: Place) -> None:
        """Report a read out of scope. Studio refuses it, though in a dataset a run may allow it."""
        kind = self._resource.kind
        note = f"give the {kind.label} a parameter, and pass the value to it"
        is_global = kind is Kind.LINKED_SERVICE and "globalParameters" in read.path[:1]
        if is_global and self._subject.is_python:
            note = "for a value that differs between environments, use env.value()"
        elif kind not in _KINDS.values():
            note = f"it belongs in {a(_KINDS.get(read.accessor, Kind.PIPELINE).label)}"
        name = "linkedService" if read.accessor == "linkedservice" else read.accessor
        self._subject.suspect("out-of-scope", f"{a(kind.label)} cannot read {name}()", place, note)

    def _pipeline(self, read: Read, place: Place) -> Types:
        first = read.path[0] if read.path else None
        if first is None:
            self.used_parameters.add(None)
            return ANY
        lower = first.lower()
        if lower == "parameters":
            return self._parameter(read, 1, place)
        if lower == "globalparameters":
            return self._global_parameter(read, place)
        if lower in _SYSTEM_VARIABLES:
            return STRING if len(read.path) == 1 and not read.optional[0] else ANY
        known = [*SYSTEM_VARIABLES, "parameters", "globalParameters"]
        is_parameter = self._view.parameters.get(first) is not None
        notes = [f'did you mean "parameters.{first}"?'] if is_parameter else suggest(first, known)
        is_certain = not read.optional[0] and bool(is_parameter or misspelling_of(first, known))
        message = f'pipeline() has no "{first}"'
        self._subject.report(is_certain, "unknown-system-variable", message, place, *notes)
        return ANY

    def _parameter(self, read: Read, index: int, place: Place) -> Types:
        name = read.path[index] if index < len(read.path) else None
        self.used_parameters.add(name and name.lower())
        if name is None:
            return ANY
        declared = self._view.parameters.get(name)
        if declared is None:
            message = f'{self._resource} has no parameter "{name}"'
            notes = suggest(name, self._view.parameters.names)
            # A dataset or linked service fails only the runs that use it.
            is_certain = index == 1 or self._subject.is_python
            is_error = is_certain and not read.optional[index]
            self._subject.report(is_error, "unknown-parameter", message, place, *notes)
            return ANY
        if declared.is_secure and place.activity and place.activity.type == "ExecutePipeline":
            warn_if_exposed(self._subject, place, f'the secure parameter "{name}"')
        return self.use(declared) if len(read.path) == index + 1 else ANY

    def _global_parameter(self, read: Read, place: Place) -> Types:
        name = read.path[1] if len(read.path) > 1 else None
        blueprint = self._subject.resolved.blueprint
        constants: Declarations = blueprint.factory.view.global_parameters
        declared = constants.get(name) if name else None
        if name and declared is None:
            # Where a release leaves them alone, the live factory may have more.
            is_listed = blueprint.declares_globals and blueprint.deploys_globals
            message = f'the factory has no global parameter "{name}"'
            notes, is_error = suggest(name, constants.names), is_listed and not read.optional[1]
            self._subject.report(is_error, "unknown-global-parameter", message, place, *notes)
        return _TYPES.get(declared.type, ANY) if declared and len(read.path) == 2 else ANY

    def _read_variable(self, read: Read, place: Place) -> Types:
        if read.name is None:
            self.used_variables.add(None)
            return ANY
        activity = place.activity
        target = activity.variable if activity and activity.type == "SetVariable" else None
        if target and target.lower() == read.name.lower():
            message = f'Set Variable cannot read "{target}", the variable that it sets'
            note = "set a second variable to the new value, and then this one to the second"
            self._subject.error("self-reference", message, place, note)
        declared = self.variable(read.name, place)
        return _TYPES.get(declared.type, ANY) if declared and not read.path else ANY

    def _trigger(self, read: Read, place: Place) -> None:
        subject, kind, trigger_type = self._subject, self._resource.kind, self._view.type
        if kind is not Kind.TRIGGER:
            message = f"{a(kind.label)} cannot read a trigger's values"
            subject.suspect("out-of-scope", message, place, "pass them in as parameters")
            return
        names = [name for name in read.path if name and name.lower() not in ("outputs", "body")]
        types = _TRIGGER_TYPES_WITH.get(names[0].lower()) if names else None
        if types and trigger_type not in types:
            message = f'{a(trigger_type)} has no "{names[0]}"'
            subject.suspect("out-of-scope", message, place, f"{a(types[0])} has")
        elif names and not types and (meant := misspelling_of(names[0], _TRIGGER_TYPES_WITH)):
            message, note = f'a trigger has no "{names[0]}"', f'did you mean "{meant}"?'
            subject.suspect("unknown-system-variable", message, place, note)

    def _item(self, read: Read, place: Place) -> ValueType:
        loop = _loop_around(place)
        if loop is None:
            message = "item() exists only within a ForEach, and in a Filter's condition"
            self._subject.error("out-of-scope", message, place)
            return UNKNOWN
        item = self._items.get(loop) or self._items.setdefault(loop, _item_of(self._subject, loop))
        if read.path and not item.members:
            return UNKNOWN
        return follow(self._subject, read, place, loop, "an item", item)


def _loop_around(place: Place) -> Activity | None:
    activity = place.activity
    if activity and activity.type == "Filter":
        condition = activity.type_properties.place("condition")
        if condition.key and (
            place[:2] == condition[:2] or path_to(place.container, condition.value) is not None
        ):
            return activity
    while activity := activity and activity.parent:
        if activity.type == "ForEach":
            return activity
    return None


def _item_of(subject: Subject, loop: Activity) -> ValueType:
    """The type of a loop's item, known for an array in an output, such as child items."""
    read = whole_read(loop.type_properties.text("items"))
    if not read or read.accessor != "activity" or not read.name or len(read.path) != 2:
        return UNKNOWN
    source = subject.view.activity_named.get(read.name.lower())
    items = source.output.member(read.path[1] or "") if source else None
    return (items and items.item) or UNKNOWN
