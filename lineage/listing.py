"""Formats what activities read and write as text or JSON, for `adfgen graph --format`."""

from ..model.nodes import JsonObject
from .assets import Asset
from .graph import ColumnStep
from .movements import Movement


def movement_line(movement: Movement) -> str:
    reads, writes = (", ".join(map(str, side)) for side in (movement.reads, movement.writes))
    what = f"{reads} -> {writes}" if reads and writes else f"{movement.verb} {reads or writes}"
    if movement.verb == "runs code" and not (reads and writes):
        known = f"which reads {reads}" if reads else f"which writes {writes}"
        tables = known if movement.assets else "whose tables are unknown"
        what = f"runs {movement.through}, {tables}"
    return f"{what}  [{movement.pipeline}: {movement.activity}]"


def column_line(step: ColumnStep) -> str:
    source, target = (end and f"{end[1]} of {end[0]}" for end in (step.source, step.target))
    what = f"{source or 'unknown'} -> {target}" if target else f"{source} is read"
    return f"{what}  [{step.movement.pipeline}: {step.movement.activity}]"


def movement_json(movement: Movement) -> JsonObject:
    return {
        "pipeline": movement.pipeline,
        "activity": movement.activity,
        "verb": movement.verb,
        "through": movement.through or None,
        "reads": [_asset(asset) for asset in movement.reads],
        "writes": [_asset(asset) for asset in movement.writes],
        "columns": [
            {"name": name, "from": sources and [_asset(a) | {"column": c} for a, c in sources]}
            for name, sources in movement.written_columns
        ],
    }


def _asset(asset: Asset) -> JsonObject:
    return {
        "store": str(asset.store),
        "kind": asset.kind,
        "name": asset.name,
        "known": asset.is_known,
    }
