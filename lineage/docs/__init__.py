"""`adfgen docs`: a factory's documentation as Markdown with Mermaid, for GitHub or a wiki."""

from collections.abc import Sequence

from ...cost import Estimate
from ...model.blueprint import Blueprint
from ...model.secrets import current_mask
from .access import access_page
from .cost import cost_page
from .environments import environments_page
from .markdown import Host
from .overview import index_pages, overview_page, schedule_page
from .resources import flow_page, pipeline_page
from .site import DocumentationSite
from .tables import table_page

__all__ = ["Host", "write_docs"]


def write_docs(
    blueprint: Blueprint, environments: tuple[str, ...], host: Host, estimates: Sequence[Estimate]
) -> dict[str, str]:
    """The Markdown of each page, by its path."""
    site = DocumentationSite(blueprint, environments, host)
    pages = [
        overview_page(site),
        *index_pages(site),
        schedule_page(site),
        environments_page(site),
        cost_page(site, estimates),
        access_page(site),
        *(pipeline_page(site, pipeline) for pipeline in site.pipelines),
        *(flow_page(site, flow) for flow in site.flows),
        *(table_page(site, asset) for asset in site.assets),
    ]
    return {page.path: current_mask().text(str(page)) for page in pages}
