"""Finding a factory's plain-text secrets in all environments, for checks, masks and `import`."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import orjson
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick

from ..blueprint import Blueprint
from ..catalogue import shape
from ..expressions.reads import Read, reads_in
from ..kinds import Kind
from ..nodes import JsonPath, path_to
from ..resource import Resource
from ..secret_fields import COMPOSITE_FIELDS, secret_fields
from ..settings import DeployTimeValue, Setting, Unknown
from ..values.origins import NamedValue, origins_of, value_read
from .hints import has_hints
from .leaves import Leaf, LeafFinder, leaves_of
from .pieces import pieces_of
from .spans import Span, inspect, joined, occurrences
from .suspicion import (
    Suspicion,
    could_be_password,
    looks_random,
    names_key,
    random_parts,
    suspicion_of,
)

_Where: TypeAlias = tuple[Resource, JsonPath]
_Candidate: TypeAlias = tuple[Resource, Leaf]

# These keys hold names, which stay even if one equals a secret: the factory needs them.
_IDENTIFIERS = frozenset(("name", "referencename", "activity", "variablename"))
# Names of values that only stand beside a secret, as `user` does in `concat(user, ':', password)`.
_COMPANION = r"(?i)(?:id|user|name|tenant)\Z"


class WrittenSecret(NamedTuple):
    """A string, or a value made from settings, that is or holds a secret."""

    resource: Resource
    path: JsonPath
    """The path within the resource's properties, which are not resolved for an environment."""
    name: str
    """The property, parameter, header or setting that holds it."""
    spans: tuple[Span, ...]
    """Where the secret stands in the string. A value made from settings has none."""
    values: frozenset[str]
    environments: tuple[str, ...] = ()
    """For a value made from settings, the environments in which it is a secret."""
    is_copy: bool = False
    """Whether it counts as a secret only because it repeats one that is found elsewhere."""

    def __repr__(self) -> str:
        return f"<WrittenSecret in {self.resource} at {self.path}>"


class FactorySecrets:
    def __init__(self, found: list[WrittenSecret], protected: Iterable[str]) -> None:
        self.found = found
        self.values = frozenset(protected).union(*(secret.values for secret in found))
        """The texts to mask. They include encrypted credentials, which are no fault."""

    def within(self, resource: Resource) -> list[WrittenSecret]:
        return [secret for secret in self.found if secret.resource is resource]


# Checks, masks and the importer share one search. An entry ends with its blueprint.
_searched: WeakKeyDictionary[Blueprint, FactorySecrets] = WeakKeyDictionary()


def secrets_of(blueprint: Blueprint) -> FactorySecrets:
    if blueprint not in _searched:
        _searched[blueprint] = _Search(blueprint).run()
    return _searched[blueprint]


class _Search:
    def __init__(self, blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        self._resources = [blueprint.factory, *blueprint.resources]
        self._suspect_leaves = LeafFinder(has_hints, blueprint.environments).within
        self._inspect = cache(inspect)
        self._found: dict[_Where, WrittenSecret] = {}

    def run(self) -> FactorySecrets:
        candidates = [(r, leaf) for r in self._resources for leaf in self._leaves(r)]
        self._add_secrets_among(candidates)
        self._add_other_occurrences()
        return FactorySecrets(list(self._found.values()), self._masked_but_no_fault(candidates))

    def _leaves(self, resource: Resource) -> Iterable[Leaf]:
        if resource.kind is Kind.LINKED_SERVICE:
            return _of_linked_service(resource)
        return self._suspect_leaves(resource.properties)

    def _add_secrets_among(self, candidates: list[_Candidate]) -> None:
        """Add the candidates' secrets, following parameters and variables to what fills them."""
        names = self._names_of_vault_secrets(candidates)
        followed: dict[NamedValue, Suspicion] = {}
        queue = list(candidates)
        for resource, leaf in queue:
            if leaf.names_secret or leaf.is_encrypted or (resource, leaf.path) in names:
                continue
            for read, suspicion in self._judge(resource, leaf):
                named = value_read(read, resource, self._blueprint)
                # Never CERTAIN: a default that each run replaces is often a harmless word.
                passed = min(suspicion, Suspicion.PROBABLE)
                if named and passed > followed.get(named, Suspicion.NONE):
                    if passed is Suspicion.PROBABLE or not re.search(_COMPANION, named.name):
                        followed[named] = passed
                        queue += self._leaves_filling(named, passed)

    def _leaves_filling(self, named: NamedValue, suspicion: Suspicion) -> Iterator[_Candidate]:
        for resource, place, name in origins_of(named, self._blueprint):
            # What stands within a setting has no path, and is judged as a part of that setting.
            if not resource.view.deferred or path_to(place.container, resource.properties):
                for leaf in leaves_of(place.value, resource.path_of(place), name, suspicion):
                    yield resource, leaf

    def _judge(self, resource: Resource, leaf: Leaf) -> list[tuple[Read, Suspicion]]:
        """Add the leaf's secret, if any. Return what it reads where a secret would belong."""
        if isinstance(leaf.value, DeployTimeValue):
            return self._judge_deferred(resource, leaf, leaf.value)
        spans, reads = self._inspect(leaf.value, leaf.suspicion)
        if spans and not names_key(leaf.name, leaf.value):
            values = frozenset(span.value for span in spans)
            self._add(WrittenSecret(resource, leaf.path, leaf.name, tuple(spans), values), leaf)
        return reads

    def _judge_deferred(
        self, resource: Resource, leaf: Leaf, deferred: DeployTimeValue
    ) -> list[tuple[Read, Suspicion]]:
        name, reads = leaf.name, []
        values: dict[str, set[str]] = {}
        for environment in filter(resource.is_in, self._blueprint.environments):
            texts = values[environment] = set()
            names = set()
            for inner in leaves_of(deferred.resolve(environment), (), name, leaf.suspicion):
                if inner.names_secret:
                    names.add(inner.value)
                elif isinstance(inner.value, str):
                    findings = self._inspect(inner.value, inner.suspicion)
                    texts.update(span.value for span in findings.spans)
                    reads += findings.reads
            texts |= pieces_of(deferred, environment, texts)
            for setting in deferred.settings():
                value = setting.values.get(environment)
                suspicion = suspicion_of(setting.name)
                for own in leaves_of(value, (), setting.name, suspicion) if suspicion else ():
                    if isinstance(own.value, str) and own.value not in names:
                        if spans := self._inspect(own.value, own.suspicion).spans:
                            name = setting.name
                            texts.update(span.value for span in spans)
        if where := tuple(environment for environment, texts in values.items() if texts):
            every = frozenset[str]().union(*values.values())
            self._add(WrittenSecret(resource, leaf.path, name, (), every, where), leaf)
        return reads

    def _add(self, secret: WrittenSecret, leaf: Leaf) -> None:
        """Note a secret. If its place has one already, that gains the spans and values."""
        first = self._found.get((secret.resource, secret.path), secret)
        spans = joined(str(leaf.value), [*first.spans, *secret.spans])
        self._found[secret.resource, secret.path] = first._replace(
            spans=tuple(spans), values=first.values | secret.values
        )

    def _names_of_vault_secrets(self, candidates: list[_Candidate]) -> set[_Where]:
        """The places whose value ends up as the name of a secret in Key Vault or Databricks."""
        queue = [(resource, leaf) for resource, leaf in candidates if _names_vault_secret(leaf)]
        naming = len(queue)
        followed: set[NamedValue] = set()
        for resource, leaf in queue:
            for read in (read for text in self._texts(leaf) for read in reads_in(text)):
                named = value_read(read, resource, self._blueprint)
                if named and named not in followed:
                    followed.add(named)
                    queue += self._leaves_filling(named, Suspicion.NONE)
        return {(resource, leaf.path) for resource, leaf in queue[naming:]}

    def _add_other_occurrences(self) -> None:
        values = {v for secret in self._found.values() for v in secret.values if _is_distinctive(v)}
        values.update([part for value in values for part in random_parts(value)])
        if not values:
            return
        forms = [*values, *(value.replace("'", "''") for value in values)]
        matcher, spelled = AhoCorasick(forms), [*values, *values]
        in_json = BytesAhoCorasick([orjson.dumps(form)[1:-1] for form in forms])
        finder = LeafFinder(in_json.find_matches_as_indexes, self._blueprint.environments)
        for resource in self._resources:
            for leaf in finder.within(resource.properties):
                if leaf.names_secret or (leaf.path and str(leaf.path[-1]).lower() in _IDENTIFIERS):
                    continue
                spans = [
                    span
                    for text in self._texts(leaf)
                    for index in {m[0] for m in matcher.find_matches_as_indexes(text, True)}
                    for span in occurrences(text, spelled[index])
                ]
                if spans:
                    held = frozenset(span.value for span in spans)
                    own = tuple(spans) if isinstance(leaf.value, str) else ()
                    copy = WrittenSecret(resource, leaf.path, leaf.name, own, held, is_copy=True)
                    self._add(copy, leaf)

    def _masked_but_no_fault(self, candidates: list[_Candidate]) -> Iterator[str]:
        for _, leaf in candidates:
            if leaf.is_encrypted:
                yield from self._texts(leaf)
            elif isinstance(leaf.value, Setting) and leaf.value.secure:
                yield from (text for text in self._texts(leaf) if looks_random(text))
        blueprint = self._blueprint
        others = [blueprint.factory.envelope, *blueprint.carried.values()]
        for value in (*others, *blueprint.files.values()):
            for leaf in self._suspect_leaves(value):
                for text in self._texts(leaf):
                    spans = self._inspect(text, leaf.suspicion).spans
                    yield from (span.value for span in spans if _is_distinctive(span.value))

    def _texts(self, leaf: Leaf) -> list[str]:
        """What the leaf holds, in any environment."""
        if isinstance(leaf.value, str):
            return [leaf.value]
        values = map(leaf.value.resolve, self._blueprint.environments)
        inner = (found.value for value in values for found in leaves_of(value))
        return [text for text in inner if isinstance(text, str) and not isinstance(text, Unknown)]


def _of_linked_service(service: Resource) -> Iterator[Leaf]:
    """A linked service's leaves. Those in its connector's secret fields are certain secrets."""
    own = secret_fields(shape("LinkedService").variants.get(service.view.type))
    fields = {field.name.lower() for field in own if field.name not in COMPOSITE_FIELDS}
    for leaf in leaves_of(service.properties):
        is_own = leaf.path[1:] in ((leaf.name,), (leaf.name, "value"))
        is_field = is_own and leaf.name.lower() in fields
        is_secret = is_field and not re.search(_COMPANION, leaf.name)
        yield leaf._replace(suspicion=Suspicion.CERTAIN) if is_secret else leaf


def _names_vault_secret(leaf: Leaf) -> bool:
    return leaf.names_secret or (isinstance(leaf.value, str) and "secrets/" in leaf.value)


def _is_distinctive(value: str) -> bool:
    """Whether a value is the same secret wherever it turns up, as "postgres" would not be."""
    return len(value) > 15 or (len(value) > 7 and could_be_password(value))
