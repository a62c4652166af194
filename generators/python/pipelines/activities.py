"""For `import`: writing an activity as a call of a `Pipeline` method, such as `web`."""

from ....dsl.public import FirstRowStep, LookupStep, Pipeline, Step
from ....model.nodes import JsonObject, as_object
from ....model.view import Members
from ..helpers.calls import only
from ..helpers.learning import activity_helper, step_class
from ..syntax.tree import Binding, Code, InexactError
from .data_movement import DataMovementCall

_NOTEBOOK_TYPES = {"string": "string", "int": "integer", "float": "float", "bool": "boolean"}


class ActivityCall(DataMovementCall):
    """Writes a call of `p.x`, with arguments from `take_x` or, lacking one, `learning.py`."""

    def write(self, after: Code | None) -> tuple[Code, type[Step]]:
        """The call, and the class of the step that it gives."""
        activity = self.activity
        helper = "return_" if activity.sets_return_value else activity.description.helper or ""
        getattr(self, f"take_{helper.rstrip('_')}", self._take_learnt)()
        made = step_class(getattr(Pipeline, helper))
        if activity.type == "Lookup":
            made = FirstRowStep if self.keywords["first_row"] else LookupStep
        return self.finish_step(helper, after), made

    def _take_learnt(self) -> None:
        helper = activity_helper(self.activity.type)
        if helper is None:
            raise InexactError
        self.fit(helper)

    def take_for_each(self) -> None:
        self.give("items", self.values.expression(self.need("items"), "array"))
        self.keywords["sequential"] = self.take("is_sequential")

    def take_until(self) -> None:
        """Drop the condition here. It may read the loop's steps, so `stop_when` follows them."""
        self.need("expression")

    def take_if(self) -> None:
        self.give("condition", self.values.expression(self.need("expression"), "boolean"))

    def take_switch(self) -> None:
        self.give("on", self.values.expression(self.need("on"), "string"))

    def take_filter(self) -> None:
        self.give("items", self.values.expression(self.need("items"), "array"))
        with self.values.scope.looping("candidate", self.activity.name) as item:
            condition = self.values.expression(self.need("condition"), "boolean")
            self.give("condition", Binding("lambda {0}: {1}", item, condition))

    def take_execute(self) -> None:
        child = self.values.target(self.members.get("pipeline"))
        if child and isinstance(self.members.get("parameters", {}), dict):
            del self.members["pipeline"]
            self.give("pipeline", self.values.called(child, self.members.pop("parameters", {})))
        else:
            self.pass_on("pipeline")
        self.keywords["wait"] = None if self.members.pop("wait_on_completion", 0) is True else False

    def take_set_variable(self) -> None:
        variable = self.values.scope.variables.get(str(self.need("variable_name")))
        is_append = self.activity.type == "AppendVariable"
        if variable is None or (is_append and variable.type != "array"):
            raise InexactError
        wanted = "any" if is_append else variable.type
        self.give("variable", variable)
        self.give("value", self.values.typed(self.need("value"), wanted))

    take_append_variable = take_set_variable

    def take_return(self) -> None:
        for keyword in ("variable_name", "value", "set_system_variable"):
            self.need(keyword)
        self.give("results", self.values.code(_returned(self.properties.each("value"))))

    def take_stored_procedure(self) -> None:
        self._take_learnt()
        if self.properties.within("storedProcedureParameters"):
            self.give("arguments", self.sql_arguments(self.need("stored_procedure_parameters")))

    def take_script(self) -> None:
        block = Members(as_object(only(self.need("scripts"))))
        parameters = [dict(entry.data) for entry in block.each("parameters")]
        are_inputs = all(entry.pop("direction", None) == "Input" for entry in parameters)
        if {*block} - {"parameters"} != {"type", "text"} or not are_inputs:
            raise InexactError
        self.pass_on("linked_service_name")
        self.give("script", self.values.typed(block.value("text"), "string"))
        if by_name := {str(entry.pop("name", "")): entry for entry in parameters}:
            self.give("arguments", self.sql_arguments(by_name))
        self.keywords["returns_rows"] = None if block.type == "Query" else False

    def take_data_flow(self) -> None:
        reference = dict(as_object(self.need("data_flow")))
        by_stream = reference.get("datasetParameters")
        if isinstance(by_stream, dict) and all(isinstance(v, dict) for v in by_stream.values()):
            self.keywords["datasets"] = self.values.code(reference.pop("datasetParameters"))
        self.give("flow", self.values.node(reference, "DataFlowReference"))
        self.keywords["runtime"] = self.take("integration_runtime")

    def take_synapse_notebook(self) -> None:
        self._take_learnt()
        arguments = {}
        for name, written in as_object(self.members.pop("parameters", None)).items():
            parameter = Members(as_object(written))
            arguments[name] = self.values.code(parameter.value("value"))
            if arguments[name].type != _NOTEBOOK_TYPES.get(parameter.type) or len(written) != 2:
                arguments[name] = self.values.node(written, "NotebookParameter")
        self.keywords["parameters"] = arguments or None


def _returned(pairs: list[Members]) -> JsonObject:
    def content(typed: Members) -> object:
        if typed.type == "Object":
            return _returned(typed.each("content"))
        is_array = typed.type == "Array"
        return [*map(content, typed.each("content"))] if is_array else typed.value("content")

    return {pair.text("key"): content(pair.within("value")) for pair in pairs}
