"""The page of `adfgen docs` that lists the permissions that the factory needs on each store."""

from ..connections import StoreAccess, StoreConnection
from ..graph import Lineage
from .markdown import joined
from .roles import identity_name, role_commands, roles_for
from .site import DocumentationSite, SitePage
from .sql_grants import grant_statements, permissions_for

_WORDS = {"insert": "write", "merge": "upsert", "unknown": "whatever its SQL needs"}


def access_page(site: DocumentationSite) -> SitePage:
    page = SitePage(site, "access", "Access")
    page.say(
        "What the pipelines need, as far as the source shows it. Calls to the web, and the code of",
        "notebooks and procedures, may need more. Read the commands before you run them.",
        "A vault that uses access policies ignores roles: give it a policy with Get on secrets.",
    )
    for environment in site.environments:
        blueprint = site.source.resolve(environment)
        if site.environments[1:]:
            page.heading(environment)
        lineage = site.lineage if blueprint is site.blueprint else Lineage(blueprint)
        found = lineage.connections.accesses
        ordered = sorted(found, key=lambda c: (str(c.store).lower(), c.service))
        accesses = {connection: list(found[connection]) for connection in ordered}
        head = ("Store", "Linked service", "Signs in as", "Needs to", "Grant")
        page.table(head, map(_row, accesses, accesses.values()))
        page.code("bash", role_commands(blueprint, accesses))
        for connection in accesses:
            if connection.identity is not None and connection.is_sql_server:
                page.say(f"In {connection.store}, as its Microsoft Entra administrator:")
                user = identity_name(blueprint, connection.identity)
                page.code("sql", grant_statements(user, accesses[connection]))
    return page


def _row(connection: StoreConnection, accesses: list[StoreAccess]) -> tuple[str, ...]:
    identity = connection.identity
    who = "its own key or account" if identity is None else identity or "the factory's identity"
    needs = joined(_WORDS.get(access.operation, access.operation) for access in accesses)
    grants = [role.name for role in roles_for(connection, accesses)]
    if identity is not None and connection.is_sql_server:
        grants = permissions_for(accesses)
    otherwise = "" if identity is None else "see the connector's documentation"
    return str(connection.store), connection.service, who, needs, joined(grants) or otherwise
