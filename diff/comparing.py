"""The core of `diff`: comparing two blueprints in each environment, and merging the results."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from ..generators.deployment import without_undeployed_globals
from ..generators.pipeline_picture import pipeline_picture
from ..generators.studio_parameters import parameterized
from ..model.blueprint import Blueprint
from ..model.kinds import Key, Kind
from ..model.resource import Resource
from ..model.secrets import current_mask, hiding_secrets, remember_secrets_of
from .edits import EditFinder
from .essentials import essentials_of
from .files import other_changes
from .impact import NEAREST, all_reached, direct_users, nearest_reached
from .live import comparable
from .operations import Plan
from .pairing import ResourcePair, differing_pairs, factory_pair
from .parameters import Parameters, swapped_secrets
from .planning import plan_for
from .release_changes import add_release_changes
from .results import Change, Comparison, Edit, Risk, TableChange
from .risks import risks_of, schedules, worst_first
from .sides import are_written_alike, compared_environments, form_of, own_name
from .tables import table_changes, table_risks

Finding = TypeVar("Finding", Edit, Risk, Plan, TableChange)

# No pull request comment has room for more.
_MAX_PICTURES = 40


@hiding_secrets()
def compare_blueprints(
    old: Blueprint, new: Blueprint, env: str | None, now: datetime, *, one_project: bool = False
) -> Comparison:
    """The changes, risks and release plans from `old` to `new`.

    Unless both are revisions of `one_project`, what only one kind of source can hold is ignored.
    """
    remember_secrets_of(old, new)
    mask, forms = current_mask(), {form_of(old), form_of(new)}
    is_alike = one_project or len(forms) == 1
    sources = old, new
    if "template" in forms and len(forms) > 1 and "live" not in forms:
        # A template has a parameter where the folder has a secret or an encrypted credential.
        old, new = (parameterized(without_undeployed_globals(side)) for side in sources)
    environments, editor = compared_environments(old, new, env), EditFinder()
    parameters = None if "live" in forms else (Parameters(sources[0]), Parameters(sources[1]))
    swapped = swapped_secrets(*parameters) if parameters and is_alike else {}
    found, lost = {}, []
    is_unchanged = len(environments) > 1 and not swapped and are_written_alike(old, new)
    for name in () if is_unchanged else environments:
        old_name, new_name = own_name(old, name), own_name(new, name)
        if new_name is None:
            # No release goes to an environment that the new side lacks, so nothing in it changes.
            message = f'the environment "{name}" is removed: its factory keeps running as it is'
            lost.append(Risk("removal", message))
            continue
        earlier = old.resolve(old_name) if old_name else new.emptied()
        before, after = comparable(earlier, new.resolve(new_name))
        found[name] = _compare(before, after, editor, now, swapped)
        if one_project and _is_another_factory(before, after):
            _plan_for_empty_factory(found[name], after, now)
        if is_alike:
            found[name].risks += table_risks(before, after)
            found[name].tables = [TableChange(mask.text(s)) for s in table_changes(before, after)]
    comparison = Comparison(
        tuple(found) or environments,
        changes=list(_merged_changes(found, old)),
        risks=_shared({name: each.risks for name, each in found.items()}) + lost,
        plans=_shared({name: each.plans for name, each in found.items()}),
        tables=_shared({name: each.tables for name, each in found.items()}),
        impact=tuple({user: None for each in found.values() for user in each.impact}),
    )
    if parameters:
        with_side_files = is_alike or bool(old.files and new.files)
        comparison.files = list(other_changes(old, new, with_side_files, comparison.tables))
        add_release_changes(comparison, *parameters, is_alike)
    comparison.risks = [
        replace(risk, message=mask.text(risk.message)) for risk in worst_first(comparison.risks)
    ]
    return comparison


def _compare(
    old: Blueprint, new: Blueprint, editor: EditFinder, now: datetime, swapped: dict[Key, Risk]
) -> Comparison:
    """What differs between two sides that are resolved for one environment."""
    found = Comparison(new.environments)
    pairs = factory_pair(old, new) + differing_pairs(old, new)
    users: dict[Blueprint, list[Resource]] = {old: [], new: []}
    for number, pair in enumerate(pairs):
        change = _change(pair, editor, with_picture=number < _MAX_PICTURES)
        if pair.old:
            side = new if pair.new else old
            direct = direct_users(pair.resource, change.edits, side)
            nearest = nearest_reached(direct, side)
            users[side] += direct
            change = replace(
                change, impact=tuple(nearest[:NEAREST]), has_more_impact=len(nearest) > NEAREST
            )
        found.changes.append(change)
        found.risks += risks_of(pair, change.edits, now, (old, new))
    found.impact = tuple(name for side, own in users.items() for name in all_reached(own, side))
    written = {pair.resource.key for pair in pairs if pair.resource.kind is not Kind.FACTORY}
    unwritten = (r.key for r in (new.factory, *new.resources) if r.key not in written)
    rotated = [key for key in unwritten if key in swapped]
    found.risks += (swapped[key] for key in rotated)
    if (pairs or rotated) and (plan := plan_for(old, new, pairs, rotated)).operations:
        found.plans.append(plan)
        found.risks += schedules.of_dependants(plan, old, new, now)
    return found


def _is_another_factory(old: Blueprint, new: Blueprint) -> bool:
    return bool(old.name and new.name) and str(old.name).lower() != str(new.name).lower()


def _plan_for_empty_factory(found: Comparison, new: Blueprint, now: datetime) -> None:
    """Redo the plan and trigger risks for a renamed factory, which is a new and empty one."""
    nothing = new.emptied()
    pairs = differing_pairs(nothing, new)
    starts = [risk for pair in pairs for risk in schedules.risks(pair, now)]
    found.risks = [risk for risk in found.risks if risk.code not in schedules.CODES] + starts
    plan = plan_for(nothing, new, pairs)
    found.plans = [plan] if plan.operations else []


def _change(pair: ResourcePair, editor: EditFinder, with_picture: bool) -> Change:
    old, new, resource = pair.old, pair.new, pair.resource
    edits = tuple(editor.between(old, new)) if old and new else ()
    picture = _picture(old, new, edits) if with_picture and new else None
    return Change(
        "change" if old and new else "add" if new else "remove",
        resource.kind,
        resource.name,
        renamed_from=old.name if old and pair.is_renamed else None,
        edits=edits,
        essentials=() if old else tuple(essentials_of(resource)),
        picture=picture and current_mask().text(picture),
    )


def _picture(old: Resource | None, new: Resource, edits: Iterable[Edit]) -> str | None:
    if new.kind is Kind.PIPELINE:
        marks = {e.activity: "change" if e.path else e.action for e in edits if e.activity}
        return str(pipeline_picture(new, marks))
    if new.kind is not Kind.DATA_FLOW:
        return None

    from ..generators.data_flow_picture import flow_picture
    from .data_flows import compare_flows

    difference = compare_flows(old or new, new)
    return str(flow_picture(new, difference.marks)) if difference else None


def _merged_changes(found: Mapping[str, Comparison], old: Blueprint) -> Iterator[Change]:
    """One change for each resource, out of those that each environment has."""
    groups: dict[object, dict[str, Change]] = {}
    for environment, each in found.items():
        for change in each.changes:
            groups.setdefault((change.action, change.key), {})[environment] = change
    for group in groups.values():
        merged = replace(
            [*group.values()][-1],
            environments=tuple(group) if len(group) < len(found) else (),
            edits=tuple(_shared({name: change.edits for name, change in group.items()})),
            essentials=tuple(_shared({name: change.essentials for name, change in group.items()})),
            impact=tuple({user: None for change in group.values() for user in change.impact}),
            has_more_impact=any(change.has_more_impact for change in group.values()),
        )
        # A resource that another environment already had is not described again.
        is_known = merged.action == "add" and old.find(merged.kind, merged.name)
        yield replace(merged, essentials=(), picture=None) if is_known else merged


def _shared(by_environment: Mapping[str, Iterable[Finding]]) -> list[Finding]:
    """Merge the environments' findings. One that not all of them have names those that do."""
    found: dict[Finding, dict[str, None]] = {}
    for environment, findings in by_environment.items():
        for finding in findings:
            found.setdefault(finding, {})[environment] = None
    return [
        replace(finding, environments=tuple(where)) if len(where) < len(by_environment) else finding
        for finding, where in found.items()
    ]
