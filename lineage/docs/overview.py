"""For `adfgen docs`: writes the overview, the schedule, and the pages that list the other pages."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from ...generators.pipeline_picture import calls_picture
from ...model.kinds import Kind
from ...model.resource import Resource
from ...model.trigger_text import when
from ...model.view import Members, Reference
from ..pictures import movements_picture
from .markdown import Markup, escaped, joined, value_text
from .site import DocumentationSite, SitePage


def overview_page(site: DocumentationSite) -> SitePage:
    blueprint, lineage, environments = site.blueprint, site.lineage, site.source.environments
    page = SitePage(site, "README", str(blueprint.name or "Data Factory"))
    shown = f"It shows the environment {blueprint.environments[0]}." if environments[1:] else ""
    page.say(
        "Written by adfgen docs from the factory's source, so edit that and not these pages.", shown
    )
    triggers = len(list(blueprint.of_kind(Kind.TRIGGER)))
    contents = [
        ("Pipelines", "pipelines", len(site.pipelines)),
        ("Data flows", "data_flows", len(site.flows)),
        ("Tables, paths and procedures", "tables", len(site.assets)),
        ("When what runs", "schedule", triggers or None),
        ("Environments and their settings", "environments", len(environments)),
        ("What it costs", "cost", None),
        ("Access that the factory needs", "access", None),
    ]
    rows = (
        (page.link(title, path), f"{count or ''}") for title, path, count in contents if count != 0
    )
    page.table(("Page", "Count"), rows)
    if any(movement.assets for movement in lineage.movements):
        page.heading("How data moves")
        page.draw(movements_picture(lineage, lineage.movements))
    read, written = (Counter(a.store for a in side) for side in (lineage.readers, lineage.writers))
    stores = dict.fromkeys(asset.store for asset in lineage.assets)
    counts = ((str(s), s.type, f"{read[s] or ''}", f"{written[s] or ''}") for s in stores)
    page.table(("Store", "Type", "Read or called", "Written"), counts, "Stores")
    unclear = Counter(
        m.pipeline for m in lineage.movements if not m.assets or any(a.owner for a in m.assets)
    )
    if unclear:
        page.heading("What only a run can know")
        page.say(
            "A name with {?...} in it gets that part at run time. Notebooks, procedures and other",
            "code are not read. So these pipelines may touch tables that no page shows:",
            joined(sorted(unclear), page.pipeline_link, most=50),
        )
    return page


def index_pages(site: DocumentationSite) -> Iterator[SitePage]:
    for path, title, resources in (
        ("pipelines", "Pipelines", site.pipelines),
        ("data_flows", "Data flows", site.flows),
    ):
        if resources:
            page = SitePage(site, path, title)
            for folder, group in groupby(resources, lambda resource: resource.view.folder):
                about = {r: value_text(r.view.members.text("description")) for r in group}
                rows = ((page.resource_link(r), text) for r, text in about.items())
                page.table(("Name", "Description"), rows, folder)
            yield page
    if site.assets:
        yield _tables_page(site)


def _tables_page(site: DocumentationSite) -> SitePage:
    page, lineage = SitePage(site, "tables", "Tables, paths and procedures"), site.lineage
    for store, assets in groupby(site.assets, lambda asset: str(asset.store)):
        rows = []
        for asset in assets:
            sides = lineage.writers.get(asset, ()), lineage.readers.get(asset, ())
            users = (joined((m.pipeline for m in side), page.pipeline_link, 3) for side in sides)
            rows.append((page.link(asset.name, asset), *users))
        page.table(("Name", "Written by", "Read or called by"), rows, store)
    return page


def schedule_page(site: DocumentationSite) -> SitePage:
    page = SitePage(site, "schedule", "When what runs")
    triggers = sorted(site.source.of_kind(Kind.TRIGGER), key=lambda trigger: trigger.name.lower())
    rows = (row for trigger in triggers for row in _trigger_rows(page, trigger, site.environments))
    page.table(("Trigger", "When", "Runs", "State"), rows)
    page.draw(calls_picture(site.blueprint.of_kind(Kind.TRIGGER)))
    if idle := [p for p in site.pipelines if not site.blueprint.graph.dependants(p)]:
        page.heading("Started only by hand, or from outside")
        page.say(joined(idle, page.resource_link, most=len(idle)))
    return page


def _trigger_rows(
    page: SitePage, trigger: Resource, environments: tuple[str, ...]
) -> Iterator[tuple[str, ...]]:
    """A row for each way in which the environments have the trigger."""
    variants: dict[tuple[str, str], dict[bool, list[str]]] = {}
    for environment in filter(trigger.is_in, environments):
        view = trigger.resolve(environment).view
        calls = (_call_text(page, r) for r in view.references if r.kind is Kind.PIPELINE)
        states = variants.setdefault((when(view), joined(calls, between="; ")), {})
        states.setdefault(view.is_started, []).append(environment)
    for (times, runs), states in variants.items():
        words = (
            ("started" if is_started else "stopped")
            + (f" in {', '.join(names)}" if environments[1:] else "")
            for is_started, names in sorted(states.items(), reverse=True)
        )
        yield trigger.name, times, runs, "; ".join(words)


def _call_text(page: SitePage, call: Reference) -> Markup:
    link = page.resource_link(call)
    given = Members(call.arguments)
    arguments = ", ".join(f"{name}={value_text(given.value(name))}" for name in given)
    return Markup(f"{link} {escaped(f'({value_text(arguments)})')}") if arguments else link
