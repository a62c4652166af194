"""Reading an ARM template into a blueprint: the factory's name, resources and parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ...model import workspace
from ...model.blueprint import Blueprint
from ...model.diagnostics import Diagnostic, fault, warning
from ...model.kinds import REFERENCE_KINDS, Key, Kind, key_of
from ...model.nodes import as_object, as_text, member
from ...model.resource import Resource
from ...model.settings import DeployTimeValue, JoinedText, Setting, resolve, settings_in
from ..envelopes import FACTORY_PROPERTIES, GLOBAL_PARAMETERS, in_usual_case
from ..json_files import JsonOrigin
from ..json_formats import COLLECTION_KINDS
from .language import TemplateContext, TemplateEvaluation, UnsupportedError
from .modules import DEPLOYMENTS, context_of, open_module
from .outline import ENTRY_KEYS, ArmDocument, ArmObject
from .parameters import ValuesFiles

_FACTORY, _WORKSPACE = "microsoft.datafactory/factories", "microsoft.synapse/workspaces"
_OWN_COLLECTIONS = ("factories", "globalparameters")
_OF_THE_TEMPLATE = ("name", "type", "properties", *ENTRY_KEYS.split())
_MAX_NESTING = 20
_IF_FIXED = "overriding it in a release does not change that; give each environment a values file"


def read_template(document: Any, origin: JsonOrigin) -> Blueprint:
    template, values = ArmDocument(document, origin), ValuesFiles(origin.file)
    evaluation = TemplateEvaluation(values.environments, values.given)
    factory = Resource(Kind.FACTORY, "factory", {}, origin)
    blueprint = Blueprint(None, factory, [], values.environments, is_template=True)
    blueprint.declares_globals = False
    reader = _TemplateReader(blueprint, evaluation)
    reader.add_all(template, context_of(template, evaluation, values.setting), values.environments)
    if reader.left_out and not (blueprint.resources or blueprint.declares_globals):
        message = "this template holds no resource of a Data Factory"
        raise fault("unsupported-template", message, origin.locate(("resources",)))
    blueprint.externals = [r for key, r in reader.externals.items() if key not in blueprint.index]
    name = blueprint.name_in(blueprint.environments[0])
    blueprint.factory = replace(factory, name=name or factory.name)
    blueprint.diagnostics += (*values.errors, *reader.left_out, *reader.changed_parameters(origin))
    return blueprint


class _TemplateReader:
    """Adds the entries of a template, and those of its modules, to a blueprint."""

    def __init__(self, blueprint: Blueprint, evaluation: TemplateEvaluation) -> None:
        self._blueprint, self._evaluation = blueprint, evaluation
        self.externals: dict[Key, Resource] = {}
        self.left_out: dict[Diagnostic, None] = {}

    def add_all(
        self,
        parent: ArmObject,
        context: TemplateContext,
        environments: Sequence[str],
        depth: int = 1,
    ) -> None:
        """Add the resources within `parent`, which is deployed only in `environments`."""
        for entry in parent.entries().values():
            locate = entry.origin.locate
            try:
                if depth > _MAX_NESTING:
                    raise UnsupportedError(f"templates may be nested {_MAX_NESTING} deep")
                if not _may_be_of_factory(entry):
                    self._leave_out(entry)
                    continue
                loop = entry.get("copy")
                for iteration in context.iterations(as_object(loop), "") if loop else [context]:
                    wanted = iteration.where_deployed(entry, environments)
                    if wanted and entry["type"].lower() == DEPLOYMENTS:
                        self.add_all(*open_module(entry, iteration), wanted, depth + 1)
                    elif wanted:
                        self._add_resource(entry, iteration, wanted)
                    if entry.get("resources"):
                        self.add_all(entry, iteration, environments, depth + 1)
            except UnsupportedError as error:
                raise fault("unsupported-template", str(error), locate(error.path)) from None
            except RecursionError:
                message = "a variable, or a parameter's default, is made from itself"
                raise fault("unsupported-template", message, locate()) from None

    def changed_parameters(self, origin: JsonOrigin) -> Iterator[Diagnostic]:
        """A warning for each parameter that means something else in what adfgen builds."""
        for name in sorted(self._evaluation.fixed):
            message = f'what depends on the parameter "{name}" is worked out from its values here'
            location = origin.locate(("parameters", name))
            yield warning("parameter-fixed", message, location, _IF_FIXED)
        supplied, factory = self._evaluation.supplied, self._blueprint.factory
        if not supplied:
            return
        in_envelope = [(setting, factory, None) for setting in settings_in(factory.envelope)]
        uses = {use[0].name: use for use in (*in_envelope, *self._blueprint.setting_uses())}
        for name, (setting, resource, place) in uses.items():
            if name in supplied and not setting.values:
                message = "only a deployment knows this value, so a release must pass it"
                yield resource.warning("supplied-by-release", f'{message} as "{name}"', place)

    def _leave_out(self, entry: ArmObject) -> None:
        if entry["type"].lower() == "pipelines":
            raise UnsupportedError("a Fabric pipeline is no part of a Data Factory", ("type",))
        if not entry.get("existing"):
            message = f'this resource of type "{entry["type"]}" is left out'
            note = "adfgen reads and builds only a factory and its contents; deploy this as before"
            self.left_out[warning("resource-left-out", message, entry.origin.locate(), note)] = None

    def _add_resource(self, entry: ArmObject, context: TemplateContext, only: list[str]) -> None:
        azure_type, blueprint = entry["type"].lower(), self._blueprint
        collection = azure_type.rpartition("/")[2]
        name = self._own_name(context.evaluate(entry["name"], "name"), azure_type)
        if entry.get("existing"):
            if collection in COLLECTION_KINDS and azure_type != _FACTORY:
                self._add_external(COLLECTION_KINDS[collection], name, entry.origin)
            return
        properties = context.evaluate(entry.get("properties", {}), "properties")
        if not isinstance(properties, dict):
            raise UnsupportedError('"properties" must be an object', ("properties",))
        envelope = context.evaluate({k: v for k, v in entry.items() if k not in _OF_THE_TEMPLATE})
        within = entry.origin.within("properties")
        if collection in _OWN_COLLECTIONS:
            if collection == "factories":
                blueprint.owns_factory = True
                own = in_usual_case(properties, FACTORY_PROPERTIES, within)
            else:
                own = {"globalParameters": in_usual_case(properties, GLOBAL_PARAMETERS, within)}
            blueprint.factory.properties |= own
            blueprint.factory.envelope |= envelope
            blueprint.factory.origin, blueprint.declares_globals = within, True
        elif kind := COLLECTION_KINDS.get(collection):
            self._name_references(properties, entry.origin)
            where = None if len(only) == len(blueprint.environments) else frozenset(only)
            blueprint.resources.append(Resource(kind, name, properties, within, environments=where))
        else:
            path = workspace.path_of(entry["type"].rpartition("/")[2], name)
            blueprint.carried[path] = {"name": name, "properties": properties, **envelope}

    def _own_name(self, full_name: Any, azure_type: str) -> str:
        """The last part of "factory/name". What stands before the first slash names the factory."""
        parts = list(getattr(full_name, "parts", [full_name]))
        if azure_type == _FACTORY:
            self._name_factory(parts)
            return ""
        slashes = (n for n, part in enumerate(parts) if isinstance(part, str) and "/" in part)
        if (at := next(slashes, None)) is None:
            raise UnsupportedError('the name must have the form "factory/name"', ("name",))
        before, _, after = parts[at].partition("/")
        own = self._evaluation.in_all(JoinedText((after, *parts[at + 1 :])), "a resource's name")
        self._name_factory([*filter(None, [*parts[:at], before])])
        return str(own).rpartition("/")[2]

    def _name_factory(self, parts: list[Any]) -> None:
        settings, blueprint = list(settings_in(parts)), self._blueprint
        allowed = str if len(parts) == 1 else str | int
        values_fit = all(isinstance(v, allowed) for s in settings for v in s.values.values())
        if not values_fit or not all(isinstance(part, str | DeployTimeValue) for part in parts):
            raise UnsupportedError("the factory's name must be text", ("name",))
        if parts and all(setting.values for setting in settings):
            name = parts[0] if len(parts) == 1 else JoinedText(tuple(parts))
            for environment in blueprint.environments:
                known = blueprint.name_in(environment)
                if known and known.lower() != resolve(name, environment).lower():
                    reason = "this template holds several factories; give each its own"
                    raise UnsupportedError(reason, ("name",))
            blueprint.name = name

    def _name_references(self, node: Any, origin: JsonOrigin) -> None:
        """Replace parameters in `referenceName` by names, as Studio's gallery templates need."""
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            if type(child) is dict or type(child) is list:
                self._name_references(child, origin)
            elif isinstance(child, Setting) and str(key).lower() == "referencename":
                kind = member(REFERENCE_KINDS, as_text(member(node, "type")))
                if kind and child.name not in self._evaluation.supplied:
                    known = {*map(str, child.values.values())} - {""}
                    if len(known) > 1:
                        raise UnsupportedError("a reference cannot differ between environments")
                    node[key] = known.pop() if known else child.name
                    self._add_external(kind, node[key], origin)

    def _add_external(self, kind: Kind, name: str, origin: JsonOrigin) -> None:
        self.externals.setdefault(key_of(kind, name), Resource(kind, name, {}, origin))


def _may_be_of_factory(entry: ArmObject) -> bool:
    azure_type: str = entry["type"].lower()
    if azure_type == DEPLOYMENTS:
        inline = member(as_object(entry.get("properties")), "template")
        return inline is None or any(
            t in str(inline).lower() for t in (_FACTORY, _WORKSPACE, "templatelink")
        )
    is_modelled = azure_type.rpartition("/")[2] in (*COLLECTION_KINDS, *_OWN_COLLECTIONS)
    is_of_factory = is_modelled and azure_type.startswith(_FACTORY)
    return is_of_factory or azure_type.startswith(f"{_WORKSPACE}/")
