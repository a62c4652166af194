"""Finding where a parameter, variable or activity output gets its value, such as from a default.

The secret search and made-up mocks use this. Unlike `following.py`, it includes secure parameters
and inactive activities, so that a secret can be traced through them.
"""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple, TypeAlias

from ..blueprint import Blueprint
from ..expressions.reads import Read
from ..nodes import spelling_in
from ..resource import Resource
from ..view import Activity, Place


class Within(Enum):
    ITEM = "any item of an array"
    JSON = "what text gives when it is read as JSON"


ValuePath: TypeAlias = tuple[str | int | Within, ...]


class WrittenValue(NamedTuple):
    """A value as it is written, and the resource and activity in which it is evaluated."""

    value: object
    resource: Resource
    activity: Activity | None


class NamedValue(NamedTuple):
    """A parameter, variable or global parameter. Its section and name are in lower case."""

    owner: Resource
    section: str
    name: str


def value_read(read: Read, reader: Resource, blueprint: Blueprint) -> NamedValue | None:
    """The parameter or variable that a read takes whole. None if it takes only a member."""
    value, rest = value_at(read, tuple(map(str, read.path)), reader, blueprint)
    return None if rest else value


def value_at(
    read: Read, path: ValuePath, reader: Resource, blueprint: Blueprint
) -> tuple[NamedValue | None, ValuePath]:
    """The parameter or variable that `path` leads to from the read, and the rest of the path."""
    names = [str(step).lower() for step in path[:2]]
    if read.accessor == "variables" and read.name:
        return NamedValue(reader, "variables", read.name.lower()), path
    if read.accessor in ("dataset", "linkedservice") and path:
        return NamedValue(reader, "parameters", names[0]), path[1:]
    if read.accessor == "pipeline" and path[1:]:
        owner = blueprint.factory if names[0] == "globalparameters" else reader
        return NamedValue(owner, *names), path[2:]
    return None, path


def origins_of(value: NamedValue, blueprint: Blueprint) -> Iterator[tuple[Resource, Place, str]]:
    """The default, arguments and Set Variables that fill a value, each with its name there."""
    owner, section, name = value
    view = owner.view
    sections = {"variables": view.variables, "globalparameters": view.global_parameters}
    declared = sections.get(section, view.parameters).get(name)
    if declared and declared.default_place.key:
        yield owner, declared.default_place, declared.name
    for activity in view.activities if section == "variables" else ():
        variable = activity.variable
        if variable and variable.lower() == name and "value" in activity.type_properties:
            yield owner, activity.type_properties.place("value"), variable
    for caller in (owner, *blueprint.graph.dependants(owner)) if section == "parameters" else ():
        for call in caller.view.references:
            if call.key == owner.key and (key := spelling_in(call.arguments, name)):
                yield caller, Place(call.arguments, key, call.activity), key


def origins_of_output(
    source: Activity, path: ValuePath, pipeline: Resource, blueprint: Blueprint
) -> Iterator[tuple[WrittenValue, ValuePath]]:
    """The written values that an activity passes on at `path` in its output, and the path left."""
    names = [str(step).lower() for step in path[:2]]
    if source.type in ("Filter", "SetVariable") and names[:1] == ["value"]:
        yield origin_in(pipeline, source, "items" if source.type == "Filter" else "value"), path[1:]
    if child := blueprint.target(source.type_properties.reference("pipeline")):
        for setter in (each for each in child.view.activities if each.sets_return_value):
            for pair in setter.type_properties.each("value"):
                if names == ["pipelinereturnvalue", pair.text("key").lower()]:
                    content = pair.within("value").value("content")
                    yield WrittenValue(content, child, setter), path[2:]


def origin_in(pipeline: Resource, activity: Activity, key: str) -> WrittenValue:
    return WrittenValue(activity.type_properties.value(key), pipeline, activity)
