"""For reading ARM: opens linked and inline templates, and evaluates parameters and outputs."""

from collections.abc import Callable
from functools import cache
from typing import Any

from ...model.nodes import JsonObject, as_object, as_text, member, spelling_in
from ...model.settings import DeployTimeValue
from ..envelopes import Outline, keys
from ..folders import parent_of
from ..json_files import read_json
from .language import TemplateContext, TemplateEvaluation, UnsupportedError
from .outline import VALUE, ArmDocument, ArmObject

DEPLOYMENTS = "microsoft.resources/deployments"
_DEPLOYMENT: Outline = {
    "templateLink": keys("uri"),
    "template": {},
    "expressionEvaluationOptions": keys("scope"),
    "parameters": {"*": VALUE},
}


def context_of(
    template: ArmDocument,
    evaluation: TemplateEvaluation,
    value_of: Callable[[str, TemplateContext], Any],
    module_name: str = "",
) -> TemplateContext:
    """The context of a template's expressions. `value_of` works out a parameter by its name."""

    @cache
    def parameter(name: str) -> Any:
        declared = spelling_in(template.declarations, name)
        if declared is None:
            raise UnsupportedError(f'the template has no parameter "{name}"')
        return value_of(name, context) if declared == name else parameter(declared)

    @cache
    def module(wanted: object) -> tuple[ArmDocument, TemplateContext]:
        for symbol, entry in template.entries().items():
            if entry["type"].lower() == DEPLOYMENTS and not entry.get("copy"):
                if wanted == symbol or wanted == context.evaluate(entry["name"]):
                    return open_module(entry, context)
        raise LookupError(wanted)

    def output(wanted: object, key: str) -> Any:
        document, inner = module(wanted)
        return inner.evaluate(member(document["outputs"], key)["value"])

    context = TemplateContext(evaluation, template, parameter, output, module_name)
    return context


def open_module(
    deployment: ArmObject, outer: TemplateContext
) -> tuple[ArmDocument, TemplateContext]:
    """The template of a `Microsoft.Resources/deployments` resource, and its context."""
    within = deployment.origin.within("properties")
    properties = ArmObject(as_object(deployment.get("properties")), _DEPLOYMENT, within)
    if "template" in properties:
        template = ArmDocument(properties["template"], within.within("template"))
        scope = as_text(as_object(properties.get("expressionEvaluationOptions")).get("scope"))
        if scope.lower() != "inner":
            return template, outer
    else:
        template = _linked_template(properties, outer)

    def passed_value(name: str, inner: TemplateContext) -> Any:
        entry = outer.evaluate(member(as_object(properties.get("parameters")), name))
        if isinstance(entry, DeployTimeValue):
            # Bicep compiles `a ? b : c` to a choice between whole entries.
            options = outer.evaluation.options_of(entry).items()
            return outer.evaluation.choice({e: _value_in(each, name, inner) for e, each in options})
        if entry is None:
            return inner.evaluate(template.declarations[name].get("defaultValue"))
        return _value_in(entry, name, inner)

    module_name = f"{outer.module}/{deployment['name']}{list(outer.loops.values())}"
    return template, context_of(template, outer.evaluation, passed_value, module_name)


def _value_in(entry: JsonObject, name: str, context: TemplateContext) -> Any:
    is_in_vault = "reference" in entry
    return context.supplied([name], name, secure=True) if is_in_vault else entry["value"]


def _linked_template(properties: ArmObject, context: TemplateContext) -> ArmDocument:
    uri = context.evaluate(as_object(properties.get("templateLink")).get("uri"))
    texts = [part for part in getattr(uri, "parts", [uri]) if isinstance(part, str)]
    name = "".join(texts).partition("?")[0].rpartition("/")[2]
    file = parent_of(properties.origin.file) / name
    if not (name.endswith(".json") and file.name == name and file.is_file()):
        raise UnsupportedError("a linked template must be a file beside this one", ("properties",))
    return ArmDocument(*read_json(file))
