"""The properties that hold SQL, and making that SQL's line ends the same on every system."""

import re

SQL_PROPERTIES = frozenset(("sqlReaderQuery", "oracleReaderQuery", "query", "preCopyScript"))
"""Where a source or a sink holds SQL. A Script activity has it in each block's `text`."""

_QUOTED_OR_LINE_END = re.compile(
    r"""--[^\r\n]*|/\*.*?\*/|(?P<quoted>'[^']*'|"[^"]*"|\[[^\]]*\]|\$\$.*?\$\$)|\r+\n""", re.DOTALL
)


def with_plain_line_ends(sql: str) -> str:
    """The SQL with each CRLF as LF, except within quotes, where it is data."""
    if "\r" not in sql:
        return sql
    return _QUOTED_OR_LINE_END.sub(lambda m: m["quoted"] or re.sub(r"\r+\n", "\n", m[0]), sql)
