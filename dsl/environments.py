"""`adf.Environments`: a factory's environments, and the settings and secrets made from them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import Any, TypeVar, get_origin, overload

from ..model.blueprint import DEFAULT_ENVIRONMENT
from ..model.diagnostics import suggest
from ..model.nodes import Node
from ..model.settings import Setting, VaultSecret, choice_of, resolve, setting_type, settings_in
from .call_sites import misuse
from .definitions import Definition, recording
from .expressions import Expr, Value, value_type
from .guards import runs
from .markers import fixed_text
from .secrets import Secret
from .settings import SettingExpr, Varying, at_deployment
from .variation import by_environment
from .wire import to_wire

T = TypeVar("T")
D = TypeVar("D", bound=Definition[Any])
Json = TypeVar("Json", bound=str | float | date | timedelta | Sequence[Any] | Mapping[str, Any])

# An environment's name goes into file names, and a setting's into ARM and Terraform.
_ENVIRONMENT_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_SETTING_NAME = re.compile(r"[^\x00-\x1f\x7f]{1,255}")
_RESERVED_NAMES = ("factoryname", "factory_id")
_NOT_GIVEN = object()


class Environments:
    """The environments that one build serves, such as `Environments("dev", "prod")`."""

    def __init__(self, *names: str) -> None:
        for name in names:
            if not isinstance(name, str) or not _ENVIRONMENT_NAME.fullmatch(name):
                message = f"{name!r} cannot name an environment"
                raise misuse("invalid-name", message, "use letters, digits, _ and -")
        self.names = tuple(map(str.__str__, names)) or (DEFAULT_ENVIRONMENT,)
        if len({name.lower() for name in self.names}) < len(self.names):
            raise misuse("duplicate-name", "an environment is listed twice; names ignore case")
        runs.current.environments = self.names if names else runs.current.environments
        self._taken = set(_RESERVED_NAMES)
        self._repeatable: set[str] = set()
        """The names of secrets and required values that `each`'s function may declare again."""
        self.name: Expr[str] = self.value("environment", **{name: name for name in self.names})
        """The environment's own name, as a setting."""

    @overload
    def value(self, name: str, otherwise: Json | None = None, /, **values: Json) -> Expr[Json]: ...
    @overload
    def value(self, name: str, otherwise: object = None, /, **values: object) -> Any: ...
    def value(self, name: str, otherwise: object = _NOT_GIVEN, /, **values: object) -> Any:
        """A value for each environment. `otherwise` serves those not listed.

        Text, numbers, lists and dicts become a parameter. Anything else, such as a runtime, a
        cluster or None, is chosen by the environment's name.
        """
        if unknown := [environment for environment in values if environment not in self.names]:
            message = f'there is no environment "{unknown[0]}"'
            raise misuse("unknown-environment", message, *suggest(unknown[0], self.names))
        given = {environment: values.get(environment, otherwise) for environment in self.names}
        is_empty = all(value is None for value in given.values())
        if missing := [e for e in given if given[e] is _NOT_GIVEN or is_empty]:
            message = f'the setting "{name}" has no value for: {", ".join(missing)}'
            raise misuse("missing-setting-value", message)
        name = self._reserve_name(name)
        if all(value is not None and _is_json(value) for value in given.values()):
            return _setting(name, given)
        varying = Varying(given, name)
        texts = {environment: at_deployment(value) for environment, value in given.items()}
        if varying.type != "string" or None in texts.values():
            return varying
        return SettingExpr(choice_of(texts, self.names), "string")

    @overload
    def map(self, name: str, function: Callable[..., Json], /, *settings: object) -> Expr[Json]: ...
    @overload
    def map(self, name: str, function: Callable[..., object], /, *settings: object) -> Any: ...
    def map(self, name: str, function: Callable[..., object], /, *settings: object) -> Any:
        """A new setting, which plain Python works out from each environment's real values.

        `function` gets the values of `settings`, or without any the environment's name:
        `env.map("initial", lambda name: name[0])`, `env.map("double", lambda n: n * 2, workers)`.
        """
        arguments = [
            by_environment(setting) or dict.fromkeys(self.names, setting)
            for setting in settings or [self.name]
        ]
        values = {e: _call_for(e, function, *(given[e] for given in arguments)) for e in self.names}
        return self.value(name, **values)

    @overload
    def each(self, function: Callable[[str], D | None], /) -> D: ...  # type: ignore[overload-overlap]
    @overload
    def each(self, function: Callable[[str], Iterable[T] | None], /) -> list[T]: ...
    def each(self, function: Callable[[str], Any], /) -> Any:
        """Call a function with each environment's name. What it defines exists only there.

        If it returns one resource of the same name each time, so does this. Otherwise this gives
        all that it returned, as roots for the factory.
        """
        results, before = [], set(self._taken)
        for environment in self.names:
            with recording(passes_on=True) as made:
                result = _call_for(environment, function, environment)
                results.append(list(result) if isinstance(result, Iterable) else result)
            for definition in made:
                definition.made_for = environment
            self._repeatable = self._taken - before
        self._repeatable = set()
        found: list[Any] = [result for result in results if result is not None]
        if found and all(isinstance(r, Definition) and r.name == found[0].name for r in found):
            found[0].original.namesakes = [other.original for other in found[1:]]
            return found[0]
        return [root for each in found for root in (each if isinstance(each, list) else [each])]

    def required(self, name: str, type: type[T]) -> Expr[T]:
        """A setting that has no value in the source. Every release must supply it."""
        kind: Any = value_type(get_origin(type) or type)
        if kind == "any":
            raise misuse("unsupported-value", "a setting is a str, int, float, bool, list or dict")
        name = self._reserve_name(name, has_values=False)
        return SettingExpr(Setting(name, "number" if kind == "float" else kind, {}), kind)

    def secret(
        self, name: str, *, vault_id: Value[str] | None = None, secret_name: str | None = None
    ) -> Secret:
        """A secure ARM parameter, or an ephemeral Terraform variable, that the release supplies.

        With the resource id of a Key Vault, ARM's values files point to the secret in it.
        """
        vault = at_deployment(vault_id)
        if vault is None and vault_id is not None:
            raise misuse("unsupported-value", "vault_id= takes a plain text or a setting")
        in_vault = {
            environment: VaultSecret(resolve(vault, environment), secret_name or name)
            for environment in (self.names if vault is not None else ())
        }
        name = self._reserve_name(name, has_values=False)
        return Secret(Setting(name, "string", {}, secure=True, in_vault=in_vault))

    def _reserve_name(self, name: str, has_values: bool = True) -> str:
        if not _SETTING_NAME.fullmatch(name := fixed_text(name, "a setting's name")):
            raise misuse("invalid-name", f"{name!r} cannot name a setting")
        if name.lower() in self._taken and (has_values or name.lower() not in self._repeatable):
            raise misuse("duplicate-name", f'the setting name "{name}" is taken; names ignore case')
        self._taken.add(name.lower())
        return name

    def __repr__(self) -> str:
        return f"<adfgen environments {', '.join(self.names)}>"


def _call_for(environment: str, function: Callable[..., T], *arguments: object) -> T:
    try:
        return function(*arguments)
    except Exception as error:
        error.add_note(f'for the environment "{environment}"')
        raise


def _setting(name: str, given: Mapping[str, Any]) -> SettingExpr[Any]:
    values = {e: resolve(to_wire(value, evaluated=False), e) for e, value in given.items()}
    types = set(map(setting_type, values.values()))
    if len(types) > 1 and types != {"integer", "number"}:
        message = f'the setting "{name}" has values of several types: {", ".join(sorted(types))}'
        raise misuse("mixed-setting-types", message)
    kind = max(types)
    return SettingExpr(Setting(name, kind, values), "float" if kind == "number" else kind, given)


def converted(value: Any, convert: Callable[[Any], object]) -> Any:
    """Apply a build-time conversion to a plain value, or to each of a setting's values."""
    if isinstance(value, SettingExpr) and isinstance(value.deferred, Setting) and value.given:
        return _setting(value.deferred.name, {k: convert(v) for k, v in value.given.items()})
    if isinstance(value, Varying):
        return Varying({k: converted(v, convert) for k, v in value.given.items()}, value.name)
    return value if value is None or isinstance(value, Expr) else convert(value)


def _is_json(value: object) -> bool:
    """Whether a value is plain JSON data whose content the build knows for each environment."""
    if isinstance(value, str | SettingExpr):
        known = at_deployment(value)
        return known is not None and all(setting.values for setting in settings_in(known))
    if isinstance(value, Mapping) and not isinstance(value, Node):
        return all(map(_is_json, value.values()))
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return value is None or isinstance(value, int | float | date | timedelta)
