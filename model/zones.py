"""Converting time zone names between Windows, which Data Factory uses, and IANA, for Python."""

from functools import cache

from .nodes import member

UTC = "UTC"


def windows_zone(name: str) -> str | None:
    """The Windows name of a zone given by either kind of name, in any letter case."""
    zone: str | None = UTC if name == UTC else member(zone_names(), name)
    return zone


def iana_zone(windows_name: str) -> str | None:
    """The IANA name of a zone given by its Windows name, in any letter case."""
    from tzlocal.windows_tz import win_tz

    zone: str | None = member(win_tz, windows_name)
    return zone


@cache
def zone_names() -> dict[str, str]:
    """Every Windows and IANA name, with the Windows name of its zone."""
    from tzlocal.windows_tz import tz_win, win_tz

    return {name: tz_win.get(name, name) for name in (*win_tz, *tz_win)}
