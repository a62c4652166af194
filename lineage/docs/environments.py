"""The page of `adfgen docs` that shows the settings of all environments side by side."""

from ...generators.studio_parameters import parameterized
from ...model.settings import Setting
from .markdown import joined, value_text
from .site import DocumentationSite, SitePage


def environments_page(site: DocumentationSite) -> SitePage:
    source, environments = site.source, site.environments
    page = SitePage(site, "environments", "Environments")
    names = [source.name_in(environment) or "" for environment in environments]
    page.table(("Environment", "Factory"), zip(environments, names, strict=True))
    users: dict[str, list[str]] = {}
    settings: dict[str, Setting] = {}
    for setting, resource, _ in parameterized(source).setting_uses():
        settings[setting.name] = setting
        users.setdefault(setting.name, []).append(resource.name)
    rows = (
        (name, *(_value(settings[name], e) for e in environments), joined(users[name], most=3))
        for name in sorted(settings, key=str.lower)
    )
    page.table(("Setting", *environments, "Used by"), rows, "Settings")
    declared = [source.resolve(e).factory.view.global_parameters for e in environments]
    values = [{p.name: value_text(p.default) for p in each} for each in declared]
    constants = (
        (name, *(own.get(name, "") for own in values)) for name in source.global_parameters
    )
    page.table(("Name", *environments), constants, "Global parameters")
    partial = (
        (str(resource), ", ".join(filter(resource.is_in, environments)) or "none of these")
        for resource in source.resources
        if not all(map(resource.is_in, environments))
    )
    page.table(("Resource", "Deployed to"), partial, "Not in every environment")
    return page


def _value(setting: Setting, environment: str) -> str:
    if setting.secure:
        return "a secret"
    return value_text(setting.values[environment]) if setting.values else "supplied by the release"
