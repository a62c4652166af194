"""The order of a release."""

from collections.abc import Iterable

from ..model.blueprint import Blueprint
from ..model.kinds import Kind
from ..model.resource import Resource
from .pairing import Pair
from .results import Plan
from .risks import is_started, must_be_recreated


def plan_for(old: Blueprint, new: Blueprint, pairs: list[Pair]) -> Plan:
    pairs = [pair for pair in pairs if not pair.is_handed_over]
    leaving = [pair.old for pair in pairs if pair.old and (not pair.new or pair.is_renamed)]
    arriving = [pair.new for pair in pairs if pair.new]
    own = [resource for resource in arriving if resource.kind is Kind.FACTORY]
    return Plan(
        stop=_names(filter(is_started, old.of_kind(Kind.TRIGGER))),
        recreate=_names(pair.resource for pair in pairs if must_be_recreated(pair)),
        deploy=_names(own + new.graph.in_deployment_order(r for r in arriving if r not in own)),
        delete=_names(reversed(old.graph.in_deployment_order(leaving))),
        start=_names(filter(is_started, new.graph.in_deployment_order(new.of_kind(Kind.TRIGGER)))),
    )


def _names(resources: Iterable[Resource]) -> tuple[str, ...]:
    return tuple(f"{resource.kind}/{resource.name}" for resource in resources)
