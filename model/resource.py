"""`Resource`: one pipeline, dataset or the like. It also makes diagnostics at its source lines."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from .diagnostics import Diagnostic, Location, Severity
from .kinds import Key, Kind, key_of
from .nodes import (
    JsonObject,
    JsonPath,
    Origin,
    PythonOrigin,
    as_object,
    containers_in,
    format_path,
    member,
    path_to,
)
from .settings import resolve
from .view import Activity, Place, View


@dataclass(eq=False)
class Resource:
    """A kind, a name and properties in wire format. Nothing changes it once it has a view."""

    kind: Kind
    name: str
    properties: JsonObject
    origin: Origin
    envelope: JsonObject = field(default_factory=dict)
    """What stands beside `name` and `properties` in its file, such as a factory's `location`."""
    environments: frozenset[str] | None = None
    """The environments that it is deployed to. None means all."""
    ignore: frozenset[str] = frozenset()
    """Diagnostic codes that are silenced for this resource."""
    parameter_rules: JsonObject | None = None
    """Studio's rules for which values become parameters, if read from a folder or from Azure."""
    encrypted_by: str | None = None
    """The factory that can read its `encryptedCredential`, where that is known."""
    key: Key = field(init=False)
    _resolved: "dict[str, Resource]" = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        self.key = key_of(self.kind, self.name)

    @property
    def type(self) -> str:
        """The connector, trigger or runtime type. A pipeline has none."""
        return self.view.type

    @property
    def is_python(self) -> bool:
        return isinstance(self.origin, PythonOrigin)

    @property
    def type_properties(self) -> JsonObject:
        """The `typeProperties` as written, for output. `view.type_properties` has their meaning."""
        return as_object(member(self.properties, "typeProperties"))

    @cached_property
    def view(self) -> View:
        return View(self.kind, self.properties)

    def is_in(self, environment: str) -> bool:
        return self.environments is None or environment in self.environments

    def resolve(self, environment: str) -> "Resource":
        """The resource with one environment's values filled in. Itself if it uses no setting."""
        if not self.view.deferred:
            return self
        if environment not in self._resolved:
            properties = resolve(self.properties, environment)
            self._resolved[environment] = replace(self, properties=properties)
        return self._resolved[environment]

    def path_of(self, place: Place) -> JsonPath:
        # One node can stand in several activities, so look within the right one.
        path = self._path_within(place.activity, place.container)
        return path if place.key is None else (*path, place.key)

    def _path_within(self, activity: Activity | None, node: object) -> JsonPath:
        if activity:
            return self._path_to(activity) + (path_to(node, activity.node) or ())
        if self.kind is Kind.PIPELINE:
            # A node outside the activities lies near the top, so indexing all nodes is wasteful.
            return path_to(node, self.properties) or ()
        return self._paths.get(id(node), ())

    def _path_to(self, activity: Activity) -> JsonPath:
        branch = activity.siblings
        position = next(i for i, node in enumerate(branch.nodes) if node is activity.node)
        return *self._path_within(activity.parent, branch.nodes), position

    @cached_property
    def _paths(self) -> dict[int, JsonPath]:
        return {id(node): path for node, path in reversed([*containers_in(self.properties)])}

    def locate(self, place: Place | None = None) -> Location | None:
        """The user's file and line for a place: that of the nearest node that knows its own."""
        return self._locate(self.path_of(place)) if place else self.origin.locate(())

    def _locate(self, path: JsonPath) -> Location | None:
        node: Any = self.properties
        call_site = getattr(node, "origin", None)
        for key in path:
            if isinstance(node, dict) and key not in node:
                break
            node = node[key]
            call_site = getattr(node, "origin", None) or call_site
        return (PythonOrigin(call_site) if call_site else self.origin).locate(path)

    def diagnostic(
        self,
        code: str,
        message: str,
        place: Place | None = None,
        *notes: str,
        severity: Severity = Severity.ERROR,
    ) -> Diagnostic:
        """A diagnostic about this resource, whose first note says which property it is about."""
        path = self.path_of(place) if place else ()
        location = self._locate(path) if place else self.locate()
        notes = (self._describe(place, path), *notes)
        return Diagnostic(code, message, severity, location, self.kind, self.name, notes)

    def warning(
        self, code: str, message: str, place: Place | None = None, *notes: str
    ) -> Diagnostic:
        return self.diagnostic(code, message, place, *notes, severity=Severity.WARNING)

    def _describe(self, place: Place | None, path: JsonPath) -> str:
        owner = f"in {self}"
        if place and place.activity:
            owner += f', activity "{place.activity.name}"'
            path = path[len(self._path_to(place.activity)) :]
        if place and place.key == "value" and place.container.get("type") == "Expression":
            path = path[:-1]
        return f"{owner}, {format_path(path)}" if path else owner

    def __str__(self) -> str:
        return f'{self.kind.label} "{self.name}"'
