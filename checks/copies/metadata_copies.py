"""Checks that a metadata-driven copy overwrites neither its source nor another copy's data."""

from collections.abc import Iterator
from dataclasses import replace

from ...model.blueprint import Blueprint
from ...model.copies import MetadataCopy, TableRoute
from ...model.diagnostics import Diagnostic, Severity
from ...model.kinds import Kind

# By destination and source name: the first environment that writes there, and its route.
_FirstWriters = dict[tuple[object, str], tuple[str, TableRoute]]
# By control database and `state_name`: the SQL script that fills that list of tables.
_Scripts = dict[tuple[object, str], str]


def of_factory(blueprint: Blueprint) -> Iterator[Diagnostic]:
    writers: _FirstWriters = {}
    scripts: _Scripts = {}
    for environment in blueprint.environments if blueprint.copies else ():
        copies = blueprint.resolve(environment).copies
        routes = [route for copy in copies for route in copy.routes() if route.table.enabled]
        # In a list of thousands, a copy's first fault is enough to show the cause.
        firsts: dict[object, Diagnostic] = {}
        for found in (*_overwritten(routes), *_across_environments(routes, environment, writers)):
            firsts.setdefault((found.code, found.name), found)
        for found in (*firsts.values(), *_of_lists_and_sinks(copies, blueprint, scripts)):
            yield replace(found, environments=(environment,))


def _error(code: str, message: str, route: TableRoute) -> Diagnostic:
    location = route.table.location
    return Diagnostic(code, message, Severity.ERROR, location, Kind.PIPELINE, route.copy.name)


def _overwritten(routes: list[TableRoute]) -> Iterator[Diagnostic]:
    """An error for each table that would land on its own source, or where another table lands."""
    owners = {route.place: route for route in reversed(routes)}
    for route in routes:
        (copy, table, _), (address, path) = route, route.place
        read = table.folder if table.mode == "files" else str(table).lower()
        if (route.source.address, read) == (address, path):
            fault = f'"{copy.name}" would copy {table} onto itself'
            yield _error("copy-onto-source", f"{fault}; give it a target or another sink", route)
        # A folder within another counts too, since a reload clears a table's whole folder.
        steps = path.split("/") if copy.sink.kind == "lake" else [path]
        for depth in range(1, len(steps) + 1):
            other = owners.get((address, "/".join(steps[:depth])))
            if other and (other.copy is not copy or depth < len(steps)):
                message = (
                    f'{table} of "{copy.name}" would land in {route.destination}, '
                    f'which {other.table} of "{other.copy.name}" fills; give one a target'
                )
                yield _error("copies-collide", message, route)


def _across_environments(
    routes: list[TableRoute], environment: str, writers: _FirstWriters
) -> Iterator[Diagnostic]:
    for route in routes:
        place = route.place
        first, other = writers.setdefault((place, route.source_name), (environment, route))
        # Braces and angle brackets stand for what only a run or a release knows.
        is_known = not {*"".join(place)} & {"{", "<"}
        if is_known and first != environment and other.source.address != route.source.address:
            message = (
                f"{first} and {environment} would both copy {route.table} to "
                f"{'/'.join(place)}; put env.name into the sink's address, folder or schema"
            )
            yield _error("copies-collide", message, route)


def _of_lists_and_sinks(
    copies: list[MetadataCopy], blueprint: Blueprint, scripts: _Scripts
) -> Iterator[Diagnostic]:
    """Errors for copies that share a table list, and a warning that Delta tables must exist."""
    lists: dict[tuple[object, str], MetadataCopy] = {}
    for copy in copies:
        pipeline = blueprint.require(Kind.PIPELINE, copy.name)
        key = copy.control.address, copy.state_name
        other = lists.setdefault(key, copy)
        if other is not copy:
            message = f'"{other.name}" keeps its list under "{copy.state_name}" too'
            yield pipeline.diagnostic("copies-collide", message, None, "give each a state_name")
        elif scripts.setdefault(key, copy.script) != copy.script:
            message = (
                "another environment keeps a different list of this copy in its control database"
            )
            note = "give each environment its own control database, or its own state_name"
            yield pipeline.diagnostic("copies-collide", message, None, note)
        if copy.sink.kind == "delta":
            yield pipeline.warning(
                "delta-table-must-exist",
                "the service creates no Delta table, so each must exist before its first load",
                None,
                "one with a watermark or tracked changes also needs a column `_load` of type INT",
                "tracked changes bring `_change` and `_key_<name>`, and many sources `_source`",
                'once they exist, add .ignoring("delta-table-must-exist") to the copy',
            )
