"""The activity runs of a metadata-driven copy, by its schedule and by the tables that it takes."""

from datetime import date, timedelta

import pytest

import adfgen as adf
from support.copies import copy_of, lake

DAY, HOUR = timedelta(days=1), timedelta(hours=1)
TABLES = [adf.Table("s", f"t{n}", watermark="at", group="a" if n < 3 else "b") for n in range(10)]


def runs_a_month(*starts):
    triggers = [
        adf.Every(f"tr_{n}", call, every, start=date(2027, 1, 1), started=True)
        for n, (call, every) in enumerate(starts)
    ]
    return adf.estimate(adf.Factory("adf-shop", triggers)).activity_runs


@pytest.mark.parametrize(
    ("dated", "every", "folders"),
    [
        ("yyyy/MM/dd", DAY, 30),
        ("yyyy/MM/dd", HOUR, 30),
        ("yyyy/MM/dd", 7 * DAY, 30),
        ("yyyy/MM/dd/HH", DAY, 720),
        ("yyyy/MM", DAY, 1),
    ],
)
def test_each_dated_folder_is_looked_into_once_whatever_the_schedule(dated, every, folders):
    plain = runs_a_month((copy_of(TABLES), every))
    land = copy_of(TABLES, sink=adf.LakeSink(lake, "raw", dated=dated))
    # Each run also lists the folders, and loops over them.
    listing = 2 * (30 * DAY / every)
    assert runs_a_month((land, every)) == pytest.approx(plain + listing + 2 * 10 * folders)


def test_a_run_costs_only_the_tables_that_it_asks_for():
    land = copy_of(TABLES)
    apart = runs_a_month((copy_of(TABLES[:3]), HOUR)) + runs_a_month((copy_of(TABLES[9:]), DAY))
    together = runs_a_month((land(group="A"), HOUR), (land(table="s.t9"), DAY))
    assert together == pytest.approx(apart)


@pytest.mark.parametrize(("argument", "taken"), [("a", 3), (adf.system.run_id, 10)], ids=repr)
def test_a_group_is_followed_through_a_caller_and_an_unknown_one_counts_all(argument, taken):
    def through_caller(land, group):
        @adf.pipeline
        def pl_inner(p: adf.Pipeline, group: adf.Value[str]) -> None:
            p.execute("Land", land(group=group))

        @adf.pipeline
        def pl_outer(p: adf.Pipeline) -> None:
            p.execute("Inner", pl_inner(group))

        return runs_a_month((pl_outer, DAY))

    assert through_caller(copy_of(TABLES), argument) == through_caller(copy_of(TABLES[:taken]), "")
