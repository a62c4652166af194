"""`adf.sql_file`: reading SQL from a file, and filling each `{{name}}` with a quoted value."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...model.diagnostics import Location, fault, suggest
from ...model.expressions.parser import is_expression
from ...model.text_files import read_text
from ..call_sites import beside_caller, misuse
from ..definitions import Definition
from ..expressions import Expr, PlainText, as_expr, call, literal, stringify
from ..markers import plain_text
from ..settings import SettingExpr


class _Quoting(NamedTuple):
    name_quotes: str = '""'
    prefix: str = ""
    escapes: Mapping[str, str] = {"'": "''"}
    booleans: tuple[str, str] = ("FALSE", "TRUE")
    line_comment_starts: tuple[str, ...] = ("--",)


_WITH_BACKSLASHES = {"\\": "\\\\", "'": "''"}
_QUOTINGS = {
    **dict.fromkeys(
        ("AzureSqlDatabase", "AzureSqlMI", "AzureSqlDW", "SqlServer", "AmazonRdsForSqlServer"),
        _Quoting("[]", prefix="N", booleans=("0", "1")),
    ),
    **dict.fromkeys(("PostgreSql", "PostgreSqlV2", "AzurePostgreSql", "Db2"), _Quoting()),
    **dict.fromkeys(("Oracle", "AmazonRdsForOracle"), _Quoting(booleans=("0", "1"))),
    **dict.fromkeys(
        ("MySql", "AzureMySql", "MariaDB"),
        _Quoting("``", escapes=_WITH_BACKSLASHES, line_comment_starts=("--", "#")),
    ),
    **dict.fromkeys(("Snowflake", "SnowflakeV2"), _Quoting(escapes=_WITH_BACKSLASHES)),
    "AzureDatabricksDeltaLake": _Quoting("``", escapes={"\\": "\\\\", "'": "\\'"}),
}
_SLOT = re.compile(r"\{\{ *(\w+)(?::(\w+))? *\}\}")
_ENCLOSED = r"""/\*.*?\*/|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]\n]*\]"""


def sql_file(
    path: str | os.PathLike[str], database: Definition[Any] | None = None, /, **values: object
) -> str:
    """The SQL in a file beside the calling module, for `query=`, `pre_copy=` or `p.script`.

    `{{day}}` becomes a literal, and `{{table:name}}` a quoted name, both as `database` reads them.
    `{{columns:raw}}` becomes SQL as it is.
    """
    file = beside_caller(path)
    if not file.is_file():
        raise misuse("unreadable-file", f"there is no file {Location.of(file)}")
    text = re.sub(r"\r\n?", "\n", read_text(file)).removesuffix("\n")
    quoting = _QUOTINGS.get(database.properties.get("type", "")) if database else None
    comments = (quoting or _Quoting()).line_comment_starts
    enclosed = list(re.finditer(rf"(?:{'|'.join(comments)})[^\n]*|{_ENCLOSED}", text, re.DOTALL))
    pieces: list[str] = []
    position, unused = 0, set(values)
    for slot in _SLOT.finditer(text):
        name, form = slot.groups()
        around = next((m[0] for m in enclosed if m.start() < slot.start() < m.end()), "")
        is_text = name not in values and around != ""
        if is_text or (around.startswith((*comments, "/*")) and form != "raw"):
            continue
        location = Location.of(file, text.count("\n", 0, slot.start()) + 1)
        _check_slot(slot, around, values, location)
        before = text[position : slot.start()]
        # A negative number after a minus would begin a comment.
        gap = " " if before.endswith("-") and form is None else ""
        pieces += (_as_text(before + gap), _slot_text(values[name], form, quoting))
        position = slot.end()
        unused.discard(name)
    for name in sorted(unused):
        raise misuse("unknown-argument", f"{file.name} has no {{{{{name}}}}}")
    return "".join((*pieces, _as_text(text[position:])))


def _check_slot(
    slot: re.Match[str], around: str, values: Mapping[str, object], location: Location
) -> None:
    name, form = slot.groups()
    if name not in values:
        message = f"nothing is passed for {slot[0]}"
        raise fault("missing-argument", message, location, *suggest(name, values))
    if form not in (None, "name", "raw"):
        raise fault(
            "unsupported-value", f"{slot[0]} has an unknown form; use name or raw", location
        )
    if around and form != "raw":
        message = f"{slot[0]} brings its own quotes, so it cannot stand within quotes"
        raise fault("unsupported-value", message, location, "pass the whole text as the value")


def _as_text(sql: str) -> str:
    return f"{literal(sql)}" if is_expression(sql) or "@{" in sql else sql


def _slot_text(value: object, form: str | None, quoting: _Quoting | None) -> str:
    if form == "raw":
        return f"{plain_text(value)}"
    if quoting is None:
        message = "adfgen must know the database's kind of SQL to quote a value for it"
        note = 'pass one of its database helpers after the path: adf.sql_file("a.sql", erp, ...)'
        raise misuse("missing-argument", message, note)
    if form == "name":
        opening, closing = quoting.name_quotes[0], quoting.name_quotes[1]
        return f"{opening}{_escaped(value, {closing: closing * 2})}{closing}"
    return _literal(value, quoting)


def _literal(value: object, quoting: _Quoting) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, list | tuple) and value:
        return ", ".join(_literal(item, quoting) for item in value)
    typed = as_expr(value)
    if typed.type in ("array", "object"):
        message = "a value in SQL is text, a number, a time, or a list in Python of some of them"
        raise misuse("unsupported-value", message, "to pass JSON as text, use fn.string()")
    if isinstance(value, bool):
        return quoting.booleans[value]
    if typed.type == "boolean":
        return f"{call('if', value, *reversed(quoting.booleans))}"
    if typed.type in ("integer", "float"):
        # A declared type is only a promise. Adding 0 fails the run on anything but a number.
        is_sure = not isinstance(value, Expr) or isinstance(value, SettingExpr)
        return f"{value if is_sure else call('add', value, 0)}"
    return f"{quoting.prefix}'{_escaped(value, quoting.escapes)}'"


def _escaped(value: object, escapes: Mapping[str, str]) -> str:
    text = stringify(value)
    if isinstance(text, PlainText):
        return _as_text(text.text.translate(str.maketrans(dict(escapes))))
    for old, new in escapes.items():
        text = text.replace(old, new)
    return f"{text}"
