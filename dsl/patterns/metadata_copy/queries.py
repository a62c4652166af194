"""The queries that a metadata-driven copy sends to its source database, as templates.

`tools/generate.py` compiles them to T-SQL, by which the control database writes each table's query.
In a template, `{name}` is a column of `adfgen.copy_work`, and `{d.name}` a field of `SqlDialect`.
`{name:text}` puts the text into an entry of `_FUNCTIONS`, or into the `{0}` of a dialect's field.
`{value:text}` writes a watermark as a literal.

A probe joins the SELECTs of many tables by UNION ALL; templates/sql/control/counts.j2 explains
each. The results of two SELECTs are never compared, since they may see different moments.
"""

import re
from string import Formatter

from ....model.copies import (
    ANSWER_PIECES,
    LISTED_VALUES,
    RESPELLINGS,
    ROWS_IN_PIECE,
    TABLES_IN_PAGE,
)
from ....templates import render
from .control import PREFIX, REFUSED_IN_NAMES
from .dialects import WatermarkSpelling
from .endpoints import THIS_FACTORY
from .script import EXACT

# How far below a time each run watches for late rows, unless told otherwise.
_DEFAULT_LOOKBACK_SECONDS = 15 * 60
# Rows without a watermark are watched in groups by their keys, so that only a group lands again.
_NULL_GROUPS = 32


def _branch(part: str, rest: str, **columns: str) -> str:
    """One SELECT of a probe. It gives a count `n`, numbers `h` and `r`, and texts `v` and `x`."""
    given = {"n": "0", "h": "0", "r": "0", "v": "''", "x": "''"} | columns
    listed = ", ".join(f"{value} AS {name}" for name, value in given.items())
    return f" UNION ALL SELECT {{load_id}} AS load_id, {part} AS part, {listed} {rest}"


def _sum(value: str) -> str:
    return f"COALESCE(SUM({value}), 0)"


def _newest(rest: str) -> str:
    """A FROM clause for the newest watermarks: the watched ones, and one to mark their end."""
    rows = f"{{col}} {{listed_rows}} AND {{col}} IS NOT NULL{{@settled}} {rest}"
    return f"FROM ({{first_rows:{rows}ORDER BY {{col}} DESC,{LISTED_VALUES + 1}}}) newest"


_RENAMED = "REPLACE(" * len(REFUSED_IN_NAMES) + "column_name"
_RENAMED += "".join(f", '{{char:{ord(character)}}}', '_')" for character in REFUSED_IN_NAMES)
_COLUMNS = (
    "FROM {d.catalogue} c WHERE table_schema = {@schema} "
    "AND table_name = {d.text_prefix}{text:{l.source_table}}"
)
_CHANGES = "CHANGETABLE(CHANGES {table_name}, {old}) ct"
_EXPIRED = "{old} < COALESCE(CHANGE_TRACKING_MIN_VALID_VERSION(OBJECT_ID(N{text:{table_name}})), {old} + 1)"  # noqa: E501

_QUERIES = {
    # The first round.
    "top": _branch(
        "'top'",
        _newest("GROUP BY {col} "),
        n="COUNT(CASE WHEN {is_new} THEN 1 END)",
        h="COUNT(CASE WHEN {@above_floor} THEN 1 END)",
        r="{@is_set_back}",
        v="{as_text:MAX({col})}",
        x="{as_text:MIN({col})}",
    ),
    "rows": _branch(
        "'rows'", _newest("AND {@above_floor} "), n="COUNT(*)", v="{as_text:MIN({col})}"
    ),
    "watch": _branch(
        "'watch'",
        "{listed_rows} AND (({was_near}) OR ({was_hashed}) OR {col} IS NULL)",
        n="{d.row_count}",
        h=_sum("{hash:{col}}"),
        r=_sum("CASE WHEN {col} IS NULL OR ({was_hashed}) THEN {hashed_row} END"),
        x="{integer.as_text:COUNT(DISTINCT CASE WHEN {was_near} THEN {col} END)}",
    ),
    "count": _branch(
        "band",
        "FROM (SELECT CASE WHEN {@in_band1} THEN 'count1' WHEN {@in_band2} THEN 'count2' "
        "ELSE 'count3' END AS band, {col} AS v {listed_rows} AND {col} <= {old} "
        "AND NOT ({was_near}) AND NOT ({was_hashed})) counted GROUP BY band",
        n="{d.row_count}",
        h=_sum("{hash:v}"),
        v="{as_text:MAX(v)}",
    ),
    "version": _branch(
        "'version'",
        "",
        n=f"CASE WHEN EXISTS (SELECT 1 FROM {_CHANGES}) THEN 1 ELSE 0 END",
        r=f"CASE WHEN {{old}} > @version OR {_EXPIRED} THEN 1 ELSE 0 END",
        v="CAST(@version AS varchar(40))",
    ),
    "names": _branch(
        "'names'",
        _COLUMNS,
        n="COUNT(*)",
        h=f"COUNT(CASE WHEN column_name <> {_RENAMED} THEN 1 END)",
    ),
    # The second round, where something differs. Equal values can differ as text, as in two zones.
    "closer": _branch(
        "part",
        "FROM (SELECT CASE WHEN {col} IS NULL THEN 'unmarked' "
        "WHEN {is_new} THEN CASE WHEN {is_near} THEN 'new' ELSE 'gap' END "
        "WHEN {is_near} THEN 'kept' WHEN {was_near} THEN 'old' ELSE 'behind' END AS part, "
        "CASE WHEN {@is_listed} THEN {col} END AS v, "
        "CASE WHEN {col} IS NULL THEN {null_group} WHEN {is_hashed} THEN 1 ELSE 0 END AS x, "
        "{hash:{col}} AS h, CASE WHEN {col} IS NULL OR {is_hashed} OR ({was_hashed}) "
        "THEN {hashed_row} ELSE 0 END AS r "
        "{listed_rows} AND (({@is_covered}) OR {col} IS NULL)) looked GROUP BY part, v, x",
        n="{d.row_count}",
        h=_sum("h"),
        r=_sum("r"),
        v="MIN({as_text:v})",
        x="{integer.as_text:x}",
    ),
    # An upsert matches no null, and keeps one of several rows with equal keys.
    "keys": _branch(
        "'keys'",
        "FROM (SELECT 1 AS one {listed_rows} AND (({@is_upserted}) OR {col} IS NULL) "
        "GROUP BY {keys:, } HAVING COUNT(*) > 1 OR {keys: IS NULL OR } IS NULL) unfit",
        n="COUNT(*)",
    ),
    "name": _branch("'name'", _COLUMNS, n="ordinal_position", v="{joined:''{d.joiner}column_name}"),
    "bounds": _branch(
        "'bounds'",
        "{listed_rows} AND {is_new}",
        h="COALESCE(MIN({name:{l.partition_column}}), 0)",
        r="COALESCE(MAX({name:{l.partition_column}}), 0)",
    ),
    # After the copy.
    "recount": _branch("'recount'", "{listed_rows}{taken_rows}", h=_sum("{hash:{col}}")),
    # Two columns keep the answer short. The prefix keeps a time from being reprinted.
    "probe": "SELECT {joined:"
    + "{d.joiner}'|'{d.joiner}".join(("load_id", "part", "n", "h", "r", "COALESCE(x, '')"))
    + f"}} AS {{name:r}}, {{joined:'{PREFIX}'{{d.joiner}}COALESCE(v, '')}} AS {{name:v}} "
    "FROM ({@branches}) answers",
    # A row that has left the filter counts as deleted.
    "changes": f"IF {_EXPIRED} THROW 50000, N'the tracked changes have expired; run the copy "
    "again', 1; SELECT {@columns}, CASE WHEN {@key_match} THEN 'U' ELSE 'D' END AS [_change], "
    f"{{@key_list}} FROM {_CHANGES} LEFT JOIN (SELECT * {{listed_rows}}) src ON {{@key_match}}",
}

_DIALECT = "JSON_VALUE(copy_work.dialect, {})"
_FUNCTIONS = {
    "name": "CONCAT({opening}, REPLACE({0}, {closing}, REPLICATE({closing}, 2)), {closing})",
    "text": "CONCAT(N'''', REPLACE(REPLACE({0}, N'\\', {backslash}), N'''', N''''''), N'''')",
    "char": "NCHAR(CAST({0} AS int))",
    "keys": "REPLACE(copy_work.key_names, NCHAR(9), {0})",
}
_TAKE_TWO = ("first_rows", "earlier", "remainder", "partition_hook")


def filled_control_script() -> str:
    """The script of the control tables and procedures, which are the same for every copy."""
    return render(
        "sql/control.sql",
        prefix=PREFIX,
        this_factory=THIS_FACTORY,
        refused=REFUSED_IN_NAMES,
        respellings=RESPELLINGS,
        default_lookback=_DEFAULT_LOOKBACK_SECONDS,
        tables_in_page=TABLES_IN_PAGE,
        listed_values=LISTED_VALUES,
        answer_pieces=range(ANSWER_PIECES),
        most_answer_rows=ANSWER_PIECES * ROWS_IN_PIECE,
        null_groups=_NULL_GROUPS,
        queries=_QUERIES,
        sql=_in_tsql,
        exact=EXACT,
    )


def _in_tsql(query: str, **given: str) -> str:
    """The T-SQL expression that writes a query. `given` has one for each `{@name}`."""
    parts = []
    for text, field, argument, _ in Formatter().parse(query):
        parts += ["N'" + text.replace("'", "''") + "'"] if text else []
        if field:
            parts.append(_call(field, argument, given) if argument else _value(field, given))
    return f"CONCAT({', '.join(parts)})" if len(parts) > 1 else parts[0]


def _value(field: str, given: dict[str, str]) -> str:
    if field.startswith("d."):
        return _DIALECT.format(f"'${field[1:]}'")
    if field in WatermarkSpelling._fields:
        return _DIALECT.format(f"CONCAT('$.', copy_work.spelling, '.{field}')")
    return given[field[1:]] if field[0] == "@" else field if "." in field else f"copy_work.{field}"


def _call(function: str, argument: str, given: dict[str, str]) -> str:
    if function == "value":
        return _call("from_text", f"{{text:{argument}}}", given)
    if function in _FUNCTIONS:
        text = re.sub(r"{([a-z]+)}", lambda m: _value(f"d.{m[1]}", given), _FUNCTIONS[function])
        return text.format(_in_tsql(argument, **given))
    spelt = _value(function if function in WatermarkSpelling._fields else f"d.{function}", given)
    if function in _TAKE_TWO:
        # The number goes in first, since the other text is the user's and may hold "{1}".
        argument, number = argument.rsplit(",", 1)
        spelt = f"REPLACE({spelt}, N'{{1}}', {_in_tsql(number, **given)})"
    return f"REPLACE(CAST({spelt} AS nvarchar(max)), N'{{0}}', {_in_tsql(argument, **given)})"
