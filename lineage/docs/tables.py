"""Writes the `adfgen docs` page of one table or path: what writes it, and what depends on it."""

from ..assets import Asset
from ..graph import Direction
from ..movements import ALL_COLUMNS, ColumnLink, Movement
from ..pictures import movements_picture
from .markdown import joined
from .site import DocumentationSite, SitePage

# The picture reaches further only while it stays small.
_FURTHER_DEPTHS, _MOST_DRAWN = (2, 3), 10


def table_page(site: DocumentationSite, asset: Asset) -> SitePage:
    page, lineage = SitePage(site, asset, asset.name), site.lineage
    page.say(f"A {asset.kind} in {asset.store} ({asset.store.type or 'defined elsewhere'}).")
    if not asset.is_known:
        page.say("Each run fills in the parts with {?...}.")
    if others := lineage.overlaps.get(asset):
        page.say("It shares files with:", joined(others, page.asset_link))
    near = lineage.around([asset], Direction.BOTH, 1)
    for depth in _FURTHER_DEPTHS:
        wider = near if near[_MOST_DRAWN:] else lineage.around([asset], Direction.BOTH, depth)
        if wider[_MOST_DRAWN:]:
            break
        near = wider
    picture = movements_picture(lineage, near, [asset])
    page.draw(next(picture.parts()))
    writers, readers = (lineage.around([asset], side, 1) for side in (Direction.UP, Direction.DOWN))
    if triggers := joined(name for m in writers for name in lineage.triggers[m]):
        page.say("Written when these triggers fire:", triggers)
    for title, movements in (("Where it comes from", writers), ("What uses it", readers)):
        if movements:
            page.heading(title)
            page.list_movements(movements)
    if later := [other for other in lineage.made_from([asset]) if other != asset]:
        page.heading("What a change can break")
        page.say(joined(later, page.asset_link))
    list_columns(page, "Columns", lineage.writers.get(asset, []))
    return page


def list_columns(page: SitePage, title: str, movements: list[Movement]) -> None:
    links = {link: None for movement in movements for link in movement.written_columns}
    rest = "all others" if len(links) > 1 else "all"
    rows = (
        (rest if link.column == ALL_COLUMNS else link.column, _origin(page, link)) for link in links
    )
    page.table(("Column", "Comes from"), rows, title)


def _origin(page: SitePage, link: ColumnLink) -> str:
    if not link.sources:
        return "unknown" if link.sources is None else "no column"
    names = ("the same name" if name == ALL_COLUMNS else name for _, name in link.sources)
    assets = (page.asset_link(asset) for asset, _ in link.sources)
    return joined(joined(pair, between=" of ") for pair in zip(names, assets, strict=True))
