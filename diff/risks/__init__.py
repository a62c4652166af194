"""For `diff`: gathering a changed resource's risks, removal among them, and ranking them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from ...model.blueprint import Blueprint
from ...model.kinds import Kind
from ..pairing import ResourcePair
from ..results import Edit, Risk
from . import connections, factory, schedules

# Worst first. Any other code comes after the removals.
_ORDER = ("removal", None, "replay", "trigger-state", "endpoint", "authentication", "new-parameter")


def risks_of(
    pair: ResourcePair, edits: Sequence[Edit], now: datetime, sides: tuple[Blueprint, Blueprint]
) -> Iterator[Risk]:
    addresses = connections.addresses_of(pair, *sides)
    yield from _removals(pair, edits)
    yield from schedules.risks(pair, now)
    yield from connections.risks(pair.resource, edits, addresses)
    if pair.old and pair.new and pair.new.kind is Kind.FACTORY:
        yield from factory.risks(pair.old, pair.new)


def _removals(pair: ResourcePair, edits: Sequence[Edit]) -> Iterator[Risk]:
    old, new = pair.old, pair.new
    if pair.is_handed_over:
        yield Risk("removal", f"{old} becomes external: it stays, and no release updates it")
    elif old and (not new or pair.is_renamed):
        successor = f', and replaced by "{new.name}"' if new else ""
        yield Risk("removal", f"{old} is removed{successor}")
    kept = {edit.path.lower() for edit in edits if edit.action != "remove"}
    for edit in edits if pair.resource.kind is Kind.FACTORY else ():
        if edit.path.startswith("globalParameters.") and edit.path.lower() not in kept:
            yield Risk("removal", f"{edit.path} is removed")


def worst_first(risks: Iterable[Risk]) -> list[Risk]:
    return sorted(risks, key=lambda risk: _ORDER.index(risk.code if risk.code in _ORDER else None))
