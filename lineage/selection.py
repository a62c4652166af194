"""Finds the table, column, resource or folder that `adfgen graph` is asked for, and its lineage."""

from ..model.blueprint import Blueprint
from ..model.diagnostics import fault, suggest
from ..model.resource import Resource
from .assets import Asset
from .graph import ColumnStep, Direction, Lineage
from .movements import Movement


def tables_named(lineage: Lineage, name: str) -> list[Asset]:
    if found := lineage.find(name):
        return found
    notes = suggest(name, (asset.name for asset in lineage.assets))
    listing = "`adfgen graph --format text` lists all that it does"
    message = f'the factory reads and writes no "{name}"'
    raise fault("unknown-reference", message, None, *notes, listing)


def resources_named(blueprint: Blueprint, name: str) -> list[Resource]:
    """The resources of this name, which may start with a kind, as in "dataset/ds_orders"."""
    names = {r: (r.name.lower(), f"{r.kind}/{r.name}".lower()) for r in blueprint.resources}
    if found := [resource for resource, own in names.items() if name.lower() in own]:
        return found
    notes = suggest(name, (resource.name for resource in blueprint.resources))
    raise fault("unknown-reference", f'the factory has no resource "{name}"', None, *notes)


def resources_in_folder(blueprint: Blueprint, name: str) -> list[Resource]:
    """The resources in a folder of Studio's, and in the folders within it."""
    prefix = f"{name.strip('/').lower()}/"
    if found := [r for r in blueprint.resources if f"{r.view.folder.lower()}/".startswith(prefix)]:
        return found
    notes = suggest(name, {resource.view.folder for resource in blueprint.resources})
    raise fault("unknown-reference", f'the factory has no folder "{name}"', None, *notes)


def around_resources(
    lineage: Lineage, resources: list[Resource], direction: Direction, depth: int | None
) -> tuple[list[Movement], list[Asset]]:
    """The movements of these resources with those around them, and what the resources write."""
    found = [movement for resource in resources for movement in lineage.movements_of(resource)]
    read = [asset for movement in found for asset in movement.reads]
    written = list({asset: None for movement in found for asset in movement.writes})
    for side in direction.sides:
        found += lineage.around(read if side is Direction.UP else written, side, depth)
    return list(dict.fromkeys(found)), written


def around_column(
    lineage: Lineage, tables: list[Asset], column: str, direction: Direction, depth: int | None
) -> list[ColumnStep]:
    """A column's lineage. An unknown name is an error, as an empty answer would look safe."""
    if found := list(lineage.column_steps(tables, column, direction, depth)):
        return found
    known = {name for table in tables for name in lineage.column_names(table)}
    nearest = lineage.column_steps(tables, column, Direction.BOTH, 1)
    if column.lower() in map(str.lower, known) or any(nearest):
        return []
    message = f'the factory names no column "{column}" of {", ".join(map(str, tables[:3]))}'
    unseen = "if the table has it, only code that adfgen cannot see, such as a view, can read it"
    raise fault("unknown-reference", message, None, *suggest(column, known), unseen)
