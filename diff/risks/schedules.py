"""For `diff`: risks of a change that starts or stops a trigger, or makes it run for past dates."""

from collections.abc import Iterator
from datetime import datetime

from ...model.blueprint import Blueprint
from ...model.kinds import Kind
from ...model.resource import Resource
from ...model.schedules import past_windows
from ..operations import Plan, Verb
from ..pairing import ResourcePair
from ..results import Risk
from ..triggers import cannot_become, is_started, pipelines_of, why_idle

CODES = ("trigger-state", "replay")


def risks(pair: ResourcePair, now: datetime) -> Iterator[Risk]:
    old, new = pair.old, pair.new
    if not new or new.kind is not Kind.TRIGGER:
        return
    if is_started(old) != is_started(new):
        yield Risk("trigger-state", f"{new} {'starts' if is_started(new) else 'stops'}")
    elif old and is_started(new):
        yield from _while_started(old, new, now)
    is_recreated = old is not None and not pair.is_renamed and cannot_become(old, new)
    what = f"{new} must be recreated"
    is_fresh = is_recreated or pair.is_renamed or (is_started(new) and not old)
    if is_fresh and (count := past_windows(new, now)):
        when = "" if is_started(new) else " once it is started"
        what = what if is_recreated else f"{new} is new"
        yield Risk("replay", f"{what}, and will run {count:,} past windows{when}")
    elif is_recreated:
        yield Risk("replay", what)
    elif is_started(new) and not is_started(old) and (count := past_windows(new, now)):
        yield Risk("replay", f"{new} will run each of {count:,} past windows that it has not run")


def _while_started(old: Resource, new: Resource, now: datetime) -> Iterator[Risk]:
    """The risks for a trigger that stays started: its dates change, or it loses a pipeline."""
    was, is_now = why_idle(old, now), why_idle(new, now)
    if is_now and not was:
        yield Risk("trigger-state", f"{new} stops firing: {is_now}")
    elif was and not is_now:
        yield Risk("trigger-state", f"{new} begins to fire")
    before, after = pipelines_of(old), pipelines_of(new)
    if after.keys() < before.keys():
        lost = ", ".join(f'"{name}"' for key, name in before.items() if key not in after)
        yield Risk("trigger-state", f"{new} no longer runs {lost}")


def of_dependants(plan: Plan, old: Blueprint, new: Blueprint, now: datetime) -> Iterator[Risk]:
    """A risk for each tumbling trigger that is recreated only because one that it waits for is."""
    for key in sorted(plan.keys_of(Verb.DELETE) & plan.keys_of(Verb.PUT)):
        before, after = old.index[key], new.index[key]
        if after.kind is Kind.TRIGGER and not cannot_become(before, after):
            count = past_windows(after, now)
            replay = f", and will run {count:,} past windows" if count else ""
            message = f"{after} must be recreated with the one that it waits for{replay}"
            yield Risk("replay", message)
