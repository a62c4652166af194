"""What a run costs, and that the mocks and the description of a usual run agree with a real one."""

from collections import Counter
from dataclasses import replace

import pytest

import adfgen as adf
from adfgen.cost.copies import loop_items
from support.copies import BASE, SOURCES, Shop, lake, orders, regional, spark
from support.nights import activity_runs, usual_night

pytestmark = pytest.mark.slow

CALLS = {"Run": "run", "Copy page": "page", "Probe tables": "probe"}
CALLS |= {"Copy tables": "copy", "Append to tables": "append"}
KEYS = {"keys": ["id"]}


def view(name, **settings):
    return replace(orders(query="SELECT * FROM src.orders", **settings), name=name)


def test_a_usual_night_of_150_tables_takes_half_the_activity_runs_of_the_template():
    shop, run = usual_night()
    assert run.returned["copied"] == 90
    assert activity_runs(run) <= 702 // 2
    (copy,) = shop.blueprint.resolve("default").copies
    pipelines = (p for p in shop.blueprint.resources if p.name in copy.pipelines)
    built = {f"{p.name}/{a.name}" for p in pipelines for a in p.view.activities}
    counted = loop_items(copy, 0.5, runs=30)
    loops = {loop: items for loop, items in counted.items() if loop in built}
    assert len(loops) == 6
    for loop, items in loops.items():
        pipeline, _, name = loop.partition("/")
        calls = (a for _, a in run.walk() if a.type == "ExecutePipeline" and a.status != "Skipped")
        own = (call for call in calls if pipeline.endswith(CALLS[call.name]))
        passes = [a for call in own for a in call.children if a.name == name]
        assert items == pytest.approx(sum(len(a.input["items"]) for a in passes), abs=2), loop


@pytest.mark.parametrize(
    ("sink", "settings", "has_new_rows", "runs"),
    [
        ("lake", {"watermark": None}, True, 2),
        ("sql", {"watermark": None}, True, 3),
        *((sink, keys, True, 3) for sink in ("lake", "sql") for keys in ({}, KEYS)),
        *((sink, KEYS, False, 0) for sink in ("lake", "sql")),
    ],
    ids=str,
)
def test_the_activity_runs_of_one_more_table(sink, settings, has_new_rows, runs):
    totals = []
    for names in ("a", "ab"):
        shop = Shop([view(name, **settings) for name in names], sink=sink)
        shop.succeeds()
        shop.add(*[4] * has_new_rows)
        totals.append(activity_runs(shop.succeeds()))
    assert totals[1] - totals[0] == runs


def steps_of(run):
    return Counter((depth, a.name) for depth, a in run.walk() if a.status != "Skipped")


def queries_of(run):
    return [step.input["source"] for step in run.all("Copy rows")]


@pytest.mark.parametrize(
    ("source", "sink"),
    [
        *((source, "lake") for source in SOURCES),
        ("tsql", "sql"),
        ({"north": regional("erp")}, "sql"),
        ("tsql", adf.LakeSink(lake, "raw", format="csv", dated="yyyy/MM/dd")),
    ],
    ids=[*SOURCES, "sql", "many", "dated"],
)
def test_the_mocks_take_the_path_and_write_the_queries_of_a_real_run(source, sink, monkeypatch):
    by_id = {"watermark": "id", "watermark_type": "integer"}
    tables = [
        view("a_whole", watermark=None, order=1),
        view("b_keyed", filter="id > 0", **by_id, **KEYS),
        orders(columns=["id", "changed"], **by_id),
        view("quiet", filter=f"id <= {BASE + 3}", **by_id),
    ]
    shop = Shop(tables, source, sink, then=adf.Notebook(spark, "/merge"))
    known = {}
    for newest in (3, 4):
        monkeypatch.setattr("adfgen.api.copy_mocks._NEWEST_NUMBER", str(BASE + newest))
        real = shop.succeeds()
        unchanged = ["src.quiet"] if known else []
        mocks = adf.copy_mocks(shop.blueprint, watermarks=known, unchanged=unchanged)
        mocked = adf.simulate(shop.blueprint, "pl_land", mocks=mocks, now=shop.now)
        assert steps_of(mocked) == steps_of(real)
        assert queries_of(mocked) == queries_of(real) or not known
        known = dict.fromkeys(map(str, shop.blueprint.copies[0].tables), BASE + 3)
        shop.add(4)
