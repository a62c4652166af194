"""The options that all steps share, taken from an activity."""

from datetime import timedelta

from ...model.catalogue import shape
from ...model.nodes import as_list, as_object, as_text
from .activities import Draft
from .syntax import duration, mapping, string

_POLICY_OPTIONS = {
    "timeout": "timeout",
    "retry": "retries",
    "retryIntervalInSeconds": "retry_interval",
    "secureInput": "secure_input",
    "secureOutput": "secure_output",
}


def step_options(draft: Draft) -> dict[str, str | None]:
    members, values = draft.members, draft.values
    options = _policy(draft)
    if members.get("state") == "Inactive":
        del members["state"]
        status = members.pop("on_inactive_mark_as")
        options["inactive"] = "True" if status == "Succeeded" else string(as_text(status))
    if "user_properties" in members:
        pairs = map(as_object, as_list(members.pop("user_properties")))
        columns = {
            as_text(pair.get("name")): values.typed(pair.get("value"), "string") for pair in pairs
        }
        options["user_properties"] = mapping(columns)
    return options | {"description": draft.take("description")}


def _policy(draft: Draft) -> dict[str, str | None]:
    policy, options = as_object(draft.members.pop("policy", None)), {}
    fields = shape(draft.shape.fields["policy"].type).fields.values() if policy else ()
    known = {field.name: field for field in fields}
    for key, value in policy.items():
        if (
            key == "retryIntervalInSeconds"
            and key in known
            and type(value) is int
            and 0 < value < 10**6
        ):
            options["retry_interval"] = duration(timedelta(seconds=value))
        elif key in known and key != "retryIntervalInSeconds":
            options[_POLICY_OPTIONS[key]] = draft.values.field(value, known[key])
        else:
            draft.raw.setdefault("policy", {})[key] = value
    return dict(options)
