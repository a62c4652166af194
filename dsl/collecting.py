"""Fills a blueprint with each resource, global parameter and side file that the roots reach."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeAlias

from ..model.blueprint import Blueprint
from ..model.copies import MetadataCopy
from ..model.diagnostics import AdfgenError, Diagnostic, fault
from ..model.kinds import Key, Kind
from ..model.nodes import JsonObject, Node, PythonOrigin
from ..model.resource import Resource
from ..model.settings import is_same, resolve
from .call_sites import is_own
from .definitions import Definition, FactoryContext, SideFile
from .global_parameters import GlobalDeclaration
from .markers import with_markers_as
from .pipelines.private_vaults import SecretRead, route_to_private_vaults
from .references import definition_of
from .resources.triggers import trigger_state
from .scopes import ExpressionScope
from .variation import combined_members

Where: TypeAlias = frozenset[str] | None
"""Some environments by name, or None for all."""
Found: TypeAlias = list[tuple[object, Where]]


def collect(roots: Iterable[object], blueprint: Blueprint, context: FactoryContext) -> None:
    others = _add_resources(roots, blueprint, context)
    if declarations := [item for item, _ in others if isinstance(item, GlobalDeclaration)]:
        blueprint.factory.properties["globalParameters"] = _global_parameters(declarations)
    if secret_reads := [item for item, _ in others if isinstance(item, SecretRead)]:
        route_to_private_vaults(secret_reads, blueprint)
    for item, _ in others:
        if isinstance(item, Diagnostic) and item not in blueprint.diagnostics:
            blueprint.diagnostics.append(item)
    blueprint.resources = _one_for_each_name(blueprint.resources, blueprint.environments)
    _add_indirect_externals(blueprint, context)
    _add_files(others, blueprint)


def _add_resources(roots: Iterable[object], blueprint: Blueprint, context: FactoryContext) -> Found:
    """Add each resource that the roots reach. Return the other finds, such as side files."""
    # By identity: some of these cannot be hashed.
    found = {id(root): root for root in roots}
    queue: Found = [(root, None) for root in found.values()]
    for item, inherited in queue:
        # A definition with a `home` is in an included Studio folder, which the reader adds.
        if isinstance(item, Definition) and not getattr(item, "home", None):
            where = item.narrowed(inherited if item.environments is None else item.environments)
            for reached in (*_add(item, where, blueprint, context), *item.namesakes):
                if id(reached) not in found:
                    found[id(reached)] = reached
                    queue.append((reached, where if where and _is_part(reached, item) else None))
    return [(item, where) for item, where in queue if not isinstance(item, Definition)]


def _is_part(reached: object, whole: Definition[object]) -> bool:
    """Whether a definition exists only for `whole`, as a copy's child pipelines do."""
    if not isinstance(reached, Definition) or reached in whole.namesakes:
        return not isinstance(reached, Definition)
    function = getattr(getattr(reached, "signature", None), "function", None)
    return reached.call_site == whole.call_site and is_own(getattr(function, "__module__", None))


def _add(
    definition: Definition[object], where: Where, blueprint: Blueprint, context: FactoryContext
) -> list[object]:
    """Add a resource to the blueprint, as deployed or external. Return what it refers to."""
    resource = definition.to_resource(context)
    if resource.kind is Kind.FACTORY:
        blueprint.factory.properties.update(resource.properties)
        blueprint.factory.envelope = resource.envelope
        blueprint.owns_factory = True
        return list(definition.companions())
    if definition.replaced and not definition.replaced.is_used:
        first = PythonOrigin(definition.replaced.call_site).locate()
        message = f"{resource} is defined twice, and this one replaces the one at {first}"
        raise fault("duplicate-name", message, resource.locate(), "rename one of the functions")
    if named := (*(definition.environments or ()), *(definition.external_in or ())):
        context.require(named, resource)
    everywhere = frozenset(blueprint.environments)
    deployed = everywhere if where is None else where
    external = definition.narrowed(definition.external_in)
    if external is None or external:
        blueprint.externals.append(replace(resource, environments=external))
        deployed -= external or everywhere
    if not deployed:
        return []
    resource.environments = None if deployed == everywhere else deployed
    blueprint.resources.append(resource)
    return [*_used_by(resource, getattr(definition, "scope", None)), *definition.companions()]


def _used_by(resource: Resource, own: ExpressionScope | None) -> list[object]:
    view = resource.view
    found: list[object] = []
    for place in (*view.expressions, *view.deferred):
        for used in getattr(place.container, "uses", ()):
            if used is own:
                continue
            if not isinstance(used, ExpressionScope):
                found.append(used)
            elif own and (wrong := used.fault_at(place, own)):
                raise AdfgenError(resource.diagnostic("out-of-scope", wrong[0], place, *wrong[1:]))
    for reference in view.references:
        found += getattr(reference.node, "uses", ())
    return found


def _add_indirect_externals(blueprint: Blueprint, context: FactoryContext) -> None:
    """Treat as external each resource that only external resources refer to."""
    externals = blueprint.externals
    known = {resource.key for resource in (*blueprint.resources, *externals)}
    for external in externals:
        for reference in external.view.references:
            definition = definition_of(reference.node)
            if definition and reference.key not in known and not getattr(definition, "home", None):
                known.add(reference.key)
                externals.append(definition.to_resource(context))


def _one_for_each_name(resources: list[Resource], environments: tuple[str, ...]) -> list[Resource]:
    """Merge resources of one name that are equal or share no environment. Checks report others."""
    named: dict[Key, list[Resource]] = {}
    for resource in resources:
        namesakes = named.setdefault(resource.key, [])
        equal = next((other for other in namesakes if _are_equal(resource, other)), None)
        if equal is None:
            namesakes.append(resource)
        elif equal.environments is not None:
            both = equal.environments.union(resource.environments or environments)
            equal.environments = None if len(both) == len(environments) else both
    found = []
    for namesakes in named.values():
        is_one = len(namesakes) > 1 and _share_no_environment(namesakes, environments)
        found += [_merged_namesakes(namesakes, environments)] if is_one else namesakes
    return found


def _are_equal(first: Resource, second: Resource) -> bool:
    return first.name == second.name and is_same(first.properties, second.properties)


def _share_no_environment(namesakes: list[Resource], environments: tuple[str, ...]) -> bool:
    counts = (sum(resource.is_in(name) for resource in namesakes) for name in environments)
    return len({resource.name for resource in namesakes}) == 1 and max(counts) <= 1


def _merged_namesakes(namesakes: list[Resource], environments: tuple[str, ...]) -> Resource:
    first = namesakes[0]
    own = {name: next((r for r in namesakes if r.is_in(name)), None) for name in environments}
    # An environment without the resource needs some variant too, and the first will do.
    variants = {name: (resource or first).properties for name, resource in own.items()}
    properties = combined_members(variants, environments)
    if first.kind is Kind.TRIGGER:
        states = {name: resolve(found["runtimeState"], name) for name, found in variants.items()}
        properties["runtimeState"] = trigger_state(first.name, states)
    deployed = frozenset(name for name, resource in own.items() if resource)
    return replace(
        first,
        properties=properties,
        environments=None if len(deployed) == len(environments) else deployed,
        ignore=frozenset[str]().union(*(resource.ignore for resource in namesakes)),
    )


def _global_parameters(declarations: list[GlobalDeclaration]) -> JsonObject:
    found: dict[str, GlobalDeclaration] = {}
    for declaration in declarations:
        first = found.setdefault(declaration.name.lower(), declaration)
        specification: Node = declaration.specification
        if first.name != declaration.name or not is_same(first.specification, specification):
            message = f'the global parameter "{declaration.name}" is defined twice'
            raise fault("duplicate-name", message, PythonOrigin(specification.origin).locate())
    return {declaration.name: declaration.specification for declaration in found.values()}


def _add_files(found: Found, blueprint: Blueprint) -> None:
    """Add side files and copies. A file that varies gets a path per environment: pl.dev.sql."""
    files = [(item, where) for item, where in found if isinstance(item, SideFile)]
    copies = [(item, where) for item, where in found if isinstance(item, MetadataCopy)]
    first = {file.path: file.text for file, _ in reversed(files)}
    varying = {file.path for file, _ in files if file.text != first[file.path]}

    def paths(path: str, where: Where) -> dict[str, Where]:
        stem, dot, suffix = path.rpartition(".")
        if path not in varying or where is None or not dot:
            return {path: where}
        return {f"{stem}.{name}.{suffix}": frozenset([name]) for name in sorted(where)}

    texts: dict[str, str] = {}
    for file, where in files:
        if any(texts.setdefault(path, file.text) != file.text for path in paths(file.path, where)):
            message = f'two different files are named "{file.path}"'
            raise fault("duplicate-name", message, blueprint.factory.locate())
        if with_markers_as("", whole := file.path + file.text) != whole:
            message = f'the file "{file.path}" is the same everywhere, so it can hold no setting'
            raise fault("dynamic-name", message, blueprint.factory.locate())
    blueprint.files = texts
    blueprint.starters = frozenset(
        path for file, where in files if file.is_starter for path in paths(file.path, where)
    )
    for copy, where in copies:
        for script, own in paths(copy.script, where).items():
            if own is not None:
                blueprint.environments_of_copies[len(blueprint.copies)] = own
            blueprint.copies.append(replace(copy, script=script))
