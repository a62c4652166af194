"""Writes the SQL script that sets up a metadata-driven copy's control database and table list."""

import json
import re
import zlib
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import lru_cache
from typing import Any

from ....model.copies import CopiedTable, MetadataCopy
from ....model.settings import Setting, settings_in
from ....templates import FOLDER, render
from ...definitions import SideFile
from ...expressions import Value
from ...settings import SettingExpr
from .tables import Feed, Table

# tools/generate.py renders this file in advance, since compiling its templates would slow builds.
SHIPPED_SCRIPT = FOLDER / "sql" / "control.sql"

# One collation throughout, so that no comparison depends on the database's own.
EXACT = "COLLATE Latin1_General_100_BIN2"
# sqlcmd would act on "$(" and on a line of "GO", and decodes non-ASCII text by its code page.
_UNSAFE_IN_SCRIPT = re.compile(r"[^ -~]|\$(?=\()")


def control_script(
    copy: MetadataCopy, entries: Iterable[Table | Feed]
) -> tuple[SideFile, Value[str]]:
    """The script, and the version of its list that a run uses. `entries` match `copy.tables`."""
    text = SHIPPED_SCRIPT.read_text(encoding="ascii")
    if copy.tables is None:
        return SideFile(copy.script, text), ""
    columns = list(map(_columns, copy.tables, entries))
    versions, lists = {}, {}
    for environment in (apart := _environments_apart(copy)) or [""]:
        rows = [_row(values, environment) for values in columns]
        versions[environment] = f"{zlib.crc32(''.join(rows).encode()):08x}" if apart else ""
        lists[_literal(versions[environment])] = rows
    seed = {"copy_name": _literal(copy.state_name), "columns": list(columns[0]), "lists": lists}
    file = SideFile(copy.script, text + render("sql/seed.sql", exact=EXACT, **seed))
    return file, _by_environment(f"{copy.name}_list".replace(" ", "_"), versions)


def _environments_apart(copy: MetadataCopy) -> list[str]:
    """The environments, if each needs its own list: theirs differ, or they share a database.

    One list in a shared database would bring each release to all of them at once.
    """
    filters = [table.filter for table in copy.tables or ()]
    if varying := _environments_of(filters):
        return varying
    endpoints = (copy.control, copy.sink.endpoint, *copy.sources.values())
    names = _environments_of([copy.sink.path, *(endpoint.address for endpoint in endpoints)])
    return names if len({copy.control.resolve(name) for name in names}) < len(names) else []


def _environments_of(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(name for s in settings_in(list(values)) for name in s.values))


def _by_environment(name: str, values: Mapping[str, str]) -> Value[str]:
    first, *others = set(values.values())
    return SettingExpr(Setting(name, "string", values), "string") if others else first


def _columns(table: CopiedTable, entry: Table | Feed) -> dict[str, object]:
    common = {
        "source_schema": table.schema,
        "source_table": table.name,
        "source_name": table.source,
        "target_table": entry.target or "",
        "watermark_type": table.watermark_type,
        "group_name": table.group,
        "enabled": int(table.enabled),
        "load_order": entry.order,
    }
    if isinstance(entry, Feed):
        return common | {
            "file_folder": table.folder,
            "file_pattern": table.pattern,
            "archive_folder": (entry.archive or "").strip("/"),
        }
    lookback = entry.lookback
    return common | {
        "watermark_column": table.watermark,
        "lookback": int(lookback.total_seconds()) if isinstance(lookback, timedelta) else lookback,
        "key_columns": _json_list(table.keys),
        "column_list": _json_list(table.columns),
        "row_filter": table.filter,
        "source_query": table.query,
        "partition_column": entry.partition_by or "",
    }


def _row(values: Mapping[str, Any], environment: str) -> str:
    plain = (v.resolve(environment) if type(v) is Setting else v for v in values.values())
    return ", ".join(map(_literal, plain))


@lru_cache(maxsize=1024)
def _json_list(names: tuple[str, ...]) -> str:
    return json.dumps(names, ensure_ascii=False)


@lru_cache(maxsize=1024)
def _literal(value: str | int | None) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, int):
        return str(value)
    if not _UNSAFE_IN_SCRIPT.search(value):
        return "N'" + value.replace("'", "''") + "'"
    # A JSON string spells any character in ASCII. JSON_VALUE would stop at 4,000 of them.
    spelt = json.dumps([value]).replace("$(", "\\u0024(").replace("\x7f", "\\u007f")
    return f"(SELECT value FROM OPENJSON({_literal(spelt)}))"
