"""For lineage: traces each column that a SQL statement returns or writes to its tables' columns."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import Node, lineage

from . import sql_parsing
from .sql_parsing import Name, is_temporary, name_of, real_tables, restored, stands_for_unknown

Sources: TypeAlias = tuple[tuple[Name, str], ...] | None
"""Columns with their tables, where "*" stands for all of a table's. None where they are unknown."""
Columns: TypeAlias = dict[str, Sources]

_STATEMENTS = (exp.Select, exp.Update, exp.Delete, exp.Merge)


class StatementColumns(NamedTuple):
    given: Columns | None
    """What the statement returns or writes. None where that is not known."""
    named: Sources
    """Every column that it names, in any clause."""


@lru_cache(maxsize=4096)
def statement_columns(sql: str, dialect: str, position: int | None = None) -> StatementColumns:
    """The columns of one statement of a script. Without a position, it must be a single query."""
    statements = sql_parsing.parse_script(sql, dialect)
    others = [each for each in statements if not isinstance(each, exp.Declare | exp.Set)]
    query = others[0] if len(others) == 1 and isinstance(others[0], exp.Query) else None
    if (statement := query if position is None else statements[position]) is None:
        return StatementColumns(None, None)
    if statement.find(exp.Into):
        # The table behind INTO is written, and is no source of any column.
        statement = statement.copy()
        next(statement.find_all(exp.Into)).pop()
    return StatementColumns(_given(statement, dialect), _named(statement))


def _named(statement: exp.Expr) -> Sources:
    """Every column that a statement names. A bare name counts for each table of its query."""
    tables, found = real_tables(statement), []
    # In `UPDATE x ... FROM t x`, the first x is no table.
    aliases = {table.alias.lower() for table in tables if table is not statement.this}
    tables = [t for t in tables if t is not statement.this or t.db or t.name.lower() not in aliases]
    owners = {id(table): table.find_ancestor(*_STATEMENTS) for table in tables}
    has_star = any(select.is_star for select in statement.find_all(exp.Select))
    shared = (
        name for join in statement.find_all(exp.Join) for name in join.args.get("using") or ()
    )
    for node in (*statement.find_all(exp.Column), *shared):
        qualifier, owner = node.text("table").lower(), node.find_ancestor(*_STATEMENTS)
        if stands_for_unknown(node.name):
            return None
        if node.name == "*" or _is_set(node):
            continue
        if qualifier:
            own = [table for table in tables if table.alias_or_name.lower() == qualifier]
        else:
            own = [table for table in tables if owners[id(table)] is owner]
        # An inner query names its own columns, unless a star passes them all on.
        found += [(name_of(table), node.name) for table in own or (tables if has_star else ())]
    return tuple(pair for pair in dict.fromkeys(found) if not is_temporary(pair[0]))


def _is_set(column: exp.Expr) -> bool:
    """Whether a column is on the left in an UPDATE's SET, or in the list of a MERGE's INSERT."""
    pair = column.parent
    if isinstance(pair, exp.Tuple):
        return pair.arg_key == "this" and isinstance(pair.parent, exp.Insert)
    return isinstance(pair, exp.EQ) and pair.this is column and isinstance(pair.parent, exp.Update)


def _given(statement: exp.Expr, dialect: str) -> Columns | None:
    """The columns that a statement returns or writes. It becomes a query first, for sqlglot."""
    if isinstance(statement, exp.Delete | exp.TruncateTable | exp.Drop):
        return {}
    if isinstance(statement, exp.Query):
        return _result(statement, dialect)
    statement = statement.copy()
    if isinstance(statement, exp.Update | exp.Merge):
        return _assigned(statement, dialect)
    if not isinstance(query := statement.expression, exp.Query):
        return None
    if named_queries := statement.args.get("with_"):
        query.set("with_", named_queries)
    listed = statement.this.expressions if isinstance(statement.this, exp.Schema) else []
    if not listed:
        # Without a list, an insert goes by an order of columns that only the database knows.
        return None if isinstance(statement, exp.Insert) else _result(query, dialect)
    return None if query.is_star else _renamed(query, [column.name for column in listed], dialect)


def _assigned(statement: exp.Expr, dialect: str) -> Columns | None:
    """The columns that an UPDATE or a MERGE sets, by a query that selects each one's values."""
    values: dict[str, exp.Tuple] = {}
    for column, value in _assignments(statement):
        if not isinstance(column, exp.Column) or value.is_star:
            return None
        values.setdefault(column.name, exp.Tuple()).append("expressions", value.copy())
    target = statement.this.name.lower()
    # Through a query, a column may go by another name.
    if not values or any(cte.alias.lower() == target for cte in statement.find_all(exp.CTE)):
        return None
    source = statement.args.get("from_")
    other = source.this if source else statement.args.get("using")
    tables = [statement.this, other] if other else [statement.this]
    # T-SQL may name its target again after FROM.
    if source and any(t.alias_or_name.lower() == target for t in source.find_all(exp.Table)):
        del tables[0]
    joins = [exp.Join(this=table) for table in tables[1:]]
    for table in tables:
        joins += table.args.pop("joins", None) or []
    query = exp.Select(
        expressions=list(values.values()),
        from_=exp.From(this=tables[0]),
        joins=joins,
        with_=statement.args.get("with_"),
    )
    return _renamed(query, list(values), dialect)


def _assignments(statement: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    for action in statement.find_all(exp.Update, exp.Insert):
        if isinstance(action, exp.Update):
            yield from ((e.this, e.expression) for e in action.expressions if isinstance(e, exp.EQ))
        elif isinstance(action.this, exp.Tuple) and isinstance(action.expression, exp.Tuple):
            yield from zip(action.this.expressions, action.expression.expressions, strict=False)
        else:
            yield exp.Star(), exp.Star()


def _renamed(query: exp.Query, names: list[str], dialect: str) -> Columns | None:
    """The columns of a query's result under these names, in order."""
    for number, selected in enumerate(list(query.selects)):
        selected.replace(exp.alias_(selected.unalias().copy(), f"adfgen_column_{number}"))
    columns = _result(query, dialect)
    if columns is None or len(columns) != len(names):
        return None
    return dict(zip(map(restored, names), columns.values(), strict=True))


def _result(query: exp.Query, dialect: str) -> Columns | None:
    if (plain := _plain_result(query)) is not None:
        return plain
    # sqlglot changes the case of names.
    spelling = {node.name.lower(): node.name for node in query.find_all(exp.Identifier)}
    has_one_table = len(real_tables(query)) == 1
    try:
        with sql_parsing.quietly():
            nodes = lineage(None, query, {}, dialect=dialect, trim_selects=False)
    except (SqlglotError, RecursionError, ValueError):
        return None
    assert isinstance(nodes, dict)
    columns, uses = {}, Counter(map(str.lower, query.named_selects))
    for name, node in nodes.items():
        # Of several values with one name, as in `a.*, b.*`, sqlglot follows only the first.
        found = None if uses[name.lower()] > 1 else _sources(name, node, dialect, has_one_table)
        sources = found and tuple((t, spelling.get(column.lower(), column)) for t, column in found)
        columns[restored(spelling.get(name.lower(), name))] = sources
    return columns


def _plain_result(query: exp.Query) -> Columns | None:
    """The columns of a simple query on one table, without sqlglot's slow optimizer. Else None."""
    inner = list(query.find_all(exp.Query, exp.Table, exp.Join, exp.Parameter, exp.Pivot))
    table = inner[-1]
    if len(inner) != 2 or not isinstance(table, exp.Table) or is_temporary(name_of(table)):
        return None
    found: Columns = {}
    for value in query.selects:
        read = [column.name for column in value.find_all(exp.Column)]
        is_named = isinstance(value, exp.Alias | exp.Column) and not value.is_star
        if not is_named or any(map(stands_for_unknown, (value.output_name, *read))):
            return None
        # Two values may have one name.
        sources = (*(found.get(value.output_name) or ()), *((name_of(table), c) for c in read))
        found[value.output_name] = tuple(dict.fromkeys(sources))
    return found


def _sources(name: str, node: Node, dialect: str, has_one_table: bool) -> Sources:
    """The columns at the leaves of sqlglot's lineage of one column."""
    if stands_for_unknown(name):
        return None
    sources = set()
    for step in node.walk():
        variables = step.expression.find_all(exp.Parameter)
        if any(not variable.find_ancestor(exp.Where, exp.Join) for variable in variables):
            return None
        if step.downstream:
            continue
        if not isinstance(step.expression, exp.Table):
            if isinstance(step.expression, exp.Placeholder) or name == "*":
                return None
            continue
        is_star, table = "*" in step.name, name_of(step.expression)
        column = name if is_star else exp.to_column(step.name, dialect=dialect).name
        # With a star over several tables, only their schemas could tell which has the column.
        is_ambiguous = is_star and name != "*" and not has_one_table
        if is_ambiguous or is_temporary(table) or stands_for_unknown(column):
            return None
        sources.add((table, column))
    # sqlglot goes through a set, whose order differs from run to run.
    return tuple(sorted(sources, key=lambda source: (".".join(source[0]).lower(), source[1])))
