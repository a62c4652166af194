"""For `import`: writing an activity as a `p.` call, with the common options such as `retries=`."""

from collections.abc import Iterable
from datetime import timedelta

from ....dsl.pipelines.options import POLICY_KEYWORDS, takes_run_policy
from ....model.catalogue import shape
from ....model.meaning import fields_by_name
from ....model.nodes import JsonObject, JsonPath, as_object
from ....model.view import Activity
from ..helpers.calls import HelperCall, value_at, with_value
from ..syntax.building import PIPELINE
from ..syntax.tree import Attribute, Code, InexactError
from ..values.json_values import Values, fields_of

_POLICY_OPTIONS = {keyword: option for option, keyword in POLICY_KEYWORDS.items()}


class StepCall(HelperCall):
    def __init__(self, activity: Activity, raw: JsonObject, values: Values) -> None:
        super().__init__(activity.data, raw, "Activity", values)
        self.activity, self.properties = activity, activity.type_properties
        self.members.pop("depends_on", None)
        self.pass_on("name")

    def keep_raw(self, paths: Iterable[JsonPath]) -> None:
        """Put the properties at these paths into `raw=`, since the helper gets them wrong."""
        for path in sorted(paths):
            self.add_raw(with_value({}, path, value_at(self.activity.data, path)))
            field = fields_by_name(self.shape, nested=len(path) > 1).get(str(path[-1]))
            if field and not field.required and path[:-1] in ((), ("typeProperties",)):
                self.members.pop(field.keyword, None)

    def finish_step(self, helper: str, after: Code | None) -> Code:
        options = self._policy() | self._labels()
        # A step's options hold only the optional members of `typeProperties`.
        for field in [self.shape.fields[keyword] for keyword in self.members]:
            if field.type in ("Activity", "SwitchCase"):
                del self.members[field.keyword]
            elif field.required:
                raise InexactError
            elif not field.nested:
                self.add_raw({field.name: self.members.pop(field.keyword)})
        return self.finish(Attribute(helper, PIPELINE), after=after, **options)

    def _policy(self) -> JsonObject:
        if "policy" not in self.shape.fields:
            return {}
        declared, usual = shape(self.shape.fields["policy"].type), self.values.scope.project.timeout
        policy, unknown = fields_of(as_object(self.members.pop("policy", None)), declared)
        self.add_raw({"policy": unknown} if unknown else {})
        lacks_usual = usual and takes_run_policy(self.activity.type) and "timeout" not in policy
        options: JsonObject = {"timeout": False} if lacks_usual else {}
        for keyword, value in policy.items():
            option, field = _POLICY_OPTIONS[keyword], declared.fields[keyword]
            if option == "retry_interval" and type(value) is int and 0 < value < 10**6:
                options[option] = timedelta(seconds=value)
            elif option == "retry_interval":
                self.add_raw({"policy": {field.name: value}})
            elif (option, value) != ("timeout", usual):
                options[option] = self.values.field(value, field)
        return options

    def _labels(self) -> JsonObject:
        options, members = JsonObject(), self.members
        if members.get("state") == "Inactive":
            del members["state"]
            status = members.pop("on_inactive_mark_as")
            options["inactive"] = status == "Succeeded" or self.values.code(status, evaluated=False)
        if members.pop("user_properties", None):
            options["user_properties"] = {
                pair.text("name"): self.values.typed(pair.value("value"), "string")
                for pair in self.activity.members.each("userProperties")
            }
        return options | {"description": self.take("description")}
