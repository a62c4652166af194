"""The rule that applies a team's own policies, each a JSON Schema in `adfgen.toml`."""

from typing import Any

from ...model.diagnostics import Severity, fault
from ...model.kinds import Kind
from ...model.secrets import masked
from ...model.view import Activity, Members, Place
from ..configuration import TeamPolicy
from ..subject import Subject

_MAX_MESSAGE = 200


def check(subject: Subject) -> None:
    resource = subject.resource
    for policy in subject.configuration.policies:
        if policy.kind is Kind.PIPELINE and policy.type:
            for activity in subject.activities:
                if policy.type in ("*", activity.type):
                    _apply(subject, policy, activity)
        elif policy.kind is resource.kind and policy.type in (None, "*", resource.type):
            _apply(subject, policy, None)


def _apply(subject: Subject, policy: TeamPolicy, activity: Activity | None) -> None:
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    node = activity.data if activity else subject.view.data
    # An empty registry keeps "$ref" off the network. Messages quote values, so secrets are masked.
    validator = validator_for(policy.schema)(policy.schema, registry=Registry())
    try:
        errors = list(validator.iter_errors(masked(node)))
    except Unresolvable as error:
        message = f'the policy "{policy.name}" refers to "{error.ref}", which is not within it'
        raise fault("invalid-configuration", message) from None
    for failure in errors:
        container: Any = node
        *parents, key = [*failure.absolute_path] or (None,)
        for parent in parents:
            container = container[parent]
        if isinstance(key, int):
            place = Place(container, key, activity)
        else:
            place = Members(container, activity).place(key)
        title = policy.schema.get("title") or policy.schema.get("description") or policy.name
        message, is_error = f"against the policy: {title}", policy.severity is Severity.ERROR
        subject.report(is_error, "policy", message, place, failure.message[:_MAX_MESSAGE])
