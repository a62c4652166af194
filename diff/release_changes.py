"""For `diff`: finds changes to deployment parameters, environments, externals and ownership."""

from collections.abc import Iterator
from dataclasses import replace

from ..generators.deployment import sets_globals
from ..model.blueprint import Blueprint
from ..model.kinds import Kind
from ..model.meaning import meaning_of
from ..model.nodes import JsonObject
from ..model.settings import resolve
from .edits import EditFinder
from .parameters import Parameters, declarations, new_parameters, rewirings
from .results import Change, Comparison, Risk
from .risks import connections
from .sides import form_of, own_name


def add_release_changes(
    comparison: Comparison, before: Parameters, after: Parameters, is_alike: bool
) -> None:
    """Add the changes and risks. For sources of different kinds, add only new parameters."""
    old, new = before.source, after.source
    comparison.risks += new_parameters(before, after)
    if not is_alike:
        return
    comparison.risks += _risks(before, after)
    # A parameter's values are compared only where no other change would show them.
    is_whole = {*comparison.environments} >= {*old.environments, *new.environments}
    with_values = is_whole and not comparison.changes and not comparison.files
    sides = _release_facts(before, after, with_values), _release_facts(after, before, with_values)
    is_first = not old.resources and not old.global_parameters and old.name is None
    edits = [] if is_first else EditFinder().of_values(None, *({"release": s} for s in sides))
    # Label a change to the factory with the factory's name in the last compared environment.
    shown = own_name(new, comparison.environments[-1])
    name = resolve(new.name, shown) if shown and new.name else new.factory.name
    further = [Change("change", Kind.FACTORY, str(name), edits=tuple(edits))] if edits else []
    # Studio names each parameter after its place, so the parameters' edits already show these.
    if not edits or "studio" not in (form_of(old), form_of(new)):
        changed = {change.key for change in comparison.changes}
        for resource, change in rewirings(before, after, changed):
            further.append(change)
            comparison.risks += connections.risks(resource, change.edits)
    comparison.changes = _with_edits(comparison.changes, further)


def _risks(old: Parameters, new: Parameters) -> Iterator[Risk]:
    for name in sorted(declarations(old, new, with_values=False).keys() - new.users.keys()):
        yield Risk("lost-parameter", f'a release can no longer set the parameter "{name}"')
    if new.source.owns_factory and not old.source.owns_factory:
        message = "the release now writes the factory itself, and resets what the source leaves out"
        yield Risk("ownership", message)
    elif old.source.owns_factory and not new.source.owns_factory:
        yield Risk("ownership", "the factory itself stays, and no release updates it any more")


def _release_facts(side: Parameters, other_side: Parameters, with_values: bool) -> JsonObject:
    blueprint, other = side.source, other_side.source
    # `sets_globals` is slow. If these flags agree, any change in it shows as another edit anyway.
    policies = {(each.deploys_globals, each.declares_globals) for each in (blueprint, other)}
    return {
        "environments": sorted(blueprint.environments),
        "namesFactory": blueprint.name is not None,
        "deploysFactory": blueprint.owns_factory,
        "deploysGlobalParameters": len(policies) > 1 and sets_globals(blueprint),
        "factoryFile": {} if other.owns_factory else _factory_file(blueprint),
        "externals": {
            f"{external.kind}/{external.name}": sorted(external.environments or ()) or "external"
            for external in blueprint.externals
        },
        "parameters": declarations(side, other_side, with_values),
    }


def _factory_file(blueprint: Blueprint) -> JsonObject:
    """The factory's own properties, which the JSON target has even if no release deploys them."""
    factory = blueprint.factory
    own = factory.envelope | meaning_of(factory) | {"globalParameters": None}
    return {} if blueprint.owns_factory else resolve(own, min(blueprint.environments))


def _with_edits(changes: list[Change], further: list[Change]) -> list[Change]:
    """Merge in `further`, which hold everywhere. Existing edits keep their own environments."""
    joined = {(change.action, change.key): change for change in changes}
    for extra in further:
        key = extra.action, extra.key
        change = joined.get(key, replace(extra, edits=()))
        own = (replace(e, environments=e.environments or change.environments) for e in change.edits)
        joined[key] = replace(change, environments=(), edits=(*own, *extra.edits))
    return list(joined.values())
