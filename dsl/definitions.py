"""`Definition`, the base class of every resource that users write in Python.

Also `SideFile`, `FactoryContext`, and the metaclass that lets any argument vary by environment.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self, TypeVar, cast

from ..model.diagnostics import AdfgenError, suggest
from ..model.kinds import Key, Kind
from ..model.nodes import JsonObject, PythonOrigin
from ..model.resource import Resource
from ..model.settings import is_same
from . import types
from .call_sites import call_site, misuse
from .expressions import Expr
from .markers import fixed_text, plain_text
from .not_text import NotText
from .references import Referent, ReferringNode
from .settings import Varying
from .variation import combined_members, for_each_environment, with_fixed_arguments
from .wire import to_wire

R_co = TypeVar("R_co", covariant=True)

_NONE = frozenset[str]()
_record: "ContextVar[list[Definition[object]] | None]" = ContextVar("record", default=None)


@dataclass(frozen=True)
class SideFile(NotText):
    """A file that `build` writes beside the targets, such as SQL for a control table."""

    path: str
    text: str
    is_starter: bool = False
    """Whether `build` writes it only once, and then leaves it to the user to edit."""


class FactoryContext(NamedTuple):
    """What a resource may need to know of the factory that holds it."""

    environments: tuple[str, ...]
    default_policy: JsonObject
    included: Mapping[Key, Resource]
    converts_types: bool = False
    """The default of a copy's `type_conversion`."""

    def require(self, environments: Iterable[str], resource: Resource) -> None:
        for name in sorted({*environments} - {*self.environments}):
            message = f'the factory has no environment "{name}"'
            notes = suggest(name, self.environments)
            raise AdfgenError(resource.diagnostic("unknown-environment", message, None, *notes))


class _PerEnvironment(type):
    """Runs a constructor for each environment if an argument varies, and joins the results."""

    # Type checkers are to see the constructors' own signatures.
    if not TYPE_CHECKING:

        def __call__(cls, *positional, **keywords):
            positional = tuple(map(plain_text, positional))
            keywords = {keyword: plain_text(value) for keyword, value in keywords.items()}
            if cls.fixed_at_build:
                positional, keywords = with_fixed_arguments(cls, positional, keywords)
            if Varying not in map(type, arguments := (*positional, *keywords.values())):
                return type.__call__(cls, *positional, **keywords)
            return _joined(for_each_environment(cls, positional, keywords), arguments)


def _joined(variants: "dict[str, Definition[object]]", arguments: Iterable[object]) -> object:
    """One definition for all environments, from the one that the constructor made for each."""
    first = next(iter(variants.values()))
    if any(variant.name != first.name for variant in variants.values()):
        raise misuse("dynamic-name", "a resource has the same name in every environment")
    passed = {id(v) for each in arguments if isinstance(each, Varying) for v in each.given.values()}
    for attribute in vars(first).keys() - {*first._may_differ}:
        values = {name: vars(variant).get(attribute) for name, variant in variants.items()}
        own, *others = kept = list(values.values())
        if all(own is v or (not isinstance(v, Expr) and is_same(own, v)) for v in others):
            continue
        # An attribute that differs becomes a setting, if it holds an argument or a plain value.
        if any(id(v) in passed or isinstance(v, str | int | float | Expr) for v in kept):
            setattr(first, attribute, Varying(values, attribute))
        elif isinstance(own, dict | list | tuple):
            message = f'an option of "{first.name}" cannot be a setting that holds None or objects'
            fix = "give each environment a plain value, such as {}, or use env.each()"
            raise misuse("unsupported-value", message, fix)
    properties = {name: variant.properties for name, variant in variants.items()}
    first.properties = combined_members(properties, tuple(variants))
    return first


class Definition(Referent[R_co], metaclass=_PerEnvironment):
    """A resource. The type argument is the class of references to it."""

    kind: Kind
    fixed_at_build: ClassVar[tuple[str, ...]] = ()
    """The constructor's parameters that decide the structure, so need a setting's real values."""
    _may_differ: ClassVar[tuple[str, ...]] = ("properties",)
    """The attributes that are not compared when the constructor runs for each environment."""
    is_used = False
    """Whether anything has referred to it, or a factory has it as a root."""
    replaced: "Definition[object] | None" = None
    """An earlier definition whose Python name this one took."""
    made_for: str | None = None
    """The environment for which `env.each` had it defined."""
    namesakes: "Sequence[Definition[object]]" = ()
    """The resources of this name that `env.each` defined for the other environments."""

    def __init__(self, name: str, properties: JsonObject) -> None:
        self.name = fixed_text(name, "the name of a resource")
        self.properties = properties
        self.call_site = call_site(4)
        self.environments: frozenset[str] | None = None
        """Where adfgen deploys it. None means everywhere."""
        self.external_in: frozenset[str] | None = _NONE
        """Where it exists, but something else deploys it. None means everywhere."""
        self.ignored = _NONE
        if (record := _record.get()) is not None:
            record.append(self)

    def only_in(self, *environments: str) -> Self:
        """Deploy this resource to these environments, and to no other."""
        self._require_whole("only_in")
        for each in self._with_namesakes():
            each.environments = frozenset(map(str.__str__, environments))
        return self

    def external(self, *environments: str) -> Self:
        """Refer to this resource without deploying it: in these environments, or else in all."""
        self._require_whole("external")
        for each in self._with_namesakes():
            each.external_in = frozenset(map(str.__str__, environments)) or None
        return self

    def ignoring(self, *codes: str) -> Self:
        """Silence these diagnostics for this resource."""
        self._require_whole("ignoring")
        self.ignored |= set(codes)
        return self

    def narrowed(self, environments: frozenset[str] | None) -> frozenset[str] | None:
        """These environments, cut down to the one that `env.each` made this for. None means all."""
        if self.made_for is None:
            return environments
        own = frozenset([self.made_for])
        return own if environments is None else own & environments

    def _with_namesakes(self) -> "list[Definition[object]]":
        return [self, *self.namesakes]

    def _require_whole(self, method: str) -> None:
        if self.original is not self:
            message = f'.{method}() is about all of "{self.name}", not about one call of it'
            raise misuse("misplaced-statement", message, f"call {method}() on the function itself")

    def reference(self) -> R_co:
        return self._reference({})

    def passing(self, arguments: Mapping[str, object]) -> R_co:
        """A reference with arguments by their names in Data Factory, which only `check` judges."""
        reference = self._reference(to_wire(arguments))
        cast(ReferringNode, reference).is_partial = True
        return reference

    def _reference(self, arguments: Mapping[str, object], depth: int = 2) -> R_co:
        """A reference with arguments that are already in wire format."""
        self.is_used = True
        tag = self.kind.reference_type
        node = dict.__new__(getattr(types, tag))
        node["referenceName"], node["type"] = self.name, tag
        if arguments:
            node["parameters"] = arguments
        node.uses, node.origin = (self,), call_site(depth)
        return node  # type: ignore[no-any-return]

    @property
    def original(self) -> "Definition[object]":
        """The definition to deploy: this one, or for a call with arguments, the one called."""
        return self

    def companions(self) -> Iterable[object]:
        """What the factory must hold with this resource, besides what its properties refer to."""
        return ()

    def to_resource(self, factory: "FactoryContext") -> Resource:
        origin = PythonOrigin(self.call_site)
        return Resource(self.kind, self.name, self.properties, origin, ignore=self.ignored)

    def __repr__(self) -> str:
        return f'<adfgen {self.kind.label} "{self.name}">'


@contextmanager
def recording(*, passes_on: bool = False) -> Iterator[list[Definition[object]]]:
    """List each definition made in the `with`, for `env.each` and to warn of unused ones."""
    record: list[Definition[object]] = []
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)
        if passes_on and (outer := _record.get()) is not None:
            outer += record
