"""For `import`: writing `settings.py`, and the `adf.Factory(...)` statement of `factory.py`."""

import re
from collections import Counter

from ....dsl.pipelines.options import takes_run_policy
from ....model.blueprint import DEFAULT_ENVIRONMENT, Blueprint
from ....model.nodes import JsonObject
from ....model.settings import Setting, settings_in
from ....model.timespans import format_timespan
from ....model.view import Members
from ..pipelines.data_movement import has_studio_conversion
from ..syntax.building import COLLECTION_TYPES, any_keywords, assign, call, method, python
from ..syntax.names import identifier
from ..syntax.tree import Attribute, Code, Global, Symbol
from ..values.json_values import Values
from ..values.scope import ProjectScope, ResourceScope
from ..values.signatures import PYTHON_TYPES

SETTINGS = "settings"
_ENV = Global("env")
_FILLER = re.compile(r"_(properties|typeProperties|parameters)(?=_)")
_TAKEN_BY_ADFGEN = ("environment", "factoryname", "factory_id")


def define_settings(project: ProjectScope) -> None:
    blueprint, values = project.blueprint, Values(ResourceScope(project))
    environments, factory = blueprint.environments, blueprint.factory
    names = () if environments == (DEFAULT_ENVIRONMENT,) else environments
    project.define(_ENV, call("adf.Environments", *names), SETTINGS)
    deferred = [place.value for r in blueprint.resources for place in r.view.deferred]
    used = [_plain_name(blueprint), _own_members(blueprint), blueprint.global_parameters, deferred]
    for setting in {s.name: s for s in settings_in(used)}.values():
        kind = "float" if setting.type == "number" else setting.type
        if setting.name == "environment" and setting.values == {n: n for n in environments}:
            project.settings[setting.name] = Attribute("name", _ENV, type=kind)
            continue
        name = project.names.claim_words(_FILLER.sub("", setting.name), "setting")
        annotation = "Value[str]" if kind == "string" and not setting.secret else ""
        variable = Global(name, type=kind, annotation=annotation)
        project.settings[setting.name] = project.define(variable, _declaration(setting), SETTINGS)
    values.inert(_own_members(blueprint))  # Defines the settings that the factory's choices need.
    for found in factory.view.global_parameters:
        value = values.code(found.default, evaluated=False)
        declared = None if found.type == value.type else str(found.specification.get("type"))
        name = project.names.claim(f"gp_{identifier(found.name, 'parameter')}")
        created = call("adf.GlobalParameter", found.name, _inferable(value), type=declared)
        variable = Global(name, type=value.type)
        project.global_parameters[found.name] = project.define(variable, created, SETTINGS)


def factory_statement(project: ProjectScope, roots: list[Code]) -> Code:
    blueprint, values = project.blueprint, Values(ResourceScope(project))
    name = values.code(_plain_name(blueprint) or project.factory_name, evaluated=False)
    own = [_factory_resource(blueprint, values)] if blueprint.owns_factory else []
    timeout = project.timeout and values.typed(project.timeout, "timespan")
    policy = call("adf.Policy", timeout=timeout, type_conversion=project.converts_types or None)
    defaults = policy if timeout or project.converts_types else None
    factory = call("adf.Factory", name, *own, *roots, environments=_ENV, defaults=defaults)
    return assign(Code("factory"), factory)


def usual_policy(blueprint: Blueprint) -> tuple[str | None, bool]:
    """The timeout of most activities, and whether most copies between tables convert types."""
    activities = [a for resource in blueprint.resources for a in resource.view.activities]
    timeouts = Counter(a.policy.duration("timeout") for a in activities if takes_run_policy(a.type))
    usual, count = (timeouts.most_common(1) or [(None, 0)])[0]
    copies = (activity.type_properties for activity in activities if activity.type == "Copy")
    between_tables = (copy for copy in copies if copy.within("source").type != "BinarySource")
    converts = Counter(map(has_studio_conversion, between_tables))
    timeout = format_timespan(usual) if usual and count > 1 else None
    return timeout, converts[True] > converts[False] + 1


def _inferable(code: Code) -> Code:
    """The code, with a type for an empty list or dict, from which a type checker infers none."""
    return call(COLLECTION_TYPES[code.source]) if code.source in COLLECTION_TYPES else code


def _plain_name(blueprint: Blueprint) -> object:
    """The factory's name, as text if all environments share it. `build` makes it a parameter."""
    name = blueprint.name
    is_same = isinstance(name, Setting) and len({*name.values.values()}) == 1
    return blueprint.name_in(blueprint.environments[0]) if is_same else name


def _declaration(setting: Setting) -> Code:
    name = f"{setting.name}_value" if setting.name.lower() in _TAKEN_BY_ADFGEN else setting.name
    if setting.secret:
        return method(_ENV, "secret", name)
    if not setting.values:
        return method(_ENV, "required", name, Symbol(PYTHON_TYPES[setting.type].partition("[")[0]))
    codes = {key: _inferable(python(value)) for key, value in setting.values.items()}
    if len({*codes.values()}) == 1:
        return method(_ENV, "value", name, codes.popitem()[1])
    return method(_ENV, "value", name, *any_keywords(codes))


def _own_members(blueprint: Blueprint) -> JsonObject:
    """The arguments of `adf.FactoryResource` that take settings as they are."""
    factory, said = blueprint.factory, ("globalParameters", "repoConfiguration")
    raw = {key: value for key, value in factory.properties.items() if key not in said}
    if raw.get("publicNetworkAccess") == "Enabled":
        del raw["publicNetworkAccess"]
    members = {key: factory.envelope.get(key) for key in ("location", "tags")} | {"raw": raw}
    return members if blueprint.owns_factory else {}


def _factory_resource(blueprint: Blueprint, values: Values) -> Code:
    """The `adf.FactoryResource` call, with identities and git links for each environment."""
    factories = {name: blueprint.resolve(name).factory for name in blueprint.environments}
    assigned = (Members(factory.envelope).within("identity") for factory in factories.values())
    identities: list[object] = []
    for ids in zip(*(found.within("userAssignedIdentities") for found in assigned), strict=False):
        each = dict(zip(factories, ids, strict=True))
        setting = Setting(f"dataFactory_identity_{len(identities)}", "string", each)
        identities.append(_declaration(setting) if len({*ids}) > 1 else ids[0])
    links = {name: f.properties.get("repoConfiguration") for name, f in factories.items()}
    git = values.inert({name: link for name, link in links.items() if link})
    keywords = {key: values.inert(value) for key, value in _own_members(blueprint).items()}
    location = keywords.pop("location") or ""
    return call("adf.FactoryResource", location, identities=identities or None, git=git, **keywords)
