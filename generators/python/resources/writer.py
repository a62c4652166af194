"""For `import`: writing one resource as Python, in the tidiest form that rebuilds it exactly."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ....model.kinds import Kind
from ....model.meaning import meaning_of
from ....model.resource import Resource
from ....model.view import Declarations
from ..factoring.outlines import CodeOutline
from ..syntax.building import assign, call, method, returning
from ..syntax.tree import Code, Global, InexactError, Statements
from ..values.json_values import Values
from ..values.scope import ProjectScope, ResourceScope, TopStatement, WrittenResource
from ..values.trial import Differences, Fallback, Literalness
from .forms import DATASET_TYPE, PIPELINE_TYPE, Form, forms_of
from .raw_properties import RawProperty, raw_properties

_ANNOTATIONS = {
    Kind.PIPELINE: PIPELINE_TYPE,
    Kind.DATASET: DATASET_TYPE,
    Kind.LINKED_SERVICE: "adf.Ref[types.LinkedServiceReference]",
    Kind.DATA_FLOW: "adf.Ref[types.DataFlowReference]",
}


class ResourceWriter:
    def __init__(self, resource: Resource, name: str, project: ProjectScope, is_careful: bool):
        """With `is_careful`, even a near-copy of a resource that passed gets its own trial."""
        type_properties = dict(resource.view.type_properties.data)
        is_service = resource.kind is Kind.LINKED_SERVICE
        self._credential = type_properties.pop("encryptedCredential", None) if is_service else None
        self._original = self._resource = resource
        if self._credential is not None:
            properties = resource.view.data | {"typeProperties": type_properties}
            self._resource = replace(resource, properties=properties)
        self._meaning = meaning_of(self._resource)
        self._name, self._project, self._is_careful = name, project, is_careful

    def write(self) -> tuple[TopStatement, list[RawProperty]]:
        """The statement, and what stays JSON in it. The project then knows the resource."""
        resource, fallbacks = self._resource, defaultdict[str, Fallback](Fallback)
        while (level := fallbacks[""].level) <= Literalness.OWN_SYNTAX:
            scope = ResourceScope(self._project, resource.name, level is Literalness.OWN_SYNTAX)
            differences: Differences = {"": set()}
            with suppress(InexactError):
                for form in forms_of(resource, self._meaning, Values(scope), fallbacks):
                    statement = self._statement(form)
                    if not (differences := self._differences(statement, scope)):
                        self._announce(scope, form.service_class)
                        return statement, [*raw_properties(resource, statement.code, scope.calls)]
            for name, paths in differences.items():
                # If an activity has no plainer form left, the whole resource falls back a level.
                blamed = name if fallbacks[name].level < Literalness.RAW else ""
                fallbacks[blamed] = fallbacks[blamed].after(paths)
        return self._as_json(), [RawProperty(str(resource), None, None)]

    def _as_json(self) -> TopStatement:
        resource, values = self._resource, Values(ResourceScope(self._project, self._resource.name))
        if self._credential:
            # A RawResource has no `encrypted_by`.
            raw = values.inert({"type": None} | resource.properties)
            node = call("types.LinkedService", type="", raw=raw)
            whole = call("adf.LinkedService", resource.name, node)
        else:
            properties = values.code(resource.properties, evaluated=False)
            whole = call("adf.RawResource", resource.kind.value, resource.name, properties)
        self._project.trial.run((statement := self._statement(Form(whole))).code.source)
        self._project.resources[resource.key] = WrittenResource(Global(self._name), resource, {})
        return statement

    def _announce(self, scope: ResourceScope, service_class: type | None) -> None:
        """Tell the project how other resources can refer to this one."""
        resource, declared = self._resource, Declarations(self._meaning.get("parameters"))
        keywords = {name: (p.text, declared[name]) for name, p in scope.parameters.items()}
        variable = Global(self._name, annotation=_ANNOTATIONS.get(resource.kind, ""))
        written = WrittenResource(variable, resource, keywords, service_class)
        self._project.resources[resource.key] = written

    def _statement(self, form: Form) -> TopStatement:
        name, code = self._name, form.code
        whole = assign(Global(name), code) if isinstance(code, Code) else code.statement(name)
        statement = TopStatement(name, whole, afterwards=[*self._afterwards()])
        if form.result and not self._is_careful:
            body = [returning(code)] if isinstance(code, Code) else code.as_body()
            statement.outline = CodeOutline(Statements("", *body, annotation=form.result))
        return statement

    def _differences(self, statement: TopStatement, scope: ResourceScope) -> Differences:
        """Run the trial. A near-copy of a resource that passed is left to the final proof."""
        trial, key = self._project.trial, statement.outline and statement.outline.key
        # Whether a trigger's helper fits depends on its very values.
        if key and key in trial.proven and self._resource.kind is not Kind.TRIGGER:
            with suppress(Exception):  # The trial then finds out where it fails.
                if self._project.blueprint.graph.dependants(self._original):
                    trial.run(statement.code.source)
                return {}
        found = trial.differences(
            statement.code, self._name, self._resource, self._meaning, scope.calls
        )
        if not found:
            trial.proven.add(key)
        return found

    def _afterwards(self) -> Iterator[Code]:
        variable, resource = Global(self._name), self._resource
        if self._credential:
            yield method(variable, "encrypted_by", self._project.factory_name, self._credential)
        if resource.environments is not None:
            yield method(variable, "only_in", *sorted(resource.environments))
