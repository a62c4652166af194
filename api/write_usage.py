"""`adf.write_usage`: filling the usage file that `cost` reads, with assumed or measured figures."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomlkit

from ..cost.recorded import recorded_usage
from ..model.nodes import spelling_in
from ..model.secrets import hiding_secrets
from ..model.text_files import read_text, write_file
from .clock import instant
from .estimate import Pricing
from .load import Source, load

if TYPE_CHECKING:
    from azure.core.credentials import TokenProvider

_OPENING = """\
# What the source cannot say, for adfgen cost. Remove the "#" before each value that you know.
# A table such as ["pl_sales/Land".prod] holds the values of one environment.
"""


@hiding_secrets()
def write_usage(
    source: Source = ".",
    *,
    env: str | None = None,
    usage: str | os.PathLike[str] | None = None,
    live: bool = False,
    to: str | None = None,
    days: int = 7,
    factory: str | None = None,
    credential: "TokenProvider | None" = None,
) -> Path:
    """Add to the usage file an entry for each assumption, and give its path.

    With `live`, set what the runs of the last `days` show. All else in the file stays.
    """
    blueprint = load(source, factory=factory)
    pricing = Pricing(blueprint, usage)
    file = pricing.file
    document = tomlkit.parse(read_text(file) if file.exists() else _OPENING)
    if live:
        from ..release.runs import recent_runs
        from .destination import connect

        environment, service = connect(blueprint, env, to, credential)
        runs = recent_runs(service, instant(None), days)
        entries = recorded_usage(blueprint.resolve(environment), runs.activities, runs.starts)
        for name, values in entries.items():
            _set(document, [name, environment] if blueprint.environments[1:] else [name], values)
    written = {name.lower() for name in document}
    for environment in blueprint.select(env):
        for name, key, value in pricing.month(environment, instant(None)).assumptions:
            if name.lower() not in written:
                shown = tomlkit.inline_table().add(str(value), 1) if key == "branches" else value
                line = tomlkit.dumps({key: shown}).strip()
                if line not in (entry := document.setdefault(name, tomlkit.table())).as_string():
                    entry.add(tomlkit.comment(line))
    write_file(file, document.as_string().encode())
    return file


def _set(table: Any, path: list[str], values: Mapping[str, Any]) -> None:
    for name in path:
        table = table.setdefault(spelling_in(table, name) or name, tomlkit.table())
    # The two ways to give a duration must not contradict each other.
    for key in ("minutes", "billed_minutes") if {"minutes", "billed_minutes"} & {*values} else ():
        table.pop(key, None)
    for key, value in values.items():
        if isinstance(value, dict):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value
