"""The blueprint: a whole factory as data, which readers make and every command works on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from .copies import MetadataCopy
from .diagnostics import Diagnostic, fault, suggest
from .graph import Graph
from .kinds import Key, Kind, key_of
from .nodes import JsonObject, as_object
from .resource import Resource
from .settings import DeployTimeValue, Setting, resolve
from .view import Place, Reference

# The one environment of a source that declares none.
DEFAULT_ENVIRONMENT = "default"


@dataclass(eq=False)
class Blueprint:
    """A factory's resources in wire JSON, for all of its environments until it is resolved."""

    name: str | DeployTimeValue | None
    """The factory's name. A Studio folder need not say it."""
    factory: Resource
    """The factory's own properties, the global parameters among them."""
    resources: list[Resource]
    environments: tuple[str, ...] = (DEFAULT_ENVIRONMENT,)
    externals: list[Resource] = field(default_factory=list)
    """Resources that may be referred to, but that something else deploys."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Side files such as SQL, by their path in the output folder."""
    starters: frozenset[str] = frozenset()
    """The side files that are the user's once they are written."""
    copies: list[MetadataCopy] = field(default_factory=list)
    environments_of_copies: dict[int, frozenset[str]] = field(default_factory=dict)
    """The environments of each copy that is not in all of them, by its index in `copies`."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    """The errors and warnings from reading the source."""
    owns_factory: bool = False
    """Whether a release deploys the factory resource itself, and not only what is in it."""
    declares_globals: bool = True
    """False where the source says nothing of global parameters, so the factory may have any."""
    deploys_globals: bool = True
    """False where a release leaves the factory's global parameters alone."""
    is_template: bool = False
    """Whether the source is ARM, where a release's secrets are parameters already."""
    carried: dict[str, JsonObject] = field(default_factory=dict)
    """Documents that are deployed but not modelled, such as notebooks, by their path in git."""
    folder: Path | None = None
    """Where the source lies. A project's configuration is looked for from here."""
    source_file: Path | None = None
    """The file that was read, where its folder alone would not lead to it."""
    release_notes: JsonObject = field(default_factory=dict)
    """What a build passes on to its release, such as the project's name."""
    _resolved: "dict[str, Blueprint]" = field(default_factory=dict, init=False, repr=False)

    @property
    def global_parameters(self) -> JsonObject:
        return as_object(self.factory.properties.get("globalParameters"))

    @cached_property
    def index(self) -> dict[Key, Resource]:
        """Resources by key. Of duplicates, the first counts."""
        return {resource.key: resource for resource in reversed(self.resources)}

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.resources, self.index)

    def find(self, kind: Kind, name: str) -> Resource | None:
        return self.index.get(key_of(kind, name))

    def require(self, kind: Kind, name: str) -> Resource:
        """As `find`, but raises an error with a suggestion if there is no such resource."""
        if found := self.find(kind, name):
            return found
        notes = suggest(name, (resource.name for resource in self.of_kind(kind)))
        raise fault("unknown-reference", f'the factory has no {kind.label} "{name}"', None, *notes)

    def find_anywhere(self, kind: Kind, name: str) -> Resource | None:
        """As `find`, but also among the resources that something else deploys."""
        return self._known.get(key_of(kind, name))

    def target(self, reference: Reference | None) -> Resource | None:
        """The resource behind a reference, whoever deploys it."""
        return self._known.get(reference.key) if reference else None

    @cached_property
    def _known(self) -> dict[Key, Resource]:
        return {resource.key: resource for resource in reversed(self.externals)} | self.index

    def of_kind(self, kind: Kind) -> Iterator[Resource]:
        return (resource for resource in self.resources if resource.kind is kind)

    def name_in(self, environment: str) -> str | None:
        name: str | None = resolve(self.name, environment)
        return name

    def setting_uses(self) -> Iterator[tuple[Setting, Resource, Place | None]]:
        """Each use of a setting, with its place."""
        if isinstance(self.name, DeployTimeValue):
            yield from ((setting, self.factory, None) for setting in self.name.settings())
        for resource in (self.factory, *self.resources):
            for place in resource.view.deferred:
                yield from ((setting, resource, place) for setting in place.value.settings())

    def select(self, environment: str | None) -> tuple[str, ...]:
        """The environment with this name, or all of them for None."""
        if environment is None:
            return self.environments
        if environment not in self.environments:
            raise fault(
                "unknown-environment",
                f'the factory has no environment "{environment}"',
                None,
                *suggest(environment, self.environments),
                f"it has: {', '.join(self.environments)}",
            )
        return (environment,)

    def resolve(self, environment: str) -> "Blueprint":
        """The factory as one environment gets it: its resources only, and no deferred value."""
        if environment not in self._resolved:
            name = self.name_in(*self.select(environment))
            self._resolved[environment] = replace(
                self,
                name=name,
                factory=replace(
                    self.factory.resolve(environment),
                    name=name or self.factory.name,
                    envelope=resolve(self.factory.envelope, environment),
                ),
                resources=[r.resolve(environment) for r in self.resources if r.is_in(environment)],
                externals=[r.resolve(environment) for r in self.externals if r.is_in(environment)],
                carried=resolve(self.carried, environment),
                copies=[
                    copy.resolve(environment)
                    for position, copy in enumerate(self.copies)
                    if environment in self.environments_of_copies.get(position, (environment,))
                    and (pipeline := self.find(Kind.PIPELINE, copy.name))
                    and pipeline.is_in(environment)
                ],
                environments_of_copies={},
                environments=(environment,),
            )
        return self._resolved[environment]

    def emptied(self) -> "Blueprint":
        """A blueprint of the same factory without resources, as before its first release."""
        return Blueprint(
            None, Resource(Kind.FACTORY, self.factory.name, {}, self.factory.origin), []
        )

    def duplicates(self) -> Iterator[Diagnostic]:
        """An error for each resource whose name an earlier one has. No target can hold both."""
        for resource in self.resources:
            first = self.index[resource.key]
            if first is not resource:
                yield resource.diagnostic(
                    "duplicate-name",
                    f"{resource} is defined twice",
                    None,
                    f'"{first.name}" is also at {first.locate()}; names ignore case',
                )
