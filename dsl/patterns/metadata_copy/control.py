"""Defines `TableLoad`, a metadata-driven copy's orders for one table, and helpers of its steps.

The control database gives that row. The helpers make a column's name valid in Parquet, read a
prefixed time, catch a step's failure, and refuse an unsafe rerun.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ... import fn
from ...expressions import Expr
from ...public import Pipeline
from ...records import Record
from ...system_variables import system

# Put before text that may look like a time, or the service would reprint it without its fraction.
PREFIX = "w:"
# What Parquet or Avro refuses in a column's name. Each becomes "_".
REFUSED_IN_NAMES = " ,;{}()="


def as_landed(column: str) -> str:
    return "".join("_" if character in REFUSED_IN_NAMES else character for character in column)


def unprefixed(text: Expr[str]) -> Expr[str]:
    return text.replace(PREFIX, "")


class TableLoad(Record):
    """One table's load in one run: a row from the control procedure `list_work`."""

    load_id: Expr[int]
    state_id: Expr[int]
    action: Expr[str]
    """What the run does with the table:

    full      a table without a watermark
    first     every row, once the sink is known to be empty
    all       every row, into a sink that is claimed or upserts
    replace   every row, in place of the last full load
    reload    every row, in place of all that the sink holds
    next      the rows past the watermark
    backfill  the rows between two bounds
    """
    query: Expr[str]
    source_name: Expr[str]
    source_schema: Expr[str]
    source_table: Expr[str]
    target_table: Expr[str]
    watermark_column: Expr[str]
    watermark_type: Expr[str]
    watermark: Expr[str]
    key_columns: Expr[str]
    staged_match: Expr[str]
    """The condition by which tracked changes find their rows in a SQL sink. Else empty."""
    partition_column: Expr[str]
    partition_low: Expr[str]
    partition_high: Expr[str]
    file_folder: Expr[str]
    archive_folder: Expr[str]
    sink_folder: Expr[str]
    sink_date: Expr[str]
    load_number: Expr[int]
    """The load's number. It rises only after a success, so a repeat keeps the failed one's."""
    free_number: Expr[int]
    """The lowest number that no known attempt has written under."""

    def does(self, *actions: str) -> Expr[bool]:
        if len(actions) == 1:
            return self.action == actions[0]
        return fn.contains(list(actions), fn.string(self.action))

    @property
    def tracks_changes(self) -> Expr[bool]:
        return self.watermark_type == "changes"

    @property
    def is_full(self) -> Expr[bool]:
        return fn.empty(self.watermark_column) & ~self.tracks_changes

    @property
    def has_keys(self) -> Expr[bool]:
        return self.key_columns != "[]"


@contextmanager
def after_failure_of(p: Pipeline, *names: str) -> Iterator[Expr[str]]:
    """A block that runs if one of these consecutive steps failed. It yields the error message.

    The loop then goes on to succeed. `p.on_failure(recover=True)` would cost each table a step.
    """
    steps = [p.step(name) for name in names]
    with p.sequence(after=[steps[-1].failed, steps[-1].skipped]):
        yield fn.concat(*(step.get("error").get("message", "") for step in steps))


def refuse_rerun(p: Pipeline, answer: Expr[Any]) -> None:
    """Add steps that fail a rerun, whose stale answers could overwrite a later run's data.

    `answer` is a row with the id of the run that asked for it, or null.
    """
    with p.if_("Is a rerun", fn.coalesce(answer.get("attempt"), system.run_id) != system.run_id):
        message = "this rerun cannot tell whether it is still safe; run with only_failed=true"
        p.fail("Refuse the rerun", message, code="UnsafeRerun")
