"""Comparing each environment, and saying once what they share."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import TypeVar

from ..generators.mermaid import pipeline_picture
from ..generators.studio_parameters import parameterized
from ..model.blueprint import DEFAULT_ENVIRONMENT, Blueprint
from ..model.expressions.reads import reads_in
from ..model.json_text import fingerprint
from ..model.kinds import Kind
from ..model.meaning import meaning_of
from ..model.resource import Resource
from .edits import edits_between
from .files import file_changes, side_files
from .pairing import Pair, differing_pairs
from .plans import plan_for
from .results import Action, Change, Comparison, Edit, Plan, Risk
from .risks import new_parameters, risks_of

Finding = TypeVar("Finding", Edit, Risk, Plan)

_RISK_ORDER = ("removal", "replay", "trigger-state", "endpoint", "authentication", "new-parameter")


def compare_blueprints(
    old: Blueprint, new: Blueprint, env: str | None, now: datetime
) -> Comparison:
    if old.is_template != new.is_template:
        # A template has a parameter where the folder has a secret or an encrypted credential.
        old, new = (replace(parameterized(side), files={}) for side in (old, new))
    environments = _environments(old, new, env)
    changes: dict[Hashable, dict[str, Change]] = {}
    risks: dict[str, list[Risk]] = {}
    plans: dict[str, list[Plan]] = {}
    for environment in environments:
        before, after = _resolved(old, environment, new), _resolved(new, environment, old)
        pairs = _factory_pair(before, after) + differing_pairs(before, after)
        risks[environment] = []
        for pair in pairs:
            change = _change(pair, after if pair.new else before)
            key = (change.action, change.kind, "" if change.kind is Kind.FACTORY else change.name)
            changes.setdefault(key, {})[environment] = change
            risks[environment] += risks_of(pair, change.edits, now)
        plans[environment] = [plan_for(before, after, pairs)] if pairs else []
    touched = {c.name.lower() for group in changes.values() for c in group.values()}
    found = [*_shared(risks), *new_parameters(old, new, touched)]
    return Comparison(
        environments,
        [_merged(group, environments) for group in changes.values()],
        list(file_changes(side_files(old), side_files(new))),
        sorted(found, key=lambda risk: _RISK_ORDER.index(risk.code)),
        plans=_shared(plans),
    )


def _environments(old: Blueprint, new: Blueprint, wanted: str | None) -> tuple[str, ...]:
    """A side without environments is compared with each of the other's."""
    names = dict.fromkeys((*new.environments, *old.environments))
    named = tuple(name for name in names if name != DEFAULT_ENVIRONMENT) or tuple(names)
    return replace(new, environments=named).select(wanted)


def _resolved(blueprint: Blueprint, environment: str, other: Blueprint) -> Blueprint:
    if blueprint.environments == (DEFAULT_ENVIRONMENT,):
        return blueprint.resolve(DEFAULT_ENVIRONMENT)
    return (
        blueprint.resolve(environment) if environment in blueprint.environments else other.emptied()
    )


def _factory_pair(old: Blueprint, new: Blueprint) -> list[Pair]:
    """The global parameters, and the rest of the factory where a release deploys it."""

    def released(side: Blueprint) -> Resource:
        factory = side.factory
        own = {
            k: v for k, v in factory.envelope.items() if k in ("location", "tags")
        } | factory.properties
        properties = own if side.owns_factory else {"globalParameters": side.global_parameters}
        name = {"name": side.name} if old.name and new.name else {}
        return replace(factory, properties={"globalParameters": {}} | properties | name)

    before, after = released(old), released(new)
    is_same = fingerprint(meaning_of(before)) == fingerprint(meaning_of(after))
    return [] if is_same else [Pair(replace(before, name=after.name), after)]


def _change(pair: Pair, blueprint: Blueprint) -> Change:
    old, new, resource = pair.old, pair.new, pair.resource
    action: Action = "change" if old and new else "add" if new else "remove"
    edits = tuple(edits_between(old, new)) if old and new else ()
    picture = None
    if new and new.kind is Kind.PIPELINE:
        marks = {e.activity: "change" if e.path else e.action for e in edits if e.activity}
        picture = pipeline_picture(new, marks)
    return Change(
        action,
        resource.kind,
        resource.name,
        renamed_from=old.name if old and pair.is_renamed else None,
        edits=edits,
        impact=_impact(resource, edits, blueprint) if old else (),
        picture=picture,
    )


def _impact(resource: Resource, edits: Iterable[Edit], blueprint: Blueprint) -> tuple[str, ...]:
    readers = []
    if resource.kind is Kind.FACTORY:
        names = {edit.path.split(".")[1].lower() for edit in edits if "." in edit.path}
        readers = [
            r for r in blueprint.of_kind(Kind.PIPELINE) if names & _global_parameters_read(r)
        ]
    users = dict.fromkeys(readers + blueprint.graph.all_dependants(readers or [resource]))
    return tuple(f"{r.kind}/{r.name}" for r in users if r.kind in (Kind.PIPELINE, Kind.TRIGGER))


def _global_parameters_read(pipeline: Resource) -> set[str]:
    paths = (read.path for place in pipeline.scan.expressions for read in reads_in(place.value))
    return {
        str(path[1]).lower()
        for path in paths
        if path[1:] and str(path[0]).lower() == "globalparameters"
    }


def _merged(group: Mapping[str, Change], environments: tuple[str, ...]) -> Change:
    *_, last = group.values()
    return replace(
        last,
        environments=tuple(group) if len(group) < len(environments) else (),
        edits=tuple(_shared({name: change.edits for name, change in group.items()})),
        impact=tuple(dict.fromkeys(user for change in group.values() for user in change.impact)),
    )


def _shared(by_environment: Mapping[str, Iterable[Finding]]) -> list[Finding]:
    found: dict[Finding, dict[str, None]] = {}
    for environment, findings in by_environment.items():
        for finding in findings:
            found.setdefault(finding, {})[environment] = None
    return [
        finding
        if len(where) == len(by_environment)
        else replace(finding, environments=tuple(where))
        for finding, where in found.items()
    ]
