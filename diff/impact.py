"""Finds the pipelines and triggers that depend on a changed resource: "used by" in `diff`."""

from collections.abc import Iterable

from ..model import digraph
from ..model.blueprint import Blueprint
from ..model.expressions.reads import reads_in
from ..model.kinds import Kind
from ..model.resource import Resource
from .results import Edit

# The most dependants kept for one change. Listing all takes quadratic time in a chain of pipelines.
NEAREST = 50


def direct_users(resource: Resource, edits: Iterable[Edit], blueprint: Blueprint) -> list[Resource]:
    if resource.kind is not Kind.FACTORY:
        return blueprint.graph.dependants(resource)
    paths = (edit.path.lower().split(".") for edit in edits)
    names = {path[1] for path in paths if path[0] == "globalparameters" and path[1:]}
    return [r for r in blueprint.of_kind(Kind.PIPELINE) if names and names & globals_read_by([r])]


def all_reached(users: list[Resource], blueprint: Blueprint) -> list[str]:
    return _named([*users, *blueprint.graph.all_dependants(users)])


def nearest_reached(users: list[Resource], blueprint: Blueprint) -> list[str]:
    """The nearest dependants. If there are more than `NEAREST`, the search has stopped early."""
    found: set[Resource] = set()

    def until_enough(resource: Resource) -> list[Resource]:
        found.update([resource] if _is_listed(resource) else ())
        return blueprint.graph.dependants(resource) if len(found) <= NEAREST else []

    return _named([*users, *digraph.reachable(users, until_enough)])[: NEAREST + 1]


def _named(resources: Iterable[Resource]) -> list[str]:
    return [f"{r.kind}/{r.name}" for r in dict.fromkeys(resources) if _is_listed(r)]


def _is_listed(resource: Resource) -> bool:
    return resource.kind in (Kind.PIPELINE, Kind.TRIGGER)


def globals_read_by(resources: Iterable[Resource]) -> set[str]:
    """The names of the global parameters that are read, in lower case."""
    texts = (place.value for resource in resources for place in resource.view.expressions)
    paths = ([str(key).lower() for key in read.path] for text in texts for read in reads_in(text))
    return {path[1] for path in paths if path[1:] and path[0] == "globalparameters"}
