"""Writing a cost estimate as Markdown, for `adfgen docs` and for `cost --format markdown`."""

from collections.abc import Sequence

from ...cost import Estimate
from ...cost.report import MOST_ROWS, footnote, headlines, sections
from .markdown import Host, Page
from .site import DocumentationSite, SitePage


def cost_page(site: DocumentationSite, estimates: Sequence[Estimate]) -> SitePage:
    page = SitePage(site, "cost", "Cost")
    for estimate in estimates:
        _describe(page, estimate, MOST_ROWS)
    page.say(footnote(estimates[0]), "A trigger that has passed its end counts here all the same.")
    return page


def cost_markdown(estimate: Estimate, most: int | None) -> str:
    page = Page("Cost", Host.GITHUB)
    _describe(page, estimate, most)
    page.say(footnote(estimate))
    return str(page)


def _describe(page: Page, estimate: Estimate, most: int | None) -> None:
    first, *others = headlines(estimate)
    page.heading(first)
    page.say(*others)
    for title, head, rows, sentences in sections(estimate, most):
        page.heading(title, 3)
        page.table(head, rows)
        for sentence in sentences:
            page.say(sentence)
