"""Parses SQL with sqlglot for lineage, with a placeholder for each part that only a run knows."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TypeAlias

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ..model.values.unknowns import MARK, unknown
from .sql_splitting import statements_of

Name: TypeAlias = tuple[str, ...]
"""The parts of a table's name. A temporary table's starts with "#", and a variable's with "@"."""

UNKNOWN_NAME: Name = (unknown("SQL"),)
_PLACEHOLDER = "adfgen_unknown_"


@lru_cache(maxsize=4096)
def parse_script(sql: str, dialect: str) -> list[exp.Expr | None]:
    """Each statement's tree, or None where it cannot be read. Copy a tree before changing it."""
    # Each unknown part becomes an identifier of its own, which spells out its origin.
    sql = MARK.sub(lambda mark: f"{_PLACEHOLDER}{mark.start()}_{mark[1].encode().hex()}_", sql)
    # The service replaces each ?Adf... partition placeholder with a condition or a name.
    sql = re.sub(r"\?Adf\w*Condition", "1 = 1", sql).replace("?Adf", "Adf")
    # sqlglot takes the TOP in `DELETE TOP (n)` and the like for a table.
    sql = re.sub(r"(?i)\b(delete|update|insert|merge)\s+top\s*\([^()]*\)(\s+percent)?", r"\1 ", sql)
    texts = statements_of(sql) if dialect == "tsql" else [sql]
    statements = [tree for text in texts for tree in _parse(text, dialect)]
    _name_tables(list(filter(None, statements)), dialect)
    return statements


def name_of(node: exp.Expr) -> Name:
    """The full name of a table or a variable, as the script spells it."""
    if isinstance(node, exp.Parameter):
        return (f"@{node.name.lower()}",)
    return tuple(node.meta.get("name", UNKNOWN_NAME))


def restored(text: str) -> str:
    """An identifier with each placeholder turned back into the mark of an unknown."""
    pattern = rf"(?i){_PLACEHOLDER}\d+_([0-9a-f]*)_"
    return re.sub(pattern, lambda found: unknown(bytes.fromhex(found[1]).decode()), text)


def stands_for_unknown(identifier: str) -> bool:
    return _PLACEHOLDER in identifier.lower()


def is_temporary(name: Name) -> bool:
    return name[-1].startswith(("#", "@"))


def real_tables(statement: exp.Expr) -> list[exp.Table]:
    """A statement's tables, without common table expressions and built-in functions."""
    own = {cte.alias.lower() for cte in statement.find_all(exp.CTE)} | {"dual"}
    tables = statement.find_all(exp.Table, bfs=False)
    return [t for t in tables if t.db or (t.name and t.name.lower() not in own)]


@contextmanager
def quietly() -> Iterator[None]:
    """Silence sqlglot, which logs the text that it cannot follow. That may hold a secret."""
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _parse(text: str, dialect: str) -> list[exp.Expr | None]:
    try:
        with quietly():
            trees = sqlglot.parse(text, dialect=dialect)
    except (SqlglotError, RecursionError):
        return [None]
    return [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]


def _name_tables(statements: list[exp.Expr], dialect: str) -> None:
    """Note each table's name for `name_of`. It depends on USE, and on what is temporary."""
    temporary = {name for statement in statements for name in _declared_temporary(statement)}
    database = ""
    for statement in statements:
        if isinstance(statement, exp.Use):
            database = statement.this.name
        for table in statement.find_all(exp.Table):
            inner, parts = table.this, [part.name for part in table.parts]
            is_marked = inner and (inner.args.get("temporary") or inner.args.get("global_"))
            if isinstance(inner, exp.Parameter):
                parts = list(name_of(inner))
            elif is_marked or (not table.db and table.name.lower() in temporary):
                parts = [f"#{table.name.lower()}"]
            elif dialect == "tsql" and (table.catalog or database) and len(parts) < 3:
                parts = [table.catalog or database, table.db or "dbo", table.name]
            table.meta["name"] = tuple(map(restored, parts))


def _declared_temporary(statement: exp.Expr) -> Iterator[str]:
    for node in statement.find_all(exp.Create, exp.Into):
        table = node.this and node.this.find(exp.Table)
        if table and (node.args.get("temporary") or node.find(exp.TemporaryProperty)):
            if not table.this.args.get("temporary"):
                yield table.name.lower()
