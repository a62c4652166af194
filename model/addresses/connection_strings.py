"""Parsing a `key=value;` connection string, to find a linked service's host or a secret in it."""

import re

_QUOTED = r"""(?:"((?:[^"]|"")*)"|'((?:[^']|'')*)'|\{((?:[^}]|\}\})*)\})(?=\s*(?:;|\Z))"""
# Each kind of quoting, and bare text, has a regex group. Only one of them matches.
_VALUE = rf"\s*(?:{_QUOTED}|([^;]*))"
_PART = rf"(?:^|(?<=;))([^=;]+)={_VALUE}"


def connection_parts(text: str) -> dict[str, str]:
    """Each value by its key in lower case. Text that is no `key=value` is under the key ""."""
    parts = {part[1].strip().lower(): _unquoted(part) for part in re.finditer(_PART, text)}
    rest = re.sub(_PART, "", text).strip("; ")
    return parts | {"": rest} if rest else parts


def value_span(text: str, start: int, stop: int) -> tuple[int, int]:
    """The span of the value at `start`, without its quotes. The string ends at `stop`."""
    value = re.compile(_VALUE).match(text, start, stop)
    assert value
    return value.span(value.lastindex or 0)


def _unquoted(part: re.Match[str]) -> str:
    group = part.lastindex or 0
    closing = part.string[part.end(group) : part.end()]
    return part[group].replace(closing * 2, closing) if closing else part[group].rstrip()
