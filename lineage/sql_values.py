"""For lineage: an activity's SQL as text, less each quoted `@{...}`, which names no table."""

import re
from functools import lru_cache

from ..model.expressions.joining import joined
from ..model.expressions.parser import try_parse
from ..model.expressions.printer import print_wire
from ..model.expressions.tree import Interpolation
from ..model.values.knowledge import Knowledge
from ..model.view import Members

_CLOSED = re.compile(r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*"|\[[^\]]*\]""", re.DOTALL)
# These take the name of a table or a column as text.
_NAMING_IN_TEXT = re.compile(r"sp_rename|identifier\(|\b(?:as|from|into)\s+'", re.IGNORECASE)


def sql_text(members: Members, known: Knowledge, *keys: str) -> str:
    """The SQL in the first of these properties that has any, evaluated as far as is known."""
    written = {key: without_values(text) for key in keys if (text := members.text(key))}
    return known.text(Members(written), *keys)


@lru_cache(maxsize=4096)
def without_values(wire: str) -> str:
    tree = try_parse(wire) if "@" in wire and not _NAMING_IN_TEXT.search(wire) else None
    if not tree or not isinstance(tree := joined(tree), Interpolation):
        return wire
    kept, before = [], ""
    for part in tree.parts:
        before += part if isinstance(part, str) else ""
        if isinstance(part, str) or not _ends_within_quotes(before):
            kept.append(part)
    # A quote is still open, so an expression must supply one: keep the SQL whole.
    return wire if _ends_within_quotes(before) else print_wire(Interpolation(tuple(kept)))


def _ends_within_quotes(sql: str) -> bool:
    return re.match(r"""[^'"\[]*'""", _CLOSED.sub("", sql)) is not None
