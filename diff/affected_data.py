"""Finding the tables and paths that a change may reach, for the "affects" line of `diff`."""

from dataclasses import replace
from functools import cache, partial

from ..model.blueprint import Blueprint
from ..model.kinds import Kind
from ..model.resource import Resource
from ..model.secrets import current_mask
from .impact import direct_users
from .results import Change
from .sides import own_name

# With more changes the line is left out, as each takes a walk through the factory's lineage.
_MAX_CHANGES = 20


def with_affected_data(
    changes: list[Change], old: Blueprint, new: Blueprint, environment: str
) -> list[Change]:
    """The changes with `affected_data` filled in. Lineage is slow, so one environment serves."""
    if not 0 < len(changes) <= _MAX_CHANGES:
        return changes

    from ..lineage import Lineage

    lineage_in = cache(partial(Lineage, only_writes=True))

    def affected(change: Change) -> tuple[str, ...]:
        side = old if change.action == "remove" else new
        name = own_name(side, environment)
        if change.action == "add" or name is None:
            return ()
        if environment not in (change.environments or [environment]):
            return ()
        resolved = side.resolve(name)
        if change.kind is Kind.FACTORY:
            changed = direct_users(resolved.factory, change.edits, resolved)
        else:
            changed = [*filter(None, [resolved.find(change.kind, change.name)])]
        reaching = (resource for resource in changed if _may_reach_data(resource, resolved))
        assets = {asset: None for r in reaching for asset in lineage_in(resolved).affected_by(r)}
        # An asset has an owner where its name is unknown, so listing it would say nothing.
        return tuple(current_mask().text(str(asset)) for asset in assets if not asset.owner)

    return [replace(change, affected_data=affected(change)) for change in changes]


def _may_reach_data(resource: Resource, blueprint: Blueprint) -> bool:
    """False for a pipeline or a trigger beneath which nothing can write, which needs no lineage."""
    from ..lineage.activities import may_write

    if resource.kind not in (Kind.PIPELINE, Kind.TRIGGER):
        return True
    beneath = (resource, *blueprint.graph.all_dependencies([resource]))
    return any(may_write(activity) for each in beneath for activity in each.view.activities)
