"""For `adfgen docs`: gives each page a path, and writes the links and tables that pages share."""

import re
import unicodedata
from collections.abc import Hashable
from zlib import crc32

from ...model.blueprint import Blueprint
from ...model.file_names import file_stem
from ...model.kinds import Kind, key_of
from ...model.resource import Resource
from ...model.secrets import current_mask
from ...model.view import Reference
from ..assets import Asset
from ..graph import Lineage
from ..movements import Movement
from ..pictures import movements_picture
from .markdown import Host, Markup, Page, escaped, joined

# Windows allows a path 260 characters, and a wiki 235.
_LONGEST_STEM = 70
_MOST_MOVEMENTS = 100
_TOP_PAGES = "README pipelines data_flows tables schedule environments cost access".split()


class DocumentationSite:
    def __init__(self, source: Blueprint, environments: tuple[str, ...], host: Host) -> None:
        """The tables and pipelines are those of the first environment."""
        self.source, self.environments, self.host = source, environments, host
        self.blueprint = blueprint = source.resolve(environments[0])
        self.lineage = Lineage(blueprint)
        self.pipelines, self.flows = (
            sorted(blueprint.of_kind(kind), key=lambda r: (r.view.folder.lower(), r.name.lower()))
            for kind in (Kind.PIPELINE, Kind.DATA_FLOW)
        )
        self.assets = [asset for asset in self.lineage.assets if not asset.owner]
        self.paths: dict[Hashable, str] = {name: f"{name}.md" for name in _TOP_PAGES}
        """Each page's path by its subject: a resource's key, an asset, or a top page's name."""
        self._add("pipelines", {r.key: r.name for r in self.pipelines})
        self._add("data_flows", {r.key: r.name for r in self.flows})
        self._add(
            "tables", {a: f"{str(a.store).rpartition('/')[2][:20]} {a.name}" for a in self.assets}
        )

    def _add(self, folder: str, titles: dict[Hashable, str]) -> None:
        """Give each subject a page path. A taken name gets a checksum, as a counter would shift."""
        taken = set()
        for subject, title in titles.items():
            plain = unicodedata.normalize("NFKD", current_mask().text(title))
            stem = "_".join(
                re.findall(r"[a-z0-9]+", plain.encode("ascii", "ignore").decode().lower())
            )
            name, attempt = stem, 0
            while name in taken or len(name) > _LONGEST_STEM or not name or file_stem(name) != name:
                attempt += 1
                mark = crc32(title.encode(errors="replace"), attempt)
                name = f"{stem[: _LONGEST_STEM - 9]}_{mark:08x}"
            taken.add(name)
            self.paths[subject] = f"{folder}/{name}.md"


class SitePage(Page):
    """A page that can link to the others."""

    def __init__(self, site: DocumentationSite, subject: Hashable, title: str) -> None:
        super().__init__(title, site.host)
        self._site, self.path = site, site.paths[subject]
        if subject != "README":
            self.say(self.link("Overview", "README"))

    def link(self, text: str, subject: Hashable) -> Markup:
        """A link to the subject's page. Where it has none, only the text."""
        top, path = "../" * self.path.count("/") or "./", self._site.paths.get(subject)
        return Markup(f"[{escaped(text)}]({top}{path})") if path else escaped(text)

    def resource_link(self, resource: Resource | Reference) -> Markup:
        return self.link(resource.name, resource.key)

    def pipeline_link(self, name: str) -> Markup:
        return self.link(name, key_of(Kind.PIPELINE, name))

    def asset_link(self, asset: Asset) -> Markup:
        return Markup(f"{self.link(asset.name, asset)} in {escaped(str(asset.store))}")

    def show_data(self, movements: list[Movement]) -> None:
        """A picture and a table of the movements, if there are any."""
        if movements:
            self.heading("Data")
            self.draw(movements_picture(self._site.lineage, movements))
            self.list_movements(movements)

    def list_movements(self, movements: list[Movement]) -> None:
        head = ("Pipeline", "Activity", "What it does", "From", "To")
        self.table(head, (self._row(movement) for movement in movements[:_MOST_MOVEMENTS]))
        if rest := len(movements[_MOST_MOVEMENTS:]):
            self.say(f"And {rest:,} more, which adfgen graph --format text lists.")

    def _row(self, movement: Movement) -> tuple[str, ...]:
        action: str = movement.verb
        if not movement.assets:
            action = f"runs {movement.through}, whose tables are unknown"
        elif movement.verb == "transforms":
            flow = self.link(movement.through, key_of(Kind.DATA_FLOW, movement.through))
            action = Markup(f"runs {flow}")
        sides = (joined(side, self.asset_link) for side in (movement.reads, movement.writes))
        return self.pipeline_link(movement.pipeline), movement.activity, action, *sides
