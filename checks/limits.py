"""Counts and sizes that the service bounds."""

from collections.abc import Iterator
from datetime import timedelta

from ..model.blueprint import Blueprint
from ..model.diagnostics import Diagnostic
from ..model.kinds import Kind
from ..model.nodes import as_list, as_object, as_text
from ..model.scan import Place
from ..model.timespans import parse_timespan
from .configuration import Configuration
from .subject import Subject, at

_LONGEST_TIMEOUT = timedelta(days=7)


def check(subject: Subject) -> None:
    resource, limits = subject.resource, subject.configuration.limits

    def bound(count: int, limit: str, what: str, place: Place | None = None) -> None:
        if count > getattr(limits, limit):
            subject.error(
                "limit-exceeded", _message(count, getattr(limits, limit), what), place, _fix(limit)
            )

    if resource.kind is Kind.PIPELINE:
        activities = subject.activities
        extra = at(activities[limits.activities]) if len(activities) > limits.activities else None
        bound(len(activities), "activities", "activities in a pipeline", extra)
        bound(len(resource.parameters), "parameters", "parameters of a pipeline")
        bound(len(resource.name), "pipeline_name", "characters in a pipeline's name")
        if (size := len(subject.json) // 1024) > limits.resource_kilobytes:
            message = _message(size, limits.resource_kilobytes, "KB in a pipeline")
            subject.warn("limit-exceeded", message, None, _fix("resource_kilobytes"))
    for activity in subject.activities:
        if len(activity.name) > limits.activity_name:
            bound(
                len(activity.name),
                "activity_name",
                "characters in an activity's name",
                at(activity),
            )
        if activity.type == "Switch":
            cases = as_list(activity.type_properties.get("cases"))
            bound(len(cases), "switch_cases", "cases in a switch", at(activity))
        if "policy" in activity.node:
            timeout = parse_timespan(as_text(as_object(activity.node["policy"]).get("timeout")))
            if timeout and timeout > _LONGEST_TIMEOUT:
                message = "an activity's timeout is at most 7 days"
                subject.warn("out-of-range", message, at(activity, "policy"))
    if len(subject.json) > limits.expression_length:
        for place in resource.scan.expressions:
            bound(len(place.value), "expression_length", "characters in an expression", place)


def of_factory(factory: Blueprint, configuration: Configuration) -> Iterator[Diagnostic]:
    count, limit = len(factory.resources), configuration.limits.resources
    if count > limit:
        message = _message(count, limit, "resources in a factory")
        yield factory.factory.diagnostic("limit-exceeded", message, None, _fix("resources"))


def _message(count: int, limit: int, what: str) -> str:
    return f"{count:,} {what}, where the service allows {limit:,}"


def _fix(limit: str) -> str:
    return f"if the service has raised it, set limits.{limit} in the project's configuration"
