"""`View`: a resource's JSON in one spelling, which all code reads except to write output.

The service ignores the case of keys, types and choices, and reads booleans and numbers from text.
The view has one spelling for each, and links activities and references.
"""

from functools import cached_property

from ..activity_types import Use as Use
from ..kinds import Kind
from ..nodes import JsonObject, as_object, as_text
from ..settings import Choice
from .declarations import Declaration as Declaration
from .declarations import Declarations as Declarations
from .declarations import declarations_in
from .edges import FAILED as FAILED
from .edges import SKIPPED as SKIPPED
from .edges import SUCCEEDED as SUCCEEDED
from .edges import Edge as Edge
from .parts import Activity as Activity
from .parts import Branch as Branch
from .parts import Members as Members
from .parts import Place as Place
from .parts import Reference as Reference
from .parts import is_dynamic as is_dynamic
from .reading import Reader
from .reading import is_evaluated as is_evaluated


class View:
    """A resource's JSON in the catalogue's spelling, with its activities and references linked."""

    def __init__(self, kind: Kind, properties: JsonObject) -> None:
        read = Reader(kind, properties)
        self.data = read.data
        """The properties in canonical spelling. Parts already spelt so are the wire JSON's own."""
        self.activities = read.activities
        """The activities at any depth, each container before what it holds."""
        self.branch = read.branch or Branch([], None, "activities")
        """The activities at the top of a pipeline."""
        self.references = read.references
        self.expressions = read.expressions
        """The places of text that Data Factory evaluates."""
        self.deferred = read.deferred
        """The places of values that depend on a setting."""
        self.oddities = read.oddities
        self.referenced = tuple({reference.key: None for reference in read.references})
        """The keys of the resources that it refers to, each once."""
        self.parameters = declarations_in(self.data, "parameters")
        self.variables = declarations_in(self.data, "variables")
        self.global_parameters = declarations_in(self.data, "globalParameters")

    @property
    def members(self) -> Members:
        return Members(self.data, None, self.references)

    @property
    def type_properties(self) -> Members:
        return Members(as_object(self.data.get("typeProperties")), None, self.references)

    @property
    def type(self) -> str:
        """The connector, trigger or runtime type. A pipeline has none."""
        return as_text(self.data.get("type"))

    @cached_property
    def activity_named(self) -> dict[str, Activity]:
        """The activities by `Activity.key`. Of duplicates, the first counts."""
        return {activity.key: activity for activity in reversed(self.activities)}

    @property
    def has_choice(self) -> bool:
        """Whether the resource's very structure depends on the environment."""
        return any(isinstance(place.value, Choice) for place in self.deferred)

    @property
    def is_started(self) -> bool:
        """Whether a trigger is meant to run."""
        return self.data.get("runtimeState") == "Started"

    @property
    def endpoint_target(self) -> tuple[str, ...]:
        """What a private endpoint leads to. A factory can have only one endpoint to each target."""
        keys = ("privateLinkResourceId", "groupId")
        return tuple(self.members.text(key).lower().rstrip("/") for key in keys)

    @property
    def folder(self) -> str:
        return self.members.within("folder").text("name")
