"""`adf.copy_mocks`: ready-made mocks with which a metadata-driven copy runs in the simulator."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from math import ceil
from typing import Any, TypeVar

from ..dsl.patterns.metadata_copy.control import PREFIX, as_landed
from ..dsl.patterns.metadata_copy.landings import LATER_LOAD
from ..model.copies import Look, MetadataCopy, TableRoute, in_pages, probed_sources
from ..model.diagnostics import fault, suggest
from ..model.nodes import JsonObject
from ..simulator.mocks import Answer, Failure, Mock
from .load import Source, load

Item = TypeVar("Item")

_NEWEST = {"datetime": "2100-01-01T00:00:00"}
_NEWEST_NUMBER = str(2**62)
_HANDED_OFF = (
    "load_id source_name source_schema source_table target_table load_number row_count "
    "watermark_column watermark_type key_columns window_start window_end run_id path"
).split()


def copy_mocks(
    source: Source,
    *,
    env: str | None = None,
    watermarks: Mapping[str, str | int] | None = None,
    rows: int = 1,
    unchanged: Collection[str] = (),
    failing: Collection[str] = (),
) -> dict[str, Mock]:
    """Mocks for `simulate`, under which each listed table of each copy lands `rows` rows.

    Tables go by "schema.name". Those without one of the `watermarks` have their first load.
    """
    blueprint = load(source)
    copies = blueprint.resolve(blueprint.select(env)[0]).copies
    listed = {str(table) for copy in copies for table in copy.tables or ()}
    for name in sorted({*(watermarks or ()), *unchanged, *failing} - listed):
        raise fault(
            "unknown-mock", f'no copy lists the table "{name}"', None, *suggest(name, listed)
        )
    mocks: dict[str, Mock] = {}
    for copy in copies:
        answers = _MockedCopy(copy, watermarks or {}, rows, unchanged, failing).answers()
        for pipeline in (p for p in blueprint.resources if p.name in copy.pipelines):
            steps = {activity.name for activity in pipeline.view.activities} & answers.keys()
            mocks |= {f"{pipeline.name}/{step}": answers[step] for step in sorted(steps)}
    return mocks


@dataclass
class _MockedCopy:
    """Imitates the control database in a run with no late rows. A test checks that both agree."""

    copy: MetadataCopy
    watermarks: Mapping[str, str | int]
    rows: int
    unchanged: Collection[str]
    failing: Collection[str]
    loads: list[JsonObject] = field(default_factory=list)
    """The loads of the current run. The simulator copies them in turn."""
    listed: list[JsonObject] = field(default_factory=list)
    pages: list[list[TableRoute]] = field(default_factory=list)
    batch_size: int = 1

    def answers(self) -> dict[str, Mock]:
        procedures: dict[str, Callable[..., Answer]] = {
            "Plan": self._plan,
            "Plan again": self._plan,
            "Bounds queries": lambda page, **_: self._probes(page, "Bounds"),
            "Closer queries": lambda page, **_: self._probes(page, "Closer"),
            "Recount queries": lambda page, **_: self._probes(page, "Recount"),
            "New places": lambda page, is_lake, **_: self._with_work(
                page, lambda load: load["action"] in ("first", "reload" if is_lake else "")
            ),
            "Work": self._work,
            "Advance": self._advance,
            "Record failure": lambda load_id, message, **_: self._end(load_id, error=message),
            "Calls": self._calls,
            "Landed": self._landed,
        }
        is_lake = self.copy.sink.kind == "lake"
        return {name: _with_arguments(procedure) for name, procedure in procedures.items()} | {
            **{name: [] for name in ("Bounds probe", "Closer probe", "Recount probe")},
            **{name: [] for name in ("Earlier folders", "To check", "To archive")},
            **{name: {"childItems": []} for name in ("List files", "List changed files")},
            **{
                name: {"exists": False} if is_lake else [{"held": 0}]
                for name in ("Look at the sink", LATER_LOAD)
            },
            "Unprobed": [{"tables": 0}],
            "Look at file": {"exists": True},
            "New files": lambda _: [{"file_name": "/new"}] if self._in_hand("is_new") else [],
            "Copy rows": self._copied,
            "Copy file": self._copied,
            "Failures": lambda _: [self._summary()],
        }

    def _plan(self, run_id: str, **given: Any) -> Answer:
        if given["keep"] or given["after"] != PREFIX or given["until"] != PREFIX:
            return Failure("The mocks cannot play keep, after or until, which need real state.")
        choice = given["group_name"], given["table_name"], given["source_name"]
        pages = self.pages = in_pages(r for r in self.copy.routes() if r.is_chosen(*choice))
        names_tables = given["table_name"] or given["group_name"]
        if given["reload"] and not names_tables:
            return Failure("reload needs a table or a group. For all, pass table=*.")
        if names_tables and self.copy.tables and not pages:
            return Failure("No enabled table fits these arguments.")
        placed = ((page, route) for page, routes in enumerate(pages, 1) for route in routes)
        self.loads = [
            self._load(route, given) | {"load_id": n, "state_id": n, "page": page, "run_id": run_id}
            for n, (page, route) in enumerate(placed, 1)
        ]
        return [{"run_id": run_id, "pages": len(pages)}]

    def _load(self, route: TableRoute, given: JsonObject) -> JsonObject:
        table = route.table
        is_whole = table.mode == "full"
        low = "" if given["reload"] or is_whole else str(self.watermarks.get(str(table), ""))
        first = "all" if route.upserts else "first"
        action = "reload" if given["reload"] else "full" if is_whole else "next" if low else first
        load = {
            "name": str(table),
            "is_new": str(table) not in self.unchanged,
            "appends": action == "next" and route.appends,
            "action": "next" if table.mode == "files" else action,
            "source_name": route.source_name,
            "source_schema": table.schema,
            "source_table": table.name,
            "target_table": table.target,
            "watermark_column": table.watermark,
            "watermark_type": table.watermark_type,
            "watermark": PREFIX + low,
            "window_start": low,
            "window_end": "" if is_whole else _NEWEST.get(table.watermark_type, _NEWEST_NUMBER),
            "key_columns": json.dumps(table.keys),
            "file_folder": table.folder,
            **dict.fromkeys(("load_number", "free_number"), 2 if low else 1),
            **dict.fromkeys(("partition_low", "partition_high"), "0"),
            **dict.fromkeys(("partition_column", "staged_match", "archive_folder"), ""),
            **{key: given[key] for key in ("sink_folder", "sink_date")},
        }
        return load | {"query": self._query(route, load, given)}

    def _query(self, route: TableRoute, load: JsonObject, given: JsonObject) -> str:
        """A table's query, without the parts for tracked changes and for parallel reads."""
        table, dialect = route.table, json.loads(given["dialect"])

        def name(text: str) -> str:
            opening, closing = dialect["opening"], dialect["closing"]
            return str(opening + text.replace(closing, closing * 2) + closing)

        def bound(sign: str, text: str) -> str:
            value = dialect[table.watermark_type]["from_text"].format(f"'{text}'")
            return f"{name(table.watermark)} {sign} {value}"

        landed = as_landed if given["renames"] else str
        columns = [f"src.{name(each)} AS {name(landed(each))}" for each in table.columns]
        columns = columns or ["src.*"]
        if route.source_name:
            columns += [
                f"CAST('{route.source_name}' AS {dialect['short_text']}) AS {name('_source')}"
            ]
        if route.appends and self.copy.sink.kind != "lake":
            columns += [f"{load['load_number']} AS {name('_load')}"]
        rows = ".".join(map(name, filter(None, (table.schema, table.name))))
        rows = f"({table.query}\n)" if table.query else rows
        condition = f"({table.filter}\n)" if table.filter else "1 = 1"
        if table.watermark:
            low, until = load["window_start"], bound("<=", load["window_end"])
            nulls = "" if low else f" OR {name(table.watermark)} IS NULL"
            condition += f" AND (({bound('>', low) if low else '1 = 1'} AND {until}){nulls})"
        return f"SELECT {', '.join(columns)} FROM {rows} src WHERE {condition}"

    def _probes(self, page: int, look: Look) -> Answer:
        routes = _planned(self.pages, page)
        changed = (route for route in routes if str(route.table) not in self.unchanged)
        sources = probed_sources(routes if look == "Bounds" else changed, look)
        return [{"probe": 1, "source_name": name, "query": "(a probe)"} for name in sources]

    def _with_work(self, page: int, is_wanted: Callable[[JsonObject], bool]) -> list[JsonObject]:
        _planned(self.pages, page)  # A page that nothing has planned would seem to have no work.
        loads = (load for load in self.loads if load["page"] == page and is_wanted(load))
        return [dict(load) for load in loads if load["is_new"] or load["watermark_type"] == "files"]

    def _work(self, page: int, appends: bool, load_id: int, **_: object) -> Answer:
        self.listed = self._with_work(
            page, lambda load: load["appends"] == appends and load_id in (0, load["load_id"])
        )
        return list(self.listed)

    def _in_hand(self, key: str) -> Any:
        """A value of the load that the simulator is working on."""
        return _planned(self.listed, 1)[key]

    def _copied(self, _: JsonObject) -> Answer:
        return Failure() if self._in_hand("name") in self.failing else {"rowsCopied": self.rows}

    def _advance(self, load_id: int, path: str, row_count: int, **_: object) -> None:
        result = {"path": path, "row_count": row_count, "waits": True}
        self._end(load_id, **result if self._in_hand("is_new") else {})

    def _end(self, load_id: int, **result: object) -> None:
        _planned(self.loads, load_id).update(result)
        self.listed = self.listed[1:]

    def _calls(self, size: int, for_each_table: bool, **_: object) -> Answer:
        self.batch_size = 1 if for_each_table else size
        self.listed = [load for load in self.loads if load.pop("waits", False)]
        return [{"batches": ceil(len(self.listed) / self.batch_size)}]

    def _landed(self, batch: int, **_: object) -> Answer:
        loads = self.listed[(batch - 1) * self.batch_size :][: self.batch_size]
        return [{key: load[key] for key in _HANDED_OFF} for load in loads]

    def _summary(self) -> JsonObject:
        failed = [load for load in self.loads if "error" in load]
        counts = [load["row_count"] for load in self.loads if "row_count" in load]
        return {
            "failed": len(failed),
            "copied": len(counts),
            "unchanged": len(self.loads) - len(counts) - len(failed),
            "row_count": sum(counts),
            "tables": ", ".join(load["name"] for load in failed),
            "reasons": " | ".join(f"{load['name']}: {load['error']}" for load in failed) or None,
        }


def _planned(items: list[Item], number: int) -> Item:
    """A page or a load by its number, which starts at 1."""
    if not 0 < number <= len(items):
        message = "adf.copy_mocks knows only the loads that the copy's own pipeline has planned"
        note = "run that pipeline, or let --write-mocks FILE make up mocks for an inner one"
        raise fault("cannot-simulate", message, None, note)
    return items[number - 1]


def _with_arguments(procedure: Callable[..., Answer]) -> Mock:
    def call(given: JsonObject) -> Answer:
        passed = given.get("source", given)["storedProcedureParameters"]
        return procedure(**{name: each["value"] for name, each in passed.items()})

    return call
