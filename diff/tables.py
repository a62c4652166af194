"""For `diff`: how the tables of metadata-driven copies change, and which will stop or reload.

This foretells what `plan_run` in the control database will decide, if the old copy has run.
A test checks that this file and `plan_run` agree.
"""

from collections.abc import Iterator

from ..model.blueprint import Blueprint
from ..model.copies import CopiedTable, TableRoute
from .results import Risk

_WHAT_DIFFERS = {
    "watermark": ("mode", "watermark", "watermark_type"),
    "query": ("query",),
    "filter": ("filter",),
    "columns": ("columns",),
}
_SHOWN = ("query", "filter", "columns", "keys", "pattern", "group")
# A sentence names this many tables. More would bury the other risks.
_NAMED = 8


def table_risks(old: Blueprint, new: Blueprint) -> Iterator[Risk]:
    """The tables that stop or reload, with one risk for each cause. Both sides are resolved."""
    tables: dict[tuple[str, str, str], list[str]] = {}
    for before, after in _pairs(old, new):
        if before and (consequence := _consequence(before, after)):
            subject = after or before
            tables.setdefault((*consequence, subject.copy.name), []).append(str(subject))
    for (code, sentence, copy), names in tables.items():
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        yield Risk(code, f'{", ".join(names[:_NAMED])}{more} in "{copy}" {sentence}')


def table_changes(old: Blueprint, new: Blueprint) -> Iterator[str]:
    for before, after in _pairs(old, new):
        if before and not after:
            yield f'{before} is no longer copied by "{before.copy.name}"'
        elif after and not before:
            verb = "is copied" if after.table.enabled else "is listed, but disabled, to be copied"
            where = f"to {after.destination}, {_how(after.table)}"
            yield f'{after} {verb} by "{after.copy.name}" {where}'
        elif before and after and (edits := list(_edits(before, after))):
            yield f'{after} in "{after.copy.name}": {"; ".join(edits)}'


def _pairs(old: Blueprint, new: Blueprint) -> Iterator[tuple[TableRoute | None, TableRoute | None]]:
    """Pair old and new tables by their place in the sink, or by name if they have moved."""
    waiting = {_key(route): route for route in _routes(old)}
    unpaired = []
    for after in _routes(new):
        if before := waiting.pop(_key(after), None):
            yield before, after
        else:
            unpaired.append(after)
    by_name = {(each.copy.state_name, str(each)): each for each in waiting.values()}
    by_place = {each.place: each for each in waiting.values()}
    by_origin = {(each.place, _origin(each)): each for each in waiting.values()}
    for after in unpaired:
        before = by_name.get((after.copy.state_name, str(after)))
        before = before or by_origin.get((after.place, _origin(after))) or by_place.get(after.place)
        if before:
            waiting.pop(_key(before), None)
        yield before, after
    yield from ((before, None) for before in waiting.values())


def _routes(blueprint: Blueprint) -> Iterator[TableRoute]:
    return (route for copy in blueprint.copies for route in copy.routes())


def _key(route: TableRoute) -> tuple[object, ...]:
    """The key under which the control database keeps a table's watermark."""
    return route.copy.control.address, route.place, route.copy.sink.format, route.source_name


def _origin(route: TableRoute) -> tuple[object, ...]:
    return route.source.address, route.table.schema, route.table.name, route.table.folder


def _consequence(before: TableRoute, after: TableRoute | None) -> tuple[str, str] | None:
    if before.table.enabled and not (after and after.table.enabled):
        return "table-removed", "will no longer be copied; what has landed stays"
    if after is None:
        return None
    if _key(before) != _key(after):
        return _consequence_of_move(before, after)
    changed = _changed(before, after)
    if changed == "source" and before.copy.state_name != after.copy.state_name:
        return _stops("another copy filled its place from another source")
    if not changed or (after.table.mode == "full" and before.table.mode == "full"):
        return None
    # Such a sink holds nothing that the source could not give again.
    mode, sink = before.table.mode, before.copy.sink
    if (mode == "full" and not sink.is_dated) or (mode == "changes" and sink.kind == "sql"):
        return "table-reloads", f"will be loaded whole once more: a change of {changed}"
    if after.table.mode == "full":
        return "table-stops", "will stop until reloaded: a full load would replace the history"
    if after.upserts and changed not in ("source", "keys"):
        return "table-reloads", f"will be read whole again and upserted: a change of {changed}"
    return _stops(f"a change of {changed}")


def _consequence_of_move(before: TableRoute, after: TableRoute) -> tuple[str, str] | None:
    if before.place != after.place:
        if after.table.mode == "full":
            return None
        return "table-reloads", (
            "will start from the first row in a new place, without what the source has purged, "
            "or stop if that place holds data"
        )
    if bool(before.source_name) != bool(after.source_name):
        return "table-stops", "will stop until moved: one place cannot hold one source and several"
    if before.source_name != after.source_name and _origin(before) == _origin(after):
        return "table-stops", "will stop: the sink holds its rows under the source's old name"
    if after.table.mode == "full":
        return None
    if after.upserts or after.table.mode == "files" or before.source_name != after.source_name:
        return "table-reloads", "will be read whole again: no watermark is kept for it yet"
    is_new_format = before.copy.sink.format != after.copy.sink.format
    return _stops("a change of format" if is_new_format else "a change of control database")


def _stops(cause: str) -> tuple[str, str]:
    return "table-stops", f"will stop until run with reload=true or keep=true: {cause}"


def _changed(before: TableRoute, after: TableRoute) -> str | None:
    if _origin(before) != _origin(after):
        return "source"
    if after.copy.sink.kind == "sql" and before.table.keys != after.table.keys:
        return "keys"
    for what, fields in _WHAT_DIFFERS.items():
        if any(getattr(before.table, field) != getattr(after.table, field) for field in fields):
            return what
    return None


def _edits(before: TableRoute, after: TableRoute) -> Iterator[str]:
    def facts(route: TableRoute) -> dict[str, object]:
        copy, table, _ = route
        return {
            "source": "/".join(filter(None, map(str, _origin(route)))),
            "sink": f"{copy.sink.endpoint.address}/{route.destination}",
            "load": _how(table),
            "enabled": "yes" if table.enabled else "no",
            **{field: getattr(table, field) for field in _SHOWN},
            **dict(table.tuning),
        }

    old, new = facts(before), facts(after)
    for name in old | new:
        if old.get(name) != new.get(name):
            yield f"{name} {_shown(old.get(name))} becomes {_shown(new.get(name))}"


def _how(table: CopiedTable) -> str:
    return {
        "full": "whole",
        "watermark": f"by the {table.watermark_type} {table.watermark}",
        "changes": "by change tracking",
        "files": "file by file",
    }[table.mode]


def _shown(value: object) -> str:
    text = ", ".join(value) if isinstance(value, tuple) else " ".join(str(value or "").split())
    return f'"{text}"' if text else "none"
