"""For `diff`: each source's kind, the environments to compare, and whether both are identical."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Literal

from ..model.blueprint import DEFAULT_ENVIRONMENT, Blueprint
from ..model.live import LiveBlueprint


def form_of(blueprint: Blueprint) -> Literal["live", "template", "python", "studio"]:
    """The kind of source that a blueprint came from, which limits what it can express."""
    if isinstance(blueprint, LiveBlueprint):
        return "live"
    if blueprint.is_template:
        return "template"
    return "python" if blueprint.factory.is_python else "studio"


def compared_environments(old: Blueprint, new: Blueprint, wanted: str | None) -> tuple[str, ...]:
    """The environments to compare in. A side that names none is compared in each of the other's."""
    names = dict.fromkeys((*new.environments, *old.environments))
    named = tuple(name for name in names if name != DEFAULT_ENVIRONMENT) or tuple(names)
    return replace(new, environments=named).select(wanted)


def are_written_alike(old: Blueprint, new: Blueprint) -> bool:
    """Whether both sides are identical as written, which spares comparing each environment."""

    def parts(side: Blueprint) -> Iterator[object]:
        yield side.name, side.environments, side.owns_factory
        yield side.copies, side.environments_of_copies
        for each in (side.factory, *side.resources):
            yield each.kind, each.name, each.environments, each.envelope, each.properties

    # A setting equals only itself, and 1 equals True. So compare by `repr`.
    return all(repr(first) == repr(second) for first, second in zip_longest(parts(old), parts(new)))


def own_name(blueprint: Blueprint, environment: str) -> str | None:
    """A side's own name for an environment of the comparison. None if the side lacks it."""
    if blueprint.environments == (DEFAULT_ENVIRONMENT,):
        return DEFAULT_ENVIRONMENT
    return environment if environment in blueprint.environments else None
