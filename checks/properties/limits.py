"""Rules for the service's limits on counts and sizes, such as a pipeline's activities."""

from datetime import timedelta

from ...model.json_text import dump_json, size_of
from ...model.view import Place
from ..subject import Subject

_LONGEST_TIMEOUT = timedelta(days=7)
_PAYLOAD_KILOBYTES = 896
# Only Studio's editor is known to enforce these.
_STUDIO_ONLY = ("activity_name", "pipeline_name")


def check_pipeline(subject: Subject) -> None:
    pipeline, activities = subject.resource, subject.activities
    limits = subject.configuration.limits
    if len(activities) > limits.activities:
        place = activities[limits.activities].place()
        _limit(subject, len(activities), "activities", "activities in a pipeline", place)
    _limit(subject, len(subject.view.parameters), "parameters", "parameters of a pipeline")
    _limit(subject, len(pipeline.name), "pipeline_name", "characters in a pipeline's name")
    for activity in activities:
        if len(activity.name) > limits.activity_name:
            what = "characters in an activity's name"
            _limit(subject, len(activity.name), "activity_name", what, activity.place())
        timeout = "policy" in activity.data and activity.policy.duration("timeout")
        if timeout and timeout > _LONGEST_TIMEOUT:
            message = "an activity's timeout is at most 7 days"
            subject.warn("out-of-range", message, activity.place("policy"))
    for switch in subject.of_type("Switch"):
        cases = switch.type_properties.values("cases")
        _limit(subject, len(cases), "switch_cases", "cases in a switch", switch.place())
    kilobytes = size_of(pipeline.properties) // 1024
    _limit(subject, kilobytes, "resource_kilobytes", "KB in a pipeline")
    for place in subject.view.expressions:
        text = place.container[place.key]
        # The limit is on each expression, and text can hold several.
        if len(text) > limits.expression_length and text[0] == "@" and text[1] != "{":
            _limit(subject, len(text), "expression_length", "characters in an expression", place)


def check_factory(subject: Subject) -> None:
    factory, subject.varies_by_environment = subject.resolved, True
    count = sum(resource.is_in(factory.environment) for resource in factory.blueprint.resources)
    _limit(subject, count, "resources", "resources in a factory")
    for constant in subject.view.global_parameters:
        size = len(dump_json(constant.default, compact=True)) // 1024
        if size > _PAYLOAD_KILOBYTES:
            message = _message(size, _PAYLOAD_KILOBYTES, "KB in what an activity is given")
            note = f'keep the value of "{constant.name}" in a file, and pass its path'
            subject.warn("limit-exceeded", message, constant.default_place, note)


def _limit(subject: Subject, count: int, name: str, what: str, place: Place | None = None) -> None:
    limit = getattr(subject.configuration.limits, name)
    if count > limit:
        is_error = subject.is_python if name in _STUDIO_ONLY else name != "resource_kilobytes"
        fix = f"if the service has raised it, set limits.{name} in the project's configuration"
        subject.report(is_error, "limit-exceeded", _message(count, limit, what), place, fix)


def _message(count: int, limit: int, what: str) -> str:
    return f"{count:,} {what}, where the service allows {limit:,}"
