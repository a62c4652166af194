"""The classes through which code reads a view's properties, references and linked activities.

They share a module because each leads to the others. A place knows its activity, an activity its
properties, and a property the reference in it.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any, NamedTuple

from .. import digraph
from ..activity_types import ACTIVITY_TYPES, UNDESCRIBED, ActivityType, Use
from ..expressions.parser import is_expression
from ..kinds import Kind, key_of
from ..nodes import JsonObject, as_object, is_wrapped, spelling_in, unwrapped
from ..settings import DeployTimeValue, Unknown
from ..timespans import parse_timespan
from ..value_types import UNKNOWN, ValueType, exactly
from .edges import FAILED, SKIPPED, Edge
from .spelling import wire_of


class Place(NamedTuple):
    """The value at `container[key]` of the wire JSON, or the container where `key` is None."""

    container: Any
    key: str | int | None = None
    activity: "Activity | None" = None

    @property
    def value(self) -> Any:
        return self.container if self.key is None else self.container[self.key]


class Members:
    """Typed access to the members of a JSON object that is in the catalogue's spelling.

    What is absent or of the wrong type reads as empty. The shape check reports the latter.
    """

    __slots__ = ("_activity", "_references", "data")

    def __init__(
        self,
        data: JsonObject,
        activity: "Activity | None" = None,
        references: "Sequence[Reference]" = (),
    ) -> None:
        self.data = data
        self._activity = activity
        self._references = references

    def __contains__(self, key: str) -> bool:
        return self.data.get(key) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.data)

    def __bool__(self) -> bool:
        return bool(self.data)

    @property
    def type(self) -> str:
        tag = self.data.get("type")
        return tag if isinstance(tag, str) else ""

    def value(self, key: str) -> object:
        """Any JSON, without the wrapper that an expression may have."""
        value = self.data.get(key)
        return value["value"] if isinstance(value, dict) and is_wrapped(value) else value

    def is_dynamic(self, key: str) -> bool:
        """Whether only a run or a release knows the value."""
        return is_dynamic(self.value(key))

    def text(self, key: str) -> str:
        """Text as it is written, an expression included."""
        value = self.value(key)
        return value if isinstance(value, str) else ""

    def fixed_text(self, key: str) -> str | None:
        """A property's text, or None if it is no text or only a run or a release knows it."""
        value = self.value(key)
        return value if isinstance(value, str) and not is_dynamic(value) else None

    def expression(self, key: str) -> str | None:
        value = self.value(key)
        return value if isinstance(value, str) and is_expression(value) else None

    def flag(self, key: str, default: bool = False) -> bool | None:
        """A boolean property, or None where only a run or a release knows it."""
        value = self.value(key)
        if value is None or value == "":
            return default
        return value if isinstance(value, bool) else None

    def integer(self, key: str) -> int | None:
        value = self.value(key)
        return value if isinstance(value, int) and not isinstance(value, bool) else None

    def duration(self, key: str) -> timedelta | None:
        return parse_timespan(self.text(key))

    def values(self, key: str) -> list[object]:
        """The items of an array, each as `value` gives it."""
        items = self.data.get(key)
        return [unwrapped(item) for item in items] if isinstance(items, list) else []

    def within(self, key: str) -> "Members":
        inner = self.data.get(key)
        if isinstance(inner, dict) and "value" in inner:
            inner = unwrapped(inner)
        return Members(inner if isinstance(inner, dict) else {}, self._activity, self._references)

    def each(self, key: str) -> "list[Members]":
        """The objects in an array property."""
        objects = (item for item in self.values(key) if isinstance(item, dict))
        return [Members(item, self._activity, self._references) for item in objects]

    def references(self, key: str) -> "list[Reference]":
        """The reference in a property, or those in an array."""
        value = self.data.get(key)
        items = value if isinstance(value, list) else [value]
        nodes = [wire_of(item) for item in items if isinstance(item, dict)]
        return [found for node in nodes for found in self._references if found.node is node]

    def reference(self, key: str) -> "Reference | None":
        """The reference in a property, or the first in an array."""
        node = self.data.get(key)
        for reference in self._references:
            if reference.node is node:
                return reference
        return next(iter(self.references(key)), None) if node else None

    def place(self, key: str | None = None) -> Place:
        """Where a property stands, or the object itself if the property is absent."""
        wire = wire_of(self.data)
        return Place(wire, None if key is None else spelling_in(wire, key), self._activity)


def is_dynamic(value: object) -> bool:
    if isinstance(value, str):
        return is_expression(value) or isinstance(value, Unknown)
    return isinstance(value, DeployTimeValue)


class Reference:
    """A resource's mention of another, which `Blueprint.target` finds."""

    __slots__ = ("_holder", "activity", "arguments", "key", "kind", "name", "node", "use")

    def __init__(
        self,
        kind: Kind,
        name: str,
        node: JsonObject,
        holder: JsonObject,
        arguments: JsonObject,
        use: Use,
        activity: "Activity | None",
    ) -> None:
        self.kind = kind
        self.name = name
        self.key = key_of(kind, name)
        self.node = node
        self.arguments = arguments
        """The arguments by the name of the parameter, as written."""
        self.use = use
        self.activity = activity
        self._holder = holder
        if activity:
            activity.references.append(self)

    @property
    def call(self) -> Members:
        """The object that holds the call's `parameters`. For a pipeline, the reference's parent."""
        return Members(self._holder, self.activity)

    @property
    def place(self) -> Place:
        return Members(self.node, self.activity).place("referenceName")

    def __repr__(self) -> str:
        return f'<{self.use.value} {self.kind.label} "{self.name}">'


_DEFAULT_BATCH, _MAX_BATCH = 20, 50


class Activity:
    """An activity within a view, linked to its container, its branches and its edges."""

    data: JsonObject
    """The node in canonical spelling."""
    name: str
    key: str
    """The name in lower case, since names ignore case."""
    type: str
    description: ActivityType
    type_properties: Members

    def __init__(self, node: JsonObject, siblings: "Branch") -> None:
        """`Reader` fills in the rest, and calls `settle` once it has read the node."""
        self.node = node
        self.siblings = siblings
        self.parent = siblings.container
        self.edges: Sequence[Edge] = ()
        self.references: list[Reference] = []
        self.inner: Sequence[Branch] = ()

    def settle(self, data: JsonObject) -> None:
        name, tag, inner = data.get("name"), data.get("type"), data.get("typeProperties")
        self.data = data
        self.name = name = name if isinstance(name, str) else ""
        self.key = name.lower()
        self.type = tag = tag if isinstance(tag, str) else ""
        self.description = ACTIVITY_TYPES.get(tag, UNDESCRIBED)
        self.type_properties = Members(
            inner if isinstance(inner, dict) else {}, self, self.references
        )

    @property
    def members(self) -> Members:
        """The activity's own properties, such as `inputs` and `linkedServiceName`."""
        return Members(self.data, self, self.references)

    @property
    def policy(self) -> Members:
        return Members(as_object(self.data.get("policy")), self)

    @property
    def is_off(self) -> bool:
        return self.data.get("state") == "Inactive"

    @property
    def is_active(self) -> bool:
        """False where the activity, or a container of it, is switched off."""
        return not self.is_off and (self.parent is None or self.parent.is_active)

    @property
    def hides_input(self) -> bool:
        return "policy" in self.data and self.policy.flag("secureInput") is not False

    @property
    def hides_output(self) -> bool:
        return "policy" in self.data and self.policy.flag("secureOutput") is not False

    @property
    def is_parallel_loop(self) -> bool:
        if self.type != "ForEach":
            return False
        properties = self.type_properties
        return properties.flag("isSequential") is False and properties.integer("batchCount") != 1

    @property
    def width(self) -> int:
        """How many items a loop works on at once."""
        batch = self.type_properties.integer("batchCount") or _DEFAULT_BATCH
        return max(1, min(batch, _MAX_BATCH)) if self.is_parallel_loop else 1

    @property
    def waits_for_child(self) -> bool:
        return self.type_properties.flag("waitOnCompletion") is not False

    @property
    def variable(self) -> str | None:
        """The variable that it sets or appends to."""
        if self.type not in ("SetVariable", "AppendVariable") or self.sets_return_value:
            return None
        return self.type_properties.text("variableName") or None

    @property
    def sets_return_value(self) -> bool:
        return self.type == "SetVariable" and bool(self.type_properties.flag("setSystemVariable"))

    @property
    def output(self) -> ValueType:
        """The type of the activity's output, given its `typeProperties`."""
        whole = self.description.output
        if self.type == "Lookup":
            first_only = self.type_properties.flag("firstRowOnly", default=True)
            return whole if first_only is None else _FIRST_ROW if first_only else _ALL_ROWS
        if self.type == "GetMetadata":
            fields = self.type_properties.values("fieldList")
            if not fields or any(map(is_dynamic, fields)):
                return ValueType("object", whole.members)
            return exactly(**{str(f): whole.member(str(f)) or UNKNOWN for f in fields})
        return whole

    def place(self, key: str | None = None) -> Place:
        """Where the activity stands, or one of its own or its type's properties."""
        properties = self.type_properties
        return (properties if key in properties.data else self.members).place(key)

    def containers(self) -> "Iterator[Activity]":
        """The activities that hold this one, innermost first."""
        container = self.parent
        while container:
            yield container
            container = container.parent

    def __repr__(self) -> str:
        return f'<{self.type} "{self.name}">'


_LOOKUP = ACTIVITY_TYPES["Lookup"].output.members
_FIRST_ROW = exactly(firstRow=_LOOKUP["firstRow"])
_ALL_ROWS = exactly(value=_LOOKUP["value"], count=_LOOKUP["count"])


class Branch:
    """A list of sibling activities. Edges to anything outside it are left out."""

    def __init__(
        self, nodes: list[Any], container: Activity | None, key: str, case: object = None
    ) -> None:
        self.nodes = nodes
        self.container = container
        self.key = key
        """The property that holds it, such as "ifTrueActivities"."""
        self.case = case
        """Within a Switch, the value that chooses it. None for the default."""
        self.activities: list[Activity] = []

    @cached_property
    def named(self) -> dict[str, Activity]:
        """The activities by `key`. Of duplicates, the first counts."""
        return {activity.key: activity for activity in reversed(self.activities)}

    @cached_property
    def waits(self) -> dict[Activity, list[tuple[Activity, frozenset[str]]]]:
        """For each activity, what it waits for, and in which statuses."""
        named = self.named
        return {
            activity: [
                (named[e.upstream], e.statuses) for e in activity.edges if e.upstream in named
            ]
            for activity in self.activities
        }

    @cached_property
    def upstream(self) -> dict[Activity, list[Activity]]:
        return {activity: [other for other, _ in waits] for activity, waits in self.waits.items()}

    @cached_property
    def followers(self) -> dict[Activity, list[Activity]]:
        return digraph.inverted(self.upstream)

    @cached_property
    def order(self) -> list[Activity]:
        """The activities, each after what it waits for. Any in or behind a cycle is missing."""
        return list(digraph.depths(self.upstream))

    def all_upstream(self, activity: Activity) -> list[Activity]:
        return digraph.reachable([activity], self.upstream.__getitem__)

    def all_downstream(self, activity: Activity) -> list[Activity]:
        return digraph.reachable([activity], self.followers.__getitem__)

    def may_run(self, activity: Activity, statuses: Mapping[Activity, str]) -> bool:
        return all(statuses[other] in allowed for other, allowed in self.waits[activity])

    def failures(self, statuses: Mapping[Activity, str]) -> list[Activity]:
        """The failed activities that fail the run: the last, or those before a skipped last."""
        leaves = [activity for activity in self.order if not self.followers[activity]]
        behind = digraph.reachable(
            leaves, lambda a: self.upstream[a] if statuses[a] == SKIPPED else ()
        )
        return [activity for activity in (*leaves, *behind) if statuses[activity] == FAILED]
