"""For `graph` and `docs`: draws how data moves between tables, or between their columns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping

from ..generators.mermaid import MOST_NODES, NodeShape, Picture, PictureNode
from ..model.values.unknowns import shown
from .assets import Asset, Store
from .graph import ColumnStep, Lineage
from .movements import Movement

_MOST_IN_FOCUS, _FEWEST_ALIKE = 6, 3
# From the finest to the coarsest: each by itself, by folder, by schema or container, by store.
_GROUPINGS: tuple[Callable[[Asset], tuple[str, ...]], ...] = (
    lambda asset: (*asset.parts, asset.owner),
    lambda asset: asset.parts[:-1][:2],
    lambda asset: asset.parts[:-1][:1],
    lambda asset: (),
)


def movements_picture(
    lineage: Lineage,
    movements: list[Movement],
    focus: Collection[Asset] = (),
    is_full: bool = False,
) -> Picture:
    """The most detailed picture that is readable, or else the smallest."""
    transfers = [movement for movement in movements if movement.reads and movement.writes]
    moved = {asset for movement in transfers or movements for asset in movement.assets}
    stores = {asset.store: asset.store.key for movement in movements for asset in movement.assets}
    by_shape = stores if is_full else stores | _alike(movements)
    by_type = {store: store.type for store in stores}
    for grouping, boxes in (*((each, by_shape) for each in _GROUPINGS), (_GROUPINGS[-1], by_type)):
        is_too_large = len({(boxes[asset.store], grouping(asset)) for asset in moved}) > MOST_NODES
        if is_too_large and not is_full and boxes is not by_type:
            continue
        # To make it smaller, first leave out the movements that only read or only write.
        is_mixed = 0 < len(transfers) < len(movements)
        for drawn in (movements, transfers) if is_mixed else (movements,):
            picture = _picture(lineage, drawn, focus, grouping, boxes)
            if is_full or picture.is_readable:
                return picture
    return picture


def _alike(movements: list[Movement]) -> dict[Store, str]:
    """Give stores of one type with the same tables one key, so that they are drawn as one box."""
    contents: dict[Store, set[tuple[str, ...]]] = defaultdict(set)
    for asset in (asset for movement in movements for asset in movement.assets):
        contents[asset.store].add(asset.key)
    shapes: dict[Hashable, list[Store]] = defaultdict(list)
    for store, keys in contents.items():
        shapes[store.type, frozenset(keys)].append(store)
    several = (group for group in shapes.values() if len(group) >= _FEWEST_ALIKE)
    return {store: group[0].key for group in several for store in group}


def columns_picture(steps: Iterable[ColumnStep], focus: Collection[Asset], column: str) -> Picture:
    picture = Picture()
    for source, movement, target in steps:
        keys: list[Hashable] = []
        for end in (source, target):
            keys.append((end[0], end[1].lower()) if end else movement)
            title = "unknown" if target else movement.activity
            picture.nodes[keys[-1]] = PictureNode((title,), style="unknown" if target else None)
            if end:
                style = "focus" if end[0] in focus and end[1].lower() == column.lower() else None
                lines = end[1], end[0].name, f"({end[0].store})"
                picture.nodes[keys[-1]] = PictureNode(lines, style=style)
        picture.connect(keys[0], keys[1], movement.through or movement.pipeline)
    return picture


def _picture(
    lineage: Lineage,
    movements: list[Movement],
    focus: Collection[Asset],
    grouping: Callable[[Asset], tuple[str, ...]],
    boxes: Mapping[Store, str],
) -> Picture:
    """Draw the movements at one level of grouping. Stores with one key in `boxes` are merged."""
    apart = focus if len(focus) <= _MOST_IN_FOCUS else ()
    keys: dict[Asset, Hashable] = {
        asset: asset if asset in apart else (boxes[asset.store], asset.kind, grouping(asset))
        for asset in (*apart, *(asset for movement in movements for asset in movement.assets))
    }
    groups: dict[Hashable, list[Asset]] = defaultdict(list)
    for asset, key in keys.items():
        groups[key].append(asset)
    picture = Picture()
    picture.nodes = {key: _node(group, grouping, focus) for key, group in groups.items()}
    movers: dict[tuple[Hashable, Hashable], dict[str, None]] = defaultdict(dict)
    for movement in movements:
        if movement.reads and movement.writes:
            for pair in ((keys[a], keys[b]) for a in movement.reads for b in movement.writes):
                movers[pair][movement.pipeline] = None
        else:
            _add_step(picture, movement, keys)
    for (start, end), names in movers.items():
        label = next(iter(names)) if len(names) == 1 else f"{len(names)} pipelines"
        picture.connect(start, end, label)
    for asset in (asset for asset in keys if asset in lineage.writers):
        for other in lineage.overlaps.get(asset, ()):
            if other in lineage.readers and keys.get(other, keys[asset]) != keys[asset]:
                picture.connect(keys[asset], keys[other], "same files", is_dotted=True)
    return picture


def _add_step(picture: Picture, movement: Movement, keys: dict[Asset, Hashable]) -> None:
    """Draw a movement that only reads or only writes as an arrow to or from its pipeline."""
    picture.nodes[movement.pipeline] = PictureNode((movement.pipeline,))
    for asset in movement.reads:
        if movement.verb == "calls":
            picture.connect(movement.pipeline, keys[asset], is_dotted=True)
        else:
            picture.connect(keys[asset], movement.pipeline, is_dotted=True)
    for asset in movement.writes:
        picture.connect(movement.pipeline, keys[asset], movement.verb, is_dotted=True)
    if not movement.assets:
        code = movement.verb, movement.through
        lines = movement.through, "(its tables are unknown)"
        picture.nodes[code] = PictureNode(lines, NodeShape.CALL, "unknown")
        picture.connect(movement.pipeline, code, is_dotted=True)


def _node(
    group: list[Asset], grouping: Callable[[Asset], tuple[str, ...]], focus: Collection[Asset]
) -> PictureNode:
    first = group[0]
    title = first.name
    stores, count = len({asset.store for asset in group}), len({(a.key, a.owner) for a in group})
    if count > 1:
        place = shown(("/" if first.kind == "path" else ".").join(grouping(first)))
        title = f"{count:,} {first.kind}s" + (f" in {place}" if place else "")
    style = "unknown" if all(asset.owner for asset in group) else None
    shape = NodeShape.CALL if first.kind == "procedure" else NodeShape.STORE
    where = f"({first.store})" if stores == 1 else f"({stores} stores, such as {first.store})"
    return PictureNode((title, where), shape, "focus" if first in focus else style)
