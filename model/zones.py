"""Time zones. Data Factory knows them by their Windows names, and Python by their IANA names."""

from functools import cache

from .nodes import member

UTC = "UTC"


def windows_zone(name: str) -> str | None:
    """The Windows name of a zone given by either kind of name, in any letter case."""
    return UTC if name == UTC else _windows_names().get(name.lower())


def iana_zone(windows_name: str) -> str | None:
    """The IANA name of a zone given by its Windows name, in any letter case."""
    from tzlocal.windows_tz import win_tz

    zone: str | None = member(win_tz, windows_name)
    return zone


def zone_names() -> list[str]:
    """Every Windows and IANA name, for suggestions."""
    from tzlocal.windows_tz import tz_win, win_tz

    return [*win_tz, *tz_win]


@cache
def _windows_names() -> dict[str, str]:
    from tzlocal.windows_tz import tz_win, win_tz

    return {name.lower(): tz_win.get(name, name) for name in (*tz_win, *win_tz)}
