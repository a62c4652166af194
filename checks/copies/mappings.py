"""Rules for a Copy's column mappings, and for the JSON paths in mappings and pagination rules."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from ...model.nodes import member, unwrapped
from ...model.view import Members, is_dynamic
from ..stores import LinkedStore
from ..subject import Subject

_Column: TypeAlias = tuple[Members, dict[str, object]]
"""A mapping, and how it points to its column on one side: by name, path or ordinal."""

_DOUBLE_QUOTED = re.compile(r"""([^']|'[^']*')*?\[\s*"[^"]""")


def check(subject: Subject, properties: Members, sink: LinkedStore | None) -> None:
    mappings = properties.within("translator").each("mappings")
    read, written = list(_columns(mappings, "source")), list(_columns(mappings, "sink"))
    # An additional column has only a name, however the others are found.
    added = [c.value("name") for c in properties.within("source").each("additionalColumns")]
    _check_keys(subject, "source", [(m, ways) for m, ways in read if ways.get("name") not in added])
    _check_keys(subject, "sink", written)
    _check_sink_columns(subject, written, sink)
    for role, columns in (("source", read), ("sink", written)):
        for mapping, ways in columns:
            if "path" in ways:
                _check_path(subject, ways["path"], mapping, role)


def check_pagination(subject: Subject, source: Members) -> None:
    if "paginationRules" in source.data:
        for key in (rules := source.within("paginationRules")):
            if rules.text(key).startswith("$"):
                _check_path(subject, rules.text(key), rules, key)


def _columns(mappings: list[Members], role: str) -> Iterator[_Column]:
    """Each mapping's source or sink column. Keys may be in any case: the catalogue lacks them."""
    for mapping in mappings:
        node, ways = member(mapping.data, role), {}
        for key, given in node.items() if isinstance(node, dict) else ():
            if (way := key.lower()) in ("name", "path", "ordinal"):
                value = given if isinstance(given, str) else unwrapped(given)
                if value not in (None, ""):
                    ways[way] = value
        if ways or not is_dynamic(unwrapped(node)):
            yield mapping, ways


def _check_keys(subject: Subject, role: str, columns: list[_Column]) -> None:
    used: dict[str, object] = {}
    for mapping, ways in columns:
        used |= ways
        if not ways:
            message = f'a mapping\'s {role} needs a "name", a "path" or an "ordinal"'
            subject.suspect("invalid-mapping", message, mapping.place(role))
        elif len(used) > 1:
            message = f"the mapping finds its {role} columns by both {' and '.join(used)}"
            subject.suspect("invalid-mapping", message, mapping.place(role), "use one way for all")
            return


def _check_sink_columns(subject: Subject, columns: list[_Column], sink: LinkedStore | None) -> None:
    """Check that each sink column is filled once, and has a name that its format allows."""
    filled, refused = set(), sink and sink.format and sink.format.not_in_column_names
    for mapping, ways in columns:
        for way, value in ways.items():
            if not isinstance(value, (str, int)) or is_dynamic(value):
                continue
            if value in filled:
                message = f'two columns are mapped to "{value}"'
                subject.suspect("invalid-mapping", message, mapping.place("sink"))
            filled.add(value)
            if sink and refused and way == "name" and (found := re.search(refused, str(value))):
                message = f'{sink.type} refuses "{found[0]}" in the name of the column "{value}"'
                note = "map it to another name"
                subject.suspect("invalid-column-name", message, mapping.place("sink"), note)


def _check_path(subject: Subject, path: object, holder: Members, key: str) -> None:
    if isinstance(path, str) and _DOUBLE_QUOTED.match(path) and not is_dynamic(path):
        message = "a JSON path quotes a name with single quotes, as in $['a']"
        subject.suspect("invalid-path", message, holder.place(key))
