"""For lineage: finding which tables each statement of a SQL script reads and writes."""

from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from . import sql_parsing
from .assets import name_parts
from .movements import Operation
from .sql_parsing import UNKNOWN_NAME, Name, is_temporary, name_of, real_tables, restored

_OPERATIONS: dict[type, Operation] = {
    exp.Insert: "insert",
    exp.Update: "update",
    exp.Delete: "delete",
    exp.Merge: "merge",
    exp.TruncateTable: "truncate",
    exp.Drop: "drop",
    exp.Alter: "alter",
    exp.Create: "create",
    exp.Into: "create",
    exp.Execute: "execute",
}
_WITHOUT_TARGET = (exp.Query, exp.Declare, exp.Set, exp.Transaction, exp.Commit, exp.Rollback)
_NAMING_IN_TEXT = ("sp_executesql", "sp_rename")
# These read from another server.
_ELSEWHERE = ("openquery", "openrowset", "opendatasource", "dblink")


class Effect(NamedTuple):
    """What one statement does."""

    reads: tuple[Name, ...]
    targets: tuple[Name, ...] = ()
    operation: Operation = "read"
    position: int = 0
    """Which statement of the script it is."""


_UNREADABLE = Effect((UNKNOWN_NAME,), (UNKNOWN_NAME,), "unknown")


@lru_cache(maxsize=4096)
def effects_of(sql: str, dialect: str) -> tuple[Effect, ...]:
    """Each statement's effect. A temporary table or variable is replaced by what fills it."""
    effects = []
    filled_from: dict[Name, tuple[Name, ...]] = {}
    for position, statement in enumerate(sql_parsing.parse_script(sql, dialect)):
        assigned, used = _variables(statement) if statement else ([], [])
        for stated, named, operation, _ in _stated_effects(statement):
            origins = (real for name in (*stated, *used) for real in filled_from.get(name, (name,)))
            reads = tuple(name for name in dict.fromkeys(origins) if not is_temporary(name))
            for name in (*filter(is_temporary, named), *assigned):
                is_emptied = operation in ("drop", "truncate")
                filled_from[name] = () if is_emptied else (*filled_from.get(name, ()), *reads)
            targets = tuple(name for name in named if not is_temporary(name))
            if targets or (reads and not named):
                effects.append(Effect(reads, targets, operation, position))
    return tuple(effects)


def _stated_effects(statement: exp.Expr | None) -> list[Effect]:
    if not statement or not isinstance(statement, (exp.Use, *_WITHOUT_TARGET, *_OPERATIONS)):
        return [_UNREADABLE]
    if names := _renaming(statement):
        return [Effect(names[:1], names[1:], "create"), Effect((), names[:1], "drop")]
    if any(found.args.get("into") for found in statement.find_all(exp.Returning)):
        # sqlglot reads no more than a word of the table behind OUTPUT ... INTO.
        return [_effect(statement), _UNREADABLE]
    return [] if isinstance(statement, exp.Use) else [_effect(statement)]


def _renaming(statement: exp.Expr) -> tuple[Name, Name] | None:
    """The old and the new name of a table, from a plain call of `sp_rename`."""
    if not isinstance(statement, exp.Execute) or statement.this.name.lower() != "sp_rename":
        return None
    texts = [
        a.name if isinstance(a, exp.Literal | exp.National) else "" for a in statement.expressions
    ]
    if len(texts) < 2 or not all(texts) or "".join(texts[2:]).upper() not in ("", "OBJECT"):
        return None
    old = tuple(map(restored, name_parts(texts[0])))
    # A three-part name may mean a column. After USE, the old name lacks the chosen database.
    is_plain = len(old) < 3 and len(name_of(statement.this)) < 3
    return (old, (*old[:-1], restored(texts[1]))) if is_plain else None


def _effect(statement: exp.Expr) -> Effect:
    writer = statement.find(exp.Into) or statement
    operation = _operation(writer)
    named = _targets(writer) if operation != "read" else []
    if operation == "execute" and (not named or named[0].name.lower() in _NAMING_IN_TEXT):
        return _UNREADABLE
    changes_rows = operation in ("insert", "update", "delete", "merge")
    targets = [
        _real_target(target, statement, operation) if changes_rows else target for target in named
    ]
    written = [*named, *targets]
    tables = [t for t in real_tables(statement) if not any(t is other for other in written)]
    reads = [name_of(table) for table in tables]
    # SQL that only a run knows parses as a table's alias, and may name further tables.
    is_open = any(sql_parsing.stands_for_unknown(table.alias) for table in tables)
    functions = (call.name.lower() for call in statement.find_all(exp.Anonymous))
    if is_open or any(name in _ELSEWHERE for name in functions):
        reads.append(UNKNOWN_NAME)
    names = tuple(name_of(target) if target else UNKNOWN_NAME for target in targets)
    return Effect(tuple(reads), names, operation)


def _operation(writer: exp.Expr) -> Operation:
    if isinstance(writer, exp.Create) and writer.kind == "VIEW":
        return "create view"
    return next((found for kind, found in _OPERATIONS.items() if isinstance(writer, kind)), "read")


def _targets(writer: exp.Expr) -> list[exp.Table]:
    listed = writer.expressions if isinstance(writer, exp.TruncateTable) else None
    named = writer.args.get("tables") or listed or [writer.this]
    nodes = [node.this if isinstance(node, exp.Schema) else node for node in named]
    is_other = str(writer.args.get("kind") or "TABLE").upper() not in ("TABLE", "VIEW")
    return [] if is_other else [node for node in nodes if isinstance(node, exp.Table)]


def _real_target(target: exp.Table, statement: exp.Expr, operation: Operation) -> exp.Table | None:
    """The table that T-SQL changes by an alias or through a query. None where there are several."""
    name, found = target.name.lower(), target
    may_be_alias = operation in ("update", "delete") and not target.db
    for source in statement.find_all(exp.Table, exp.Subquery) if may_be_alias else ():
        is_own = source is not target and source.find_ancestor(exp.Select) is None
        if is_own and source.alias_or_name.lower() == name:
            if not isinstance(source, exp.Table):
                return _only_table(source.this, statement)
            found = source
            break
    query = _named_query(found, statement)
    # Outside T-SQL the target is a real table, even where a WITH query has the same name.
    if not query or any(t.name.lower() == name and not t.db for t in query.find_all(exp.Table)):
        return found
    return _only_table(query, statement)


def _named_query(table: exp.Table, statement: exp.Expr) -> exp.Expr | None:
    named = (c.this for c in statement.find_all(exp.CTE) if c.alias.lower() == table.name.lower())
    return None if table.db else next(named, None)


def _only_table(query: exp.Expr, statement: exp.Expr) -> exp.Table | None:
    source = query.args.get("from_")
    if not source or query.args.get("joins") or not isinstance(source.this, exp.Table):
        return None
    return None if _named_query(source.this, statement) else source.this


def _variables(statement: exp.Expr) -> tuple[list[Name], list[Name]]:
    """The variables that a statement gives a value, and those that it uses."""
    assigned, used = [], []
    for variable in statement.find_all(exp.Parameter):
        if _is_assigned(variable):
            assigned.append(name_of(variable))
        elif not isinstance(variable.parent, exp.Table):
            used.append(name_of(variable))
    return assigned, used


def _is_assigned(variable: exp.Parameter) -> bool:
    parent = variable.parent
    if isinstance(parent, exp.EQ):
        return parent.this is variable and isinstance(parent.parent, exp.Select | exp.SetItem)
    return isinstance(parent, exp.DeclareItem) and variable.arg_key == "this"
