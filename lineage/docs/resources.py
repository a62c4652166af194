"""For `adfgen docs`: writes the Markdown page of each pipeline and of each data flow."""

from ...generators.data_flow_picture import flow_picture
from ...generators.pipeline_picture import branches_picture, calls_picture, pipeline_picture
from ...model.data_flows.flow import ParsedFlow
from ...model.kinds import Kind
from ...model.resource import Resource
from ...model.trigger_text import when
from ...model.view import Activity
from .markdown import joined, value_text
from .site import DocumentationSite, SitePage
from .tables import list_columns

_MOST_CALLS_DRAWN = 12


def pipeline_page(site: DocumentationSite, pipeline: Resource) -> SitePage:
    page, view = _start_page(site, pipeline), pipeline.view
    callers = site.blueprint.graph.dependants(pipeline)
    starters = (
        f"{r.name} ({when(r.view)})" if r.kind is Kind.TRIGGER else page.resource_link(r)
        for r in callers
    )
    page.say("Started by:", joined(starters, most=30) or "nothing in this factory.")
    calls = calls_picture([*callers, pipeline], pipeline)
    if 2 < len(calls.nodes) <= _MOST_CALLS_DRAWN:
        page.draw(calls)
    parameters = []
    for p in view.parameters:
        default = value_text(p.default) if p.has_default and not p.is_secure else ""
        parameters.append((p.name, str(p.specification.get("type", "")), default))
    page.table(("Name", "Type", "Default"), parameters, "Parameters")
    page.show_data(site.lineage.movements_of(pipeline))
    rows = (_row(page, activity) for activity in view.activities)
    page.table(("Name", "Type", "Within", "Uses", "Description"), rows, "Activities")
    whole = pipeline_picture(pipeline)
    page.draw(whole if whole.is_readable else branches_picture([view.branch]))
    for container in () if whole.is_readable else view.activities:
        if (picture := branches_picture(container.inner)).arrows:
            page.heading(f"Within {container.name}", level=3)
            page.draw(picture)
    return page


def flow_page(site: DocumentationSite, flow: Resource) -> SitePage:
    page = _start_page(site, flow)
    users = joined(site.blueprint.graph.dependants(flow), page.resource_link, most=30)
    page.say("Used by:", users or "nothing in this factory.")
    movements = site.lineage.movements_of(flow)
    page.show_data(movements)
    page.heading("Steps")
    if ParsedFlow(flow.view.data).script is None:
        page.say("adfgen cannot read this flow's script.")
    else:
        page.draw(flow_picture(flow))
    # A flow writes the same columns whatever tables it is given, so list each set of them once.
    by_sink = {
        tuple(link.column for link in m.columns): m for m in movements if m.through == flow.name
    }
    for movement in (m for m in by_sink.values() if m.writes):
        list_columns(page, f"Columns of {movement.writes[0].name}", [movement])
    return page


def _start_page(site: DocumentationSite, resource: Resource) -> SitePage:
    page = SitePage(site, resource.key, resource.name)
    page.say(resource.view.members.text("description"))
    if resource.view.folder:
        page.say("Folder:", resource.view.folder)
    return page


def _row(page: SitePage, activity: Activity) -> tuple[str, ...]:
    uses = joined(page.resource_link(r) for r in activity.references)
    kind = activity.type if activity.is_active else f"{activity.type}, inactive"
    within = activity.parent.name if activity.parent else ""
    return activity.name, kind, within, uses, activity.members.text("description")
