"""Running a helper for each environment where an argument varies, and merging the JSON it makes."""

from collections.abc import Callable, Mapping
from itertools import chain, repeat
from typing import Any, TypeVar

from ..model.nodes import JsonObject
from ..model.settings import choice_of, is_same, resolve, settings_in
from .call_sites import misuse
from .expressions import Expr
from .markers import has_marker
from .references import ReferringNode
from .settings import SettingExpr, Varying, at_deployment

T = TypeVar("T")


def by_environment(value: object) -> dict[str, Any] | None:
    """The plain value that each environment has for a setting, or for text with settings in it.

    None for what does not vary. A value that only a release or a run knows is refused.
    """
    if isinstance(value, SettingExpr | Varying) and value.given:
        return {name: _plain_in(name, given) for name, given in value.given.items()}
    if not isinstance(value, Expr) and not (isinstance(value, str) and has_marker(value)):
        return None
    deferred = at_deployment(value)
    settings = list(settings_in(deferred))
    if not settings or not all(setting.values for setting in settings):
        message = "this must be known when the factory is built"
        raise misuse("not-known-at-build", message, "use a plain value, or env.value()")
    return {name: resolve(deferred, name) for name in settings[0].values}


def _plain_in(environment: str, value: object) -> object:
    values = by_environment(value)
    return value if values is None else values[environment]


def with_fixed_arguments(
    kind: Any, positional: tuple[object, ...], keywords: dict[str, object]
) -> tuple[tuple[object, ...], dict[str, object]]:
    """A constructor's arguments, with each that `fixed_at_build` names split by environment."""

    def fixed(name: str, value: object) -> object:
        values = by_environment(value) if name in kind.fixed_at_build else None
        return value if values is None else Varying(values)

    code = kind.__init__.__code__
    names = chain(code.co_varnames[1 : code.co_argcount], repeat(""))
    return tuple(map(fixed, names, positional)), {k: fixed(k, v) for k, v in keywords.items()}


def for_each_environment(
    make: Callable[..., T], positional: tuple[object, ...], keywords: Mapping[str, object]
) -> dict[str, T]:
    """Call `make` for each environment, with its own value of each argument that varies."""

    def own(environment: str, value: object) -> object:
        return value.given[environment] if isinstance(value, Varying) else value

    first = next(value for value in (*positional, *keywords.values()) if isinstance(value, Varying))
    return {
        name: make(
            *(own(name, value) for value in positional),
            **{keyword: own(name, value) for keyword, value in keywords.items()},
        )
        for name in first.given
    }


def with_each_value(decide: Callable[[Any], object], value: object) -> Any:
    """Apply `decide` to an option, or if it varies to each environment's value, even None."""
    if isinstance(value, Varying):
        return Varying(for_each_environment(decide, (value,), {}), value.name)
    return decide(value)


def combined(variants: Mapping[str, Any], environments: tuple[str, ...]) -> Any:
    """Merge each environment's JSON into one, with a choice only where the variants differ."""
    chosen, first = choice_of(variants, environments), next(iter(variants.values()))
    is_everywhere = len(variants) == len(environments)
    if chosen is not first and is_everywhere:
        if all(_can_merge_by_member(first, variant) for variant in variants.values()):
            return combined_members(variants, environments)
    return chosen


def combined_members(variants: Mapping[str, JsonObject], environments: tuple[str, ...]) -> Any:
    """As `combined`, but always key by key, since a resource's properties must stay one object."""
    first = next(iter(variants.values()))
    members = {
        key: combined({n: v[key] for n, v in variants.items() if key in v}, environments)
        for key in {key: None for variant in variants.values() for key in variant}
    }
    if not isinstance(first, ReferringNode):
        return members
    uses = (used for variant in variants.values() for used in getattr(variant, "uses", ()))
    node = first.of(members, tuple(uses))
    node.origin = first.origin
    return node


def _can_merge_by_member(first: object, other: object) -> bool:
    if not isinstance(first, dict) or not isinstance(other, dict):
        return False
    identity = ("type", "referenceName")
    is_whole = first.get("type") in ("Expression", "SecureString")
    return not is_whole and all(is_same(first.get(key), other.get(key)) for key in identity)
