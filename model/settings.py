"""`DeployTimeValue`: a setting or a value made from settings, and resolving it for an environment.

These stand in a resource's JSON in place of values. Each generator prints them in its own language.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from .nodes import Node

# What Studio and the service show in place of a secret.
MASK = "**********"

SettingType = Literal["string", "integer", "number", "boolean", "array", "object"]
# A function that gives each setting's value, overriding the source, as a release's variables do.
Supply: TypeAlias = "Callable[[Setting], Any] | None"


class DeployTimeValue:
    # Not an ABC: every walk over JSON asks `isinstance` of it, which an ABC answers in Python.
    __slots__: tuple[str, ...] = ()

    @abstractmethod
    def resolve(self, environment: str, supply: Supply = None) -> Any:
        """The value in one environment."""

    def settings(self) -> "Iterator[Setting]":
        """The settings that the value is made from. By default, those within its fields."""
        return settings_in([getattr(self, name) for name in self.__slots__])


class Unknown(str):
    """Placeholder text for a setting whose value only the release has."""

    __slots__ = ()


class VaultSecret(NamedTuple):
    vault_id: str
    name: str


@dataclass(frozen=True, slots=True, eq=False)
class Setting(DeployTimeValue):
    """An ARM parameter or a Terraform variable. One without values is supplied by the release."""

    name: str
    type: SettingType
    values: Mapping[str, Any]
    secure: bool = False
    """Whether deployment logs hide the value."""
    description: str | None = None
    allows_default: bool = True
    in_vault: Mapping[str, VaultSecret] = field(default_factory=dict)
    """For some environments, where ARM finds a secret."""

    @property
    def secret(self) -> bool:
        return self.secure and not self.values

    def resolve(self, environment: str, supply: Supply = None) -> Any:
        if supply:
            return supply(self)
        if self.values:
            return self.values[environment]
        return Unknown(MASK if self.secure else f"<{self.name}>")

    def settings(self) -> "Iterator[Setting]":
        yield self


@dataclass(frozen=True, slots=True)
class JoinedText(DeployTimeValue):
    """Text joined from parts. Integers print in decimal, and booleans as `true` or `false`."""

    parts: tuple[str | DeployTimeValue, ...]

    def resolve(self, environment: str, supply: Supply = None) -> str:
        text = ""
        for part in self.parts:
            value = part if isinstance(part, str) else part.resolve(environment, supply)
            text += str(value).lower() if isinstance(value, bool) else str(value)
        return text

    def settings(self) -> Iterator[Setting]:
        for part in self.parts:
            if isinstance(part, DeployTimeValue):
                yield from part.settings()


@dataclass(frozen=True, slots=True)
class CaseChange(DeployTimeValue):
    text: DeployTimeValue
    to: Literal["lower", "upper"]

    def resolve(self, environment: str, supply: Supply = None) -> str:
        return change_case(self.text.resolve(environment, supply), self.to)


@dataclass(frozen=True, slots=True)
class Replacement(DeployTimeValue):
    text: DeployTimeValue
    old: str
    new: str

    def resolve(self, environment: str, supply: Supply = None) -> str:
        return str(self.text.resolve(environment, supply)).replace(self.old, self.new)


@dataclass(frozen=True, slots=True)
class NullIfEmpty(DeployTimeValue):
    """An object that some environments lack. A parameter cannot be null, so there it is `{}`."""

    setting: Setting

    def resolve(self, environment: str, supply: Supply = None) -> Any:
        return self.setting.resolve(environment, supply) or None


@dataclass(frozen=True, slots=True)
class Choice(DeployTimeValue):
    """JSON whose very structure depends on the environment. It may hold settings.

    In an environment without an option it is null, and as a member of an object it is left out.
    """

    options: tuple[tuple[tuple[str, ...], Any], ...]
    """Pairs of environment names and the value that those environments get."""
    environments: tuple[str, ...]
    """All of the factory's environments."""

    @property
    def selector(self) -> Setting:
        return environment_setting(self.environments)

    @property
    def is_total(self) -> bool:
        return sum(len(names) for names, _ in self.options) == len(self.environments)

    def lacks(self, environment: str) -> bool:
        return not any(environment in names for names, _ in self.options)

    def map(self, change: Callable[[Any], Any]) -> "Choice | None":
        """A copy with `change` applied to each option. An option that becomes None is dropped."""
        changed = [(names, change(option)) for names, option in self.options]
        kept = tuple((names, option) for names, option in changed if option is not None)
        return replace(self, options=kept) if kept else None

    def resolve(self, environment: str, supply: Supply = None) -> Any:
        chosen = (value for names, value in self.options if environment in names)
        return resolve(next(chosen, None), environment, supply)

    def settings(self) -> Iterator[Setting]:
        yield self.selector
        for _, value in self.options:
            yield from settings_in(value)


def choice_of(variants: Mapping[str, Any], environments: tuple[str, ...]) -> Any:
    """A `Choice` of each environment's JSON, or that JSON itself where all have the same."""
    options: list[tuple[tuple[str, ...], Any]] = []
    for name in (name for name in environments if name in variants):
        for index, (names, value) in enumerate(options):
            if is_same(value, variants[name]):
                options[index] = (*names, name), value
                break
        else:
            options.append(((name,), variants[name]))
    choice = Choice(tuple(options), environments)
    return options[0][1] if len(options) == 1 and choice.is_total else choice


def is_same(first: object, second: object) -> bool:
    """Whether two JSON trees are equal. Python alone would take 1, 1.0 and True for equal."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(is_same(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(is_same, first, second))
    if isinstance(first, Setting) and isinstance(second, Setting):
        return astuple(first) == astuple(second)
    return type(first) is type(second) and first == second


def environment_setting(environments: tuple[str, ...]) -> Setting:
    """The setting whose value is the name of the environment."""
    return Setting("environment", "string", {name: name for name in environments})


def change_case(text: str, to: Literal["lower", "upper"]) -> str:
    """Change case one character at a time, as .NET and Go do: "ß" does not become "SS"."""
    change = str.lower if to == "lower" else str.upper
    if text.isascii():
        return change(text)
    return "".join(new if len(new := change(old)) == 1 else old for old in text)


def setting_type(value: object) -> SettingType:
    """The type of a setting that holds this JSON value, or that is this value."""
    if isinstance(value, Setting):
        return value.type
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int):
        return "integer"
    if isinstance(value, float):
        return "number"
    if isinstance(value, list):
        return "array"
    return "object" if isinstance(value, dict) else "string"


def resolve(value: Any, environment: str, supply: Supply = None) -> Any:
    """A JSON tree with each deferred leaf replaced by its value in one environment."""
    if isinstance(value, dict):
        resolved = {
            key: child if type(child) is str else resolve(child, environment, supply)
            for key, child in value.items()
            if type(child) is not Choice or not child.lacks(environment)
        }
        if not isinstance(value, Node):
            return resolved
        # Keep an unchanged node: a copy of a reference would forget how Python made it.
        if len(resolved) == len(value) and all(resolved[key] is value[key] for key in value):
            return value
        node = Node(resolved)
        node.origin = value.origin
        return node
    if isinstance(value, list):
        return [resolve(child, environment, supply) for child in value]
    return value.resolve(environment, supply) if isinstance(value, DeployTimeValue) else value


def settings_in(value: object) -> Iterator[Setting]:
    """Each use of a setting within a JSON tree."""
    if isinstance(value, DeployTimeValue):
        yield from value.settings()
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            if type(child) is not str:
                yield from settings_in(child)
