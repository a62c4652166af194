"""`adf.slowly_changing_dimension`: a data flow that updates a dimension table, of type 1 or 2."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import reduce
from typing import Any, Literal

from ...model.data_flows.stores import flow_store
from ...model.diagnostics import suggest
from .. import types
from ..call_sites import misuse
from ..references import Ref
from . import cf
from .columns import Column, FlowValue, col
from .definitions import FlowDefinition, data_flow
from .flow import Flow
from .names import ColumnType
from .stores import store_type
from .streams import Stream

_NOW = cf.current_utc()
# For the flow's own columns, which never reach the table.
_OWN = "scd_"
_OLD, _IS_VERSION = f"{_OWN}old_", f"{_OWN}is_version"
_CURRENT, _LATEST = f"{_OWN}current_rows", f"{_OWN}latest"


def slowly_changing_dimension(
    name: str,
    source: Ref[types.DatasetReference],
    dimension: Ref[types.DatasetReference],
    *,
    type: Literal[1, 2],
    columns: Mapping[str, ColumnType],
    keys: str | Sequence[str],
    tracked: str | Sequence[str] | None = None,
    surrogate_key: str | None = None,
    identity: bool = False,
    valid_from: str = "valid_from",
    valid_to: str = "valid_to",
    is_current: str = "is_current",
    folder: str | None = None,
) -> FlowDefinition:
    """A data flow that brings a dimension's table up to date with a source.

    Type 1 overwrites a changed row. Type 2 closes a row when a `tracked` column changes, and adds
    a new version, which it numbers in `surrogate_key` unless the table does that by `identity`.
    Other columns are updated in place. The run fails on a null key, on a key that the source holds
    twice or that has two current rows, and on a change that is older than the key's history.
    """
    keys = [keys] if isinstance(keys, str) else [*keys]
    values = [name for name in columns if name not in keys]
    tracked = values if tracked is None else tracked
    tracked = [tracked] if isinstance(tracked, str) else [*tracked]
    history = [surrogate_key or "", valid_from, valid_to, is_current] if type == 2 else []
    if type not in (1, 2) or (type == 2) != bool(surrogate_key) or (identity and type == 1):
        message = "a dimension is of type 1, or of type 2 with a surrogate_key="
        raise misuse("unsupported-value", message)
    _check_names(columns, keys, tracked, history)
    firsts = {name: cf.first(col(name)) for name in values}

    def read_source(f: Flow) -> Stream:
        """The checked source. A repeated key would give two current rows, or a random winner."""
        groups = _source(f, "incoming", source, columns).group_by(*keys)
        counted = groups.aggregate(**firsts, **{f"{_OWN}rows": cf.count()}).named("counted")
        is_unique = cf.expect_true(col(f"{_OWN}rows") == 1, "uniqueKey")
        has_key = cf.expect_true(_all([col(key).is_not_null() for key in keys]), "hasKey")
        return counted.assert_rows(is_unique, has_key, abort=True).named("checked")

    def overwrite(f: Flow) -> None:
        incoming, stored = read_source(f), _source(f, "existing", dimension, columns)
        paired = _paired(incoming, stored, keys, firsts | {_CURRENT: cf.count()})
        changed = paired.filter(_differs(values)).named("changed")
        marked = changed.select(*columns).alter_row(upsert_if=True).named("upserts")
        marked.sink("target", dimension, insertable=False, upsertable=True, keys=keys)

    def keep_history(f: Flow, as_of: FlowValue[datetime] = _NOW) -> None:
        number, current = history[0], col(is_current)
        kinds = dict(zip(history, ("long", "timestamp", "timestamp", "boolean"), strict=True))
        incoming = read_source(f)
        stored = _source(f, "existing", dimension, {**columns, **kinds})
        old = {n: cf.first(cf.iif(current, col(n)), True) for n in (*values, *history[:3])}
        old[_CURRENT] = cf.count_if(current)
        old[_LATEST] = cf.max(cf.iif(current, col(valid_from), col(valid_to)))
        changed = _paired(incoming, stored, keys, old).filter(_differs(values))
        in_order = cf.expect_true(cf.iif(_old(_LATEST) > as_of, False, True), "notBeforeHistory")
        changed = changed.named("changed").assert_rows(in_order, abort=True).named("inOrder")
        changed = changed.derive(_differs(tracked).alias(_IS_VERSION)).named("judged")
        is_version = col(_IS_VERSION)

        opened = {
            valid_from: as_of,
            valid_to: cf.to_timestamp(cf.to_string(None)),
            is_current: True,
        }
        fresh = changed.filter(is_version).derive(**opened).named("opened")
        fresh = fresh if identity else _numbered(fresh, stored, number)
        inserts = fresh.select(*columns, *(history[1:] if identity else history))
        inserts = inserts.alter_row(insert_if=True).named("inserts")

        # A row that is closed keeps its values. Any other takes the new ones in place.
        updated = {name: cf.iif(is_version, _old(name), col(name)) for name in values}
        updated |= {number: _old(number), valid_from: _old(valid_from), is_current: ~is_version}
        updated[valid_to] = cf.iif(is_version, as_of, _old(valid_to))
        updates = changed.filter(_old(_CURRENT) == 1).derive(**updated).named("updated")
        updates = updates.select(*columns, *history).alter_row(update_if=True).named("updates")

        # One sink, so that no branch reads the table after another has written to it.
        both, skips = inserts.union(updates).named("versions"), identity or None
        both.sink("target", dimension, updateable=True, keys=[number], skip_key_writes=skips)

    define = data_flow(name=name, folder=folder) if folder else data_flow(name=name)
    return define(overwrite) if type == 1 else define(keep_history)


def _source(
    f: Flow, name: str, dataset: Ref[types.DatasetReference], columns: Mapping[str, ColumnType]
) -> Stream:
    """A source of committed rows only. By default, rolled-back ones could become history."""
    kind = store_type(dataset)
    has_levels = flow_store(kind).has_isolation_levels if kind else name == "existing"
    level = "READ_COMMITTED" if has_levels else None
    return f.source(name, dataset, columns=columns, isolation_level=level)


def _paired(
    incoming: Stream, stored: Stream, keys: list[str], summaries: Mapping[str, Column[Any]]
) -> Stream:
    """Each incoming row once, beside these summaries of the table's rows for its key."""
    groups = stored.group_by(**{_OLD + key: key for key in keys})
    old = groups.aggregate(**{_OLD + name: value for name, value in summaries.items()})
    same_key = _all([col(key) == _old(key) for key in keys])
    paired = incoming.join(old.named("old"), same_key, "left").named("paired")
    is_single = cf.expect_true(cf.iif(_old(_CURRENT) > 1, False, True), "oneCurrentRow")
    return paired.assert_rows(is_single, abort=True).named("single")


def _differs(names: Iterable[str]) -> Column[bool]:
    """Whether a key has no current row, or one with other values in these columns."""
    # A comparison with one null side is null, and `iif` takes that as false.
    return cf.iif(_all([_old(_CURRENT) == 1, *map(_is_unchanged, names)]), False, True)


def _numbered(rows: Stream, stored: Stream, key: str) -> Stream:
    highest = stored.aggregate(**{f"{_OWN}highest": cf.max(col(key))}).named("highest")
    counted = rows.surrogate_key(f"{_OWN}number").join(highest, how="cross", broadcast="right")
    number = col(f"{_OWN}number") + cf.iif_null(col(f"{_OWN}highest"), cf.to_long(0))
    return counted.derive(number.alias(key)).named("numbered")


def _old(name: str) -> Column[Any]:
    return col(_OLD + name)


def _is_unchanged(name: str) -> Column[bool]:
    return (col(name).is_null() & _old(name).is_null()) | (col(name) == _old(name))


def _all(conditions: list[Column[bool]]) -> Column[bool]:
    """The conditions joined by `&`. Many go in halves, since Spark recurses for each operator."""
    if (half := len(conditions) // 2) > 8:
        return _all(conditions[:half]) & _all(conditions[half:])
    return reduce(Column.__and__, conditions)


def _check_names(
    columns: Mapping[str, ColumnType], keys: list[str], tracked: list[str], history: list[str]
) -> None:
    if not keys:
        raise misuse("missing-keys", "a dimension needs keys=, by which a row is the same row")
    for name in (*keys, *tracked):
        if name not in columns:
            raise misuse("unknown-column", f'columns= has no "{name}"', *suggest(name, columns))
    names = [name.lower() for name in (*columns, *history)]
    for name in names:
        if names.count(name) > 1 or name.startswith(_OWN):
            note = f'columns= holds what the source gives, and no name may start with "{_OWN}"'
            raise misuse("duplicate-name", f'the dimension has another use for "{name}"', note)
